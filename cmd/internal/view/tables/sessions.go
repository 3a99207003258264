package tables

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Sessions lists the sessions, most expensive first.
func Sessions(r *view.Request) (report.Document, error) {
	rows := r.View.Sessions(r.RowsNeeded())
	return view.List(r, view.Listing[analyze.Session]{
		Noun: "sessions", Columns: SessionColumns(r.IDs), Rows: rows,
		Total: view.TotalFields(&r.Totals().Spend, report.Field{Name: "turns", Value: report.Int(r.Totals().Turns)}),
		Cost:  func(s *analyze.Session) transcript.Money { return s.Cost },
	})
}

// SessionFields returns the fields that [Sessions] can be sorted by.
func SessionFields() []string { return view.FieldsOf(SessionColumns(view.IDs{})) }

// SessionColumns returns the fields of a session.
func SessionColumns(ids view.IDs) []report.Column[analyze.Session] {
	type row = analyze.Session
	return slices.Concat([]report.Column[row]{
		{Name: "id", Heading: "Session", Cell: func(s *row) report.Cell { return ids.Cell(s.ID) }},
		{Name: "start", Heading: "Started", Drop: 2, Cell: func(s *row) report.Cell { return report.Time(s.Start) }},
		{Name: "end", Cell: func(s *row) report.Cell { return report.Time(s.End) }},
		{Name: "agent", Heading: "Agent", Drop: 5, Cell: func(s *row) report.Cell { return report.Text(s.Agent) }},
		{Name: "project", Heading: "Project", Drop: 1, Width: 12, Cell: func(s *row) report.Cell { return report.Text(s.Project) }},
		{Name: "branch", Heading: "Branch", Drop: 7, Cell: func(s *row) report.Cell { return report.Text(s.Branch) }},
		{Name: "models", Heading: "Models", Drop: 8, Width: 20, Cell: func(s *row) report.Cell { return report.List(s.Models, report.Text) }},
		{Name: "active_ms", Heading: "Active", Drop: 6, Cell: func(s *row) report.Cell { return report.Elapsed(s.Active) }},
		{Name: "turns", Heading: "Turns", Drop: 3, Cell: func(s *row) report.Cell { return report.Int(s.Turns) }},
		{Name: "calls", Heading: "Calls", Drop: 4, Cell: func(s *row) report.Cell { return view.CallsCell(&s.Spend) }},
	}, view.Lift(view.SpendColumns(4, report.Money), func(s *row) *analyze.Spend { return &s.Spend }), []report.Column[row]{
		{Name: "title", Heading: "Title", Width: 24, Cell: func(s *row) report.Cell { return report.Text(s.Title) }},
		{Name: "subagent_cost_usd", Cell: func(s *row) report.Cell { return view.PartOf(&s.Spend, s.SubagentCost) }},
		{Name: "unlogged_usd", Cell: func(s *row) report.Cell { return report.Money(s.Unlogged) }},
		{Name: "context_tokens", Cell: func(s *row) report.Cell { return view.Quantity(s.ContextTokens) }},
		{Name: "peak_context_tokens", Cell: func(s *row) report.Cell { return view.Quantity(s.PeakContextTokens) }},
		{Name: "context_window", Cell: func(s *row) report.Cell { return view.Quantity(s.ContextWindow) }},
		{Name: "first_context_tokens", Cell: func(s *row) report.Cell { return view.Quantity(s.FirstContextTokens) }},
		{Name: "first_message_tokens", Cell: func(s *row) report.Cell { return view.Quantity(s.FirstMessageTokens) }},
		{Name: "cwd", Cell: func(s *row) report.Cell { return report.Text(s.CWD) }},
		{Name: "state", Cell: func(s *row) report.Cell { return report.Text(s.State) }},
		{Name: "forked_from", Cell: func(s *row) report.Cell { return report.Text(s.ForkedFrom) }},
		{Name: "prs", Cell: func(s *row) report.Cell { return report.List(s.PullRequests, report.Int) }},
		{Name: "efforts", Cell: func(s *row) report.Cell { return report.List(s.Efforts, report.Text) }},
		{Name: "skills", Cell: func(s *row) report.Cell { return report.List(s.Skills, report.Text) }},
		{Name: "subagent_types", Cell: func(s *row) report.Cell { return report.List(s.SubagentTypes, report.Text) }},
		apiErrorsColumn(),
		launchedByColumn(),
	})
}

func apiErrorsColumn() report.Column[analyze.Session] {
	keys := []string{"auth", "rate_limit", "cli_outdated", "overloaded", "network", "unknown", "retries"}
	return report.Column[analyze.Session]{Name: "api_errors", Keys: keys, Cell: func(s *analyze.Session) report.Cell {
		e, fields := &s.APIErrors, make([]report.Field, len(keys))
		for i, count := range []int{e.Auth, e.RateLimit, e.Outdated, e.Overloaded, e.Network, e.Unknown, e.Retries} {
			fields[i] = report.Field{Name: keys[i], Value: report.Int(count)}
		}
		return report.Object(fields...)
	}}
}

func launchedByColumn() report.Column[analyze.Session] {
	return report.Column[analyze.Session]{Name: "launched_by", Keys: []string{"session", "turn"}, Cell: func(s *analyze.Session) report.Cell {
		if s.LaunchedBy == nil {
			return report.Object().If(false)
		}
		return report.Object(report.Field{Name: "session", Value: report.Text(s.LaunchedBy.Session)}, report.Field{Name: "turn", Value: report.Int(s.LaunchedBy.Turn)})
	}}
}
