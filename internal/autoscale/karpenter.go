package autoscale

import (
	"slices"

	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/message"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// Karpenter is what is known of Karpenter.
type Karpenter struct {
	Installs []Install
}

func findKarpenter(c *cluster.Cluster) *Karpenter {
	k := &Karpenter{Installs: Installs(c, snapshot.Karpenter)}
	spoke := slices.ContainsFunc(c.Events, func(e *snapshot.Event) bool { return e.Source == "karpenter" || message.FromKarpenter(e.Message) })
	if k.Installs == nil && len(c.NodePools) == 0 && !spoke && LogOf(c, snapshot.Karpenter) == nil && !slices.ContainsFunc(c.AllNodes(), (*cluster.Node).Karpenter) {
		return nil
	}
	return k
}
