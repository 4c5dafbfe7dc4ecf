package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodefit/kubectl-nodefit/internal/autoscale"
	"github.com/nodefit/kubectl-nodefit/internal/blocker"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/fit"
	"github.com/nodefit/kubectl-nodefit/internal/message"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/term"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

// Wait is the pods of one workload that have no node, for the same reasons.
type Wait struct {
	Impact
	// Case is the oldest of Cases, and stands for them.
	*Case
	Cases []*Case
	// Overdue is set once the wait is longer than MinAge, whatever excuses it.
	Overdue bool
	// ScaleUp is Cluster Autoscaler's decision, or nil where there is none or it has not been asked.
	ScaleUp *autoscale.Decision
	// Karpenter is its decision, or nil likewise.
	Karpenter *autoscale.Provisioning
	// Arrival is a node that either autoscaler has ordered, or nil.
	Arrival *autoscale.Arrival
}

// Case is how one class of pod fares.
type Case struct {
	Pod *snapshot.Pod
	// Judge is nil where Miss comes from the scheduler's message.
	Judge *fit.Judge
	Miss  fit.Miss
	// Blamed holds the blockers that rules report.
	Blamed *fit.Set
	// Said is the scheduler's latest word, or nil.
	Said *message.Scheduling
}

// Gated reports whether the pod is held back from the scheduler.
func (c *Case) Gated() bool {
	return len(c.Pod.Shape.Gates) > 0 || c.Pod.Refusal != nil && c.Pod.Refusal.Reason == "SchedulingGated"
}

// Released reports whether the pod's gates are gone, and no scheduler has looked at it since.
func (c *Case) Released() bool {
	return c.Gated() && len(c.Pod.Shape.Gates) == 0 && c.Pod.Unseen == 0
}

// Seen reports whether a scheduler has looked at the pod.
func (c *Case) Seen() bool { return c.Said != nil || c.Pod.Refusal != nil && !c.Gated() }

// Sure reports whether the model saw all that it needed, and the scheduler does not contradict it.
func (c *Case) Sure() bool {
	return c.Judge != nil && len(c.Judge.Unchecked()) == 0 && c.contradiction() == ""
}

func (in *Input) addWaits(w *cluster.Workload) {
	var waits []*Wait
	bySignature := map[string]*Wait{}
	for _, pods := range cluster.GroupBy(cluster.Where(w.Pods, (*snapshot.Pod).Unscheduled), cluster.ClassOf) {
		c := in.caseOf(pods)
		wait := bySignature[c.signature()]
		if wait == nil {
			wait = &Wait{Case: c}
			waits, bySignature[c.signature()] = append(waits, wait), wait
		}
		wait.Cases, wait.Pods = append(wait.Cases, c), append(wait.Pods, pods...)
		if c.Pod.Created.Before(wait.Pod.Created) {
			wait.Case = c
		}
	}
	for _, wait := range waits {
		since := Earliest(wait.Pods, in.waitingSince)
		hopeless := !in.Autoscalers.Seen() && slices.ContainsFunc(wait.Blamed.Blockers, func(b blocker.Blocker) bool { return b.Size == blocker.TooSmall })
		if wait.Seen() && in.ageUnknown(since, hopeless) {
			since = time.Time{}
		}
		wait.Impact = in.ImpactOf(w, wait.Pods, since)
		wait.Overdue = !in.Young(since)
		in.askAutoscalers(wait)
		in.excuse(wait)
		in.excuseOrdinary(wait)
	}
	in.Waits = append(in.Waits, waits...)
}

// waitingSince leaves out a pod's time in a queue. Lifting a gate leaves no
// date of its own, not even on the condition, so the first refusal stands for it.
func (in *Input) waitingSince(pod *snapshot.Pod) time.Time {
	// Before 1.30, the condition of a pod that was once gated has no time.
	wasGated := pod.Refusal != nil && pod.Refusal.Since.IsZero()
	for key := range pod.Labels {
		wasGated = wasGated || strings.HasPrefix(key, "kueue.x-k8s.io/")
	}
	if !wasGated || pod.Created.IsZero() {
		return pod.Created
	}
	var refused []time.Time
	for _, event := range in.EventsOf(pod.Ref(), pod.Created) {
		if event.Reason == "FailedScheduling" {
			refused = append(refused, cmp.Or(event.First, event.Last))
		}
	}
	if refused == nil {
		return pod.Created
	}
	return slices.MinFunc(refused, time.Time.Compare)
}

// NodeStartTime is how long a new node may take to become ready and shed its start-up taints.
const NodeStartTime = 5 * time.Minute

// Grace is a time that something new is allowed. It shrinks with a MinAge below the usual, or that could not be turned off.
func (in *Input) Grace(full time.Duration) time.Duration {
	const usual = 2 * time.Minute
	return time.Duration(float64(full) * min(float64(in.MinAge)/float64(usual), 1))
}

// JustJoined reports whether a node may still be starting.
func (in *Input) JustJoined(node *cluster.Node) bool {
	return in.Age(node.Created) < in.Grace(NodeStartTime)
}

// excuse lowers the severity of a wait that something under way will end.
func (in *Input) excuse(w *Wait) {
	if node := in.Node(w.Pod.NominatedNode); node != nil && slices.ContainsFunc(node.Pods, in.Exiting) {
		w.Lower(report.Info, "The scheduler is making room for it on "+node.Name)
	}
	for _, set := range w.Miss.Sets {
		starting := cluster.Where(set.Nodes, func(n *cluster.Node) bool { return in.JustJoined(n) && !n.Unschedulable && !n.Leaving() })
		if starting != nil && set.Only((*blocker.Blocker).Starting) {
			w.Lower(report.Info, "Node "+starting[0].Name+" has just joined, and will take it once ready")
		}
	}
}

// Provisioning returns a claim that the scheduler has chosen a node for and now waits on, or nil.
func (in *Input) Provisioning(pod *snapshot.Pod) *snapshot.Claim {
	for _, name := range pod.Claims {
		claim := in.Claim(pod.Namespace, name)
		if claim != nil && !claim.Bound && (claim.SelectedNode != "" || in.ClaimFailure(claim) != nil) {
			return claim
		}
	}
	return nil
}

// ClaimFailure returns the latest event that says why a claim gets no volume, or nil.
func (in *Input) ClaimFailure(claim *snapshot.Claim) *snapshot.Event {
	ref := snapshot.Ref{Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name}
	for _, event := range slices.Backward(in.EventsOf(ref, claim.Created)) {
		if event.Reason == "ProvisioningFailed" || event.Reason == "FailedBinding" {
			return event
		}
	}
	return nil
}

// signature leaves out claim names, which differ between a StatefulSet's replicas.
func (c *Case) signature() string {
	signature := fmt.Sprint(c.Gated(), c.Released(), c.Seen(), c.Judge == nil, len(c.Miss.Fitting) > 0, c.Pod.NominatedNode != "", c.Pod.Shape.Scheduler())
	for i := range c.Blamed.Blockers {
		id := c.Blamed.Blockers[i].Identity()
		if slices.Contains(c.Pod.Claims, id.Name) {
			id.Name = ""
		}
		signature += fmt.Sprint(id)
	}
	return signature
}

func (in *Input) caseOf(pods []*snapshot.Pod) *Case {
	// The oldest pod is the one that a scheduler has surely had time to see.
	c := &Case{Pod: slices.MinFunc(pods, func(a, b *snapshot.Pod) int { return a.Created.Compare(b.Created) }), Blamed: &fit.Set{}}
	if c.Gated() {
		return c
	}
	c.Said = in.schedulerSaid(c.Pod)
	if in.Whole(snapshot.Nodes) && !c.Pod.Unseen.Has(snapshot.FieldSpec) {
		c.Judge = fit.New(in.Cluster, c.Pod)
		c.Miss = c.Judge.Survey()
		c.Blamed = Blame(c.Miss)
		if claim := in.Provisioning(c.Pod); claim != nil && len(c.Miss.Fitting) > 0 {
			c.Blamed = &fit.Set{Blockers: []blocker.Blocker{{Kind: blocker.ClaimUnbound, Name: claim.Name, Detail: "is not bound"}}}
			return c
		}
		if len(c.Miss.Fitting) == 0 || !c.saidWhatIsUnchecked() {
			return c
		}
	}
	c.Judge, c.Miss, c.Blamed = nil, fit.Miss{}, &fit.Set{}
	if c.Said != nil {
		c.Blamed = BlameReasons(c.Said.Reasons)
	}
	return c
}

// schedulerSaid prefers the condition, which is neither cut short nor expired.
func (in *Input) schedulerSaid(pod *snapshot.Pod) *message.Scheduling {
	if pod.Refusal != nil {
		if said := message.ParseScheduling(pod.Refusal.Message); said != nil {
			return said
		}
	}
	for _, event := range slices.Backward(in.EventsOf(pod.Ref(), pod.Created)) {
		if event.Reason == "FailedScheduling" && event.Source != "karpenter" {
			if said := message.ParseScheduling(event.Message); said != nil {
				return said
			}
		}
	}
	return nil
}

func (c *Case) saidWhatIsUnchecked() bool {
	return c.Said != nil && slices.ContainsFunc(c.Said.Reasons, func(r message.Reason) bool {
		plugin := r.Kind.Plugin()
		if r.Kind == blocker.VolumeZone || r.Kind == blocker.ClaimInUse {
			plugin = blocker.ClaimUnbound.Plugin()
		}
		return slices.Contains(c.Judge.Unchecked(), plugin) || r.Kind == blocker.Selector && c.Pod.Unseen.Has(snapshot.FieldAffinity)
	})
}

// contradiction quotes a reason that the scheduler gives and the model finds on no node.
func (c *Case) contradiction() string {
	if c.Said == nil || c.Judge == nil || c.Pod.Pin != "" {
		return ""
	}
	for _, r := range c.Said.Reasons {
		found := slices.ContainsFunc(c.Miss.Sets, func(set *fit.Set) bool {
			return slices.ContainsFunc(set.Blockers, func(b blocker.Blocker) bool {
				return b.Kind.Plugin() == r.Kind.Plugin() && (r.Kind != blocker.Resource || b.Name == r.Name)
			})
		})
		if !found {
			return r.Text
		}
	}
	return ""
}

// Finding starts a finding about the wait.
func (w *Wait) Finding(fact, title, summary string, evidence ...string) Finding {
	f := w.Impact.Finding(fact, title, summary)
	f.Likely, f.Nodes = !w.Sure(), w.Blamed.Nodes
	f.Evidence = slices.Concat(cluster.Where(evidence, func(line string) bool { return line != "" }), f.Evidence)
	return f
}

// Blocked is Finding for a blocker: it adds how the other nodes fare, and the scheduler's word.
func (w *Wait) Blocked(fact, title, summary string, evidence ...string) Finding {
	return w.BlockedOn(w.Blamed, fact, title, summary, evidence...)
}

// BlockedOn is Blocked for a finding about other nodes than the nearest.
func (w *Wait) BlockedOn(set *fit.Set, fact, title, summary string, evidence ...string) Finding {
	f := w.Finding(fact, title, summary, evidence...)
	if w.Judge == nil {
		if w.Said != nil {
			f.Evidence = append(f.Evidence, "The scheduler says: "+term.Quoted(w.Said.Text))
		}
		return f
	}
	if pool := w.poolThatSuits(); pool != "" {
		f.Evidence = append(f.Evidence, pool)
	}
	if others := w.otherSets(set); others != "" {
		f.Evidence = append(f.Evidence, "Other nodes: "+others)
	}
	if unchecked := w.Judge.Unchecked(); unchecked != nil {
		f.Evidence = append(f.Evidence, "Could not be checked in full: "+strings.Join(unchecked, ", "))
	}
	if said := w.contradiction(); said != "" {
		f.Evidence = append(f.Evidence, "The scheduler also gave "+term.Quoted(said)+", which the nodes do not bear out now")
	}
	return f
}

func (w *Wait) otherSets(told *fit.Set) string {
	const most = 3
	var parts []string
	rest := 0
	if told == w.Blamed {
		told = w.Miss.Nearest()
	}
	others := cluster.Where(w.Miss.Sets, func(s *fit.Set) bool { return s != told })
	for _, alike := range cluster.GroupBy(others, func(s *fit.Set) string { return blocker.Labels(s.Blockers) }) {
		count := 0
		for _, set := range alike {
			count += set.Count
		}
		if len(parts) < most {
			parts = append(parts, fmt.Sprintf("%d (%s)", count, blocker.Labels(alike[0].Blockers)))
		} else {
			rest += count
		}
	}
	if rest > 0 {
		parts = append(parts, fmt.Sprintf("%d more", rest))
	}
	return strings.Join(parts, "; ")
}
