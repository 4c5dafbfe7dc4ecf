package addresses_test

import (
	"testing"

	"github.com/nodefit/kubectl-nodefit/internal/clustertest"
)

// twoNodesOutOfAddresses has stuck pods of two namespaces.
func twoNodesOutOfAddresses(t *testing.T) (*clustertest.Cluster, clustertest.Nodes) {
	c := clustertest.New(t)
	nodes := c.Nodes("n", 2).EC2("t3.medium", 110)
	c.VPCCNI(nodes)
	c.Deployment("shop/db").Fill(nodes, 15)
	c.Deployment("shop/web").Bound("n-1").Event("FailedCreatePodSandBox", clustertest.NoVPCAddress)
	c.Deployment("ops/api").Bound("n-1", "n-2").Event("FailedCreatePodSandBox", clustertest.NoVPCAddress)
	return c, nodes
}

func TestTheStopgapStartsFromWhatIsDone(t *testing.T) {
	const exceeds = "max-pods-exceeds-ips"
	c, nodes := twoNodesOutOfAddresses(t)
	nodes[:1].Cordon()
	c.Diagnose().One(exceeds).Advises("Close the full nodes", "taint nodes n-2 pod-ips-full")
	nodes[1:].Taint("full=true:NoSchedule")
	c.Diagnose().One(exceeds).Advises("Keep the full nodes closed").NeverAdvises("pod-ips-full")
	c.Text().Says("Set max-pods to 17", "kubectl uncordon n-1", "kubectl taint nodes n-2 full:NoSchedule-")

	c, nodes = twoNodesOutOfAddresses(t)
	nodes.InGroup("work")
	c.Groups(clustertest.Group{Name: "eks-work-1", Ready: 2, Max: 2})
	c.Diagnose().One(exceeds).Advises("First raise the maximum of eks-work-1 from 2 to 3")

	c, nodes = twoNodesOutOfAddresses(t)
	nodes.Label("karpenter.sh/nodepool=general")
	c.Diagnose().One(exceeds).Advises("let Karpenter add nodes").NeverAdvises("by hand", "Grow node group")
}

func TestANarrowedHeadlineCountsWhatWasAskedAbout(t *testing.T) {
	c, _ := twoNodesOutOfAddresses(t)
	c.Text().Says("3 pods of 2 workloads Pending")
	for _, args := range [][]string{{"-n", "shop"}, {"-l", "app=web"}, {"deployment/web"}} {
		c.Text(args...).Says("CRITICAL 1 pod of shop/web Pending")
	}
	c.Text("node/n-2").Says("CRITICAL 1 pod of ops/api Pending")
}

func TestExplainSaysWhyAPodWouldNotStart(t *testing.T) {
	c, _ := twoNodesOutOfAddresses(t)
	c.Run("explain", "deployment/web", "-o", "json").Says(`"reason": "no pod IP: t3.medium`)
}
