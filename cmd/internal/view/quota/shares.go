package quota

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Unless they ask for more, people are shown so many windows, and so many shares of each.
const (
	usualWindows = 6
	usualShares  = 8
)

// A windowShare is one row of the split of a window.
type windowShare struct {
	*limits.Share
	window *limits.Window
}

func sharesOf(windows []limits.Window) (rows []windowShare) {
	for i := range windows {
		for j := range windows[i].Shares {
			rows = append(rows, windowShare{&windows[i].Shares[j], &windows[i]})
		}
	}
	return rows
}

// Shares splits each window by some dimensions. Programs get one list, and people a table for each window.
func Shares(r *view.Request, windows []limits.Window, dimensions []string, now transcript.Time) (report.Document, error) {
	columns := shareColumns(r.ShownIDs(), dimensions)
	document, err := view.List(r, view.Listing[windowShare]{Noun: "windows", Columns: columns, Rows: analyze.RowsOf(sharesOf(windows))})
	if err != nil || !r.ForPeople() || len(windows) == 0 {
		return document, err
	}
	// A window that only overlaps the dates may have nothing to list.
	if listed := slices.DeleteFunc(slices.Clone(windows), func(w limits.Window) bool { return w.Shares[0].Elsewhere && w.Elsewhere == 0 }); len(listed) > 0 {
		windows = listed
	}
	shown := windows
	if r.Order.Top == nil || *r.Order.Top != 0 {
		shown = windows[:min(len(windows), usualWindows)]
	}
	document.Body = nil
	for i := range shown {
		table, err := shareTable(r, columns, shown[i:i+1])
		if err != nil {
			return document, err
		}
		document.Body = append(document.Body, windowHeadline(&shown[i], Clock{now, r.Zone}), table.Block(), report.Gap())
	}
	if len(shown) < len(windows) {
		document.Body = append(document.Body, report.Note(fmt.Sprintf(
			"Showing %d of %s; --since and --until pick others, and --top all shows everything.", len(shown), view.Counted(len(windows), "window"))))
	}
	document.Body = append(document.Body, report.Note("A point is 1% of a window. "+elsewhereLegend))
	return document, nil
}

// shareTable lays out the top shares of one window. The rest, and the use elsewhere, get a line each.
func shareTable(r *view.Request, columns []report.Column[windowShare], window []limits.Window) (report.Table, error) {
	all := sharesOf(window)
	here := slices.DeleteFunc(slices.Clone(all), func(s windowShare) bool { return s.Elsewhere })
	arranged, err := r.Order.Arrange(report.TableOf(columns, here))
	if err != nil || len(here) == 0 {
		return report.TableOf(columns, all), err
	}
	table := r.Order.Cut(arranged, usualShares)
	if table.Len() < len(here) {
		var rest limits.Share
		for i := table.Len(); i < len(here); i++ {
			s := here[arranged.Origin(i)]
			rest.Percent += s.Percent
			rest.Merge(&s.Spend)
		}
		table = table.Footer(report.Text(report.Int(len(here)-table.Len()).String()+" more").In(report.Faint),
			report.Field{Name: "percent", Value: pointsCell(rest.Percent).In(report.Faint)},
			report.Field{Name: "calls", Value: view.CallsCell(&rest.Spend).In(report.Faint)},
			report.Field{Name: view.CostField, Value: view.Cost(&rest.Spend).In(report.Faint)})
	}
	if elsewhere := window[0].Elsewhere; len(here) < len(all) && elsewhere > 0 {
		table = table.Footer(report.Text("Elsewhere"), report.Field{Name: "percent", Value: pointsCell(elsewhere)})
	}
	return table, nil
}

func windowHeadline(w *limits.Window, clock Clock) report.Block {
	cells := []report.Cell{
		report.Text(view.Dotted(w.User, w.Agent, w.Account, MeterName(w))).In(report.Strong), report.Text(" · "), usedCell(w), report.Text(" used"),
	}
	if w.Used >= 100 || w.RunsOut != 0 {
		cells = append(cells, report.Text(" · "), clock.outlookCell(w))
	}
	switch {
	case w.Resets != 0 && w.Active:
		cells = append(cells, report.Text(" · resets "+clock.Brief(w.Resets)))
	case w.Start != 0:
		cells = append(cells, report.Text(" · "+clock.dated(w.Start)+" to "+clock.dated(w.Resets)))
	}
	return report.Line(cells...)
}

// formatPoints keeps one decimal, which is as much as a meter of whole points can support.
func formatPoints(points float64) string { return strconv.FormatFloat(points, 'f', 1, 64) }

func shareColumns(ids view.IDs, dimensions []string) []report.Column[windowShare] {
	type row = windowShare
	var columns []report.Column[row]
	for _, c := range view.Lift(meterColumns(), func(s *row) *limits.Window { return s.window }) {
		// People read these in the window's headline.
		if c.Heading = ""; !slices.Contains(dimensions, c.Name) {
			columns = append(columns, c)
		}
	}
	columns = append(columns, report.Column[row]{Name: "resets_at", Cell: func(s *row) report.Cell { return report.Time(s.window.Resets) }})
	for i, name := range dimensions {
		columns = append(columns, shareDimensionColumn(ids, name, i))
	}
	columns = append(columns, []report.Column[row]{
		{Name: "percent", Heading: "Points", Cell: func(s *row) report.Cell { return pointsCell(s.Percent) }},
		{Heading: view.BarHeading, Drop: 3, Width: 12, Cell: func(s *row) report.Cell { return report.Bar(s.Percent / s.window.Used) }},
		{Name: "calls", Heading: "Calls", Drop: 4, Cell: func(s *row) report.Cell { return view.CallsCell(&s.Spend).If(!s.Elsewhere) }},
		{Name: view.CostField, Heading: "Cost", Drop: 1, Cell: func(s *row) report.Cell { return view.Cost(&s.Spend) }},
		{Name: "elsewhere", Cell: func(s *row) report.Cell { return report.Bool(s.Elsewhere) }},
	}...)
	return append(columns, aboutColumns(dimensions)...)
}

func shareDimensionColumn(ids view.IDs, name string, index int) report.Column[windowShare] {
	cell := tables.DimensionCell(ids, name)
	if name == limits.TurnDimension {
		cell = func(value string) report.Cell {
			number, err := strconv.Atoi(value)
			return report.Int(number).If(err == nil)
		}
	}
	return report.Column[windowShare]{Name: name, Heading: tables.DimensionHeading(name), Width: 30, Cell: func(s *windowShare) report.Cell {
		switch {
		case s.Elsewhere && name == "agent":
			return report.Text(s.window.Agent).Shown("Elsewhere")
		case s.Elsewhere && index == 0:
			return report.Text("").Shown("Elsewhere")
		case s.Elsewhere:
			return report.Text("")
		case s.Values[index] == "":
			return view.AbsentCell(tables.DimensionNoun(name))
		}
		return cell(s.Values[index])
	}}
}

// aboutColumns say what each session or turn was about.
func aboutColumns(dimensions []string) (columns []report.Column[windowShare]) {
	type row = windowShare
	if !slices.Contains(dimensions, "session") {
		return nil
	}
	if !slices.Contains(dimensions, "project") {
		columns = append(columns, report.Column[row]{Name: "project", Heading: "Project", Drop: 2, Width: 12, Cell: func(s *row) report.Cell { return report.Text(s.Project) }})
	}
	text := report.Column[row]{Name: "title", Heading: "Title", Drop: 1, Width: 30, Cell: func(s *row) report.Cell { return report.Text(s.Text) }}
	if slices.Contains(dimensions, limits.TurnDimension) {
		text.Name, text.Heading = "prompt", "Prompt"
	}
	return append(columns, text)
}
