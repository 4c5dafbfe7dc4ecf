package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodefit/kubectl-nodefit/internal/term"
)

// TextOptions shape the text report.
type TextOptions struct {
	// Width is the terminal's; zero means 80 columns.
	Width int
	Color bool
	// All prints every finding in full, where the default folds like ones and gives info a line each.
	All bool
}

// How much the default report shows before it counts the rest.
const (
	causesListed  = 7
	themesInFull  = 3
	findingsShown = 6
	fixesShown    = 3
	notesListed   = 8
)

// widestFutile is the longest summary that has its reason beside it.
const widestFutile = 26

const seeTheRest = "Add --all, or narrow with TYPE/NAME, -n or --rule."

type textWriter struct {
	*term.Page
	all    bool
	number int
	folded int
	// told is the finding whose summary the report opens with.
	told *Finding
	// said is the evidence of the current story, which its later findings do not repeat.
	said map[string]bool
}

// WriteText writes the report for a person at a terminal.
func (d *Diagnosis) WriteText(w io.Writer, options TextOptions) error {
	t := &textWriter{Page: term.NewPage(options.Width, options.Color), all: options.All}
	themes, notes := d.themes(options.All)
	status, tone := d.status()
	t.Labelled(status+"  ", tone, 2, d.Verdict.Headline)
	t.causes(themes)
	t.source(d.Source)
	for i, theme := range themes {
		t.theme(theme, t.all || i < themesInFull)
	}
	t.notes(notes)

	t.Blank()
	if t.folded > 0 {
		t.Prose(0, term.Plain, fmt.Sprintf("%s not shown in full. %s", term.Count(t.folded, "finding"), seeTheRest))
	}
	if n := d.Summary.Starting; n > 0 {
		text := term.Count(n, "Pending pod") + term.Agree(n, " is", " are") + " still starting."
		if d.Summary.Narrowed {
			text = "In the whole cluster, " + text
		}
		t.Prose(0, term.Plain, text)
	}
	if n := d.Summary.Ignored; n > 0 {
		t.Prose(0, term.Plain, term.Count(n, "finding")+" silenced by an annotation.")
	}
	if d.Summary.Complete && !d.Summary.Narrowed && !d.worst().AtLeast(Warning) {
		t.Prose(0, term.Plain, fmt.Sprintf("Checked %s and %s: scheduling, pod addresses, autoscalers and spread.",
			term.Count(d.Summary.Nodes, "node"), term.Count(d.Summary.Pods, "pod")))
	}
	for _, line := range d.gapLines() {
		t.Labelled("Not checked: ", term.Caution, 2, line)
	}
	if d.Verdict.Next != "" {
		t.Prose(0, term.Plain, "To learn more:")
		t.Command(2, d.Verdict.Next)
	}
	return t.Flush(w)
}

// causes keeps to a screen, whatever follows.
func (t *textWriter) causes(themes []*theme) {
	causes := causesOf(themes)
	switch {
	case len(causes) == 0:
		return
	case len(causes) == 1 && len(chains(causes[0].findings)) == 1:
		t.told = causes[0].root
		t.Labelled(causeLabel(t.told), term.Strong, 2, sentence(t.told.Summary))
	case len(causes) == 1:
		t.Labelled(causeLabel(causes[0].root), term.Strong, 2, sentence(causes[0].root.Title))
	default:
		t.Prose(0, term.Strong, "Causes, worst first:")
		for _, c := range causes[:min(len(causes), causesListed)] {
			t.Labelled(fmt.Sprintf("  %-9s", c.root.Severity), toneOf(c.root.Severity), 11, c.root.Title)
			t.Prose(11, term.Faint, fmt.Sprintf("%s (%s)", c.reach(), c.root.Rule))
		}
		if more := len(causes) - causesListed; more > 0 {
			t.Prose(2, term.Plain, "and "+term.Count(more, "more cause"))
		}
	}
	if !t.all && (len(themes) > themesInFull || slices.ContainsFunc(themes, func(t *theme) bool { return len(t.stories) > 1 })) {
		t.Prose(0, term.Plain, "Only examples follow. "+seeTheRest)
	}
}

func (t *textWriter) source(s Source) {
	if t.Fits(s.Name + s.details()) {
		t.Prose(0, term.Faint, s.Name+s.details())
		return
	}
	t.Prose(0, term.Faint, s.Name)
	if details := strings.TrimLeft(s.details(), ", "); details != "" {
		t.Prose(2, term.Faint, details)
	}
}

func causeLabel(f *Finding) string {
	if f.Confidence == Likely {
		return "Likely cause: "
	}
	return "Cause: "
}

func toneOf(severity Severity) term.Tone {
	switch severity {
	case Critical:
		return term.Bad
	case Warning:
		return term.Caution
	}
	return term.Faint
}

func (t *textWriter) theme(theme *theme, shown bool) {
	var others []*Finding
	for i, story := range theme.stories {
		if t.all || shown && i == 0 {
			t.story(story)
			continue
		}
		t.folded += len(story.findings)
		others = append(others, story.findings[0])
	}
	if shown && others != nil {
		t.Blank()
		t.Labelled("ALSO  ", term.Strong, 2, "The same holds for "+term.List(subjectKeys(others), 3)+".")
	}
}

func (t *textWriter) story(s *story) {
	parts := partsOf(s.findings)
	t.said = map[string]bool{}
	for i, chain := range parts {
		if i > 0 && chain[0].Severity != Info {
			t.Blank()
			another := " has another problem, which needs its own fix."
			if chain[0].Confidence == Likely || parts[i-1][0].Confidence == Likely {
				another = " may have another problem, with a fix of its own."
			}
			t.Labelled("AND  ", term.Strong, 2, strings.Join(subjectKeys(chain[:1]), "")+another)
		}
		t.findings(chain)
	}
}

func (t *textWriter) findings(findings []*Finding) {
	var shown []*Finding
	for i, group := range alike(findings) {
		switch {
		case t.all:
			for _, f := range group {
				t.finding(f)
			}
			shown = append(shown, group...)
		case group[0].Severity == Info:
			t.Labelled("   - ", term.Plain, 5, brief(group))
			shown = append(shown, group...)
		case i < findingsShown:
			t.finding(group[0])
			if len(group) > 1 {
				t.Prose(3, term.Plain, "Likewise "+term.List(subjectKeys(group[1:]), 3)+".")
			}
			shown = append(shown, group[0])
		}
	}
	t.folded += len(findings) - len(shown)
	t.plan(planOf(shown))
}

func (t *textWriter) finding(f *Finding) {
	t.number++
	tag := f.Rule
	if f.Confidence == Likely {
		tag += " (likely)"
	}
	t.Blank()
	t.Heading(fmt.Sprintf("%d. %s", t.number, f.Title), tag)
	if f != t.told || t.number > 1 {
		t.Prose(3, term.Plain, sentence(f.Summary))
	}
	if f.Table != nil && t.isNew(f, fmt.Sprint(*f.Table)) {
		t.Table(5, f.Table.Columns, f.Table.Rows)
	}
	for _, line := range f.Evidence {
		if t.isNew(f, line) {
			t.Labelled("   - ", term.Plain, 5, line)
		}
	}
}

// isNew goes by subject, since the same words about another one say something else.
func (t *textWriter) isNew(f *Finding, evidence string) bool {
	key := fmt.Sprint(f.Subjects[:min(len(f.Subjects), 1)], evidence)
	repeated := t.said[key]
	t.said[key] = true
	return !repeated
}

func (t *textWriter) plan(p plan) {
	for i, fix := range p.viable {
		if i == fixesShown && !t.all {
			more := len(p.viable) - i
			t.Blank()
			t.Prose(0, term.Faint, fmt.Sprintf("--all shows %d more %s.", more, term.Agree(more, "fix", "fixes")))
			break
		}
		t.Blank()
		t.Labelled(p.label(i)+"  ", term.Good, 2, fix.heading())
		for _, step := range fix.Manual {
			t.Prose(2, term.Plain, sentence(step))
		}
		if fix.File != "" {
			t.Verbatim(4, strings.TrimRight(fix.File, "\n"))
		}
		for _, command := range fix.Commands {
			t.Command(2, command)
		}
		if result := fix.result(); result != "" {
			t.Prose(2, term.Plain, result)
		}
		for _, caveat := range fix.Caveats {
			t.Prose(2, term.Faint, sentence(caveat))
		}
	}
	if p.futile != nil {
		t.Blank()
		t.Prose(0, term.Bad, "WILL NOT WORK")
		t.futile(p.futile)
	}
}

// futile lines the reasons up in a column, where that leaves them room.
func (t *textWriter) futile(fixes []*Fix) {
	column := 0
	for _, fix := range fixes {
		column = max(column, utf8.RuneCountInString(fix.Summary))
	}
	for _, fix := range fixes {
		if column > widestFutile {
			t.Labelled("  - ", term.Plain, 4, fix.Summary+": "+sentence(fix.Outcome))
		} else {
			t.Labelled(fmt.Sprintf("  %-*s  ", column, fix.Summary), term.Plain, column+4, fix.Outcome)
		}
	}
}

func (t *textWriter) notes(notes []*Finding) {
	t.Blank()
	for i, group := range alike(notes) {
		if i >= notesListed {
			t.folded += len(group)
			continue
		}
		t.Labelled("info  ", term.Faint, 6, fmt.Sprintf("%s (%s)", brief(group), group[0].Rule))
	}
}

// brief words like findings in one line.
func brief(group []*Finding) string {
	if len(group) == 1 {
		return group[0].Summary
	}
	return group[0].Title + ": " + term.List(subjectKeys(group), 2)
}
