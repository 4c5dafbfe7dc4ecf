package addresses

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodefit/kubectl-nodefit/internal/autoscale"
	"github.com/nodefit/kubectl-nodefit/internal/change"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/message"
	"github.com/nodefit/kubectl-nodefit/internal/podip"
	"github.com/nodefit/kubectl-nodefit/internal/rule"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/term"
)

type cause string

const (
	nodeLimit     cause = "node-limit"
	subnet        cause = "subnet"
	fragmentation cause = "prefix-fragmentation"
	leak          cause = "leak"
	cniDown       cause = "cni-down"
	iam           cause = "iam"
	cordon        cause = "cordon"
	poolFull      cause = "pool-full"
	unknown       cause = "unknown"
)

type verdict struct {
	cause  cause
	why    string
	likely bool
}

type fixer func([]*cluster.Node, []*snapshot.Pod) []rule.Fix

func advise(summary string, steps ...string) fixer {
	return func([]*cluster.Node, []*snapshot.Pod) []rule.Fix { return []rule.Fix{rule.Advice(summary, steps...)} }
}

var causes = map[cause]struct {
	title, clause string
	fixes         fixer
}{
	nodeLimit: {"Nodes are out of pod IPs", "the node has reached its own limit",
		advise("Set max-pods to the node's addresses, then delete the stuck pods", "The scheduler then stops placing pods where none can start")},
	subnet: {"A subnet is out of addresses", "the subnet is full", moveAway(
		"Give the subnet's zone more addresses", "Add a larger subnet or a secondary CIDR. Meanwhile, lowering WARM_IP_TARGET on aws-node frees addresses that nodes hold idle")},
	fragmentation: {"A subnet has no free /28 block", "the subnet has no free /28 block for a prefix", moveAway(
		"Give prefixes room of their own", "Use a new subnet, or make a subnet CIDR reservation for prefixes. Single free addresses are of no use in prefix mode")},
	leak: {"Nodes have leaked their pod addresses", "the node's range is full of leases that no pod holds", moveAway(
		"Clear the stale leases, or replace the node", "With host-local they are files under /var/lib/cni/networks on the node")},
	cniDown: {"The network agent is down", "the node's network agent does not answer",
		advise("Get the network agent running on the node", "Its pod's log says why it is down")},
	iam: {"The VPC CNI lacks permissions", "EC2 denies the CNI's calls",
		advise("Give aws-node its IAM policy", "Attach AmazonEKS_CNI_Policy to its role, or to the node's")},
	cordon: {"Cordoned nodes get no new addresses", "the CNI does not grow a cordoned node's pool",
		advise("Uncordon the node, or let the CNI serve it", "Set AWS_MANAGE_ENIS_NON_SCHEDULABLE=true on aws-node")},
	poolFull: {"The cluster's address pool is full", "the pool that all nodes share is used up",
		advise("Add an address pool", "Release any addresses that vanished pods still hold first")},
	unknown: {"Pods get no address", "the input does not say why",
		advise("Read the CNI's own log on the node", "For the VPC CNI it is /var/log/aws-routed-eni/ipamd.log; give it to --from")},
}

// moveAway adds the stopgap of sending the stuck pods to other nodes.
func moveAway(summary, step string) fixer {
	return func(nodes []*cluster.Node, pods []*snapshot.Pod) []rule.Fix {
		fixes := []rule.Fix{rule.Advice(summary, step)}
		if nodes == nil || slices.ContainsFunc(pods, func(p *snapshot.Pod) bool { return p.Owner == nil || p.Daemon() }) {
			return fixes
		}
		return append(fixes, rule.Fix{
			Summary: "Cordon these nodes, and delete the stuck pods", Stopgap: true, Shared: true, GivesUp: "Uncordon them once the cause is mended",
			Changes: []change.Change{change.Cordon{Nodes: cluster.Names(nodes)}, change.Delete{Pods: pods}},
		})
	}
}

func inUse(nodes []*cluster.Node) string {
	if slices.ContainsFunc(nodes, rule.StatusHidden) {
		return "?"
	}
	return rule.Span(nodes, podip.InUse)
}

func addressColumn(in *rule.Input) rule.Column {
	return rule.Column{Header: "IPS", Cell: func(nodes []*cluster.Node) string {
		used := inUse(nodes)
		if !in.Network.Supply(nodes[0]).Limited {
			return used
		}
		return used + "/" + rule.Span(nodes, func(n *cluster.Node) int { return in.Network.Supply(n).Limit })
	}}
}

// outlook is how the failures below a node's own limit lie over the zones.
type outlook struct {
	failing map[string]int
	// working is a zone where nothing fails.
	working string
}

func outlookOf(in *rule.Input, sites []*site) outlook {
	o := outlook{failing: map[string]int{}}
	for _, s := range sites {
		if s.node != nil && s.said.Fault != message.AgentDown && !s.branchesOnly() && !in.Network.Supply(s.node).Exhausted(s.node) {
			o.failing[s.node.Zone()]++
		}
	}
	for _, node := range in.AllNodes() {
		if o.working == "" && o.failing[node.Zone()] == 0 && podip.InUse(node) > 0 {
			o.working = node.Zone()
		}
	}
	return o
}

// ipamSays returns the most telling fault in the CNI's log and in the events about a node or its agent.
func ipamSays(in *rule.Input, node *cluster.Node) (fault message.IPAMFault, text string) {
	texts := autoscale.LogOf(in.Cluster, snapshot.VPCCNI)
	events := in.Events
	if node != nil {
		events = in.EventsOf(node.Ref(), node.Created)
		for _, pod := range cluster.Where(node.Pods, func(p *snapshot.Pod) bool { return strings.HasPrefix(p.Name, "aws-node-") }) {
			events = slices.Concat(events, in.EventsOf(pod.Ref(), pod.Created))
		}
	}
	for _, event := range events {
		if event.Reason == "MissingIAMPermissions" || event.Reason == "NetworkingReady" || event.Reason == "InsufficientCidrBlocks" {
			texts = append(texts, event.Reason+": "+event.Message)
		}
	}
	for _, candidate := range texts {
		if found := message.ParseIPAM(candidate); found > fault {
			fault, text = found, candidate
		}
	}
	return fault, text
}

// causeAt takes the first piece of evidence that fits, the surest first.
func causeAt(in *rule.Input, s *site, o outlook) verdict {
	var supply podip.Supply
	used := 0
	if s.node != nil {
		supply, used = in.Network.Supply(s.node), podip.InUse(s.node)
	}
	counted := s.node != nil && in.Whole(snapshot.Pods) && !in.SomePodsHide(snapshot.FieldStatus)
	fault, text := ipamSays(in, s.node)
	said := "The CNI says: " + term.Quoted(text)
	// A log does not name its node.
	hearsay := s.node == nil || slices.Contains(autoscale.LogOf(in.Cluster, snapshot.VPCCNI), text) && len(in.AllNodes()) > 1
	stopped := fmt.Sprintf("%s stopped at %d of its %d addresses", s.name, used, supply.Limit)

	switch {
	case s.said.Fault == message.AgentDown:
		return verdict{cniDown, "The CNI plugin cannot reach its agent on " + s.label(), s.node == nil}
	case s.branchesOnly():
		return verdict{unknown, "The pods need branch interfaces, which the VPC resource controller gives apart from the node's addresses: see their events", true}
	case s.node != nil && supply.Exhausted(s.node):
		return verdict{nodeLimit, fmt.Sprintf("All %d addresses of %s are in use", supply.Limit, s.name), supply.Assumed != "" || s.said.Phrase == ""}
	case fault == message.IPAMDenied:
		return verdict{iam, said, hearsay}
	case fault == message.IPAMNoPrefix:
		return verdict{fragmentation, said, hearsay}
	case fault == message.IPAMSubnetFull:
		return verdict{subnet, said, hearsay}
	case s.said.Fault == message.PoolFull:
		return verdict{poolFull, "The message names the shared pool, not the node's range", s.node == nil}
	case !counted && supply.Limited && len(s.node.Pods) > supply.SafeMaxPods():
		return verdict{nodeLimit, fmt.Sprintf("%s holds %d pods, and has room for %d", s.name, len(s.node.Pods), supply.SafeMaxPods()), true}
	case fault == message.IPAMCordoned || supply.VPC != nil && !supply.VPC.ManagesCordoned && s.node.Unschedulable:
		return verdict{cordon, s.label() + " is cordoned", true}
	case s.said.Fault == message.RangeFull && counted && supply.Limited && used*10 < supply.Limit*9:
		return verdict{leak, stopped + ", yet its range is called full", true}
	case s.said.Fault == message.RangeFull && counted || fault == message.IPAMAtLimit && !supply.Limited:
		return verdict{nodeLimit, "The CNI calls the node's own supply used up", true}
	case s.said.Fault == message.RangeFull:
		return verdict{unknown, "The node's own range is used up, by its pods or by leases that have leaked", true}
	case !counted || supply.VPC == nil || !supply.Limited:
		return verdict{unknown, "The message is the same for a full node, a full subnet and a CNI that cannot reach its cloud", true}
	case nearlyFull(supply, s.node) && supply.Overcommits(s.node):
		return verdict{nodeLimit, stopped + "; an address that was just released rests for 30 seconds", true}
	case agentDown(s.node):
		return verdict{cniDown, "aws-node is not ready on " + s.name, true}
	case supply.VPC.Prefixes && used > 0 && (used%16 == 0 || used%16 == 15):
		return verdict{fragmentation, stopped + ", at the end of a block of 16", true}
	case o.failing[s.node.Zone()] > 1 && o.working != "":
		return verdict{subnet, fmt.Sprintf("%s; %d nodes fail so in %s, and none in %s", stopped, o.failing[s.node.Zone()], s.node.Zone(), o.working), true}
	case len(o.failing) > 1 || o.failing[s.node.Zone()] > 1:
		return verdict{unknown, stopped + ", as others did: full subnets, IAM, credentials or EC2 throttling could each do that", true}
	}
	return verdict{unknown, stopped + ", alone: a leak, interfaces that the CNI does not manage, or a nearly full subnet", true}
}

func (s *site) label() string {
	if s.name == snapshot.Unnamed {
		return "the node"
	}
	return s.name
}

// branchesOnly reports whether all of the stuck pods ask for a branch interface.
func (s *site) branchesOnly() bool {
	return s.pods != nil && !slices.ContainsFunc(s.pods, func(p *snapshot.Pod) bool { return podip.NeedsAddress(p) || p.Shape.HostNetwork })
}

// nearlyFull allows for a few addresses that were just released and still rest.
func nearlyFull(supply podip.Supply, node *cluster.Node) bool {
	return podip.InUse(node) >= supply.Limit-2
}

func agentDown(node *cluster.Node) bool {
	return slices.ContainsFunc(node.Pods, func(p *snapshot.Pod) bool { return p.Shape.Settings.Is(snapshot.VPCCNI) && !p.Ready })
}
