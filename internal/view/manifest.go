package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nodefit/kubectl-nodefit/internal/admit"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// SubjectsIn returns a pod for each pod and workload of a manifest. Each is
// judged alone, as if the manifest's classes, limits and claims were applied.
func SubjectsIn(c *cluster.Cluster, manifest *snapshot.Snapshot) ([]Subject, error) {
	applied := withPrerequisites(c, manifest)
	var subjects []Subject
	for _, w := range cluster.New(manifest).AllWorkloads() {
		if w.Template() == nil {
			for _, pod := range w.Pods {
				subjects = append(subjects, unbornPod(withoutNamesake(applied, pod), w, pod))
			}
			continue
		}
		fork := applied.Fork()
		subject, err := nextPod(fork, asInstalled(c, w))
		if err != nil {
			return nil, err
		}
		fork.Adopt(w.Ref, subject.workload)
		subjects = append(subjects, subject)
	}
	if subjects == nil {
		return nil, fmt.Errorf("%s holds no pod or workload: give -f a manifest that does, or read a dump with --from", manifest.Source.Name)
	}
	return subjects, nil
}

// asInstalled gives a manifest's workload the pods that it already has in the cluster.
func asInstalled(c *cluster.Cluster, w *cluster.Workload) *cluster.Workload {
	updated := &cluster.Workload{Ref: w.Ref, Object: w.Object}
	if installed := c.Workload(w.Ref); installed != nil {
		updated.Pods = installed.Pods
	}
	return updated
}

func withoutNamesake(c *cluster.Cluster, pod *snapshot.Pod) *cluster.Cluster {
	fork := c.Fork()
	if namesake := snapshot.Find(c.Pods, pod.Namespace, pod.Name); namesake != nil {
		fork.Unbind(namesake)
	}
	return fork
}

func withPrerequisites(c *cluster.Cluster, manifest *snapshot.Snapshot) *cluster.Cluster {
	s := *c.Snapshot
	s.LimitRanges = overlay(s.LimitRanges, manifest.LimitRanges, func(o *snapshot.LimitRange) *snapshot.Meta { return &o.Meta })
	s.PriorityClasses = overlay(s.PriorityClasses, manifest.PriorityClasses, func(o *snapshot.PriorityClass) *snapshot.Meta { return &o.Meta })
	s.RuntimeClasses = overlay(s.RuntimeClasses, manifest.RuntimeClasses, func(o *snapshot.RuntimeClass) *snapshot.Meta { return &o.Meta })
	s.StorageClasses = overlay(s.StorageClasses, manifest.StorageClasses, func(o *snapshot.StorageClass) *snapshot.Meta { return &o.Meta })
	fork := c.Fork()
	fork.Snapshot = &s
	for _, claim := range manifest.Claims {
		admit.Claim(fork, *claim)
	}
	return fork
}

// overlay merges two of a snapshot's sorted lists; the newer one's objects win.
func overlay[T any](old, newer []T, meta func(T) *snapshot.Meta) []T {
	order := func(a, b T) int {
		return cmp.Or(cmp.Compare(meta(a).Namespace, meta(b).Namespace), cmp.Compare(meta(a).Name, meta(b).Name))
	}
	merged := slices.Concat(newer, old)
	slices.SortStableFunc(merged, order)
	return slices.CompactFunc(merged, func(a, b T) bool { return order(a, b) == 0 })
}
