//go:build e2e

package e2e

import (
	"testing"

	"github.com/nodefit/kubectl-nodefit/test/lab"
)

// The other tests trust the lab. If this one fails, the fault is not in the product.
func TestLabStartsAndRemovesPodsOnTheOldestVersion(t *testing.T) {
	t.Parallel()
	cluster := startAPIServer(t, oldestVersion)
	must(t, stage(t.Context(), cluster, healthyScenario))

	shellAs(t, cluster, lab.Alice).kubectl("get", "nodes").wantExit(1)
	shellAs(t, cluster, lab.Admin).kubectl("-n", healthyNamespace, "scale", "deployment", workloadName, "--replicas=1").wantExit(0)
	must(t, waitForPods(t.Context(), cluster, healthyNamespace, podCounts{running: 1}))
}
