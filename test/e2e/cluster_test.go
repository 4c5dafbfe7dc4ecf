//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/kubectl-nodefit/test/lab"
)

const image = "example.invalid/app:1"

// startAPIServer gives the test a cluster of its own, in which nothing moves.
func startAPIServer(t *testing.T, version string) *lab.Cluster {
	t.Helper()
	cluster, err := lab.Start(t.Context(), binDir(version))
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Stop()) })
	return cluster
}

// bringToLife makes workloads get pods, and pods get placed and run.
func bringToLife(cluster *lab.Cluster) error {
	cluster.StartKubelet()
	return errors.Join(cluster.StartScheduler(), cluster.StartControllers())
}

func createNamespace(ctx context.Context, cluster *lab.Cluster, name string, labels map[string]string) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	_, err := cluster.Client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	return err
}

func createDeployment(ctx context.Context, cluster *lab.Cluster, namespace, name string, replicas int, spec corev1.PodSpec) error {
	labels := map[string]string{"app": name}
	_, err := cluster.Client.AppsV1().Deployments(namespace).Create(ctx, &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(replicas)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: spec},
		},
	}, metav1.CreateOptions{})
	return err
}

func podRequesting(cpu, memory string, nodeSelector map[string]string) corev1.PodSpec {
	return corev1.PodSpec{
		NodeSelector: nodeSelector,
		Containers: []corev1.Container{{Name: "app", Image: image, Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)},
		}}},
	}
}

type podCounts struct{ running, refused, unsettled int }

// waitForPods also waits for the Deployments' status, so that two reads in a row see the same cluster.
func waitForPods(ctx context.Context, cluster *lab.Cluster, namespace string, want podCounts) error {
	return cluster.WaitFor(ctx, func(ctx context.Context) error {
		pods, err := cluster.Client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		if got := countPods(pods.Items); got != want {
			return fmt.Errorf("the pods in %s are %+v, want %+v", namespace, got, want)
		}
		deployments, err := cluster.Client.AppsV1().Deployments(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		var reported podCounts
		for _, deployment := range deployments.Items {
			reported.running += int(deployment.Status.AvailableReplicas)
			reported.refused += int(deployment.Status.Replicas - deployment.Status.AvailableReplicas)
		}
		if reported != want {
			return fmt.Errorf("the Deployments in %s report %+v, want %+v", namespace, reported, want)
		}
		return nil
	})
}

func countPods(pods []corev1.Pod) podCounts {
	var counts podCounts
	for i := range pods {
		if _, refused := refusal(&pods[i]); refused {
			counts.refused++
		} else if pods[i].Status.Phase == corev1.PodRunning && pods[i].DeletionTimestamp == nil {
			counts.running++
		} else {
			counts.unsettled++
		}
	}
	return counts
}

// refusal is the scheduler's reason for leaving the pod Pending.
func refusal(pod *corev1.Pod) (message string, refused bool) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return condition.Message, true
		}
	}
	return "", false
}
