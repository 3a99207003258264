package overview

import (
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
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
func screen(r *view.Request, s *analyze.Overview) []report.Block {
	if r.Totals().Sessions == 0 {
		return []report.Block{report.Line(report.Text("No calls."))}
	}
	blocks := r.Headline()
	section := func(title string, content ...report.Block) {
		blocks = slices.Concat(blocks, []report.Block{report.Gap(), report.Heading(title)}, content)
	}
	if panes := panes(r, s); panes != nil {
		blocks = append(blocks, report.Gap(), report.Beside(panes...))
	}
	switch {
	case len(s.Days) < 2:
	case r.Format == report.Markdown:
		section("Cost by day", report.TableOf(view.Showing(tables.GroupColumns(r.IDs, "day"), "day", "calls", "tokens", view.CostField), s.Days).Block())
	default:
		if unit, points := tables.CostPoints(s.Days, r.Width); len(points) > 1 {
			section("Cost by "+unit, report.Chart(tables.ChartLines, points))
		}
	}
	if turns := slices.DeleteFunc(s.Turns, func(t analyze.Turn) bool { return !hasUsage(&t.Spend) }); len(turns) > 0 {
		section("Most expensive turns", r.Order.Cut(report.TableOf(turnLineColumns(r), turns), rowsShown(r, turnLines)).Bare().Block())
	}
	if len(s.Findings) > 0 {
		section("Worth a look", findingBlocks(r, s.Findings)...)
	}
	if r.Totals().Priced {
		blocks = append(blocks, report.Gap(), report.Line(report.Text("What to change: ").In(report.Faint), report.Code(r.Command("advise")).In(report.Accent)))
	}
	return blocks
}

// rowsShown returns how many rows a section shows: Markdown need not fit a screen.
func rowsShown(r *view.Request, onScreen int) int {
	if r.Format == report.Markdown {
		return view.UsualRows
	}
	return onScreen
}

func hasUsage(s *analyze.Spend) bool { return s.Priced || s.UnpricedTokens > 0 }

func panes(r *view.Request, s *analyze.Overview) [][]report.Block {
	var panes [][]report.Block
	if buckets := slices.DeleteFunc(r.View.Buckets(), func(a analyze.Activity) bool { return !hasUsage(&a.Spend) }); len(buckets) > 0 {
		panes = append(panes, pane(r, "Activity", splitLines, view.Showing(tables.ActivityColumns(), "bucket", view.CostField), buckets, tables.ActivityCost))
	}
	if parts := tables.WithWholeStartup(r.View.Parts()); len(parts) > 0 {
		for i := range parts {
			// On this screen ~ marks only an estimated price, and never an estimated size.
			parts[i].Part, parts[i].Estimated = strings.ReplaceAll(parts[i].Part, "_", " "), false
		}
		panes = append(panes, pane(r, "Context", splitLines, view.Showing(tables.ContextColumns(), "part", view.CostField), parts, tables.ContextCost))
	}
	if len(s.Models) > 1 {
		panes = append(panes, pane(r, "Models", groupLines, view.Showing(tables.GroupColumns(r.IDs, "model"), "model", view.CostField), s.Models, tables.GroupCost))
	}
	if len(s.Projects) > 1 {
		panes = append(panes, pane(r, "Projects", groupLines, view.Showing(tables.GroupColumns(r.IDs, "project"), "project", view.CostField), s.Projects, tables.GroupCost))
	}
	return panes
}

// pane shows the most expensive rows of a split with bars, and the rest as one line.
func pane[R any](r *view.Request, title string, lines int, columns []report.Column[R], rows []R, cost func(*R) transcript.Money) []report.Block {
	if lines = rowsShown(r, lines); len(rows) > lines {
		lines--
	}
	table := r.Order.Cut(arranged(r, report.TableOf(append(columns, view.BarColumn(1, rows, cost)), rows)), lines)
	if table.Len() < len(rows) {
		table = (&view.Listing[R]{Rows: analyze.RowsOf(rows), Cost: cost}).WithRest(table, &r.Totals().Spend)
	}
	return []report.Block{report.Heading(title), table.Bare().Block()}
}

func turnLineColumns(r *view.Request) []report.Column[analyze.Turn] {
	type row = analyze.Turn
	return []report.Column[row]{
		{Heading: "Cost", Cell: func(t *row) report.Cell { return view.Cost(&t.Spend) }},
		{Heading: "Turn", Cell: func(t *row) report.Cell {
			return report.Code(r.IDs.Short(t.Session) + " #" + strconv.Itoa(t.Number)).In(report.Faint)
		}},
		{Heading: "Project", Drop: 1, Width: 12, Cell: func(t *row) report.Cell { return report.Text(t.Project) }},
		{Heading: "Prompt", Width: 40, Cell: tables.PromptCell},
	}
}
