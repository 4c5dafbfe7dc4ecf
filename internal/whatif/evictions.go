package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/kubectl-nodefit/internal/admit"
	"github.com/nodefit/kubectl-nodefit/internal/blocker"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/fit"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// enforce does what follows at once from a change to a node.
func (t *trial) enforce(node *cluster.Node) {
	before := t.Node(node.Name)
	if before == nil {
		return
	}
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectNoExecute || slices.ContainsFunc(before.Taints, func(old corev1.Taint) bool { return old.ToString() == taint.ToString() }) {
			continue
		}
		for _, pod := range t.now.Node(node.Name).Pods {
			lasting := cluster.Where(pod.Shape.Tolerations, func(t corev1.Toleration) bool { return t.TolerationSeconds == nil })
			if !pod.Mirror && !blocker.Tolerated(lasting, &taint) {
				t.removePod(pod)
			}
		}
	}
	// A restarted kubelet admits its pods again, the oldest first.
	pods := t.now.Node(node.Name).Movable()
	slices.SortStableFunc(pods, func(a, b *snapshot.Pod) int { return b.Created.Compare(a.Created) })
	if excess := int(-t.now.Node(node.Name).Free(snapshot.PodSlots)); excess > 0 && node.Allocatable.Pods < before.Allocatable.Pods {
		for _, pod := range pods[:min(excess, len(pods))] {
			t.removePod(pod)
		}
	}
	t.followLabels(before, node)
}

// followLabels brings DaemonSets to a node that now admits them, and takes away those that it no longer matches.
func (t *trial) followLabels(before, after *cluster.Node) {
	for _, w := range t.daemonSets() {
		model := cmp.Or(w.Newest(), admit.Pod(t.now, w, 0))
		if model == nil {
			continue
		}
		// A pod's own affinity names its node; only the template shows what else it demands.
		if template := w.Template(); template != nil {
			model = &snapshot.Pod{Shape: model.Shape.Clone()}
			model.Shape.Affinity = template.Shape.Affinity
		}
		own := slices.IndexFunc(after.Pods, func(p *snapshot.Pod) bool { return t.WorkloadOf(p) == w })
		switch {
		case own < 0 && fit.Admits(model, after) && !fit.Admits(model, before):
			x := t.team(w)
			if !slices.Contains(x.vacant, after.Name) {
				x.vacant = append(x.vacant, after.Name)
			}
		case own >= 0 && !fit.Selects(model.Shape, after) && fit.Selects(model.Shape, before):
			t.removePod(after.Pods[own])
		}
	}
}

func (w *World) daemonSets() []*cluster.Workload {
	if w.daemons == nil {
		w.daemons = append([]*cluster.Workload{}, cluster.Where(w.AllWorkloads(), func(w *cluster.Workload) bool { return w.Ref.Kind == "DaemonSet" })...)
	}
	return w.daemons
}

// evict takes from the nodes being drained what the budgets allow now.
func (t *trial) evict() {
	t.out.Blocked = nil
	for _, name := range t.plan.Drains {
		node := t.now.Node(name)
		if node == nil {
			continue
		}
		t.spend(len(node.Pods))
		for _, pod := range node.Movable() {
			if why := t.whyNotEvicted(pod); why != "" {
				t.out.Blocked = append(t.out.Blocked, why)
			} else if pod.Placed != t.Now() { // one that tolerates the cordon comes back, and stays
				t.removePod(pod)
			}
		}
	}
}

func (t *trial) whyNotEvicted(pod *snapshot.Pod) string {
	if pod.Owner == nil && !pod.Unseen.Has(snapshot.FieldOwner) {
		return "pod " + pod.Key() + " has no controller to replace it"
	}
	if pod.Phase == corev1.PodPending {
		return ""
	}
	budgets := t.BudgetsOf(pod)
	switch {
	case len(budgets) > 1:
		return "more than one budget covers pod " + pod.Key()
	case len(budgets) == 1 && budgets[0].Allowed+t.spared[budgets[0]] < 1:
		return "budget " + budgets[0].Key() + " allows no disruption"
	}
	return ""
}

// retire removes the nodes that a drain has emptied.
func (t *trial) retire() {
	for _, name := range t.plan.Retired {
		if node := t.now.Node(name); node != nil && len(node.Movable()) == 0 {
			t.now.Remove(name)
		}
	}
}
