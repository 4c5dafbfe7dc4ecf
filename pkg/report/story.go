package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodefit/kubectl-nodefit/internal/term"
)

// A story is the chains that concern one subject, read as one.
type story struct {
	findings []*Finding
	severity Severity
	pods     int
}

// A theme is the stories that differ only in whom they hit.
type theme struct {
	stories []*story
	pods    int
}

// themes groups the findings above info, worst first, and returns the rest as notes.
func (d *Diagnosis) themes(withInfo bool) (themes []*theme, notes []*Finding) {
	var stories []*story
	byRoot, bySubject := map[string]*story{}, map[Subject]*story{}
	for i := range d.Findings {
		f := &d.Findings[i]
		s := byRoot[f.RootCause]
		if s == nil && f.Severity == Info && !withInfo {
			notes = append(notes, f)
			continue
		}
		if s == nil && len(f.Subjects) == 1 {
			s = bySubject[f.Subjects[0]]
		}
		if s == nil {
			s = &story{severity: f.Severity}
			stories = append(stories, s)
		}
		if byRoot[f.RootCause] = s; len(f.Subjects) == 1 && f.ID == f.RootCause {
			bySubject[f.Subjects[0]] = s
		}
		s.findings, s.pods = append(s.findings, f), max(s.pods, f.AffectedPods)
	}
	byTitle := map[string]*theme{}
	for _, s := range stories {
		key := string(s.severity) + s.findings[0].Rule + s.findings[0].Title
		if byTitle[key] == nil {
			byTitle[key] = &theme{}
			themes = append(themes, byTitle[key])
		}
		byTitle[key].stories, byTitle[key].pods = append(byTitle[key].stories, s), byTitle[key].pods+s.pods
	}
	slices.SortStableFunc(themes, func(a, b *theme) int {
		return cmp.Or(cmp.Compare(b.lead().Severity.rank(), a.lead().Severity.rank()), cmp.Compare(b.pods, a.pods))
	})
	return themes, notes
}

func (t *theme) lead() *Finding { return t.stories[0].findings[0] }

// reach says whom a theme hits.
func (t *theme) reach() string {
	var workloads, nodes []string
	seen := map[Subject]bool{}
	for _, s := range t.stories {
		for _, f := range s.findings {
			for _, subject := range f.Subjects {
				switch {
				case seen[subject] || subject.Kind == "ConfigMap" || subject.Kind == "NodePool":
				case subject.Kind == "Node":
					nodes = append(nodes, subject.Name)
				case f.AffectedPods > 0 || f.ID == f.RootCause:
					workloads = append(workloads, subject.key())
				}
				seen[subject] = true
			}
		}
	}
	names, noun := workloads, "workload"
	if workloads == nil {
		names, noun = nodes, "node"
	}
	who := term.Count(len(names), noun)
	if len(names) == 1 {
		who = names[0]
	}
	if t.pods > 0 && names != nil {
		return fmt.Sprintf("%s, %s", who, term.Count(t.pods, "pod"))
	}
	if names == nil {
		return ""
	}
	return who
}

func (s Subject) key() string { return strings.TrimPrefix(s.Namespace+"/"+s.Name, "/") }

// alike groups findings that share a rule and a title, so that one can stand for the rest.
func alike(findings []*Finding) [][]*Finding {
	var groups [][]*Finding
	places := map[string]int{}
	for _, f := range findings {
		place, ok := places[f.Rule+f.Title]
		if !ok {
			place, places[f.Rule+f.Title] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], f)
	}
	return groups
}

func subjectKeys(findings []*Finding) []string {
	var keys []string
	for _, f := range findings {
		if len(f.Subjects) > 0 {
			keys = append(keys, f.Subjects[0].key())
		}
	}
	return keys
}

// A plan is a story's fixes, each once: those to try, then those that will not work.
type plan struct{ viable, futile []*Fix }

func planOf(findings []*Finding) plan {
	var p plan
	for _, f := range findings {
		for i := range f.Fixes {
			fix, list := &f.Fixes[i], &p.viable
			if fix.Simulation == Failed {
				list = &p.futile
			}
			same := func(other *Fix) bool {
				return other.Summary == fix.Summary || len(fix.Commands) > 0 && slices.Equal(other.Commands, fix.Commands)
			}
			if !slices.ContainsFunc(*list, same) {
				*list = append(*list, fix)
			}
		}
	}
	slices.SortStableFunc(p.viable, func(a, b *Fix) int { return cmp.Compare(a.order(), b.order()) })
	return p
}

// order puts what was checked before what was not, and a stopgap before the cure.
func (f *Fix) order() int {
	order := 0
	if f.Simulation != Passed {
		order += 2
	}
	if f.Kind != Mitigation {
		order++
	}
	return order
}

// label names the i-th viable fix.
func (p plan) label(i int) string {
	switch fix := p.viable[i]; {
	case i == 0 && fix.Kind == Mitigation:
		return "DO NOW"
	case i == 0:
		return "FIX"
	case fix.Kind == Permanent && !slices.ContainsFunc(p.viable[:i], func(f *Fix) bool { return f.Kind == Permanent }):
		return "THEN"
	}
	return "OR"
}

func (f *Fix) heading() string {
	text := sentence(f.Summary)
	switch {
	case f.RestartsPods > 0:
		text += fmt.Sprintf(" Restarts %s.", term.Count(f.RestartsPods, "pod"))
	case f.Simulation == Passed:
		text += " Restarts nothing."
	}
	return text
}

func (f *Fix) result() string {
	switch {
	case f.Simulation == Passed:
		return "Simulated: " + sentence(f.Outcome)
	case f.Outcome != "":
		return "Not simulated: " + sentence(f.Outcome)
	}
	return ""
}

// sentence ends text with a full stop. It does not capitalise, since text may start with a name.
func sentence(text string) string {
	if text == "" || strings.HasSuffix(text, ".") {
		return text
	}
	return text + "."
}

func (d *Diagnosis) worst() Severity {
	var worst Severity
	for i := range d.Findings {
		if d.Findings[i].Severity.AtLeast(worst) {
			worst = d.Findings[i].Severity
		}
	}
	return worst
}

// status never says OK of what was not seen whole.
func (d *Diagnosis) status() (string, term.Tone) {
	switch worst := d.worst(); {
	case worst == Critical:
		return "CRITICAL", term.Bad
	case worst == Warning:
		return "WARNING", term.Caution
	case !d.Summary.Complete:
		return "INCOMPLETE", term.Caution
	}
	return "OK", term.Good
}

func (s Source) line() string {
	line := s.Name
	if !s.CapturedAt.IsZero() {
		line += " at " + s.CapturedAt.UTC().Format("2006-01-02 15:04") + " UTC"
	}
	for _, part := range []string{s.KubernetesVersion, s.Autoscaler} {
		if part != "" {
			line += ", " + part
		}
	}
	if s.SkippedFiles > 0 {
		line += ", " + term.Count(s.SkippedFiles, "other file") + " passed over"
	}
	return line
}

// gapLines words the gaps, those of one reason together.
func (d *Diagnosis) gapLines() []string {
	var reasons []string
	inputs, permissions := map[string][]string{}, map[string][]string{}
	for _, gap := range d.Gaps {
		if inputs[gap.Reason] == nil {
			reasons = append(reasons, gap.Reason)
		}
		inputs[gap.Reason] = append(inputs[gap.Reason], gap.Input)
		if gap.Permission != "" {
			permissions[gap.Reason] = append(permissions[gap.Reason], gap.Permission)
		}
	}
	lines := make([]string, len(reasons))
	for i, reason := range reasons {
		lines[i] = fmt.Sprintf("%s (%s).", term.List(inputs[reason], 5), reason)
		if wanted := permissions[reason]; wanted != nil {
			lines[i] += " It takes permission to " + term.List(wanted, 2) + "."
		}
	}
	return lines
}
