package clustertest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/nodefit/kubectl-nodefit/pkg/report"
)

// Diagnosis is a report, with assertions.
type Diagnosis struct {
	report.Diagnosis
	t T
}

// Finding is a finding, with assertions.
type Finding struct {
	report.Finding
	t T
}

// All returns a rule's findings.
func (d *Diagnosis) All(rule string) []Finding {
	var found []Finding
	for _, f := range d.Findings {
		if f.Rule == rule {
			found = append(found, Finding{f, d.t})
		}
	}
	return found
}

// One returns a rule's only finding, or ends the test.
func (d *Diagnosis) One(rule string) Finding {
	d.t.Helper()
	found := d.All(rule)
	if len(found) != 1 {
		d.t.Fatalf("%d findings of %s, want 1", len(found), rule)
	}
	return found[0]
}

// None wants no finding of the rules.
func (d *Diagnosis) None(rules ...string) *Diagnosis {
	d.t.Helper()
	for _, f := range d.Findings {
		if slices.Contains(rules, f.Rule) {
			d.t.Errorf("unwanted %s: %s", f.Rule, f.Summary)
		}
	}
	return d
}

// Quiet wants nothing above info, but for the findings of some rules.
func (d *Diagnosis) Quiet(except ...string) *Diagnosis {
	d.t.Helper()
	for _, f := range d.Findings {
		if f.Severity != report.Info && !slices.Contains(except, f.Rule) {
			d.t.Errorf("unwanted %s %s: %s", f.Severity, f.Rule, f.Summary)
		}
	}
	return d
}

// Subjects words a finding's subjects as "Kind/namespace/name" or "Kind/name".
func Subjects(f report.Finding) []string {
	var subjects []string
	for _, s := range f.Subjects {
		subjects = append(subjects, s.Kind+"/"+strings.TrimPrefix(s.Namespace+"/"+s.Name, "/"))
	}
	return subjects
}

func (f Finding) check(what string, got, want any) Finding {
	f.t.Helper()
	if !reflect.DeepEqual(got, want) {
		f.t.Errorf("%s: %s %+v, want %+v", f.Rule, what, got, want)
	}
	return f
}

// Is wants a severity.
func (f Finding) Is(severity report.Severity) Finding {
	f.t.Helper()
	return f.check("severity", f.Severity, severity)
}

// Rated wants a confidence.
func (f Finding) Rated(confidence report.Confidence) Finding {
	f.t.Helper()
	return f.check("confidence", f.Confidence, confidence)
}

// About wants exactly these subjects, written as Subjects gives them.
func (f Finding) About(subjects ...string) Finding {
	f.t.Helper()
	return f.check("subjects", Subjects(f.Finding), subjects)
}

// Affects wants a number of pods.
func (f Finding) Affects(pods int) Finding {
	f.t.Helper()
	return f.check("affected pods", f.AffectedPods, pods)
}

// Has wants the facts that are set, and ignores the others.
func (f Finding) Has(facts report.Facts) Finding {
	f.t.Helper()
	for field, want := range reflect.ValueOf(facts).Fields() {
		if !want.IsZero() {
			f.check(field.Name, reflect.ValueOf(f.Facts).FieldByIndex(field.Index).Interface(), want.Interface())
		}
	}
	return f
}

// Follows wants another finding among the causes.
func (f Finding) Follows(cause Finding) Finding {
	f.t.Helper()
	if !slices.Contains(f.CausedBy, cause.ID) {
		f.t.Errorf("%s: caused by %v, want %s", f.Rule, f.CausedBy, cause.ID)
	}
	return f
}

// Says wants phrases in the title, the summary or the evidence.
func (f Finding) Says(phrases ...string) Finding {
	f.t.Helper()
	expect(f.t, f.account(), true, phrases)
	return f
}

// Omits is the opposite of Says.
func (f Finding) Omits(phrases ...string) Finding {
	f.t.Helper()
	expect(f.t, f.account(), false, phrases)
	return f
}

// Advises wants phrases in the fixes that are not marked as failed.
func (f Finding) Advises(phrases ...string) Finding {
	f.t.Helper()
	expect(f.t, f.advice(), true, phrases)
	return f
}

// NeverAdvises is the opposite of Advises.
func (f Finding) NeverAdvises(phrases ...string) Finding {
	f.t.Helper()
	expect(f.t, f.advice(), false, phrases)
	return f
}

func (f Finding) account() string {
	return strings.Join(append([]string{f.Title, f.Summary}, f.Evidence...), "\n")
}

func (f Finding) advice() string {
	var text strings.Builder
	for _, fix := range f.Fixes {
		if fix.Simulation != report.Failed {
			fmt.Fprintln(&text, strings.Join(slices.Concat([]string{fix.Summary, fix.File}, fix.Manual, fix.Commands, fix.Caveats), "\n"))
		}
	}
	return text.String()
}
