package balance

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/kubectl-nodefit/internal/blocker"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/fit"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// A count is far from another at two thirds of it, and this many pods fewer.
const fewestApart = 5

// peersSampled bounds the nodes that one is compared with.
const peersSampled = 5

// Imbalance is a node that holds far fewer pods than some of its peers.
// DaemonSet and static pods are left out of every count.
type Imbalance struct {
	Set   []*cluster.Node
	Light *cluster.Node
	Heavy []*cluster.Node
	// HeavyStandOut is set where the light node is the typical one.
	HeavyStandOut bool
	// Count is the light node's pods, and Theirs the heavy nodes' mean.
	Count, Theirs float64
}

func far(few, many int) bool { return many-few >= fewestApart && few*3 <= many*2 }

// Imbalances compares each node of a set with the set's median. If none is
// far below, it is the median that may be far below a few.
func Imbalances(set []*cluster.Node) []*Imbalance {
	counts := map[*cluster.Node]int{}
	for _, node := range set {
		counts[node] = len(node.Movable())
	}
	sorted := slices.SortedStableFunc(slices.Values(set), func(a, b *cluster.Node) int { return cmp.Compare(counts[a], counts[b]) })
	median := counts[sorted[len(sorted)/2]]
	heavy, standOut := cluster.Where(sorted, func(n *cluster.Node) bool { return far(median, counts[n]) }), true
	if heavy == nil || far(counts[sorted[0]], median) {
		heavy, standOut = sorted[len(sorted)/2:], false
	}
	heavy = heavy[:min(len(heavy), peersSampled)]
	var found []*Imbalance
	for _, node := range sorted {
		// The autoscaler empties a node that it has marked.
		marked := slices.ContainsFunc(node.Taints, func(t corev1.Taint) bool { return t.Key == blocker.DeletionCandidate })
		if far(counts[node], counts[heavy[0]]) && !marked {
			b := &Imbalance{Set: set, Light: node, Heavy: heavy, HeavyStandOut: standOut, Count: float64(counts[node])}
			b.Theirs = b.mean(func(n *cluster.Node) float64 { return float64(counts[n]) })
			found = append(found, b)
		}
	}
	return found
}

// Gap is how many pods the light node is short.
func (b *Imbalance) Gap() float64 { return b.Theirs - b.Count }

func (b *Imbalance) mean(of func(*cluster.Node) float64) float64 {
	sum := 0.0
	for _, node := range b.Heavy {
		sum += of(node)
	}
	return sum / float64(len(b.Heavy))
}

// Load is the larger of the shares of CPU and memory that are requested.
func Load(node *cluster.Node) float64 {
	return max(node.Share(snapshot.CPU), node.Share(snapshot.Memory))
}

// TheirLoad is the heavy nodes' mean Load.
func (b *Imbalance) TheirLoad() float64 { return b.mean(Load) }

// Level reports whether only the counts differ, and not the requests that the scheduler balances.
func (b *Imbalance) Level() bool { return b.TheirLoad() > 0 && Load(b.Light) >= 0.75*b.TheirLoad() }

// Packs reports whether pods are packed onto a node on purpose.
func Packs(c *cluster.Cluster, node *cluster.Node) bool {
	return node.Karpenter() || slices.ContainsFunc(node.Movable(), func(p *snapshot.Pod) bool {
		strategy := fit.ProfileOf(c, p).Strategy
		return strategy != "" && strategy != "LeastAllocated" || strings.Contains(p.Shape.SchedulerName, "optimize-utilization")
	})
}

// Joined is when a node last became able to take pods.
func Joined(c *cluster.Cluster, node *cluster.Node) time.Time {
	joined := node.Created
	if ready := node.Conditions.Get(string(corev1.NodeReady)); ready.True() && ready.Since.After(joined) {
		joined = ready.Since
	}
	for _, event := range c.EventsOf(node.Ref(), joined) {
		if event.Reason == "Rebooted" {
			joined = event.Last
		}
	}
	return joined
}
