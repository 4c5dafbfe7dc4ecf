package cli_test

import "fmt"

// These write objects in YAML's flow style. A spec or a status is a list of fields, or "".

func nodeOf(version, name, spec string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Node
metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s}}
spec: {%s}
status: {allocatable: {cpu: "4", memory: 8Gi, pods: "110", example.com/gpu: "1"}, nodeInfo: {kubeletVersion: %s}}`, name, spec, version)
}

// plainNode has 4 CPUs and 8Gi.
func plainNode(name string) string { return nodeOf("v1.34.3", name, "") }

func asksFor(cpu string) string {
	return fmt.Sprintf(`containers: [{name: app, image: app, resources: {requests: {cpu: %q}}}]`, cpu)
}

// storedPod has passed an API server.
func storedPod(name, spec, status string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Pod
metadata: {name: %s, creationTimestamp: "2026-03-01T10:00:00Z", labels: {app: %[1]s}}
spec: {%s}
status: {%s}`, name, spec, status)
}

func runningPod(name, node, cpu string, priority int) string {
	return storedPod(name, fmt.Sprintf("nodeName: %s, priority: %d, %s", node, priority, asksFor(cpu)), "phase: Running")
}

func pendingPod(name, cpu string, priority int) string {
	return storedPod(name, fmt.Sprintf("priority: %d, %s", priority, asksFor(cpu)), "")
}

func podManifest(spec string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: new}\nspec: {%s}", spec)
}

func workloadManifest(kind, spec string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: %s
metadata: {name: new}
spec: {selector: {matchLabels: {app: new}}, template: {metadata: {labels: {app: new}}, spec: {%s}}}`, kind, spec)
}

func objectOf(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s", apiVersion, kind, name, fields)
}
