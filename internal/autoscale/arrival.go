package autoscale

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodefit/kubectl-nodefit/internal/cluster"
	"github.com/nodefit/kubectl-nodefit/internal/message"
	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// arrival finds a scale-up under way that will serve the pod.
func (a *ClusterAutoscaler) arrival(pod *snapshot.Pod, d *Decision) *Arrival {
	at := func(group string, since time.Time) *Arrival {
		return &Arrival{From: group, Since: since, Overdue: a.c.Age(since) > a.ProvisionTime() && !since.IsZero()}
	}
	event := a.c.LastEvent(pod, "NotTriggerScaleUp", "TriggeredScaleUp", "FailedScaleUp")
	if event != nil && event.Reason == "TriggeredScaleUp" {
		name := message.TriggeredGroup(event.Message)
		g, failure := a.Group(name), a.Failure(name)
		failed := g != nil && g.Status.Backoff || failure != nil && !failure.Last.Before(event.Last)
		// The nodes may have come, and gone to other pods.
		delivered := g != nil && g.Status.Name != "" && !g.Status.Growing && a.Status.Time.After(event.Last.Add(time.Minute))
		if !failed && !delivered {
			if retried := a.retried(pod, name, event); retried != nil {
				return retried
			}
			if arrival := at(name, event.Last); !arrival.Overdue || !a.joinedSince(g, event.Last) {
				return arrival
			}
		}
	}
	// A pod that fits a node already ordered gets no event of its own.
	for _, v := range d.Groups {
		if s := v.Group.Status; s.Growing && !s.Backoff && s.Target > s.Ready && d.Said == nil && (v.Serves() || v.Template == nil) {
			if retried := a.retried(pod, v.Group.Name, nil); retried != nil {
				return retried
			}
			// A busy group is in progress for hours on end, so the state's age is not the order's.
			arrival := at(v.Group.Name, s.Since)
			if recently := a.c.Now().Add(-a.ProvisionTime()); arrival.Overdue && (pod.Created.After(recently) || a.joinedSince(v.Group, recently)) {
				return at(v.Group.Name, time.Time{})
			}
			return arrival
		}
	}
	return nil
}

// retried finds an order that only looks fresh, as each failed attempt is followed by another. The order may be nil.
func (a *ClusterAutoscaler) retried(pod *snapshot.Pod, group string, order *snapshot.Event) *Arrival {
	var attempts []time.Time
	for _, event := range a.c.EventsOf(pod.Ref(), pod.Created) {
		// An order names the sizes before and after, so the same text means that the group did not grow.
		if order != nil && event.Message == order.Message && event.First.Before(order.Last) || event.Reason == "FailedScaleUp" {
			attempts = append(attempts, event.First)
		}
	}
	if failure := a.Failure(group); failure != nil && group != "" && failure.Last.After(pod.Created) {
		attempts = append(attempts, slices.MaxFunc([]time.Time{failure.First, pod.Created}, time.Time.Compare))
	}
	if attempts = slices.DeleteFunc(attempts, time.Time.IsZero); len(attempts) == 0 {
		return nil
	}
	first := slices.MinFunc(attempts, time.Time.Compare)
	if a.c.Age(first) <= a.ProvisionTime() || a.joinedSince(a.Group(group), first) {
		return nil
	}
	return &Arrival{From: group, Since: first, Overdue: true, Retried: true}
}

// Refused reports whether the cloud has turned down a node of the group while the pod waited, and given none since.
func (a *ClusterAutoscaler) Refused(pod *snapshot.Pod, g *Group) bool {
	failure := a.Failure(g.Name)
	if event := a.c.LastEvent(pod, "FailedScaleUp"); event != nil {
		order := a.c.LastEvent(pod, "TriggeredScaleUp")
		if order == nil || cmp.Or(a.Group(message.TriggeredGroup(order.Message)), g) == g {
			failure = event
		}
	}
	return failure != nil && !failure.Last.Before(pod.Created) && !a.joinedSince(g, failure.Last)
}

// joinedSince reports whether a ready node has come since a time: to a group, or anywhere if its nodes are not known.
func (a *ClusterAutoscaler) joinedSince(g *Group, since time.Time) bool {
	nodes := a.c.AllNodes()
	if g != nil && g.Nodes != nil {
		nodes = g.Nodes
	} else {
		nodes = cluster.Where(nodes, func(n *cluster.Node) bool { return a.GroupOf(n) == nil || !a.GroupOf(n).Listed })
	}
	return slices.ContainsFunc(nodes, func(n *cluster.Node) bool { return n.Created.After(since) && a.countsReady(n) })
}

// Failure returns its latest event about a failed scale-up of a group, or with "" of any.
func (a *ClusterAutoscaler) Failure(group string) *snapshot.Event {
	for _, event := range slices.Backward(a.events) {
		failed := event.Reason == "FailedToScaleUpGroup" || event.Reason == "ScaleUpTimedOut" || event.Reason == "ScaleUpFailed"
		if failed && (group == "" || message.FailedGroup(event.Message) == group) {
			return event
		}
	}
	return nil
}
