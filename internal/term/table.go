package term

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const (
	columnGap       = "  "
	narrowestColumn = 14
)

// Table prints borderless columns, wrapping the widest until the page holds them.
func (p *Page) Table(indent int, header []string, rows [][]string) {
	cells := slices.Concat([][]string{header}, rows)
	widths := fitColumns(cells, p.Width-indent)

	var text strings.Builder
	table := tablewriter.NewTable(&text,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: columnGap, Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRowAlignment(tw.AlignLeft),
		tablewriter.WithTrimSpace(tw.Off),
	)
	for _, row := range cells {
		wrapped := make([]string, len(widths))
		for i, cell := range row {
			wrapped[i] = Clean(cell)
			if ansi.StringWidth(wrapped[i]) > widths[i] {
				wrapped[i] = ansi.Hardwrap(strings.Join(wrap(wrapped[i], widths[i], widths[i]), "\n"), widths[i], false)
			}
		}
		_ = table.Append(wrapped) // fails only for rows that are not strings
	}
	_ = table.Render() // a strings.Builder cannot fail

	tone := Faint
	for line := range strings.Lines(text.String()) {
		p.line(strings.Repeat(" ", indent) + p.paint(tone, strings.TrimRight(line, " \n")))
		tone = Plain
	}
}

// fitColumns narrows columns at their spaces first, and splits words only if it must.
func fitColumns(rows [][]string, room int) []int {
	columns := len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) }))
	widths, longestWord := make([]int, columns), make([]int, columns)
	for _, row := range rows {
		for i, cell := range row {
			cell = Clean(cell)
			widths[i] = max(widths[i], ansi.StringWidth(cell))
			for word := range strings.FieldsSeq(cell) {
				longestWord[i] = max(longestWord[i], ansi.StringWidth(word))
			}
		}
	}
	excess := len(columnGap)*(len(widths)-1) - room
	for _, width := range widths {
		excess += width
	}
	for _, floor := range [][]int{longestWord, make([]int, len(widths))} {
		for ; excess > 0; excess-- {
			widest := -1
			for i, width := range widths {
				if width > max(floor[i], narrowestColumn) && (widest < 0 || width > widths[widest]) {
					widest = i
				}
			}
			if widest < 0 {
				break
			}
			widths[widest]--
		}
	}
	return widths
}
