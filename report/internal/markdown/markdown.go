// Package markdown writes documents as GitHub-flavoured Markdown.
package markdown

import (
	"io"
	"slices"
	"strings"

	"github.com/convo/convo/report/internal/doc"
)

// Write writes each block as a paragraph. Charts and bars are for terminals, and are left out.
// If unescaped is set, only the pipe is escaped, so that a text cannot shift a table's columns.
func Write(w io.Writer, blocks []doc.Block, locale doc.Locale, unescaped bool) error {
	p := printer{out: w, locale: locale, escape: escape}
	if unescaped {
		p.escape = strings.NewReplacer("|", `\|`).Replace
	}
	p.blocks(blocks)
	return p.err
}

type printer struct {
	out     io.Writer
	locale  doc.Locale
	escape  func(string) string
	started bool
	err     error
}

func (p *printer) blocks(blocks []doc.Block) {
	for _, block := range blocks {
		switch {
		case block.Heading != "":
			p.paragraph()
			p.line("### " + p.escape(doc.Inert(block.Heading)))
		case block.Line != nil:
			p.paragraph()
			p.sentence(block.Line)
		case block.Table != nil:
			p.paragraph()
			p.table(block.Table)
		case block.Quote != nil:
			p.paragraph()
			p.quote(block.Quote.Text)
		case block.Fold != nil:
			p.blocks(block.Fold.Unfolded())
		default:
			p.blocks(slices.Concat(block.Beside...))
		}
	}
}

func (p *printer) paragraph() {
	if p.started {
		p.line("")
	}
	p.started = true
}

func (p *printer) line(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.out, text+"\n")
	}
}

// quote writes an indented code block, which no text within it can end.
func (p *printer) quote(text string) {
	for _, line := range doc.InertLines(text) {
		p.line("    " + line)
	}
}

func (p *printer) sentence(cells []doc.Cell) {
	var line strings.Builder
	for i := range cells {
		line.WriteString(p.cell(&cells[i]))
	}
	// At the start of a line, an indent would begin a code block, and these signs would begin a list or a rule.
	text := strings.TrimSpace(line.String())
	if strings.IndexAny(text, "-+=") == 0 {
		text = `\` + text
	}
	p.line(text)
}

func (p *printer) cell(c *doc.Cell) string {
	words := doc.Words(c, p.locale)
	switch {
	case c.Kind == doc.KindCode && c.Valid:
		return code(words)
	case c.Tone == doc.Strong && words != "" && words == strings.TrimSpace(words):
		return "**" + p.escape(words) + "**"
	default:
		return p.escape(words)
	}
}

func (p *printer) table(t *doc.Table) {
	first := func(int) doc.Cell { return doc.Cell{} }
	if t.Len > 0 {
		first = t.Row(0)
	}
	columns := slices.DeleteFunc(t.Headed(), func(column int) bool { return first(column).Kind == doc.KindBar })
	row := func(text func(column int) string) {
		line := "|"
		for _, column := range columns {
			line += " " + text(column) + " |"
		}
		p.line(line)
	}
	cells := func(cellOf func(int) doc.Cell) {
		row(func(column int) string {
			cell := cellOf(column)
			if cell.Kind == doc.KindCode {
				// A pipe ends a cell even inside a code span.
				return strings.ReplaceAll(p.cell(&cell), "|", `\|`)
			}
			return p.cell(&cell)
		})
	}

	row(func(column int) string { return p.escape(doc.Inert(t.Columns[column].Heading)) })
	row(func(column int) string {
		if cell := first(column); cell.Numeric() {
			return "--:"
		}
		return "---"
	})
	for i := 0; i < t.Len && p.err == nil; i++ {
		cells(t.Row(i))
	}
	for _, line := range t.Footer {
		cells(func(column int) doc.Cell { return line[column] })
	}
}
