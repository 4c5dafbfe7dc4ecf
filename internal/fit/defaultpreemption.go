package fit

import (
	"cmp"
	"slices"

	"github.com/nodefit/kubectl-nodefit/internal/blocker"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// Preemption is a node where evicting pods of lower priority makes room.
type Preemption struct {
	Node    *cluster.Node
	Victims []*snapshot.Pod
	// breaches counts the victims whose budget allows no disruption.
	breaches int
}

// The scheduler, too, stops looking once it has enough candidates.
const enoughCandidates = 100

// Preempt returns where the scheduler would make room, or nil and why not.
func (j *Judge) Preempt(nodes []*cluster.Node) (best *Preemption, whyNot string) {
	switch {
	case j.Pod.Shape.NeverPreempts:
		return nil, "its preemptionPolicy is Never"
	case j.Pod.Shape.Priority <= j.Cluster.LowestPriority():
		return nil, "no running pod has a lower priority"
	}
	candidates := 0
	for _, node := range nodes {
		found := j.victimsOn(node)
		if found == nil {
			continue
		}
		if best == nil || found.compare(best) < 0 {
			best = found
		}
		if candidates++; candidates == enoughCandidates {
			break
		}
	}
	if best == nil {
		return nil, "no node would fit even without its pods of lower priority"
	}
	return best, ""
}

func (j *Judge) victimsOn(node *cluster.Node) *Preemption {
	lower := cluster.Where(node.Pods, func(p *snapshot.Pod) bool { return p.Shape.Priority < j.Pod.Shape.Priority })
	if lower == nil || slices.ContainsFunc(j.Node(node).Blockers, func(b blocker.Blocker) bool { return !b.Kind.Evictable() }) {
		return nil
	}
	trial := node.Without(lower...)
	j.count(lower, node, -1)
	if !j.Node(trial).Fits() {
		j.count(lower, node, +1)
		return nil
	}
	// Spare as many as possible: the protected first, then the more important, then the older.
	protected := func(p *snapshot.Pod) int {
		return len(cluster.Where(j.Cluster.BudgetsOf(p), func(b *snapshot.Budget) bool { return b.Allowed < 1 }))
	}
	slices.SortStableFunc(lower, func(a, b *snapshot.Pod) int {
		return cmp.Or(cmp.Compare(protected(b), protected(a)), cmp.Compare(b.Shape.Priority, a.Shape.Priority), a.Placed.Compare(b.Placed))
	})
	found := &Preemption{Node: node}
	for i, pod := range lower {
		j.count(lower[i:i+1], node, +1)
		if spared := trial.With(pod); j.Node(spared).Fits() {
			trial = spared
			continue
		}
		j.count(lower[i:i+1], node, -1)
		found.Victims, found.breaches = append(found.Victims, pod), found.breaches+protected(pod)
	}
	j.count(found.Victims, node, +1)
	if found.Victims == nil {
		return nil
	}
	return found
}

func (p *Preemption) compare(other *Preemption) int {
	highest := func(p *Preemption) int32 {
		return slices.MaxFunc(p.Victims, func(a, b *snapshot.Pod) int { return cmp.Compare(a.Shape.Priority, b.Shape.Priority) }).Shape.Priority
	}
	return cmp.Or(cmp.Compare(p.breaches, other.breaches), cmp.Compare(highest(p), highest(other)), cmp.Compare(len(p.Victims), len(other.Victims)))
}
