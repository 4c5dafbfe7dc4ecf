// Package cases holds diagnose to the recorded cases in testdata/cases.
package cases

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodefit/kubectl-nodefit/internal/cli"
	"github.com/nodefit/kubectl-nodefit/internal/clustertest"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

// The cases of other areas are skipped.
var enabledAreas = []string{"pending", "addresses", "autoscalers", "distribution"}

// recorded is a case's expect.json.
type recorded struct {
	Story   string
	Expect  []expectation
	Absent  []string
	Harmful []string
	Quiet   bool
}

type expectation struct {
	Rule, Subject, Root string
	Facts               map[string]any
	Severity            report.Severity
	SimulatedFix        bool
}

func TestRecordedCases(t *testing.T) {
	inputs, _ := filepath.Glob("../../testdata/cases/*/input.*") // only a malformed pattern fails
	if len(inputs) == 0 {
		t.Fatal("no cases found")
	}
	for _, input := range inputs {
		t.Run(filepath.Base(filepath.Dir(input)), func(t *testing.T) {
			want := readCase(t, filepath.Join(filepath.Dir(input), "expect.json"))
			if area := want.area(filepath.Base(input)); !slices.Contains(enabledAreas, area) {
				t.Skipf("area %s is not enabled", area)
			}
			got := clustertest.Run(t, nil, "diagnose", "--from", input, "-o", "json").Exits(cli.ExitOK).Diagnosis().Findings
			checkForm(t, got)
			checkExpected(t, got, want)
			checkNoise(t, got, want)
			checkHarmless(t, got, want.Harmful)
			if t.Failed() {
				t.Logf("%s\n\n%s", want.Story, clustertest.Run(t, nil, "diagnose", "--from", input, "--all").Stdout)
			}
		})
	}
}

func readCase(t *testing.T, path string) recorded {
	t.Helper()
	var c recorded
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Each area builds on those before it. A rule belongs to the area that has the longest prefix of it.
var areas = []struct {
	name     string
	prefixes []string
}{
	{"pending", []string{""}},
	{"addresses", []string{"max-pods-exceeds", "max-pods-below", "pod-ips-", "scale-up-pod-already-bound"}},
	{"autoscalers", []string{"scale-", "autoscaler-", "expander-", "group-", "nodepool-", "nodeclaim-", "spot-", "spread-overrides"}},
	{"distribution", []string{"uneven-", "max-pods-inconsistent", "workload-skewed", "toleration-", "noexecute-", "missing-requests"}},
}

// area is the last one that the case needs, or "inputs" for anything but a plain dump.
func (c recorded) area(file string) string {
	if file != "input.json.gz" && file != "input.yaml" {
		return "inputs"
	}
	rules := c.expectedRules()
	if rules == nil {
		rules = c.Absent
	}
	last := 0
	for _, rule := range rules {
		last = max(last, areaOf(rule))
	}
	return areas[last].name
}

func areaOf(rule string) (area int) {
	longest := 0
	for i := range areas {
		for _, prefix := range areas[i].prefixes {
			if strings.HasPrefix(rule, prefix) && len(prefix) > longest {
				area, longest = i, len(prefix)
			}
		}
	}
	return area
}

func (c recorded) expectedRules() []string {
	var rules []string
	for _, e := range c.Expect {
		rules = append(rules, e.Rule)
	}
	return rules
}
