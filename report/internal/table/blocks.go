// Package table lays documents out for a terminal.
package table

import (
	"io"
	"strings"

	"github.com/convo/convo/report/internal/doc"
)

// Write writes the blocks, one under another, within the style's width.
func Write(w io.Writer, blocks []doc.Block, style doc.Style) error {
	p := printer{Style: style, out: w}
	p.blocks(blocks)
	return p.err
}

// A Placement says on which lines a row and its headings were written, counted from 0.
type Placement struct {
	doc.TableRow
	// Headings is -1 for a row that has none.
	Line, Headings int
}

// Place is [Write], and also returns where it put each row, except those of panes that stand side by side.
func Place(w io.Writer, blocks []doc.Block, style doc.Style) ([]Placement, error) {
	p := printer{Style: style, out: w, placing: true}
	p.blocks(blocks)
	return p.placed, p.err
}

type printer struct {
	doc.Style
	out io.Writer
	err error
	// lines counts those that have been written.
	lines int
	// placed is filled in only if placing is true.
	placed  []Placement
	placing bool
}

func (p *printer) place(row doc.TableRow, line, headings int) {
	if p.placing {
		p.placed = append(p.placed, Placement{row, line, headings})
	}
}

func (p *printer) line(text string) {
	if p.lines++; p.err == nil {
		_, p.err = io.WriteString(p.out, strings.TrimRight(text, " ")+"\n")
	}
}

func (p *printer) blocks(blocks []doc.Block) {
	for _, block := range blocks {
		if block.Row != nil {
			p.place(*block.Row, p.lines, -1)
		}
		switch {
		case block.Heading != "":
			p.wrap([]doc.Cell{{Valid: true, Text: block.Heading, Tone: doc.Strong}}, 0)
		case block.Line != nil:
			p.wrap(block.Line, block.Hang)
		case block.Table != nil:
			p.table(block.Table)
		case block.Chart != nil:
			p.chart(block.Chart)
		case block.Quote != nil:
			p.quote(block.Quote, block.Hang)
		case block.Fold != nil:
			p.blocks(block.Fold.Unfolded())
		case block.Beside != nil:
			p.beside(block.Beside)
		default:
			p.line("")
		}
	}
}

// quote draws a vertical line to the left of text, so that it cannot be mistaken for convo's own output.
func (p *printer) quote(c *doc.Cell, indent int) {
	indent = min(indent, p.Width/4)
	margin, room := strings.Repeat(" ", indent)+p.paint("│", doc.Faint)+" ", max(1, p.Width-indent-widthOf("│ "))
	for _, rest := range doc.InertLines(c.Text) {
		for more := true; more && p.err == nil; more = rest != "" {
			head, over := split(rest, room)
			if over != "" {
				head, over = breakLine(rest, room, true, false)
			}
			p.line(margin + p.paint(head, c.Tone))
			rest = over
		}
	}
}

const (
	narrowestPane = 36
	paneGap       = 3
)

// beside sets panes in as many columns as fit, in rows of equal length where it can.
func (p *printer) beside(panes [][]doc.Block) {
	across := max(1, min(len(panes), (p.Width+paneGap)/(narrowestPane+paneGap)))
	rows := (len(panes) + across - 1) / across
	across = (len(panes) + rows - 1) / rows
	width := (p.Width+paneGap)/across - paneGap
	for start := 0; start < len(panes); start += across {
		if start > 0 {
			p.line("")
		}
		p.paneRow(panes[start:min(start+across, len(panes))], width)
	}
}

func (p *printer) paneRow(panes [][]doc.Block, width int) {
	var lines []string
	for column, pane := range panes {
		var text strings.Builder
		inner := printer{Style: p.Style, out: &text, err: p.err}
		inner.Width = width
		inner.blocks(pane)
		p.err = inner.err
		for i, line := range strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n") {
			if i == len(lines) {
				lines = append(lines, "")
			}
			lines[i] = pad(lines[i], column*(width+paneGap)) + line
		}
	}
	for _, line := range lines {
		p.line(line)
	}
}
