package pending

import (
	"fmt"
	"slices"

	"github.com/nodefit/kubectl-nodefit/internal/blocker"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/remedy"
	"github.com/nodefit/kubectl-nodefit/internal/rule"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/term"
)

var rolloutBlockedByAntiAffinity = rule.Rule{
	ID:      "rollout-blocked-by-anti-affinity",
	Purpose: "The surge pod has no place, and no old pod may leave",
	Doc:     "With one replica in every domain and maxUnavailable at zero, a rolling update waits for itself. 25% of three replicas rounds down to zero.",
	Uses:    modelled(snapshot.Deployments),
	Run:     eachBlocker(findDeadlock, blocker.AntiAffinity, blocker.OthersAntiAffinity),
}

var antiAffinityBlocksPod = rule.Rule{
	ID:      rule.AntiAffinityBlocks,
	Purpose: "Required anti-affinity rules out every eligible node",
	Doc:     "The term is the pod's own, or that of a running pod, which keeps out newcomers that have no rules at all. The finding names the pod in the way.",
	Uses:    modelled(snapshot.Namespaces),
	Run:     eachBlocker(findAntiAffinity, blocker.AntiAffinity, blocker.OthersAntiAffinity),
}

var affinityUnmatched = rule.Rule{
	ID:      "affinity-unmatched",
	Purpose: "Required pod affinity finds no pod to join on an eligible node",
	Doc:     "No running pod matches the term, it runs in another namespace, or it runs where this pod has no room.",
	Uses:    modelled(snapshot.Namespaces),
	Run:     eachBlocker(findAffinity, blocker.Affinity),
}

// deadlocked reports whether only surge pods wait, behind their own predecessors.
func deadlocked(in *rule.Input, w *rule.Wait, b *blocker.Blocker) bool {
	placed := cluster.Where(w.Workload.Live(), func(p *snapshot.Pod) bool { return p.NodeName != "" })
	behindOwn := func(n *cluster.Node) bool {
		return slices.ContainsFunc(w.Judge.Node(n).Blockers, func(b blocker.Blocker) bool { return remedy.Of(in, w).OwnPredecessor(b.Holder) })
	}
	return b.Holder != nil && (w.Workload.Object == nil || len(placed) >= w.Workload.Desired()) && slices.ContainsFunc(w.Blamed.Nodes, behindOwn)
}

func findDeadlock(in *rule.Input, w *rule.Wait, b *blocker.Blocker) []rule.Finding {
	if !deadlocked(in, w, b) {
		return nil
	}
	allowance := ""
	if o := w.Workload.Object; o != nil {
		surge, unavailable := o.Allowance(o.Replicas)
		allowance = fmt.Sprintf("With %s the rollout may add %d and take away %d", term.Count(o.Replicas, "replica"), surge, unavailable)
	}
	f := w.Blocked("", "A rollout waits for its own old pods", fmt.Sprintf("The rollout of %s is stuck: anti-affinity leaves the new pod no place, and no old pod may leave", w.Workload.Name()),
		fmt.Sprintf("The old pods rule out %s, one for each %s", nearestNodes(in, w.Blamed.Nodes), b.Name), allowance)
	f.Facts.Key = b.Name
	problem := remedy.Of(in, w)
	return f.With(append([]rule.Fix{problem.OneAtATime()}, problem.AddNodes()...)...)
}

func findAntiAffinity(in *rule.Input, w *rule.Wait, b *blocker.Blocker) []rule.Finding {
	if deadlocked(in, w, b) {
		return nil
	}
	const title = "Anti-affinity rules out the nodes"
	advice := rule.Advice("Add nodes, or make the anti-affinity a preference", "A required term allows one of these pods in each domain of its topologyKey")
	if b.Holder == nil {
		return w.Blocked("", title, fmt.Sprintf("Required anti-affinity keeps %s off the eligible nodes", w.Who())).With(advice)
	}
	holder := in.WorkloadOf(b.Holder)
	summary := fmt.Sprintf("%s must avoid %s, which is in every eligible %s", w.Who(), holder.Name(), b.Name)
	switch {
	case holder == w.Workload:
		summary = fmt.Sprintf("%s %s a %s of %s own, and none is left", w.Who(), w.Verb("needs", "each need"), b.Name, w.Verb("its", "their"))
	case b.Kind == blocker.OthersAntiAffinity:
		summary = fmt.Sprintf("The anti-affinity of %s keeps %s off every eligible node", holder.Name(), w.Who())
		advice = rule.Advice("Narrow the anti-affinity of "+holder.Name(), "Its labelSelector matches this pod too")
	}
	f := w.Blocked(b.Name, title, summary, fmt.Sprintf("It rules out %s", nearestNodes(in, w.Blamed.Nodes)), fmt.Sprintf("%s is on %s", b.Holder.Key(), b.Holder.NodeName))
	f.Facts.Key = b.Name
	if f.Fixes = remedy.Of(in, w).For(b); b.Kind == blocker.OthersAntiAffinity {
		return f.With(advice)
	}
	return f.With()
}

func findAffinity(in *rule.Input, w *rule.Wait, b *blocker.Blocker) []rule.Finding {
	var evidence []string
	for _, t := range cluster.Where(in.Terms(w.Pod), func(t *cluster.Term) bool { return t.Required() && !t.Anti && t.TopologyKey == b.Name }) {
		anywhere := slices.Collect(in.Matching(t.Selector))
		switch covered := cluster.Where(anywhere, func(p *snapshot.Pod) bool { return in.TermMatches(t, w.Pod, p) }); {
		case anywhere == nil:
			evidence = append(evidence, fmt.Sprintf("No placed pod matches %q", t.Selector))
		case covered == nil:
			evidence = append(evidence, fmt.Sprintf("%s matches %q, but the term does not cover its namespace", anywhere[0].Key(), t.Selector))
		default:
			node := in.Node(covered[0].NodeName)
			evidence = append(evidence, fmt.Sprintf("%s matches %q on %s: %s", covered[0].Key(), t.Selector, node.Name, blocker.Labels(w.Judge.Node(node).Blockers)))
		}
	}
	f := w.Blocked(b.Name, "Pod affinity finds no pod to join", fmt.Sprintf("%s must run beside a pod that is on no eligible node", w.Who()), evidence...)
	f.Facts.Key = b.Name
	return f.With(append(remedy.Of(in, w).For(b), rule.Advice("Start the other pod first, or mend the term", "Check its labelSelector, its namespaces and its topologyKey"))...)
}
