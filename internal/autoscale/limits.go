package autoscale

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/term"
)

// overLimit says which total of the cluster one more such node would exceed, or is "".
func (a *ClusterAutoscaler) overLimit(c *cluster.Cluster, template *cluster.Node) string {
	if most := a.intFlag("max-nodes-total", 0); most > 0 && len(c.AllNodes()) >= most {
		return fmt.Sprintf("the cluster has %s, and --max-nodes-total is %d", term.Count(len(c.AllNodes()), "node"), most)
	}
	for _, total := range []struct {
		flag   string
		amount func(*cluster.Node) int64
		unit   int64
	}{
		{"cores-total", func(n *cluster.Node) int64 { return n.Capacity.CPU }, 1000},
		{"memory-total", func(n *cluster.Node) int64 { return n.Capacity.Memory }, 1 << 30},
		{"gpu-total", func(n *cluster.Node) int64 { return n.Capacity.Accelerators() }, 1},
	} {
		for _, value := range a.Settings.Values(total.flag) {
			parts := strings.Split(value, ":")
			most, err := strconv.ParseInt(parts[len(parts)-1], 10, 32)
			if err != nil {
				a.unreadable("the autoscaler's --"+total.flag, "cannot parse "+term.Quoted(value))
			}
			// A GPU total is for one type, which the nodes' accelerator label names.
			counts := func(n *cluster.Node) bool {
				return len(parts) < 3 || n.Label("k8s.amazonaws.com/accelerator", "cloud.google.com/gke-accelerator", "kubernetes.azure.com/accelerator") == parts[0]
			}
			if err != nil || template == nil || total.amount(template) == 0 || !counts(template) {
				continue
			}
			var sum int64
			for _, node := range cluster.Where(c.AllNodes(), counts) {
				sum += total.amount(node)
			}
			if sum+total.amount(template) > most*total.unit {
				return fmt.Sprintf("--%s allows %d; the cluster has %d, and a node adds %d", total.flag, most, sum/total.unit, total.amount(template)/total.unit)
			}
		}
	}
	return ""
}
