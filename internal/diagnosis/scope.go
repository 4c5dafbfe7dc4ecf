package diagnosis

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/rules"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/target"
	"github.com/nodefit/kubectl-nodefit/internal/term"
)

// scope picks the findings to report. Every way of narrowing must agree.
type scope struct {
	*cluster.Cluster
	Options
}

func newScope(c *cluster.Cluster, o Options) (scope, error) {
	s := scope{c, o}
	for _, id := range slices.Concat(o.Rules, o.SkipRules) {
		if _, err := rules.Find(id); err != nil {
			return s, err
		}
	}
	if err := s.checkNamespace(); err != nil {
		return s, err
	}
	if o.PodSelector != nil && s.podsMatching(o.PodSelector) == 0 {
		if n := s.nodesMatching(o.PodSelector); n > 0 {
			return s, fmt.Errorf("no pod matches %s; %s %s: use --node-selector", o.PodSelector, term.Count(n, "node"), term.Agree(n, "does", "do"))
		}
		return s, fmt.Errorf("no pod matches %s%s", o.PodSelector, nearestLabel(o.PodSelector, c.Pods, func(p *snapshot.Pod) map[string]string { return p.Labels }))
	}
	if o.NodeSelector != nil && s.nodesMatching(o.NodeSelector) == 0 {
		if n := s.podsMatching(o.NodeSelector); n > 0 {
			return s, fmt.Errorf("no node matches %s; %s %s: use -l", o.NodeSelector, term.Count(n, "pod"), term.Agree(n, "does", "do"))
		}
		return s, fmt.Errorf("no node matches %s%s", o.NodeSelector, nearestLabel(o.NodeSelector, c.Nodes, func(n *snapshot.Node) map[string]string { return n.Labels }))
	}
	return s, nil
}

func (s scope) checkNamespace() error {
	known := map[string]bool{}
	for _, namespace := range s.Namespaces {
		known[namespace.Name] = true
	}
	for _, w := range s.AllWorkloads() {
		known[w.Ref.Namespace] = true
	}
	if s.Namespace == "" || known[s.Namespace] || len(known) == 0 || !s.Whole(snapshot.Pods) {
		return nil
	}
	return fmt.Errorf("there is no namespace %q; the nearest is %s", s.Namespace, term.Nearest(s.Namespace, slices.Collect(maps.Keys(known))))
}

func nearestLabel[T any](selector labels.Selector, objects []T, labelsOf func(T) map[string]string) string {
	known := map[string]bool{}
	for _, object := range objects {
		for key, value := range labelsOf(object) {
			known[key+"="+value] = true
		}
	}
	if len(known) == 0 {
		return ""
	}
	return "; the nearest label is " + term.Nearest(selector.String(), slices.Collect(maps.Keys(known)))
}

func (s scope) podsMatching(selector labels.Selector) int {
	return len(cluster.Where(s.Pods, func(p *snapshot.Pod) bool {
		return (s.Namespace == "" || p.Namespace == s.Namespace) && selector.Matches(labels.Set(p.Labels))
	}))
}

func (s scope) nodesMatching(selector labels.Selector) int {
	return len(cluster.Where(s.Nodes, func(n *snapshot.Node) bool { return selector.Matches(labels.Set(n.Labels)) }))
}

func (s scope) narrowed() bool {
	return len(s.Targets) > 0 || s.Namespace != "" || s.PodSelector != nil || s.NodeSelector != nil || len(s.Rules) > 0 || len(s.SkipRules) > 0
}

func (s scope) wants(f *finding) bool {
	inNamespace := func() bool {
		return slices.ContainsFunc(f.Subjects, func(r snapshot.Ref) bool { return r.Namespace == s.Namespace }) ||
			s.anyPod(f, func(p *snapshot.Pod) bool { return p.Namespace == s.Namespace })
	}
	switch {
	case len(s.Rules) > 0 && !slices.Contains(s.Rules, f.rule):
	case len(s.Targets) == 0 && s.Namespace != "" && !inNamespace():
	case len(s.Targets) > 0 && !slices.ContainsFunc(s.Targets, func(t target.Target) bool { return s.concerns(f, t) }):
	case s.PodSelector != nil && !s.anyPod(f, func(p *snapshot.Pod) bool { return s.PodSelector.Matches(labels.Set(p.Labels)) }):
	case s.NodeSelector != nil && !s.anyNode(f, func(n *cluster.Node) bool { return s.NodeSelector.Matches(labels.Set(n.Labels)) }):
	default:
		return true
	}
	return false
}

func (s scope) concerns(f *finding, t target.Target) bool {
	switch {
	case t.Node != nil:
		return s.anyNode(f, func(n *cluster.Node) bool { return n.Name == t.Node.Name })
	case t.Pod != nil:
		return s.anyPod(f, func(p *snapshot.Pod) bool { return p == t.Pod })
	}
	return slices.Contains(f.Subjects, t.Workload.Ref) || s.anyPod(f, func(p *snapshot.Pod) bool { return s.WorkloadOf(p) == t.Workload })
}

// anyPod tests the pods that a finding holds up, or failing those, its subjects' pods.
func (s scope) anyPod(f *finding, test func(*snapshot.Pod) bool) bool {
	if len(f.Pods) > 0 {
		return slices.ContainsFunc(f.Pods, test)
	}
	return slices.ContainsFunc(f.Subjects, func(subject snapshot.Ref) bool {
		w := s.Workload(subject)
		return w != nil && slices.ContainsFunc(w.Pods, test)
	})
}

func (s scope) anyNode(f *finding, test func(*cluster.Node) bool) bool {
	named := func(name string) bool { return s.Node(name) != nil && test(s.Node(name)) }
	return slices.ContainsFunc(f.Nodes, test) ||
		slices.ContainsFunc(f.Subjects, func(r snapshot.Ref) bool { return r.Kind == "Node" && named(r.Name) }) ||
		s.anyPod(f, func(p *snapshot.Pod) bool { return named(p.NodeName) || named(p.Pin) })
}
