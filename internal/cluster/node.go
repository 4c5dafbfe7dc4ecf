package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/kubectl-nodefit/internal/blocker"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// Node is a node with its unfinished pods and their sums. It never changes:
// With and Without return another.
type Node struct {
	*snapshot.Node
	Pods      []*snapshot.Pod
	Requested snapshot.Resources
	// Reserved is the part of Requested that DaemonSets and static pods hold.
	Reserved snapshot.Resources
	// ScoringCPU and ScoringMemory include the stand-ins for missing requests.
	ScoringCPU, ScoringMemory int64

	position int
}

// Imagine makes a node that is in no cluster.
func Imagine(spec *snapshot.Node, pods ...*snapshot.Pod) *Node {
	return (&Node{Node: spec}).With(pods...)
}

// With returns the node with more pods.
func (n *Node) With(pods ...*snapshot.Pod) *Node {
	out := *n
	out.Pods = slices.Concat(n.Pods, pods)
	for _, pod := range pods {
		out.count(pod, true)
	}
	return &out
}

// Without returns the node with fewer pods.
func (n *Node) Without(pods ...*snapshot.Pod) *Node {
	out := *n
	out.Pods = slices.DeleteFunc(slices.Clone(n.Pods), func(pod *snapshot.Pod) bool {
		leaves := slices.Contains(pods, pod)
		if leaves {
			out.count(pod, false)
		}
		return leaves
	})
	return &out
}

func (n *Node) count(pod *snapshot.Pod, arrives bool) {
	requests, scoring := pod.Requests(), pod.Shape.Scoring
	if pod.Resized != nil {
		scoring = scoring.Plus(requests).Minus(pod.Shape.Requests)
	}
	if !arrives {
		requests, scoring = snapshot.Resources{}.Minus(requests), snapshot.Resources{CPU: -scoring.CPU, Memory: -scoring.Memory}
	}
	n.Requested = n.Requested.Plus(requests)
	n.ScoringCPU += scoring.CPU
	n.ScoringMemory += scoring.Memory
	if pod.Daemon() {
		n.Reserved = n.Reserved.Plus(requests)
	}
}

// Free is what is left of a resource; it is negative on an overcommitted node.
func (n *Node) Free(resource string) int64 {
	return n.Allocatable.Get(resource) - n.Requested.Get(resource)
}

// Room is the most of a resource that the node could give to one pod.
func (n *Node) Room(resource string) int64 {
	return n.Allocatable.Get(resource) - n.Reserved.Get(resource)
}

// Holds is how many more pods of these requests the node has room for.
func (n *Node) Holds(requests snapshot.Resources) int {
	most := n.Free(snapshot.PodSlots)
	for _, name := range requests.Names() {
		most = min(most, n.Free(name)/requests.Get(name))
	}
	return int(max(most, 0))
}

// Share is the fraction of a resource that is requested.
func (n *Node) Share(resource string) float64 {
	if n.Allocatable.Get(resource) <= 0 {
		return 0
	}
	return float64(n.Requested.Get(resource)) / float64(n.Allocatable.Get(resource))
}

// Movable lists the pods that do not belong to the node itself.
func (n *Node) Movable() []*snapshot.Pod {
	return slices.DeleteFunc(slices.Clone(n.Pods), func(p *snapshot.Pod) bool { return p.Daemon() || p.Deleting })
}

// Ready is true also of a node without conditions, as the scheduler treats it so.
func (n *Node) Ready() bool {
	ready := n.Conditions.Get(string(corev1.NodeReady))
	return ready == nil || ready.True()
}

// TaintOf returns the node's first taint of a class that filters, or nil.
func (n *Node) TaintOf(class blocker.TaintClass) *corev1.Taint {
	for i := range n.Taints {
		if blocker.Repels(&n.Taints[i]) && blocker.ClassOf(&n.Taints[i]) == class {
			return &n.Taints[i]
		}
	}
	return nil
}

// Leaving reports whether something is removing the node.
func (n *Node) Leaving() bool { return n.Deleting || n.TaintOf(blocker.Deletion) != nil }

// Virtual reports whether the node is a stand-in for a serverless platform.
func (n *Node) Virtual() bool {
	return n.Labels["eks.amazonaws.com/compute-type"] == "fargate" || n.Labels["type"] == "virtual-kubelet" || strings.HasPrefix(n.Name, "fargate-")
}

// Windows reports the node's operating system.
func (n *Node) Windows() bool {
	return n.Label(corev1.LabelOSStable, "beta.kubernetes.io/os") == "windows"
}

// Zone is "" where the node has none.
func (n *Node) Zone() string {
	return n.Label(corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone)
}

// InstanceType is "" where the node has none.
func (n *Node) InstanceType() string {
	return n.Label(corev1.LabelInstanceTypeStable, corev1.LabelInstanceType)
}

// Spot reports whether the cloud may take the node back.
func (n *Node) Spot() bool {
	for key, value := range n.Labels {
		if SpotLabel(key, value) {
			return true
		}
	}
	return false
}

// SpotLabel reports whether a label marks Spot capacity.
func SpotLabel(key, value string) bool {
	switch key {
	case "eks.amazonaws.com/capacityType", "karpenter.sh/capacity-type", "node-lifecycle", "lifecycle", "node.kubernetes.io/lifecycle", "kubernetes.azure.com/scalesetpriority":
		return strings.Contains(strings.ToLower(value), "spot")
	case "cloud.google.com/gke-spot", "cloud.google.com/gke-preemptible", "node-role.kubernetes.io/spot-worker":
		return value == "true"
	}
	return key == "cluster.x-k8s.io/interruptible"
}

// The labels that name a node's pool.
const (
	KarpenterPoolLabel = "karpenter.sh/nodepool"
	EKSPoolLabel       = "eks.amazonaws.com/nodegroup"
	EksctlPoolLabel    = "alpha.eksctl.io/nodegroup-name"
	KopsPoolLabel      = "kops.k8s.io/instancegroup"
	GKEPoolLabel       = "cloud.google.com/gke-nodepool"
	AKSPoolLabel       = "kubernetes.azure.com/agentpool"
)

// PoolLabels are in order of trust.
var PoolLabels = []string{
	KarpenterPoolLabel, "karpenter.sh/provisioner-name", EKSPoolLabel, EksctlPoolLabel, KopsPoolLabel, GKEPoolLabel, AKSPoolLabel,
	"agentpool", "doks.digitalocean.com/node-pool", "hcloud/node-group",
}

// Pool names the node's group as its provisioner does, or is "".
func (n *Node) Pool() string {
	if pool := n.Label(PoolLabels...); pool != "" {
		return pool
	}
	return n.Annotations["cluster.x-k8s.io/owner-name"]
}

// Karpenter reports whether Karpenter manages the node.
func (n *Node) Karpenter() bool { return n.Label(PoolLabels[:2]...) != "" }

// Names lists the nodes' names.
func Names(nodes []*Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}

// Refs lists references to the nodes.
func Refs(nodes []*Node) []snapshot.Ref {
	refs := make([]snapshot.Ref, len(nodes))
	for i, node := range nodes {
		refs[i] = node.Ref()
	}
	return refs
}
