package view

import (
	"cmp"
	"slices"

	"github.com/convo/convo/report"
)

// Overview is the whole bill on one screen. The formats that hold only rows get those by model.
// As HTML it is an [OverviewPage].
func Overview(r *Request) (report.Document, error) {
	if r.Format == report.CSV || r.Format == report.NDJSON {
		return Breakdown(r, []string{"model"})
	}
	s := new(r.View.Overview(usualRows))
	if r.ForPeople() {
		return report.Document{Body: r.screen(s)}, nil
	}
	arranged := func(table report.Table) report.Cell { return r.Order.Cut(r.arranged(table), 0).Cell() }
	return report.Document{Fields: []report.Field{
		{Name: "models", Value: arranged(report.TableOf(groupColumns(r.IDs, "model"), s.Models))},
		{Name: "projects", Value: arranged(report.TableOf(groupColumns(r.IDs, "project"), s.Projects))},
		{Name: "tools", Value: arranged(report.TableOf(activityColumns(), s.Tools))},
		{Name: "context", Value: arranged(report.TableOf(contextColumns(), s.Context))},
		{Name: "days", Value: report.TableOf(groupColumns(r.IDs, "day"), s.Days).Cell()},
		{Name: "sessions", Value: report.TableOf(SessionColumns(r.shownIDs()), s.Sessions).Cell()},
		{Name: "turns", Value: report.TableOf(TurnColumns(r.shownIDs()), s.Turns).Cell()},
		{Name: "findings", Value: report.TableOf(r.findingColumns(), s.Findings).Cell()},
	}}, nil
}

// arranged sorts a section of the overview, unless it lacks the field asked for.
func (r *Request) arranged(table report.Table) report.Table {
	if sorted, err := r.Order.Arrange(table); err == nil {
		return sorted
	}
	return table
}

// showing hides from people all but the named columns. Hidden columns can still be sorted by.
func showing[R any](columns []report.Column[R], names ...string) []report.Column[R] {
	for i := range columns {
		if !slices.Contains(names, cmp.Or(columns[i].Name, columns[i].Heading)) {
			columns[i].Heading = ""
		}
	}
	return columns
}
