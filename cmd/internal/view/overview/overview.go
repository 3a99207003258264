// Package overview lays the whole bill out: on one screen, or as an HTML page whose rows link down to
// sessions, turns and tool results.
package overview

import (
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/report"
)

// Document is the whole bill on one screen. The formats that hold only rows get those by model.
// As HTML it is a [Page].
func Document(r *view.Request) (report.Document, error) {
	if r.Format == report.CSV || r.Format == report.NDJSON {
		return tables.Breakdown(r, []string{"model"})
	}
	s := new(r.View.Overview(view.UsualRows))
	if r.ForPeople() {
		return report.Document{Body: screen(r, s)}, nil
	}
	arranged := func(table report.Table) report.Cell { return r.Order.Cut(arranged(r, table), 0).Cell() }
	return report.Document{Fields: []report.Field{
		{Name: "models", Value: arranged(report.TableOf(tables.GroupColumns(r.IDs, "model"), s.Models))},
		{Name: "projects", Value: arranged(report.TableOf(tables.GroupColumns(r.IDs, "project"), s.Projects))},
		{Name: "tools", Value: arranged(report.TableOf(tables.ActivityColumns(), s.Tools))},
		{Name: "context", Value: arranged(report.TableOf(tables.ContextColumns(), s.Context))},
		{Name: "days", Value: report.TableOf(tables.GroupColumns(r.IDs, "day"), s.Days).Cell()},
		{Name: "sessions", Value: report.TableOf(tables.SessionColumns(r.ShownIDs()), s.Sessions).Cell()},
		{Name: "turns", Value: report.TableOf(tables.TurnColumns(r.ShownIDs()), s.Turns).Cell()},
		{Name: "findings", Value: report.TableOf(findingColumns(r), s.Findings).Cell()},
	}}, nil
}

// arranged sorts a section of the overview, unless it lacks the field asked for.
func arranged(r *view.Request, table report.Table) report.Table {
	if sorted, err := r.Order.Arrange(table); err == nil {
		return sorted
	}
	return table
}
