//go:build e2e

package e2e

import (
	"slices"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/nodefit/kubectl-nodefit/test/lab"
)

func TestForbiddenListBecomesAGap(t *testing.T) {
	t.Parallel()
	cluster := stuckCluster(t)
	grantAllReadsExcept(t, cluster, lab.Alice, "persistentvolumes")

	report := shellAs(t, cluster, lab.Alice).diagnose()
	if want := []gap{{Input: "persistentvolumes", Reason: "forbidden"}}; !slices.Equal(report.Gaps, want) {
		t.Errorf("gaps = %+v, want %+v", report.Gaps, want)
	}
	for _, s := range stuckScenarios {
		s.wantFinding(t, report)
	}
}

func TestFailOnIsNotGreenWithoutNodes(t *testing.T) {
	t.Parallel()
	cluster := stuckCluster(t)
	grantAllReadsExcept(t, cluster, lab.Bob, "nodes")

	run := shellAs(t, cluster, lab.Bob).nodefit("diagnose", "-n", healthyNamespace, "--fail-on", "critical", "-o", "json")
	report := decode[diagnosis](run.wantExit(3))
	if report.Summary.Complete || !slices.Contains(report.Gaps, gap{Input: "nodes", Reason: "forbidden"}) {
		t.Errorf("want an incomplete report with a gap for nodes:\n%s", report)
	}
}

// grantAllReadsExcept names every other resource, because RBAC cannot deny.
func grantAllReadsExcept(t *testing.T, cluster *lab.Cluster, user lab.User, forbidden string) {
	t.Helper()
	served, err := cluster.Client.Discovery().ServerPreferredResources()
	must(t, err)
	var rules []rbacv1.PolicyRule
	for _, list := range served {
		groupVersion, err := schema.ParseGroupVersion(list.GroupVersion)
		must(t, err)
		for _, resource := range list.APIResources {
			if resource.Name != forbidden {
				rules = append(rules, rbacv1.PolicyRule{
					Verbs: []string{"get", "list"}, APIGroups: []string{groupVersion.Group}, Resources: []string{resource.Name},
				})
			}
		}
	}
	must(t, cluster.Grant(t.Context(), user, rules))
}
