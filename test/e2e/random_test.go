//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	nodesPerWorld     = 10
	residentsPerWorld = 30
	probesPerWorld    = 100
)

// The first minor versions in which these fields are on by default.
const (
	minorWithSpreadPolicies    = 26
	minorWithMinDomains        = 27
	minorWithSpreadLabelKeys   = 27
	minorWithReadWriteOncePod  = 27
	minorWithSidecars          = 29
	minorWithAffinityLabelKeys = 31
	minorWithPodLevelResources = 34
)

// A generator draws from small sets of values, so that pods and nodes often collide, and requests
// often fit exactly.
type generator struct {
	random *rand.Rand
	minor  int
	world  world
	serial int
}

func randomWorld(seed uint64, minor int) *world {
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), minor: minor}
	for range nodesPerWorld {
		g.addNode()
	}
	g.addStorage()
	for range residentsPerWorld {
		g.addResident()
	}
	for range probesPerWorld {
		g.addProbe()
	}
	return &g.world
}

func (g *generator) addResident() {
	pod := g.newPod("resident")
	pod.Spec.NodeName = g.nodeName()
	pod.Spec.Containers[0].Resources.Requests = g.requests()
	for _, trait := range []struct {
		percent int
		add     func(*corev1.Pod)
	}{
		{20, g.addInitContainers},
		{10, g.addOverhead},
		{10, g.addPodLevelRequests},
		{10, g.addGPU},
		{25, g.addHostPort},
		{40, g.addBoundVolume},
		{6, g.addPodAntiAffinity},
		{8, g.addPodAffinity},
	} {
		if g.chance(trait.percent) {
			trait.add(pod)
		}
	}
	pod.Status.Phase = corev1.PodRunning
	if g.chance(20) {
		pod.Status.Phase = oneOf(g, corev1.PodPending, corev1.PodSucceeded, corev1.PodFailed)
	}
	g.world.residents = append(g.world.residents, resident{pod: pod, terminating: g.chance(12)})
}

// addProbe gives a pod only a few traits. With many it would fit nowhere, and a wrong filter
// would hide behind a right one.
func (g *generator) addProbe() {
	pod := g.newPod("probe")
	if g.chance(60) {
		pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	} else {
		g.addTolerations(pod)
	}
	// They run in this order, since some build on the containers that others add.
	traits := []func(*corev1.Pod){
		g.addContainers, g.addInitContainers, g.addOverhead, g.addPodLevelRequests, g.addGPU, g.addHostPort,
		g.addNodeSelector, g.addNodeAffinity, g.addSpread, g.addPodAffinity, g.addPodAntiAffinity,
		g.addBoundVolume, g.addUnboundVolume, g.addSharedVolume,
	}
	main := g.random.IntN(len(traits))
	for i, add := range traits {
		if i == main || g.chance(6) {
			add(pod)
		}
	}
	g.world.probes = append(g.world.probes, pod)
}

var (
	apps   = []string{"web", "db", "cache"}
	tracks = []string{"stable", "canary"}
)

func (g *generator) newPod(prefix string) *corev1.Pod {
	labels := map[string]string{"app": oneOf(g, apps...)}
	if g.chance(70) {
		labels["track"] = oneOf(g, tracks...)
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: g.name(prefix), Namespace: oneOf(g, worldNamespaces...), Labels: labels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: image}}},
	}
}

func (g *generator) name(prefix string) string {
	g.serial++
	return fmt.Sprintf("%s-%d", prefix, g.serial)
}

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }
