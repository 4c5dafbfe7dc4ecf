package autoscale

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/kubectl-nodefit/internal/blocker"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/release"
)

// StatusTaintPrefix marks taints that newer releases leave off the imagined node.
const StatusTaintPrefix = "status-taint.cluster-autoscaler.kubernetes.io/"

// Inherits reports whether the imagined node keeps a live node's taint.
func (a *ClusterAutoscaler) Inherits(taint *corev1.Taint) bool {
	key := taint.Key
	prefixed := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(key, p) })
	}
	switch class := blocker.ClassOf(taint); {
	case class == blocker.Condition, key == blocker.ToBeDeleted, key == blocker.DeletionCandidate,
		prefixed("node.cloudprovider.kubernetes.io/", "cloud.google.com/impending-node-termination"):
		return false
	case key == "CriticalAddonsOnly":
		return a.Version.Has(release.KeepsCriticalAddonsTaint)
	case prefixed("ignore-taint.cluster-autoscaler.kubernetes.io/"):
		return !a.Version.Has(release.IgnoreTaintPrefix)
	case prefixed(StatusTaintPrefix, "startup-taint.cluster-autoscaler.kubernetes.io/"):
		return !a.Version.Has(release.StatusTaints)
	}
	ignored := slices.Concat(a.List("ignore-taint"), a.List("startup-taint"), a.List("status-taint"))
	return !slices.Contains(ignored, key) && !prefixed(a.List("startup-taint-prefix")...)
}

// Templates returns the nodes that it might imagine for a group in a model or
// a fork, one for each way in which the group's nodes differ. It copies one
// live node, and which one is arbitrary. A group at zero has none that we can see.
func (a *ClusterAutoscaler) Templates(c *cluster.Cluster, g *Group) []*cluster.Node {
	if c == a.c && g.variants != nil {
		return g.variants
	}
	var nodes []*cluster.Node
	for _, node := range g.Nodes {
		if now := c.Node(node.Name); now != nil {
			nodes = append(nodes, now)
		}
	}
	if sound := cluster.Where(nodes, func(n *cluster.Node) bool { return n.Ready() && !n.Unschedulable && !n.Leaving() }); sound != nil {
		nodes = sound
	} else if nodes == nil { // it remembers a node from an earlier loop
		nodes = g.Nodes
	}
	inherited := func(n *cluster.Node) []corev1.Taint {
		return cluster.Where(n.Taints, func(t corev1.Taint) bool { return a.Inherits(&t) })
	}
	var variants []*cluster.Node
	for _, like := range cluster.GroupBy(nodes, func(n *cluster.Node) string {
		key := fmt.Sprint(n.Zone(), n.Allocatable.CPU, n.Allocatable.Memory>>30, len(n.Labels))
		for _, taint := range inherited(n) {
			key += taint.ToString()
		}
		return key
	}) {
		template := like[0].Twin("template-node-for-" + g.ShortName())
		template.Taints = inherited(like[0])
		variants = append(variants, template)
	}
	if c == a.c {
		g.variants = variants
	}
	return variants
}
