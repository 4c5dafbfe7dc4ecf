package rule

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodefit/kubectl-nodefit/internal/autoscale"
	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/podip"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
	"github.com/nodefit/kubectl-nodefit/internal/term"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

// Input is the model, and the work that several rules share.
type Input struct {
	*cluster.Cluster
	Settings
	Network     *podip.Network
	Autoscalers autoscale.Autoscalers
	// Waits hold every pod that has no node.
	Waits []*Wait
	// Stalls hold every pod that has a node and has not started.
	Stalls []*Stall

	stays    []*autoscale.Stay
	peerSets [][]*cluster.Node
	domains  map[string]int
	gaps     []report.Gap
}

// Settings are the user's choices that rules heed.
type Settings struct {
	// MinAge is how long a pod may wait, or a node be new, without remark.
	MinAge time.Duration
	// Peers, if set, matches nodes that are compared with each other whatever their purpose seems.
	Peers labels.Selector
}

// NewInput does the shared work.
func NewInput(c *cluster.Cluster, settings Settings) *Input {
	in := &Input{Cluster: c, Settings: settings, Network: podip.New(c), Autoscalers: autoscale.Find(c), domains: map[string]int{}}
	for _, w := range c.AllWorkloads() {
		in.addWaits(w)
		in.addStalls(w)
	}
	return in
}

// Gap records something that rules could not check, beyond a missing kind.
func (in *Input) Gap(input, reason string, rules ...string) {
	in.gaps = append(in.gaps, report.Gap{Input: input, Reason: reason, Rules: rules})
}

// Gaps lists what Gap recorded, and what could not be parsed of the autoscaler.
func (in *Input) Gaps() []report.Gap {
	gaps := slices.Clone(in.gaps)
	if ca := in.Autoscalers.Cluster; ca != nil {
		for _, problem := range ca.Unreadable {
			gaps = append(gaps, report.Gap{Input: problem.Input, Reason: problem.Reason})
		}
	}
	return gaps
}

// Young reports whether something began less than MinAge ago.
func (in *Input) Young(t time.Time) bool { return in.Age(t) < in.MinAge }

// ageUnknown reports whether a dump holds nothing later than a pod's own
// trouble. Its "now" then says nothing of how long that has lasted: the dump of
// one workload looks the same after a second and after a week. Among nodes and
// other workloads the newest pod is probably just new, unless no wait could help it.
func (in *Input) ageUnknown(since time.Time, hopeless bool) bool {
	return in.Source.TimeInferred && in.Age(since) <= 5*time.Second && (hopeless || len(in.AllWorkloads()) == 1 && !in.Whole(snapshot.Nodes))
}

// For words how long something has lasted, as " for 12m", or is "" if that is unknown or no time at all.
func (in *Input) For(since time.Time) string {
	if age := in.Age(since); age != cluster.Long && age > time.Second {
		return " for " + term.Age(age)
	}
	return ""
}

// Ago words when something happened, as " 12m ago", or is "" if that is unknown.
func (in *Input) Ago(t time.Time) string {
	if age := in.Age(t); age != cluster.Long {
		return " " + term.Age(age) + " ago"
	}
	return ""
}

// Earliest is the first of the pods' times, or zero if any is unknown.
func Earliest(pods []*snapshot.Pod, at func(*snapshot.Pod) time.Time) time.Time {
	earliest := at(pods[0])
	for _, pod := range pods {
		if at(pod).Before(earliest) {
			earliest = at(pod)
		}
	}
	return earliest
}
