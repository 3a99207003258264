package table

import (
	"cmp"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/convo/convo/report/internal/doc"
)

// batch is the largest number of rows that tablewriter holds at once.
const batch = 256

func (p *printer) table(t *doc.Table) {
	columns := fit(p.measure(t), p.Width)
	if len(columns) == 0 {
		return
	}
	rule := p.paint(strings.Repeat("─", span(columns)/widthOf("─")), doc.Faint)
	headingLine := -1
	if !t.Bare {
		headingLine = p.lines
		headings := make([]string, len(columns))
		for i := range columns {
			headings[i] = p.paint(columns[i].heading, doc.Strong)
		}
		p.rows(columns, [][]string{headings})
		p.line(rule)
	}
	for row := range t.Len {
		p.place(doc.TableRow{Table: t, Index: row}, p.lines+row, headingLine)
	}
	for start := 0; start < t.Len && p.err == nil; start += batch {
		var rows [][]string
		for row := start; row < min(start+batch, t.Len); row++ {
			rows = append(rows, p.texts(columns, t.Row(row)))
		}
		p.rows(columns, rows)
	}
	for i, line := range t.Footer {
		if i == len(t.Footer)-1 && !t.Bare {
			p.line(rule)
		}
		p.rows(columns, [][]string{p.texts(columns, func(column int) doc.Cell { return line[column] })})
	}
}

func (p *printer) texts(columns []column, cellOf func(int) doc.Cell) []string {
	texts := make([]string, len(columns))
	for i := range columns {
		cell := cellOf(columns[i].index)
		switch {
		case cell.Kind == doc.KindBar:
			texts[i] = p.paint(bar(cell.Float, columns[i].width), cmp.Or(cell.Tone, doc.Accent))
		case !cell.Valid && cell.Shown == "":
			texts[i] = p.paint(doc.Unknown, doc.Faint)
		default:
			texts[i] = p.paint(shorten(doc.Words(&cell, p.Locale), columns[i].width), cell.Tone)
		}
	}
	return texts
}

// rows aligns texts that already fit their columns. tablewriter writes to memory, as it would
// hide an error in writing.
func (p *printer) rows(columns []column, rows [][]string) {
	widths, alignment := tw.NewMapper[int, int](), make([]tw.Align, len(columns))
	for i := range columns {
		widths[i], alignment[i] = columns[i].width+columnGap, tw.AlignLeft
		if columns[i].numeric {
			alignment[i] = tw.AlignRight
		}
	}
	var text strings.Builder
	writer := tablewriter.NewTable(&text,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", columnGap), Overwrite: true}),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignment}),
		tablewriter.WithColumnWidths(widths),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
	)
	p.err = cmp.Or(p.err, writer.Bulk(rows), writer.Render())
	for line := range strings.Lines(text.String()) {
		// tablewriter resets the colour again after padding, which would hide the spaces from trimming.
		p.line(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), " "+resetColour, " "))
	}
}
