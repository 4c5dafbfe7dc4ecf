package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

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
	t.followLabels(before, t.now.Node(node.Name))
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
			if !slices.Contains(x.vacant, after.Name) && x.count(func(m *member) bool { return m.Pin == after.Name }) == 0 {
				x.vacant = append(x.vacant, after.Name)
			}
		case own >= 0 && !fit.Selects(model.Shape, after) && fit.Selects(model.Shape, before):
			t.removePod(after.Pods[own])
			x := t.team(w)
			x.vacant = slices.DeleteFunc(x.vacant, func(name string) bool { return name == after.Name })
			x.fate.Ran = min(x.fate.Ran, len(x.members))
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
	t.dropOrphans()
	t.out.Blocked, t.out.Undrained = nil, nil
	for _, name := range t.plan.Drains {
		if node := t.now.Node(name); node != nil {
			if why := t.drain(node); why != nil {
				t.out.Blocked, t.out.Undrained = append(t.out.Blocked, why...), append(t.out.Undrained, Undrained{name, why})
			}
		}
	}
}

// dropOrphans deletes the DaemonSet pods that wait for a node which was removed.
func (t *trial) dropOrphans() {
	for _, x := range t.teams {
		if x.Ref.Kind == "DaemonSet" {
			for _, m := range cluster.Where(x.members, func(m *member) bool { return t.Node(m.Pin) != nil && t.now.Node(m.Pin) == nil }) {
				t.remove(x, m)
			}
		}
	}
}

// drain returns why pods stay. As kubectl does, it evicts none from a node that has a pod without a controller.
func (t *trial) drain(node *cluster.Node) (why []string) {
	t.spend(len(node.Pods))
	// A pod that tolerates the cordon comes back, and stays.
	before := t.Node(node.Name)
	pods := cluster.Where(node.Movable(), func(p *snapshot.Pod) bool {
		return !p.Created.Equal(t.Now()) || before != nil && slices.Contains(before.Pods, p)
	})
	for _, pod := range pods {
		if pod.Owner == nil && !pod.Unseen.Has(snapshot.FieldOwner) {
			why = append(why, "pod "+pod.Key()+" has no controller to replace it")
		}
	}
	if why != nil {
		return why
	}
	for _, pod := range pods {
		if held := t.heldByBudget(pod); held != "" {
			why = append(why, held)
		} else {
			t.removePod(pod)
		}
	}
	return why
}

func (t *trial) heldByBudget(pod *snapshot.Pod) string {
	budgets := t.BudgetsOf(pod)
	switch {
	case pod.Phase == corev1.PodPending || budgets == nil:
		return ""
	case len(budgets) > 1:
		return "more than one budget covers pod " + pod.Key()
	}
	// A pod that is not ready may go while the budget is met without it.
	if slack := t.slack(budgets[0], pod); slack > 0 || slack == 0 && !pod.Ready && budgets[0].DesiredHealthy > 0 {
		return ""
	}
	return "budget " + budgets[0].Key() + " allows no disruption"
}

// slack is how many more ready pods a budget covers than it demands.
func (t *trial) slack(budget *snapshot.Budget, pod *snapshot.Pod) int {
	slack := budget.Allowed
	// The status stops at zero, and hides how far short the pods fall.
	if slack == 0 && (t.spared[budget] > 0 || !pod.Ready) {
		local := snapshot.In(t.Pods, budget.Namespace)
		t.spend(len(local))
		ready := cluster.Where(local, func(p *snapshot.Pod) bool {
			return p.Ready && !p.Deleting && t.Selector(budget.Selector).Matches(labels.Set(p.Labels))
		})
		slack = min(len(ready)-budget.DesiredHealthy, 0)
	}
	if w := t.Workload(t.now.WorkloadOf(pod).Ref); w != nil && t.teamOf[w.Ref] != nil {
		slack -= demand(budget, t.teamOf[w.Ref].want) - demand(budget, w.Desired())
	}
	return slack + t.spared[budget]
}

// demand is how many ready pods a budget asks of so many replicas.
func demand(budget *snapshot.Budget, replicas int) int {
	// The API server checks the form, and a budget with neither field demands none.
	if budget.MaxUnavailable != nil {
		spare, _ := intstr.GetScaledValueFromIntOrPercent(budget.MaxUnavailable, replicas, true)
		return max(replicas-spare, 0)
	}
	least, _ := intstr.GetScaledValueFromIntOrPercent(budget.MinAvailable, replicas, true)
	return least
}

// retire removes the nodes that a drain has emptied.
func (t *trial) retire() {
	for _, name := range t.plan.Retired {
		if node := t.now.Node(name); node != nil && len(node.Movable()) == 0 {
			t.now.Remove(name)
		}
	}
}
