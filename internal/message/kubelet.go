package message

import "strings"

// Attach is why a volume could not be attached to a pod's node.
type Attach struct {
	Volume string
	// Elsewhere is a Multi-Attach error, and Holders the pods that it names.
	Elsewhere bool
	Holders   string
	AtLimit   bool
}

var (
	attachVolume  = pattern(`volume "([^"]+)"`)
	attachHolders = pattern(`already used by pod\(s\) (.+)$`)
	assigned      = pattern(`successfully assigned (?:([a-z0-9-]+)/)?([a-z0-9.-]+)\s+to\s+([a-z0-9.-]*[a-z0-9])`)
)

// ParseAttach reads a FailedAttachVolume event.
func ParseAttach(text string) Attach {
	f := fold(text)
	return Attach{
		Volume: capture(attachVolume, text), Holders: capture(attachHolders, text),
		Elsewhere: f.has("multi-attach", "VolumeInUse", "is already being used by"),
		AtLimit: f.has("AttachmentLimitExceeded", "attachment limit", "maximum number of data disks", "maximum_persistent_disks",
			"max volume count", "no names available", "too many volumes"),
	}
}

// ParseAssigned reads the scheduler's Scheduled event.
func ParseAssigned(text string) (namespace, pod, node string) {
	if m := assigned.FindStringSubmatch(text); m != nil {
		return m[1], m[2], m[3]
	}
	return "", "", ""
}

// Rejected reports whether a pod's status reason, or an event's, is the kubelet refusing to admit it.
func Rejected(reason string) bool {
	switch reason {
	case "NodeAffinity", "NodePorts", "UnexpectedAdmissionError", "TopologyAffinityError", "TaintToleration", "SMTAlignmentError":
		return true
	}
	return strings.HasPrefix(reason, "OutOf")
}

// Stall is what a bound pod waits for.
type Stall string

// The stalls.
const (
	StallImage   Stall = "its image cannot be pulled"
	StallConfig  Stall = "a ConfigMap or Secret is missing"
	StallVolume  Stall = "a volume cannot be mounted"
	StallNetwork Stall = "its network cannot be set up"
	StallCrash   Stall = "an init container fails"
	StallOther   Stall = "the kubelet cannot start it"
)

var missingConfig = pattern(`(?:configmap|secret)s? "[^"]+" not found|couldn't find key`)

// ParseStall classifies a container's waiting reason, or a kubelet's event.
func ParseStall(reason, text string) Stall {
	f := fold(reason + " " + text)
	switch {
	case f.has("ImagePull", "ErrImage", "InvalidImageName", "pull image", "pulling image", "InspectFailed"):
		return StallImage
	case missingConfig.MatchString(text):
		return StallConfig
	case f.has("FailedMount", "FailedAttachVolume", "FailedMapVolume"):
		return StallVolume
	case f.has("NetworkNotReady") || f.has("FailedCreatePodSandBox") && f.has("network"):
		return StallNetwork
	case f.has("CrashLoopBackOff", "restarting failed container", "OOMKilled") || reason == "Error":
		return StallCrash
	}
	return StallOther
}
