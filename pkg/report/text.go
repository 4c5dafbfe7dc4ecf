package report

import (
	"fmt"
	"io"
	"strings"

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
	causesListed  = 8
	themesInFull  = 3
	findingsShown = 6
	fixesShown    = 3
	notesListed   = 8
)

type textWriter struct {
	*term.Page
	all    bool
	number int
	folded int
}

// WriteText writes the report for a person at a terminal.
func (d *Diagnosis) WriteText(w io.Writer, options TextOptions) error {
	t := &textWriter{Page: term.NewPage(options.Width, options.Color), all: options.All}
	themes, notes := d.themes(options.All)
	status, tone := d.status()
	t.Labelled(status+"  ", tone, 2, d.Verdict.Headline)
	t.causes(themes)
	t.Prose(0, term.Faint, d.Source.line())
	for i, theme := range themes {
		t.theme(theme, t.all || i < themesInFull)
	}
	t.notes(notes)

	t.Blank()
	if t.folded > 0 {
		t.Prose(0, term.Plain, fmt.Sprintf("%s not shown in full. Add --all, or narrow with TYPE/NAME, -n or --rule.", term.Count(t.folded, "finding")))
	}
	if n := d.Summary.Starting; n > 0 {
		t.Prose(0, term.Plain, fmt.Sprintf("%s still starting.", term.Count(n, "Pending pod")+term.Agree(n, " is", " are")))
	}
	if n := d.Summary.Ignored; n > 0 {
		t.Prose(0, term.Plain, term.Count(n, "finding")+" silenced by an annotation.")
	}
	if d.Summary.Complete && !d.worst().AtLeast(Warning) {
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

func (t *textWriter) causes(themes []*theme) {
	switch {
	case len(themes) == 0 || themes[0].lead().Severity == Info:
	case len(themes) == 1 && len(themes[0].stories) == 1:
		t.Labelled(causeLabel(themes[0].lead()), term.Strong, 2, sentence(themes[0].lead().Summary))
	case len(themes) == 1:
		t.Labelled(causeLabel(themes[0].lead()), term.Strong, 2, sentence(themes[0].lead().Title))
	default:
		t.Prose(0, term.Strong, "Causes, worst first:")
		for _, theme := range themes[:min(len(themes), causesListed)] {
			lead := theme.lead()
			t.Labelled(fmt.Sprintf("  %-9s", lead.Severity), toneOf(lead.Severity), 11, strings.TrimSuffix(lead.Title+": "+theme.reach(), ": "))
		}
		if more := len(themes) - causesListed; more > 0 {
			t.Prose(2, term.Plain, fmt.Sprintf("and %d more", more))
		}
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
	var shown []*Finding
	for i, group := range alike(s.findings) {
		switch {
		case t.all:
			for _, f := range group {
				t.finding(f)
			}
			shown = append(shown, group...)
		case group[0].Severity == Info:
			t.Labelled("   - ", term.Plain, 5, group[0].Summary)
			shown = append(shown, group...)
		case i < findingsShown:
			t.finding(group[0])
			if len(group) > 1 {
				t.Prose(3, term.Plain, "Likewise "+term.List(subjectKeys(group[1:]), 3)+".")
			}
			shown = append(shown, group[0])
		}
	}
	t.folded += len(s.findings) - len(shown)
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
	t.Prose(3, term.Plain, sentence(f.Summary))
	if f.Table != nil {
		t.Table(5, f.Table.Columns, f.Table.Rows)
	}
	for _, line := range f.Evidence {
		t.Labelled("   - ", term.Plain, 5, line)
	}
}

func (t *textWriter) plan(p plan) {
	for i, fix := range p.viable {
		if i == fixesShown && !t.all {
			t.Prose(2, term.Faint, fmt.Sprintf("(%d more with --all)", len(p.viable)-i))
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
		for _, fix := range p.futile {
			t.Labelled("  - ", term.Plain, 4, fix.Summary+": "+sentence(fix.Outcome))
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
		text := group[0].Summary
		if len(group) > 1 {
			text = group[0].Title + ": " + term.List(subjectKeys(group), 2)
		}
		t.Labelled("info  ", term.Faint, 6, fmt.Sprintf("%s (%s)", text, group[0].Rule))
	}
}
