package autoscale

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodefit/kubectl-nodefit/internal/blocker"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/fit"
	"github.com/nodefit/kubectl-nodefit/internal/message"
	"github.com/nodefit/kubectl-nodefit/internal/release"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/term"
)

// Decision is what Cluster Autoscaler makes of one pod.
type Decision struct {
	// Ignored says why it does not consider the pod at all. None of these leaves an event.
	Ignored    string
	Expendable bool
	Groups     []Verdict
	// Partial is set where it may have groups that are not among these.
	Partial bool
	// Said is its own latest refusal, or nil.
	Said    *message.ScaleUp
	Arrival *Arrival
}

// Verdict is how a pod fares in one group.
type Verdict struct {
	Group *Group
	// Template is the imagined node, or nil where it cannot be seen.
	Template *cluster.Node
	Blockers []blocker.Blocker
	// Varies is set where another of the group's nodes would give another verdict.
	Varies bool
	// Skip is what stops the group from growing, and Why the particulars.
	Skip message.SkipCause
	Why  string
	// Limit is a spent total of the cluster, which may lie behind another Skip.
	Limit string
	// Guessed is set where no node is fit to be copied, so that it goes by its memory or by the cloud.
	Guessed bool
}

// Serves reports whether a new node of the group would hold the pod.
func (v Verdict) Serves() bool { return v.Template != nil && len(v.Blockers) == 0 }

// Grows reports whether the autoscaler would add such a node.
func (v Verdict) Grows() bool { return v.Serves() && v.Skip == message.NotSkipped }

// MayGrow reports whether only the autoscaler can tell: nothing stops the group, and its new node cannot be seen.
func (v Verdict) MayGrow() bool { return v.Template == nil && v.Skip == message.NotSkipped }

// Growth is what a simulation has changed of the groups.
type Growth struct {
	Added, Max map[string]int
}

// Decide models its decision on a pod of the base model. The judge is nil where the pod cannot be modelled.
func (a *ClusterAutoscaler) Decide(pod *snapshot.Pod, judge *fit.Judge) *Decision {
	d := &Decision{Said: a.said(pod), Partial: a.partial}
	if d.Ignored, d.Expendable = a.Ignores(pod); d.Ignored == "" {
		d.Ignored = a.tooNew(pod)
	}
	d.Groups = a.Verdicts(a.c, judge, d.Said, Growth{})
	if d.Ignored == "" && a.Halt == nil {
		d.Arrival = a.arrival(pod, d)
	}
	return d
}

// Ignores says why it would never act for a pod, or is "".
func (a *ClusterAutoscaler) Ignores(pod *snapshot.Pod) (why string, expendable bool) {
	allowed := a.List("allowed-scheduler-names")
	switch {
	case pod.NodeName != "":
		return "it already has a node", false
	case pod.Daemon():
		return "a DaemonSet's pod is made for one node", false
	case len(pod.Shape.Gates) > 0:
		return "it is gated", false
	case len(allowed) > 0 && !slices.Contains(allowed, pod.Shape.Scheduler()):
		return "its scheduler is not among --allowed-scheduler-names", false
	case a.Expendable(pod):
		return fmt.Sprintf("its priority of %d is below the cutoff of %d", pod.Shape.Priority, a.Cutoff()), true
	case pod.NominatedNode != "":
		return "the scheduler is making room for it", false
	}
	return "", false
}

// Expendable reports whether a pod's priority is too low to count.
func (a *ClusterAutoscaler) Expendable(pod *snapshot.Pod) bool {
	spared := pod.Shape.NeverPreempts && a.Version.Has(release.SparesPatientPods) && !a.Version.Has(release.ExpendsPatientPods)
	return int(pod.Shape.Priority) < a.Cutoff() && !spared
}

// Delay is how long it leaves a new pod alone.
func (a *ClusterAutoscaler) Delay(pod *snapshot.Pod) time.Duration {
	var own time.Duration
	if a.Version.Has(release.DelaysByPod) {
		own, _ = time.ParseDuration(pod.Annotations["cluster-autoscaler.kubernetes.io/pod-scale-up-delay"]) // it, too, ignores a bad value
	}
	return max(own, a.Duration("new-pod-scale-up-delay", 0))
}

func (a *ClusterAutoscaler) tooNew(pod *snapshot.Pod) string {
	if a.c.Age(pod.Created) < a.Delay(pod) {
		return "it is not yet " + term.Age(a.Delay(pod)) + " old"
	}
	return ""
}

// said returns its refusal, unless a scale-up has overtaken it.
func (a *ClusterAutoscaler) said(pod *snapshot.Pod) *message.ScaleUp {
	if a.Log.ScaleUp != nil && pod.Name == snapshot.Unnamed {
		return a.Log.ScaleUp
	}
	if logged := a.Log.About(pod.Namespace, pod.Name); logged != nil {
		return logged
	}
	if event := a.c.LastEvent(pod, "NotTriggerScaleUp", "TriggeredScaleUp"); event != nil && event.Reason == "NotTriggerScaleUp" {
		return message.ParseScaleUp(event.Message)
	}
	return nil
}

// Verdicts tests a pod against each group, in a model or a fork.
func (a *ClusterAutoscaler) Verdicts(c *cluster.Cluster, judge *fit.Judge, said *message.ScaleUp, growth Growth) []Verdict {
	verdicts := make([]Verdict, len(a.Groups))
	for i, g := range a.Groups {
		v := &verdicts[i]
		v.Group = g
		if judge != nil {
			v.pickTemplate(a.Templates(c, g), judge)
		}
		v.Guessed = !slices.ContainsFunc(g.Nodes, func(n *cluster.Node) bool { return a.copies(c, c.Node(n.Name)) })
		v.Limit = a.overLimit(c, v.Template)
		if v.Skip, v.Why = skip(c, g, growth); v.Skip == message.NotSkipped && v.Limit != "" {
			v.Skip, v.Why = message.OverLimit, v.Limit
		}
		// If the group could grow and does not, the node that it copies is one that the pod fails.
		if v.Varies && v.Skip == message.NotSkipped && said != nil {
			v.agreeWith(said, a.Templates(c, g), judge)
		}
	}
	return verdicts
}

func (v *Verdict) pickTemplate(templates []*cluster.Node, judge *fit.Judge) {
	for _, template := range templates {
		blockers := judge.Node(template).Blockers
		v.Varies = v.Varies || v.Template != nil && (len(blockers) == 0) != (len(v.Blockers) == 0)
		if v.Template == nil || len(blockers) == 0 || len(v.Blockers) > 0 && fit.Nearer(&fit.Set{Blockers: blockers}, &fit.Set{Blockers: v.Blockers}) < 0 {
			v.Template, v.Blockers = template, blockers
		}
	}
}

func (v *Verdict) agreeWith(said *message.ScaleUp, templates []*cluster.Node, judge *fit.Judge) {
	for _, template := range templates {
		if blockers := judge.Node(template).Blockers; len(blockers) > 0 && said.Rejects(blockers[0].Kind) {
			v.Template, v.Blockers = template, blockers
			return
		}
	}
}

func skip(c *cluster.Cluster, g *Group, growth Growth) (message.SkipCause, string) {
	size, most := g.Size+growth.Added[g.Name], max(g.Max, growth.Max[g.Name])
	for _, node := range g.Nodes {
		if c.Node(node.Name) == nil {
			size--
		}
	}
	switch {
	case g.Status.Backoff:
		return message.InBackoff, "in backoff after a failed scale-up"
	case g.Status.Unhealthy:
		return message.NotReady, fmt.Sprintf("unhealthy, with %d of %s ready", g.Status.Ready, term.Count(g.Size, "node"))
	case g.Listed && size >= most:
		return message.AtMax, fmt.Sprintf("at its maximum of %d", most)
	}
	return message.NotSkipped, ""
}

// overLimit says which total of the cluster one more such node would exceed, or is "".
func (a *ClusterAutoscaler) overLimit(c *cluster.Cluster, template *cluster.Node) string {
	if most := a.Int("max-nodes-total", 0); most > 0 && len(c.AllNodes()) >= most {
		return fmt.Sprintf("the cluster has %s, and --max-nodes-total is %d", term.Count(len(c.AllNodes()), "node"), most)
	}
	for _, total := range []struct {
		flag   string
		amount func(*cluster.Node) int64
		unit   int64
	}{
		{"cores-total", func(n *cluster.Node) int64 { return n.Capacity.CPU }, 1000},
		{"memory-total", func(n *cluster.Node) int64 { return n.Capacity.Memory }, 1 << 30},
		{"gpu-total", func(n *cluster.Node) int64 { return n.Capacity.Accelerators() }, 1},
	} {
		for _, value := range a.Settings.Values(total.flag) {
			parts := strings.Split(value, ":")
			most, err := strconv.ParseInt(parts[len(parts)-1], 10, 32)
			if err != nil {
				a.unreadable("the autoscaler's --"+total.flag, "cannot parse "+term.Quoted(value))
			}
			// A GPU total is for one type, which the nodes' accelerator label names.
			counts := func(n *cluster.Node) bool {
				return len(parts) < 3 || n.Label("k8s.amazonaws.com/accelerator", "cloud.google.com/gke-accelerator", "kubernetes.azure.com/accelerator") == parts[0]
			}
			if err != nil || template == nil || total.amount(template) == 0 || !counts(template) {
				continue
			}
			var sum int64
			for _, node := range cluster.Where(c.AllNodes(), counts) {
				sum += total.amount(node)
			}
			if sum+total.amount(template) > most*total.unit {
				return fmt.Sprintf("--%s allows %d; the cluster has %d, and a node adds %d", total.flag, most, sum/total.unit, total.amount(template)/total.unit)
			}
		}
	}
	return ""
}

// arrival finds a scale-up under way that will serve the pod.
func (a *ClusterAutoscaler) arrival(pod *snapshot.Pod, d *Decision) *Arrival {
	at := func(group string, since time.Time) *Arrival {
		return &Arrival{From: group, Since: since, Overdue: a.c.Age(since) > a.ProvisionTime() && !since.IsZero()}
	}
	event := a.c.LastEvent(pod, "NotTriggerScaleUp", "TriggeredScaleUp", "FailedScaleUp")
	if event != nil && event.Reason == "TriggeredScaleUp" {
		name := message.TriggeredGroup(event.Message)
		g, failure := a.Group(name), a.Failure(name)
		failed := g != nil && g.Status.Backoff || failure != nil && !failure.Last.Before(event.Last)
		// The nodes may have come, and gone to other pods.
		delivered := g != nil && g.Status.Name != "" && !g.Status.Growing && a.Status.Time.After(event.Last.Add(time.Minute))
		if !failed && !delivered {
			if arrival := at(name, event.Last); !arrival.Overdue || !a.joinedSince(g, event.Last) {
				return arrival
			}
		}
	}
	// A pod that fits a node already ordered gets no event of its own.
	for _, v := range d.Groups {
		if s := v.Group.Status; s.Growing && !s.Backoff && s.Target > s.Ready && d.Said == nil && (v.Serves() || v.Template == nil) {
			// A busy group is in progress for hours on end, so the state's age is not the order's.
			arrival := at(v.Group.Name, s.Since)
			if recently := a.c.Now().Add(-a.ProvisionTime()); arrival.Overdue && (pod.Created.After(recently) || a.joinedSince(v.Group, recently)) {
				return at(v.Group.Name, time.Time{})
			}
			return arrival
		}
	}
	return nil
}

// joinedSince reports whether a ready node has come since a time: to a group, or anywhere if its nodes are not known.
func (a *ClusterAutoscaler) joinedSince(g *Group, since time.Time) bool {
	nodes := a.c.AllNodes()
	if g != nil && g.Nodes != nil {
		nodes = g.Nodes
	} else {
		nodes = cluster.Where(nodes, func(n *cluster.Node) bool { return a.GroupOf(n) == nil || !a.GroupOf(n).Listed })
	}
	return slices.ContainsFunc(nodes, func(n *cluster.Node) bool { return n.Created.After(since) && a.countsReady(n) })
}

// Failure returns its latest event about a failed scale-up of a group, or with "" of any.
func (a *ClusterAutoscaler) Failure(group string) *snapshot.Event {
	for _, event := range slices.Backward(a.events) {
		failed := event.Reason == "FailedToScaleUpGroup" || event.Reason == "ScaleUpTimedOut" || event.Reason == "ScaleUpFailed"
		if failed && (group == "" || message.FailedGroup(event.Message) == group) {
			return event
		}
	}
	return nil
}
