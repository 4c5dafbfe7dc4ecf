package message

import "strings"

// Refusal is the API server's reason for not creating a pod.
type Refusal struct {
	// Text leaves out the pod's generated name.
	Text  string
	Cause RefusalCause
	// Name is the quota or the webhook.
	Name string
	// Requested lists the quota entries that are exceeded, as entry=amount.
	Requested []string
}

// RefusalCause is who refused.
type RefusalCause string

// The causes.
const (
	QuotaExceeded RefusalCause = "quota"
	QuotaDemands  RefusalCause = "quota-needs-requests"
	OutOfRange    RefusalCause = "limit-range"
	Webhook       RefusalCause = "webhook"
	PodSecurity   RefusalCause = "pod-security"
	OtherRefusal  RefusalCause = "admission"
)

var (
	refusalLead = pattern(`^.*?(?:is forbidden|error creating) ?: (?:pods? "[^"]*" is forbidden ?:)?`)
	quotaName   = pattern(`(?:exceeded|failed) quota ?: ([a-z0-9.-]+)`)
	requested   = pattern(`requested ?: (.*?), used`)
	webhookName = pattern(`webhook "([^"]+)"`)
)

// ParseRefusal reads a FailedCreate event or a ReplicaFailure condition.
func ParseRefusal(text string) Refusal {
	r := Refusal{Text: strings.TrimSpace(refusalLead.ReplaceAllString(text, "")), Cause: OtherRefusal, Name: capture(quotaName, text)}
	switch f := fold(text); {
	case f.has("exceeded quota"):
		r.Cause, r.Requested = QuotaExceeded, strings.Split(capture(requested, text), ",")
	case f.has("failed quota"):
		r.Cause = QuotaDemands
	case f.has("usage per Container", "usage per Pod", "limit to request ratio"):
		r.Cause = OutOfRange
	case f.has("webhook"):
		r.Cause, r.Name = Webhook, capture(webhookName, text)
	case f.has("violates PodSecurity", "pod security policy", "security context constraint"):
		r.Cause = PodSecurity
	}
	return r
}
