package rule

import (
	"github.com/nodefit/kubectl-nodefit/internal/fit"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/term"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

// askAutoscalers excuses a wait for which a node is coming, or will be.
func (in *Input) askAutoscalers(w *Wait) {
	// They act only on a scheduler's refusal.
	if w.Gated() || !w.Seen() && !w.Pod.Unseen.Has(snapshot.FieldSpec) {
		return
	}
	if ca := in.Autoscalers.Cluster; ca != nil {
		var judge *fit.Judge
		if w.Judge != nil {
			judge = w.Judge.WithDefaults()
		}
		w.ScaleUp = ca.Decide(w.Pod, judge)
		if len(w.Miss.Fitting) == 0 {
			w.Arrival = w.ScaleUp.Arrival
		}
		if delay := ca.Delay(w.Pod); in.Age(w.Since) < delay {
			w.Lower(report.Info, "The autoscaler waits until a pod is "+term.Age(delay)+" old")
		}
	}
	if w.Arrival != nil && !w.Arrival.Overdue {
		w.Lower(report.Info, "A node is on its way")
	}
}
