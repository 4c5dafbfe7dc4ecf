package whatif

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodefit/kubectl-nodefit/internal/autoscale"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/fit"
	"github.com/nodefit/kubectl-nodefit/internal/message"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// scaleUp adds the nodes that Cluster Autoscaler would add for the first class of pods that it can help.
func (t *trial) scaleUp() {
	t.out.NoScaleUp = nil
	ca := t.Autoscalers.Cluster
	if ca == nil {
		return
	}
	for _, class := range cluster.GroupBy(t.queue(), func(q queued) cluster.ClassKey { return cluster.ClassOf(q.Pod) }) {
		why := t.growFor(ca, class)
		if why == "" {
			return
		}
		if refusal := (Refusal{class[0].team.Workload, why}); !slices.Contains(t.out.NoScaleUp, refusal) {
			t.out.NoScaleUp = append(t.out.NoScaleUp, refusal)
		}
	}
}

// growFor returns why no node is added, or "" once some are.
func (t *trial) growFor(ca *autoscale.ClusterAutoscaler, class []queued) string {
	pod := class[0].On("")
	if why, _ := ca.Ignores(pod); why != "" {
		return "it ignores the pod, as " + why
	}
	switch halt := ca.HaltOn(t.now); {
	case ca.Halt != nil && (ca.Halt.Cause == message.Stale || ca.HaltOn(t.Cluster) == nil):
		return "it has halted"
	case halt != nil:
		return "it halts: " + halt.Evidence[0]
	case class[0].team.snubbed:
		return "it adds none for these pods now, for a reason that does not show"
	}
	t.spend(judgeSteps + 2*len(t.now.AllNodes()))
	judge := fit.NewWithDefaults(t.now, pod)
	growth := autoscale.Growth{Added: t.growth(ca), Max: t.plan.GroupMax}
	verdicts := ca.Verdicts(t.now, judge, nil, growth)
	growing := cluster.Where(verdicts, func(v autoscale.Verdict) bool {
		// Where the nodes differ it may copy either kind, and the tie-break tries both.
		return v.Grows() && (!v.Varies || t.tie == First) && judge.Node(t.delivered(v)).Fits()
	})
	if growing == nil {
		return t.whyNoGroup(verdicts)
	}
	v := pick(t.tie, growing)
	like := t.delivered(v)
	// It orders all the nodes at once, so the scheduler spreads the pods over them.
	count, each := 1, max(like.Holds(pod.Shape.Requests), 1)
	if pod.Shape.Spread == nil && v.Group.Listed && ca.Settings.Values("max-nodes-total") == nil && ca.Settings.Values("cores-total") == nil {
		count = max(min((len(class)+each-1)/each, max(v.Group.Max, growth.Max[v.Group.Name])-v.Group.Size-growth.Added[v.Group.Name]), 1)
	}
	for range count {
		t.opened[t.now.AddLike(like, func(*snapshot.Node) {}).Name] = true
	}
	t.out.grow(v.Group, count)
	t.moves++
	return ""
}

// growth counts the nodes that each group has gained, by hand or by itself.
func (t *trial) growth(ca *autoscale.ClusterAutoscaler) map[string]int {
	added := map[string]int{}
	for _, grown := range t.out.Grown {
		added[grown.Group.Name] += grown.Nodes
	}
	for _, name := range t.plan.Added {
		if node := t.now.Node(name); node != nil {
			if i := slices.IndexFunc(ca.Groups, func(g *autoscale.Group) bool { return g.Nodes != nil && g.Nodes[0].Pool() == node.Pool() }); i >= 0 {
				added[ca.Groups[i].Name]++
			}
		}
	}
	return added
}

// delivered is the node that the cloud would give: a label or a max-pods set on the live nodes is not on it.
func (t *trial) delivered(v autoscale.Verdict) *cluster.Node {
	templates := t.Autoscalers.Cluster.Templates(t.Cluster, v.Group)
	i := slices.IndexFunc(templates, func(n *cluster.Node) bool {
		return n.Zone() == v.Template.Zone() && n.Allocatable.CPU == v.Template.Allocatable.CPU
	})
	spec := *v.Template.Node
	spec.Labels = templates[max(i, 0)].Labels
	return cluster.Imagine(&spec, v.Template.Pods...)
}

func (t *trial) whyNoGroup(verdicts []autoscale.Verdict) string {
	var reasons []string
	for _, v := range verdicts {
		reason := v.Describe()
		switch {
		case v.Template == nil && v.Skip == message.NotSkipped:
			t.out.AtZero = true
		case v.Grows():
			reason = "its nodes differ, and a new one may not suit"
		}
		reasons = append(reasons, v.Group.Label()+": "+reason)
	}
	return cmp.Or(strings.Join(reasons[:min(len(reasons), 3)], "; "), "no node group is known")
}

// karpenterMayServe reports whether a NodePool could launch a node for a pod. Which node is beyond the model.
func (t *trial) karpenterMayServe(pod *snapshot.Pod) bool {
	k := t.Autoscalers.Karpenter
	return k != nil && slices.ContainsFunc(k.Decide(pod.On("")).Suiting(), autoscale.PoolVerdict.Launches)
}
