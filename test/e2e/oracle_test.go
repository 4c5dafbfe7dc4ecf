//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/nodefit/kubectl-nodefit/test/lab"
)

// A verdict is the scheduler's message about one pod, while refuseEveryNode is its extender.
type verdict string

func acceptanceOf(node string) string { return "passed the filters on <" + node + ">" }

func (v verdict) accepts(node string) bool { return strings.Contains(string(v), acceptanceOf(node)) }

// nodesRefusedFor counts the nodes whose first failing filter gave a reason that matches the pattern.
func (v verdict) nodesRefusedFor(pattern string) int {
	filtering, _, _ := strings.Cut(string(v), "preemption:")
	total := 0
	for _, match := range regexp.MustCompile(`(\d+) (?:node\(s\) )?(?:`+pattern+`)`).FindAllStringSubmatch(filtering, -1) {
		count, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
		total += count
	}
	return total
}

// refuseEveryNode is an extender. The scheduler shows it exactly the nodes that passed the
// filters, and copies its reasons into the pod's condition. So the verdict on every node can be
// read from the pod, and no pod is ever bound, which would change the next one's verdict.
func refuseEveryNode(w http.ResponseWriter, r *http.Request) {
	var args extenderv1.ExtenderArgs
	if err := json.NewDecoder(r.Body).Decode(&args); err != nil || args.NodeNames == nil {
		http.Error(w, "want ExtenderArgs with node names", http.StatusBadRequest)
		return
	}
	refused := extenderv1.FailedNodesMap{}
	for _, node := range *args.NodeNames {
		refused[node] = acceptanceOf(node)
	}
	_ = json.NewEncoder(w).Encode(extenderv1.ExtenderFilterResult{NodeNames: &[]string{}, FailedNodes: refused})
}

// askScheduler creates the pods, and returns the real scheduler's verdict by pod name. It starts
// a scheduler of its own: one that was already running might judge from a cache that lags.
func askScheduler(t *testing.T, cluster *lab.Cluster, pods []*corev1.Pod) map[string]verdict {
	t.Helper()
	extender := httptest.NewServer(http.HandlerFunc(refuseEveryNode))
	defer extender.Close()
	stop, err := cluster.StartExtendedScheduler(extender.URL)
	must(t, err)
	defer stop()

	// Old schedulers take their first pod while they are still filling their cache.
	submit(t, cluster, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "warm-up", Namespace: metav1.NamespaceDefault},
		Spec:       podRequesting("0", "0", nil),
	})
	return submit(t, cluster, pods...)
}

func submit(t *testing.T, cluster *lab.Cluster, pods ...*corev1.Pod) map[string]verdict {
	t.Helper()
	for _, pod := range pods {
		_, err := cluster.Client.CoreV1().Pods(pod.Namespace).Create(t.Context(), pod, metav1.CreateOptions{})
		must(t, err)
	}
	verdicts := map[string]verdict{}
	must(t, cluster.WaitFor(t.Context(), func(ctx context.Context) error {
		for _, pod := range pods[len(verdicts):] {
			current, err := cluster.Client.CoreV1().Pods(pod.Namespace).Get(ctx, pod.Name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			message, refused := refusal(current)
			if !refused {
				return fmt.Errorf("no verdict on %s: %+v", pod.Name, current.Status.Conditions)
			}
			verdicts[pod.Name] = verdict(message)
		}
		return nil
	}))
	return verdicts
}
