package properties

import (
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/nodefit/kubectl-nodefit/internal/clustertest"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

// Lists are not simultaneous: an object can come or go between one and the next.

func diagnoseItems(t clustertest.T, items []any) *clustertest.Diagnosis {
	return clustertest.Run(t, clustertest.List(t, items), "diagnose", "--from", "-", "-o", "json").Exits(0).Diagnosis()
}

func isOwner(item any) bool {
	switch item.(type) {
	case *appsv1.Deployment, *appsv1.ReplicaSet, *appsv1.StatefulSet, *appsv1.DaemonSet, *batchv1.Job, *batchv1.CronJob:
		return true
	}
	return false
}

func TestAnOwnerThatHasGoneAddsNoProblem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := recipes.Draw(t, "cluster").build(t, 0).Items()
		whole := diagnoseItems(t, items)
		left := slices.DeleteFunc(items, func(item any) bool { return isOwner(item) && rapid.Bool().Draw(t, "gone") })
		for _, f := range diagnoseItems(t, left).Findings {
			if f.Severity != report.Info && whole.All(f.Rule) == nil {
				t.Fatalf("only without some owners, %s: %s", f.Rule, f.Summary)
			}
		}
	})
}

func TestANodeThatIsNotListedRaisesNoAlarm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := recipes.Draw(t, "cluster")
		items := r.build(t, 0).Items()
		whole := diagnoseItems(t, items)
		var used []string
		for _, item := range items {
			if pod, ok := item.(*corev1.Pod); ok && pod.Status.Phase == corev1.PodRunning {
				used = append(used, pod.Spec.NodeName)
			}
		}
		if used == nil {
			return
		}
		missing := oneOf(t, "missing", used...)
		left := slices.DeleteFunc(items, func(item any) bool {
			node, ok := item.(*corev1.Node)
			return ok && node.Name == missing
		})
		for _, f := range diagnoseItems(t, left).Findings {
			if f.Severity != report.Info && f.Confidence == report.Certain && whole.All(f.Rule) == nil {
				t.Fatalf("only without node %s, and certain, %s: %s", missing, f.Rule, f.Summary)
			}
		}
	})
}

func TestAContradictedMessageIsNotTakenAsFact(t *testing.T) {
	c := clustertest.New(t)
	c.Nodes("batch", 2).Taint("dedicated=batch:NoSchedule")
	c.Deployment("shop/web").Pending(1).Said("0/2 nodes are available: 2 Insufficient cpu.")
	c.Diagnose().None("insufficient-resource").One("untolerated-taint").Says("Insufficient cpu", "which the nodes do not bear out")
}

func TestAStaleEventIsNotRepeated(t *testing.T) {
	c := clustertest.New(t)
	node := c.Nodes("general", 1).Names()[0]
	pods := c.Deployment("shop/web").Running(node).Age(time.Hour)
	pods.Event("FailedScheduling", "0/1 nodes are available: 1 Insufficient cpu.").Age(50 * time.Minute)
	pods.Event("FailedCreatePodSandBox", "add cmd: failed to assign an IP address to container").Age(45 * time.Minute)
	c.Event("Pod/shop/gone", "FailedScheduling", "0/1 nodes are available: 1 Insufficient memory.").Age(time.Minute)
	c.Text("--all").Says("OK").Omits("Insufficient", "IP address")
}
