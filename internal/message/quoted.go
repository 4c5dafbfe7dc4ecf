package message

import (
	"regexp"
	"strings"

	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// Quoted is a component's message found in other text, with the reason of the event that carries it.
type Quoted struct{ Reason, Text string }

// The first form that matches decides: a sandbox error wraps other words, and an autoscaler quotes the scheduler.
var quotedForms = []struct {
	reason string
	start  *regexp.Regexp
}{
	{"NotTriggerScaleUp", pattern(`(?:pod )?didn'?t trigger scale-up`)},
	{"TriggeredScaleUp", pattern(`pod triggered scale-up`)},
	{"FailedScaleUp", pattern(`node scale up in zones`)},
	{"FailedToScaleUpGroup", pattern(`scale-up failed for group`)},
	{"ScaleUpTimedOut", pattern(`nodes added to group \S+ failed to register`)},
	{"FailedScheduling", pattern(`failed to schedule pod,|\b0 / \d+ nodes are (?:un)?available|no nodes available to schedule pods|pod has unbound (?:immediate )?persistentvolumeclaims|misconfigured fargate profile`)},
	{"FailedCreatePodSandBox", pattern(`failed (?:to )?create pod sandbox|failed to assign an ip address to container|no ip addresses available in range set`)},
	{"FailedCreate", pattern(`error creating ?: |pods? "[^"]*" is forbidden ?: (?:exceeded|failed|violates|m\w+um)|exceeded quota ?: [a-z0-9.-]+, requested`)},
	{"FailedAttachVolume", pattern(`multi-attach error|attachvolume\.attach failed`)},
	{"FailedMount", pattern(`mountvolume\.\w+ failed|unable to attach or mount volumes`)},
	{"Failed", pattern(`failed to pull image|back-off pulling image`)},
	{"NetworkNotReady", pattern(`network is not ready ?: `)},
}

var outOf = pattern(`node didn't have enough resource ?: (cpu|memory|pods|ephemeral-storage)`)

// FindQuoted finds a message in a line of prose, a dashboard or a fragment of YAML, or returns nil.
func FindQuoted(line string) *Quoted {
	if at := outOf.FindStringSubmatchIndex(line); at != nil {
		return &Quoted{"OutOf" + strings.ToLower(line[at[2]:at[3]]), line[at[0]:]}
	}
	for _, form := range quotedForms {
		at := form.start.FindStringIndex(strings.ReplaceAll(line, "''", " '"))
		if at == nil {
			continue
		}
		text := strings.NewReplacer("''", "'", `\"`, `"`).Replace(line[at[0]:])
		// A message that opens with a quotation mark ends at the last one, where the prose goes on.
		if at[0] > 0 && strings.ContainsAny(line[at[0]-1:at[0]], "\"`") {
			if end := strings.LastIndexByte(text, line[at[0]-1]); end > 0 {
				text = text[:end]
			}
		}
		return &Quoted{form.reason, strings.TrimRight(text, " '`*")}
	}
	return nil
}

var schedulingTail = pattern(`^(?:no new claims|preemption|still not schedulable|\d+ (?:node|insufficient|too many|no preemption|preemption))`)

// ContinuesScheduling reports whether a line is a later part of a scheduler's message.
func ContinuesScheduling(line string) bool { return schedulingTail.MatchString(line) }

// LogComponent names the component whose log a line is from, if rules read the line.
func LogComponent(line string) snapshot.Component {
	switch {
	case InKarpenterLog(line):
		return snapshot.Karpenter
	case InAutoscalerLog(line):
		return snapshot.ClusterAutoscaler
	case ParseIPAM(line) != IPAMSilent && FindQuoted(line) == nil:
		return snapshot.VPCCNI
	}
	return ""
}

// Commonplace reports a line whose only known words are ones that a person might write too.
func Commonplace(line string) bool {
	const mostBeside = 8
	f := fold(line)
	for _, phrase := range []string{"Cluster is unhealthy", "Failed adding", "Failed to scale up", "No unschedulable pods", "no available IP addresses", "due to missing permissions", "could not schedule pod"} {
		if f.has(phrase) && len(f) > len(phrase)+mostBeside && !f.has("{") {
			return true
		}
	}
	return false
}

// KindOfEvent is the kind of object that an event of a reason is about.
func KindOfEvent(reason string) string {
	switch reason {
	case "FailedCreate", "SuccessfulCreate":
		return "ReplicaSet"
	case "FailedBinding", "ProvisioningFailed", "ExternalProvisioning":
		return "PersistentVolumeClaim"
	case "ScaledUpGroup", "FailedToScaleUpGroup", "ScaleUpTimedOut", "ScaleUpFailed", "MaxNodesTotalReached", "ClusterUnhealthy", "ScaleDownEmpty",
		"PriorityConfigMapInvalid", "PriorityConfigMapNoGroupMatched":
		return "ConfigMap"
	case "Rebooted", "NodeSchedulable", "DisruptionBlocked", "Unconsolidatable":
		return "Node"
	case "InsufficientCapacityError", "NodeClassNotReady":
		return "NodeClaim"
	case "NoCompatibleInstanceTypes":
		return "NodePool"
	}
	return "Pod"
}

// Stage is how far an event shows its pod to have come.
type Stage uint8

// The stages.
const (
	Untold Stage = iota
	Waiting
	Starting
	Started
	Refused
)

// StageOf reads a pod's event.
func StageOf(reason, text string) Stage {
	switch reason {
	case "FailedScheduling", "NotTriggerScaleUp", "TriggeredScaleUp", "FailedScaleUp", "Nominated":
		return Waiting
	case "Started", "Created", "Pulled":
		return Started
	case "BackOff":
		if ParseStall(reason, text) == StallCrash { // it started, and the rest is the application's
			return Started
		}
		return Starting
	case "Scheduled", "Pulling", "Failed", "FailedCreatePodSandBox", "NetworkNotReady", "FailedMount", "FailedMapVolume", "FailedAttachVolume",
		"InspectFailed", "ErrImageNeverPull", "FailedPrepareDynamicResources":
		return Starting
	}
	if Rejected(reason) {
		return Refused
	}
	return Untold
}
