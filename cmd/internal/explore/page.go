package explore

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/report"
)

// headingLines is the height of a table's headings and the rule beneath them.
const headingLines = 2

// A page is one stop on the user's way down: a query, and their place in its answer.
type page struct {
	// title names it in the trail at the top.
	title string
	query query.Query
	// screen is nil until the first answer comes. It is shown until a newer one takes its place.
	screen *screen
	// cursor is the index of the selected row, and top that of the first line in view.
	cursor, top int
}

// selected returns the row under the cursor, or nil if there is none.
func (p *page) selected() *report.Row {
	if p.screen == nil || len(p.screen.Rows) == 0 {
		return nil
	}
	return &p.screen.Rows[p.cursor]
}

// show takes a newer screen. The cursor stays on the same row and, if it can, on the same line of the terminal.
func (p *page) show(next *screen, height int) {
	was := p.selected()
	if p.screen = next; was != nil && len(next.Rows) > 0 {
		if at := slices.IndexFunc(next.Rows, func(row report.Row) bool { return isSameRow(&row, was) }); at >= 0 {
			p.cursor = at
		}
	}
	p.cursor = max(0, min(p.cursor, len(next.Rows)-1))
	if now := p.selected(); now != nil && was != nil {
		p.top += now.Line - was.Line
	}
	p.scroll(0, height)
	if was != nil {
		p.reveal(height)
	}
}

// isSameRow reports whether two rows are about the same thing, whatever their figures.
func isSameRow(a, b *report.Row) bool {
	names := []string{"id", "session", "subagent", "turn", "step", "call"}
	if !a.Has("id") && !a.Has("turn") {
		names = append(analyze.Dimensions(), "part", "label", "name", "resets_at")
	}
	return !slices.ContainsFunc(names, func(name string) bool { return a.Value(name) != b.Value(name) })
}

// move moves the cursor by some rows. At the first or last row it scrolls instead, so that the lines
// around the rows can be read too.
func (p *page) move(by, height int) {
	if p.screen == nil {
		return
	}
	to := max(0, min(p.cursor+by, len(p.screen.Rows)-1))
	if to != p.cursor+by {
		p.scroll(by, height)
	}
	if to != p.cursor {
		p.cursor = to
		p.reveal(height)
	}
}

func (p *page) scroll(by, height int) {
	p.top = max(0, min(p.top+by, len(p.screen.Lines)-height))
}

// reveal scrolls as little as will bring the selected row into view, beneath its headings.
func (p *page) reveal(height int) {
	if row := p.selected(); row != nil {
		last := row.Line
		if row.Headings < 0 {
			// Such a row goes on for some lines, as a match of a search does.
			last = min(row.Line+min(2, height-1), len(p.screen.Lines)-1)
		}
		p.top = max(0, min(p.top, row.Line-headingLines), last-height+1)
	}
}

// mayHaveMoreRows reports whether the screen has as many rows as were asked for.
func (p *page) mayHaveMoreRows() bool {
	top := p.query.Order.Top
	return p.selected() != nil && top != nil && len(p.screen.Rows) == *top
}
