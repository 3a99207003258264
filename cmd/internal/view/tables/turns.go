package tables

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Turns lists the prompts, most expensive first.
func Turns(r *view.Request) (report.Document, error) {
	rows, noun := r.View.Turns(r.RowsNeeded()), "turns"
	if rows.Count > r.Totals().Turns {
		// Work before any prompt has a row too, and the overview does not count it as a turn.
		noun = "rows, for " + view.Counted(r.Totals().Turns, "turn")
	}
	return view.List(r, view.Listing[analyze.Turn]{
		Noun: noun, Columns: TurnColumns(r.IDs), Rows: rows,
		Total: view.TotalFields(&r.Totals().Spend, report.Field{Name: "tool_calls", Value: report.Int(r.Totals().ToolCalls)}),
		Cost:  func(t *analyze.Turn) transcript.Money { return t.Cost },
	})
}

// TurnFields returns the fields that [Turns] can be sorted by.
func TurnFields() []string { return view.FieldsOf(TurnColumns(view.IDs{})) }

// TurnColumns returns the fields of a turn.
func TurnColumns(ids view.IDs) []report.Column[analyze.Turn] {
	type row = analyze.Turn
	return slices.Concat([]report.Column[row]{
		{Name: "session", Heading: "Session", Cell: func(t *row) report.Cell { return ids.Cell(t.Session) }},
		{Name: "turn", Heading: "Turn", Cell: func(t *row) report.Cell { return report.Int(t.Number) }},
		{Name: "start", Heading: "Started", Drop: 4, Cell: func(t *row) report.Cell { return report.Time(t.Start) }},
		{Name: "agent", Cell: func(t *row) report.Cell { return report.Text(t.Agent) }},
		{Name: "project", Heading: "Project", Drop: 2, Width: 12, Cell: func(t *row) report.Cell { return report.Text(t.Project) }},
		{Name: "outcome", Heading: "Outcome", Drop: 7, Cell: func(t *row) report.Cell { return report.Text(t.Outcome) }},
		{Name: "duration_ms", Heading: "Took", Drop: 5, Cell: func(t *row) report.Cell { return report.Elapsed(t.Duration) }},
		{Name: "calls", Heading: "Calls", Drop: 2, Cell: func(t *row) report.Cell { return view.CallsCell(&t.Spend) }},
		{Name: "tool_calls", Heading: "Tools", Drop: 6, Cell: func(t *row) report.Cell { return report.Int(t.ToolCalls) }},
	}, view.Lift(view.SpendColumns(3, report.Money), func(t *row) *analyze.Spend { return &t.Spend }), []report.Column[row]{
		{Name: "cache_read_usd", Cell: func(t *row) report.Cell { return view.CacheReadOf(&t.Spend, t.CacheReadCost) }},
		{Name: "subagent_cost_usd", Cell: func(t *row) report.Cell { return view.PartOf(&t.Spend, t.SubagentCost) }},
		{Name: "background_usd", Cell: func(t *row) report.Cell { return view.PartOf(&t.Spend, t.BackgroundCost) }},
		{Name: "prompt", Heading: "Prompt", Width: 30, Cell: PromptCell},
		{Name: "reply", Cell: func(t *row) report.Cell { return report.Text(t.Reply) }},
	})
}

// PromptCell returns a turn's prompt as people see it in a table.
func PromptCell(t *analyze.Turn) report.Cell {
	if t.Number == 0 && t.Prompt == "" {
		return report.Text("").Shown("(before any prompt)").In(report.Faint)
	}
	return report.Text(t.Prompt)
}

// TurnCost gives a turn's cost to a column of bars or shares.
func TurnCost(t *analyze.Turn) transcript.Money { return t.Cost }
