package clustertest_test

import (
	"testing"

	"github.com/nodefit/kubectl-nodefit/internal/clustertest"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

func TestEveryKindOfWorkloadIsReadWholeAndOwnsItsPods(t *testing.T) {
	c := clustertest.New(t)
	nodes := c.Nodes("batch", 2).Label("pool=batch").Taint("dedicated=batch:NoSchedule")
	c.DaemonSet("kube-system/agent").Tolerate("").Running(nodes.Names()...)
	c.Raw(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, "shop")
	for kind, add := range map[string]func(string) *clustertest.Workload{
		"Deployment": c.Deployment, "StatefulSet": c.StatefulSet, "Job": c.Job, "CronJob": c.CronJob, "Pod": c.Pod,
	} {
		add("shop/web").Select("pool=batch").Pending(1)
		d := c.Diagnose(kind + "/web")
		d.One("untolerated-taint").Is(report.Critical).About(kind + "/shop/web").Has(report.Facts{Taint: "dedicated=batch:NoSchedule"})
		if !d.Summary.Complete || !d.Source.CapturedAt.Equal(clustertest.Now) {
			t.Errorf("summary %+v, captured at %v", d.Summary, d.Source.CapturedAt)
		}
	}
}
