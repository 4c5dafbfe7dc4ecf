package snapshot

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// inferCoverage decides, for a dump, which kinds are missing. A dump does not
// say what was asked for, so a kind without objects is a gap only if
// something refers to it.
func (s *Snapshot) inferCoverage(seen map[Input]bool) {
	referred := s.referredKinds()
	for _, kind := range Kinds {
		if _, stated := s.Coverage[kind.Input]; stated {
			continue
		}
		switch {
		case seen[kind.Input] && kind.Input == Pods:
			s.Coverage[Pods] = s.inferPodCover(seen[ReplicaSets])
		case seen[kind.Input] && kind.Input == Nodes:
			s.Coverage[Nodes] = s.inferNodeCover()
		case seen[kind.Input]:
			s.Coverage[kind.Input] = Cover{Extent: Whole}
		case referred[kind.Input]:
			s.Coverage[kind.Input] = Cover{Extent: Absent, Reason: NotInInput}
		default:
			s.Coverage[kind.Input] = Cover{Extent: Unstated}
		}
	}
}

func (s *Snapshot) referredKinds() map[Input]bool {
	referred := map[Input]bool{Nodes: true, Pods: true}
	mark := func(input Input, when bool) {
		if when {
			referred[input] = true
		}
	}
	owners := map[*Ref]bool{}
	for _, pod := range s.Pods {
		mark(Claims, len(pod.Claims) > 0)
		mark(DeviceClaims, len(pod.DeviceClaims) > 0)
		mark(CSINodes, pod.Refusal != nil && strings.Contains(pod.Refusal.Message, "exceed max volume count"))
		owners[pod.Owner] = true
	}
	for _, w := range s.Workloads {
		owners[w.Owner] = true
	}
	delete(owners, nil)
	for owner := range owners {
		if kind := KindOf(owner.APIVersion, owner.Kind); kind != nil {
			referred[kind.Input] = true
		}
	}
	for _, claim := range s.Claims {
		mark(Volumes, claim.Volume != "")
		mark(StorageClasses, !claim.Bound && claim.ClassName() != "")
	}
	for _, claim := range s.DeviceClaims {
		mark(DeviceClasses, !claim.Allocated)
		mark(DeviceSlices, !claim.Allocated)
	}
	for _, node := range s.Nodes {
		mark(NodePools, node.Labels["karpenter.sh/nodepool"] != "")
	}
	return referred
}

// Lists are not taken at one instant, so a few objects may be missing from a whole dump.
func beyondChurn(missing, total int) bool { return missing > 0 && missing*10 > total }

// inferPodCover takes the pods as whole unless controllers count more of them, or the nodes show that there are more.
func (s *Snapshot) inferPodCover(withReplicaSets bool) Cover {
	found, namespaces := map[Ref]int{}, map[string]bool{}
	for _, pod := range s.Pods {
		namespaces[pod.Namespace] = true
		if pod.Owner != nil {
			found[pod.Owner.Unversioned()]++
		}
	}
	missing, missingWhereRead := 0, 0
	for _, w := range s.Workloads {
		expected := w.Existing - found[w.Ref().Unversioned()]
		if w.Kind == "Deployment" { // its pods are counted under its ReplicaSets
			if expected = 0; !namespaces[w.Namespace] && !withReplicaSets {
				expected = w.Existing
			}
		}
		missing += max(expected, 0)
		if namespaces[w.Namespace] {
			missingWhereRead += max(expected, 0)
		}
	}
	reason := fmt.Sprintf("controllers count %d pods that are not in the input", missing)
	switch {
	case beyondChurn(missingWhereRead, len(s.Pods)):
		return Cover{Extent: Partial, Reason: reason}
	case missing > missingWhereRead+2 || beyondChurn(missing, len(s.Pods)):
		return Cover{Extent: SomeNamespaces, Namespaces: slices.Sorted(maps.Keys(namespaces)), Reason: reason}
	case namespaces["kube-system"]:
	case len(namespaces) == 1 && s.nodesHold("kube-proxy", "amazon-k8s-cni", "coredns", "mirrored-coredns-coredns", "cilium", "flannel"):
		return Cover{Extent: SomeNamespaces, Namespaces: slices.Sorted(maps.Keys(namespaces)), Reason: "all are of one namespace, as if listed without -A"}
	case s.nodesHold("kube-proxy", "amazon-k8s-cni"): // the others run in other namespaces too
		return Cover{Extent: Partial, Reason: "those of kube-system are not in the input"}
	}
	return Cover{Extent: Whole}
}

// nodesHold reports whether any node has pulled one of these images, and so has run a system pod.
func (s *Snapshot) nodesHold(images ...string) bool {
	for _, node := range s.Nodes {
		for _, image := range node.Images {
			name, _, _ := strings.Cut(strings.ReplaceAll(path.Base(image.Name), "@", ":"), ":")
			if slices.Contains(images, strings.TrimSuffix(strings.TrimSuffix(name, "-amd64"), "-arm64")) {
				return true
			}
		}
	}
	return false
}

func (s *Snapshot) inferNodeCover() Cover {
	missing := map[string]bool{}
	for _, pod := range s.Pods {
		// A drained node leaves its DaemonSet pods behind for a while.
		if pod.NodeName != "" && pod.Ready && !pod.Deleting && !pod.Daemon() && Find(s.Nodes, "", pod.NodeName) == nil {
			missing[pod.NodeName] = true
		}
	}
	if beyondChurn(len(missing), len(s.Nodes)) {
		return Cover{Extent: Partial, Reason: fmt.Sprintf("pods run on nodes that are not in the input (%d)", len(missing))}
	}
	return Cover{Extent: Whole}
}
