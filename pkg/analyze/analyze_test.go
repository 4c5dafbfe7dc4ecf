package analyze_test

import (
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/nodefit/kubectl-nodefit/pkg/analyze"
	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

const dump = "../../testdata/cases/taint-hides-second-blocker/input.json.gz"

func open(t *testing.T) *analyze.Snapshot {
	t.Helper()
	s, err := analyze.Open(t.Context(), analyze.Source{Files: []string{dump}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestASourceMustBeOneThing(t *testing.T) {
	for name, from := range map[string]analyze.Source{
		"nothing":               {},
		"a dash and no reader":  {Files: []string{"-"}},
		"a cluster and a file":  {Cluster: &rest.Config{}, Files: []string{dump}},
		"a cluster and a paste": {Cluster: &rest.Config{}, Reader: strings.NewReader("")},
	} {
		if _, err := analyze.Open(t.Context(), from); err == nil || !strings.Contains(err.Error(), "Reader") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBadOptionsAreErrors(t *testing.T) {
	s := open(t)
	for want, options := range map[string]analyze.Options{
		"unknown severity": {MinSeverity: "Critical"},
		"pod selector":     {PodSelector: "a in"},
		"node selector":    {NodeSelector: "a in"},
		"no deployment":    {Targets: []string{"deploy/absent"}},
	} {
		if _, err := s.Diagnose(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := new(analyze.Snapshot).Diagnose(analyze.Options{}); err == nil {
		t.Error("a zero Snapshot was diagnosed")
	}
}

func TestANarrowedDiagnosisClaimsNoMoreThanItChecked(t *testing.T) {
	d, err := open(t).Diagnose(analyze.Options{Rules: []string{"host-port-taken"}})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := d.WriteText(&text, report.TextOptions{}); err != nil || !d.Summary.Narrowed || strings.Contains(text.String(), "Checked") {
		t.Errorf("got %v and:\n%s", err, &text)
	}
}

func TestADiagnosisIsTheCallersToChange(t *testing.T) {
	s := open(t)
	var runs [2]strings.Builder
	for i := range runs {
		d, err := s.Diagnose(analyze.Options{KubeContext: "prod"})
		if err != nil {
			t.Fatal(err)
		}
		if err := d.WriteJSON(&runs[i]); err != nil {
			t.Fatal(err)
		}
		for _, f := range d.Findings {
			clear(f.Evidence)
			for _, fix := range f.Fixes {
				clear(fix.Manual)
				clear(fix.Commands)
			}
			if f.Table != nil {
				clear(f.Table.Columns)
			}
		}
	}
	if runs[0].String() != runs[1].String() || !strings.Contains(runs[1].String(), "--context prod") {
		t.Errorf("first:\n%s\nsecond:\n%s", &runs[0], &runs[1])
	}
}
