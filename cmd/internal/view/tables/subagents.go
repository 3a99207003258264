package tables

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// Subagents lists the subagents as a tree.
func Subagents(r *view.Request) (report.Document, error) {
	subagents := r.View.Subagents(r.RowsNeeded())
	listing := view.Listing[analyze.Subagent]{Noun: "subagents", Columns: SubagentColumns(r.IDs), Rows: subagents.Rows}
	listing.Legend = "Cost includes that of the subagents beneath."
	if r.Order.Sort == "" && !r.Order.Reverse {
		typeColumn := slices.IndexFunc(listing.Columns, func(c report.Column[analyze.Subagent]) bool { return c.Name == "type" })
		listing.Columns[typeColumn].Cell = indentedType
	}
	if r.ForPeople() {
		listing.Total = view.TotalFields(&subagents.Spend, report.Field{Name: "own_cost_usd", Value: view.Cost(&subagents.Spend)})
	}
	return view.List(r, listing)
}

// SubagentFields returns the fields that [Subagents] can be sorted by.
func SubagentFields() []string { return view.FieldsOf(SubagentColumns(view.IDs{})) }

func indentedType(s *analyze.Subagent) report.Cell {
	const deepest = 6
	if s.Depth <= 1 {
		return report.Text(s.Type)
	}
	return report.Text(s.Type).Shown(strings.Repeat("  ", min(s.Depth, deepest)-2) + "└ " + cmp.Or(s.Type, "subagent"))
}

// SubagentColumns returns the fields of a subagent.
func SubagentColumns(ids view.IDs) []report.Column[analyze.Subagent] {
	type row = analyze.Subagent
	return slices.Concat([]report.Column[row]{
		{Name: "id", Heading: "Subagent", Cell: func(s *row) report.Cell { return ids.Cell(s.ID) }},
		{Name: "session", Heading: "Session", Drop: 3, Cell: func(s *row) report.Cell { return ids.Cell(s.Session) }},
		{Name: "turn", Heading: "Turn", Drop: 5, Cell: func(s *row) report.Cell { return report.Int(s.Turn) }},
		{Name: "parent", Cell: func(s *row) report.Cell { return report.Text(s.Parent) }},
		{Name: "depth", Cell: func(s *row) report.Cell { return report.Int(s.Depth) }},
		{Name: "start", Heading: "Started", Drop: 7, Cell: func(s *row) report.Cell { return report.Time(s.Start) }},
		{Name: "end", Cell: func(s *row) report.Cell { return report.Time(s.End) }},
		{Name: "type", Heading: "Type", Cell: func(s *row) report.Cell { return report.Text(s.Type) }},
		{Name: "forked", Heading: "Forked", Drop: 8, Cell: func(s *row) report.Cell { return report.Bool(s.Forked) }},
		{Name: "state", Heading: "State", Drop: 1, Cell: func(s *row) report.Cell {
			if s.Missing {
				return report.Text(s.State).Shown("missing").In(report.Caution)
			}
			return report.Text(s.State)
		}},
		{Name: "missing", Cell: func(s *row) report.Cell { return report.Bool(s.Missing) }},
		{Name: "calls", Heading: "Calls", Drop: 4, Cell: func(s *row) report.Cell { return view.CallsCell(&s.Spend).If(!s.NoUsage) }},
		{Name: "own_cost_usd", Heading: "Own", Drop: 2, Cell: func(s *row) report.Cell { return view.Cost(&s.Own) }},
	}, view.LoggedSpendColumns(6, func(s *row) *analyze.Spend { return &s.Spend }), []report.Column[row]{
		{Name: "description", Heading: "Description", Cell: func(s *row) report.Cell { return report.Text(s.Description) }},
		{Name: "replies", Cell: func(s *row) report.Cell { return report.List(s.Replies, report.Text) }},
	})
}
