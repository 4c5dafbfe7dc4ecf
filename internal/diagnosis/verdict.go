package diagnosis

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/rule"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/target"
	"github.com/nodefit/kubectl-nodefit/internal/term"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

func verdictOf(in *rule.Input, shown []*finding, summary report.Summary, o Options) report.Verdict {
	serious := cluster.Where(shown, func(f *finding) bool { return f.Severity.AtLeast(report.Warning) })
	verdict := report.Verdict{Headline: headline(in, serious, summary, scope{in.Cluster, o}), Next: nextStep(in, serious, summary, o)}
	switch pending := pendingIn(shown, scope{in.Cluster, o}); {
	case len(serious) > 0 || len(shown) == 0:
	case pending != nil && (summary.Complete || Excerpt(in.Source.Kind, summary)):
		verdict.Headline = pendingHeadline(in, pending, scope{in.Cluster, o}) + reassurance(in, pending)
	case Excerpt(in.Source.Kind, summary):
		verdict.Headline = shown[0].Title + "." + notUrgent
	}
	return verdict
}

// Excerpt reports whether the input is a part of a cluster that someone picked out, and so asks about.
func Excerpt(kind string, summary report.Summary) bool {
	return kind == snapshot.FromFile && !summary.Complete
}

const notUrgent = " Nothing here is urgent."

// reassurance says why Pending pods are only info.
func reassurance(in *rule.Input, pending []*snapshot.Pod) string {
	served, misplaced := map[*snapshot.Pod]bool{}, map[*snapshot.Pod]bool{}
	for _, w := range in.Waits {
		for _, pod := range w.Pods {
			served[pod], misplaced[pod] = w.Arrival != nil && !w.Arrival.Overdue, w.NeedsOtherNode()
		}
	}
	switch {
	case !slices.ContainsFunc(pending, func(p *snapshot.Pod) bool { return !served[p] }):
		return " A node is on its way."
	case !in.Young(rule.Earliest(pending, func(p *snapshot.Pod) time.Time { return p.Created })):
		return notUrgent
	case slices.ContainsFunc(pending, func(p *snapshot.Pod) bool { return misplaced[p] && !served[p] }):
		return " The wait is still short, but it takes a change or another kind of node."
	}
	return " The wait is still short, and may end by itself."
}

func pendingIn(findings []*finding, s scope) []*snapshot.Pod {
	var pending []*snapshot.Pod
	for _, f := range findings {
		pending = append(pending, cluster.Where(f.Pods, func(p *snapshot.Pod) bool { return (p.Unscheduled() || p.BoundNotStarted()) && s.covers(p) })...)
	}
	if pending == nil {
		return nil
	}
	return union(pending)
}

func headline(in *rule.Input, serious []*finding, summary report.Summary, s scope) string {
	pending := pendingIn(serious, s)
	roots := len(cluster.GroupBy(serious, func(f *finding) *finding { return f.root }))
	switch {
	case pending != nil:
		return pendingHeadline(in, pending, s) + outlook(serious, pending)
	case roots == 1:
		return serious[0].Title + "."
	case roots > 1:
		return term.Count(roots, "problem") + " found."
	case !summary.Complete:
		return "Nothing is wrong in what could be read, but that is not the whole cluster."
	case s.MinSeverity == report.Critical:
		return "Nothing critical found."
	case s.narrowed():
		return "No problems found in what you asked about."
	}
	return "No problems found."
}

// covers reports whether a pod was asked about. A finding that is shown may hold up others too.
func (s scope) covers(pod *snapshot.Pod) bool {
	named := func(t target.Target) bool {
		if t.Node != nil {
			return pod.NodeName == "" || pod.NodeName == t.Node.Name
		}
		return t.Pod == pod || t.Pod == nil && s.WorkloadOf(pod) == t.Workload
	}
	switch node := s.Node(pod.NodeName); {
	case s.PodSelector != nil && !s.PodSelector.Matches(labels.Set(pod.Labels)),
		s.NodeSelector != nil && node != nil && !s.NodeSelector.Matches(labels.Set(node.Labels)):
		return false
	case len(s.Targets) > 0:
		return slices.ContainsFunc(s.Targets, named)
	}
	return s.Namespace == "" || pod.Namespace == s.Namespace
}

// outlook answers the question that comes next, where it has one answer for all the pods.
func outlook(serious []*finding, pending []*snapshot.Pod) string {
	refused := map[*snapshot.Pod]bool{}
	for _, f := range serious {
		for _, pod := range f.Pods {
			refused[pod] = refused[pod] || f.NoNodeComes || slices.ContainsFunc(f.causes, func(cause *finding) bool { return cause.NoNodeComes })
		}
	}
	if slices.ContainsFunc(pending, func(p *snapshot.Pod) bool { return !refused[p] }) {
		return ""
	}
	return " No node is coming."
}

func pendingHeadline(in *rule.Input, pods []*snapshot.Pod, s scope) string {
	workloads := cluster.GroupBy(pods, in.WorkloadOf)
	wait := ""
	if since := rule.Earliest(pods, func(p *snapshot.Pod) time.Time { return p.Created }); !in.Young(since) {
		wait = in.For(since)
	}
	w := in.WorkloadOf(pods[0])
	// "1 of 3" would call the others well, where narrowing only hides them.
	hidden := slices.ContainsFunc(w.Live(), func(p *snapshot.Pod) bool { return !s.covers(p) })
	switch {
	case len(workloads) > 1 && wait != "":
		return fmt.Sprintf("%d pods of %d workloads Pending, the oldest%s.", len(pods), len(workloads), wait)
	case len(workloads) > 1:
		return fmt.Sprintf("%d pods of %d workloads Pending.", len(pods), len(workloads))
	case w.Ref.Name == snapshot.Unnamed:
		return "A pod is Pending" + wait + "."
	case w.Bare():
		return fmt.Sprintf("Pod %s Pending%s.", w.Name(), wait)
	case !in.WholeIn(snapshot.Pods, w.Ref.Namespace) || len(w.Live()) == 1 || hidden || in.SomePodsHide(snapshot.FieldStatus):
		return fmt.Sprintf("%s of %s Pending%s.", term.Count(len(pods), "pod"), w.Name(), wait)
	default:
		return fmt.Sprintf("%d of %d %s pods Pending%s.", len(pods), len(w.Live()), w.Name(), wait)
	}
}

// nextStep is the command that collects what a file lacks, or else shows the worst wait node by node.
func nextStep(in *rule.Input, serious []*finding, summary report.Summary, o Options) string {
	if in.Source.Kind == snapshot.FromFile && (!summary.Complete || in.SomePodsHide(^snapshot.Fields(0))) {
		return "kubectl nodefit snapshot cluster.json.gz"
	}
	for _, f := range serious {
		if len(f.Pods) > 0 && f.Pods[0].Unscheduled() && in.Whole(snapshot.Nodes) && !slices.Contains(o.SourceFlags, "-") {
			w := in.WorkloadOf(f.Pods[0])
			name := w.Target()
			if snapshot.WorkloadAPIVersion(w.Ref.Kind) == "" {
				name = "pod/" + f.Pods[0].Name
			}
			return term.Command(slices.Concat([]string{"kubectl", "nodefit", "explain", name, "-n", w.Ref.Namespace}, o.SourceFlags)...)
		}
	}
	return ""
}
