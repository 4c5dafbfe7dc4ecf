package message

import (
	"slices"
	"strings"
)

// AutoscalerLog is what the last loops of Cluster Autoscaler's log say.
type AutoscalerLog struct {
	Halt Halt
	// Waiting are the pods, as namespace/name, that its last look found unschedulable.
	Waiting []string
	// ScaleUp is why it added no node for them, or nil.
	ScaleUp *ScaleUp
	// Failures are its lines about failed scale-ups.
	Failures []string
}

var (
	waitingPod   = pattern(`pod\s+([a-z0-9-]+/[a-z0-9.-]+)\s+is unschedulable`)
	skippedGroup = pattern(`skipping node group\s+(\S+?);?\s|node group\s+(\S+)\s+is not ready for scaleup`)
	rejection    = pattern(`can't be scheduled on\s+\S+ predicate (?:checking error|failed) ?:(.*)`)
	loopMarks    = []string{"Starting main loop", "No unschedulable pods", "Calculating unneeded nodes", "Final scale-up plan"}
	failureMarks = []string{"Disabling scale-up for node group", "Scale-up timed out for node group", "Failed to scale up", "Failed adding"}
)

// InAutoscalerLog reports whether a log line is one that is read.
func InAutoscalerLog(line string) bool {
	f := fold(line)
	return f.has(loopMarks...) || f.has(failureMarks...) || f.has("Max total nodes in cluster reached") || ParseHalt(line) != "" ||
		waitingPod.MatchString(line) || skippedGroup.MatchString(line) || rejection.MatchString(line)
}

// ParseAutoscalerLog reads lines in order, so that a later loop overtakes an earlier one.
func ParseAutoscalerLog(lines []string) AutoscalerLog {
	var log AutoscalerLog
	var loop ScaleUp
	fresh := true
	// begin drops the previous loop's view only once this one has something to say: the text may end mid-loop.
	begin := func() {
		if fresh {
			log.Waiting, loop, fresh = nil, ScaleUp{}, false
		}
		log.Halt = ""
	}
	for _, line := range lines {
		switch f := fold(line); {
		case f.has(loopMarks[0]):
			fresh = true
		case ParseHalt(line) != "":
			log.Halt = ParseHalt(line)
		case f.has("No unschedulable pods", "Final scale-up plan"):
			log.Waiting, loop, log.Halt = nil, ScaleUp{}, ""
		case f.has(failureMarks...):
			log.Failures = append(log.Failures, line)
		case waitingPod.MatchString(line):
			begin()
			if pod := capture(waitingPod, line); !slices.Contains(log.Waiting, pod) {
				log.Waiting = append(log.Waiting, pod)
			}
		case rejection.MatchString(line):
			begin()
			loop.Rejections = append(loop.Rejections, logReason(capture(rejection, line)))
		case skipCause(line) != NotSkipped:
			begin()
			loop.Skips = append(loop.Skips, Skip{Cause: skipCause(line), Group: capture(skippedGroup, line), Text: afterHeader(line)})
		}
	}
	if loop.Skips != nil {
		loop.Text = loop.Skips[0].Text
	} else if loop.Rejections != nil {
		loop.Text = loop.Rejections[0].Text
	}
	if loop.Text != "" {
		log.ScaleUp = &loop
	}
	return log
}

var logReasons = pattern(`(?:predicateReasons=\[|reasons? ?:) ([^;\]]+)`)

func logReason(text string) Reason {
	if inner := capture(logReasons, text); inner != "" {
		text = inner
	}
	return reasonOf(strings.TrimSpace(text), 1)
}

// afterHeader drops klog's header, whose file name differs between versions.
func afterHeader(line string) string {
	if _, text, ok := strings.Cut(line, "] "); ok && strings.Contains(line[:len(line)-len(text)], ".go:") {
		return text
	}
	return line
}
