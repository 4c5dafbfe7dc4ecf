package diagnosis

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/target"
)

// scope picks the findings to report. Every way of narrowing must agree.
type scope struct {
	*cluster.Cluster
	Options
}

func newScope(c *cluster.Cluster, o Options) (scope, error) {
	// An empty selector, as from a script's unset variable, would hide the findings without pods or nodes.
	for _, selector := range []*labels.Selector{&o.PodSelector, &o.NodeSelector, &o.Peers} {
		if *selector != nil && (*selector).Empty() {
			*selector = nil
		}
	}
	s := scope{c, o}
	return s, cmp.Or(o.CheckRules(), s.checkNamespace(), s.checkPodSelector(), s.checkNodeSelector(), s.checkPeers())
}

func (s scope) checkPeers() error {
	if s.Peers == nil {
		return nil
	}
	if matched := len(cluster.Where(s.Nodes, func(n *snapshot.Node) bool { return s.Peers.Matches(labels.Set(n.Labels)) })); matched < 2 {
		return fmt.Errorf("--peers needs two nodes or more, and %s matches %d: kubectl nodefit nodes -l shows which", s.Peers, matched)
	}
	return nil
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
	case s.PodSelector != nil && !s.selected(f):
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

// selected also goes by the template where pods were never created.
func (s scope) selected(f *finding) bool {
	return s.anyPod(f, func(p *snapshot.Pod) bool { return s.PodSelector.Matches(labels.Set(p.Labels)) }) ||
		f.Missing > 0 && slices.ContainsFunc(f.Subjects, func(subject snapshot.Ref) bool {
			w := s.Workload(subject)
			return w != nil && w.Template() != nil && s.PodSelector.Matches(labels.Set(w.Template().Labels))
		})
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
