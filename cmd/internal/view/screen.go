package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// How many lines each part of the overview takes in a terminal.
const (
	splitLines = 6
	groupLines = 4
	turnLines  = 4
)

// screen lays the overview out for people.
func (r *Request) screen(s *analyze.Overview) []report.Block {
	if r.Totals().Sessions == 0 {
		return []report.Block{report.Line(report.Text("No calls."))}
	}
	blocks := r.headline()
	section := func(title string, content ...report.Block) {
		blocks = slices.Concat(blocks, []report.Block{report.Gap(), report.Heading(title)}, content)
	}
	if panes := r.panes(s); panes != nil {
		blocks = append(blocks, report.Gap(), report.Beside(panes...))
	}
	switch {
	case len(s.Days) < 2:
	case r.Format == report.Markdown:
		section("Cost by day", report.TableOf(showing(groupColumns(r.IDs, "day"), "day", "calls", "tokens", costField), s.Days).Block())
	default:
		if unit, points := timeline(s.Days, r.Width); len(points) > 1 {
			section("Cost by "+unit, report.Chart(chartLines, points))
		}
	}
	if turns := slices.DeleteFunc(s.Turns, func(t analyze.Turn) bool { return !hasUsage(&t.Spend) }); len(turns) > 0 {
		section("Most expensive turns", r.Order.Cut(report.TableOf(r.turnLineColumns(), turns), r.lines(turnLines)).Bare().Block())
	}
	if len(s.Findings) > 0 {
		section("Worth a look", r.findingBlocks(s.Findings)...)
	}
	if r.Totals().Priced {
		blocks = append(blocks, report.Gap(), report.Line(report.Text("What to change: ").In(report.Faint), report.Code(r.Command("advise")).In(report.Accent)))
	}
	return blocks
}

// lines returns how many rows a section shows: Markdown need not fit a screen.
func (r *Request) lines(onScreen int) int {
	if r.Format == report.Markdown {
		return usualRows
	}
	return onScreen
}

func (r *Request) headline() []report.Block {
	t := r.Totals()
	bill := []report.Cell{Cost(&t.Spend).In(report.Strong), report.Text(" " + AtPrices(t.Discount)).In(report.Faint)}
	switch {
	case t.Priced:
	case t.UnpricedTokens > 0:
		bill = []report.Cell{report.Text("All usage is unpriced").In(report.Caution)}
	default:
		bill = []report.Cell{report.Text("No usage was logged").In(report.Caution)}
	}
	if t.Unlogged > 0 {
		bill = append(bill, report.Phrase(", and %s unlogged", report.Money(t.Unlogged)).In(report.Faint))
	}
	if t.First != 0 {
		bill = append(bill, report.Text("   "+dateRange(time.UnixMilli(int64(t.First)).In(r.Zone), time.UnixMilli(int64(t.Last)).In(r.Zone))))
	}
	return []report.Block{report.Line(bill...), report.Line(report.Text(counts(t)))}
}

// counts leaves out calls and tokens where there are none, as the source then did not record them.
func counts(t *analyze.Totals) string {
	line := Counted(t.Sessions, "session") + " · " + Counted(t.Turns, "turn")
	if t.Calls > 0 {
		line += " · " + Counted(t.Calls, "call")
	}
	if t.TotalTokens > 0 {
		line += fmt.Sprintf(" · %s tokens", report.Quantity(t.TotalTokens))
	}
	if prompt := t.Tokens.Prompt(); prompt > 0 && t.CacheCounted() {
		line += fmt.Sprintf(", %s cached", report.Share(float64(t.Tokens.CacheRead)/float64(prompt)))
	}
	return line
}

func hasUsage(s *analyze.Spend) bool { return s.Priced || s.UnpricedTokens > 0 }

func (r *Request) panes(s *analyze.Overview) [][]report.Block {
	var panes [][]report.Block
	if buckets := slices.DeleteFunc(r.View.Buckets(), func(a analyze.Activity) bool { return !hasUsage(&a.Spend) }); len(buckets) > 0 {
		panes = append(panes, pane(r, "Activity", splitLines, showing(activityColumns(), "bucket", costField), buckets, activityCost))
	}
	if parts := withWholeStartup(r.View.Parts()); len(parts) > 0 {
		for i := range parts {
			// On this screen ~ marks only an estimated price, and never an estimated size.
			parts[i].Part, parts[i].Estimated = strings.ReplaceAll(parts[i].Part, "_", " "), false
		}
		panes = append(panes, pane(r, "Context", splitLines, showing(contextColumns(), "part", costField), parts, contextCost))
	}
	if len(s.Models) > 1 {
		panes = append(panes, pane(r, "Models", groupLines, showing(groupColumns(r.IDs, "model"), "model", costField), s.Models, groupCost))
	}
	if len(s.Projects) > 1 {
		panes = append(panes, pane(r, "Projects", groupLines, showing(groupColumns(r.IDs, "project"), "project", costField), s.Projects, groupCost))
	}
	return panes
}

// pane shows the most expensive rows of a split with bars, and the rest as one line.
func pane[R any](r *Request, title string, lines int, columns []report.Column[R], rows []R, cost func(*R) transcript.Money) []report.Block {
	if lines = r.lines(lines); len(rows) > lines {
		lines--
	}
	table := r.Order.Cut(r.arranged(report.TableOf(append(columns, barColumn(1, rows, cost)), rows)), lines)
	if table.Len() < len(rows) {
		table = (&Listing[R]{Rows: analyze.RowsOf(rows), Cost: cost}).withRest(table, &r.Totals().Spend)
	}
	return []report.Block{report.Heading(title), table.Bare().Block()}
}

func (r *Request) turnLineColumns() []report.Column[analyze.Turn] {
	type row = analyze.Turn
	return []report.Column[row]{
		{Heading: "Cost", Cell: func(t *row) report.Cell { return Cost(&t.Spend) }},
		{Heading: "Turn", Cell: func(t *row) report.Cell {
			return report.Code(r.IDs.Short(t.Session) + " #" + strconv.Itoa(t.Number)).In(report.Faint)
		}},
		{Heading: "Project", Drop: 1, Width: 12, Cell: func(t *row) report.Cell { return report.Text(t.Project) }},
		{Heading: "Prompt", Width: 40, Cell: promptCell},
	}
}
