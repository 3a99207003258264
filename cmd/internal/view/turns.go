package view

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Turns lists the prompts, most expensive first.
func Turns(r *Request) (report.Document, error) {
	rows, noun := r.View.Turns(r.top()), "turns"
	if rows.Count > r.Totals().Turns {
		// Work before any prompt has a row too, and the overview does not count it as a turn.
		noun = "rows, for " + Counted(r.Totals().Turns, "turn")
	}
	return List(r, Listing[analyze.Turn]{
		Noun: noun, Columns: TurnColumns(r.IDs), Rows: rows,
		Total: totalFields(&r.Totals().Spend, report.Field{Name: "tool_calls", Value: report.Int(r.Totals().ToolCalls)}),
		Cost:  func(t *analyze.Turn) transcript.Money { return t.Cost },
	})
}

// TurnFields returns the fields that [Turns] can be sorted by.
func TurnFields() []string { return fieldsOf(TurnColumns(IDs{})) }

// TurnColumns returns the fields of a turn.
func TurnColumns(ids IDs) []report.Column[analyze.Turn] {
	type row = analyze.Turn
	return slices.Concat([]report.Column[row]{
		{Name: "session", Heading: "Session", Cell: func(t *row) report.Cell { return ids.Cell(t.Session) }},
		{Name: "turn", Heading: "Turn", Cell: func(t *row) report.Cell { return report.Int(t.Number) }},
		{Name: "start", Heading: "Started", Drop: 4, Cell: func(t *row) report.Cell { return report.Time(t.Start) }},
		{Name: "agent", Cell: func(t *row) report.Cell { return report.Text(t.Agent) }},
		{Name: "project", Heading: "Project", Drop: 2, Width: 12, Cell: func(t *row) report.Cell { return report.Text(t.Project) }},
		{Name: "outcome", Heading: "Outcome", Drop: 7, Cell: func(t *row) report.Cell { return report.Text(t.Outcome) }},
		{Name: "duration_ms", Heading: "Took", Drop: 5, Cell: func(t *row) report.Cell { return report.Elapsed(t.Duration) }},
		{Name: "calls", Heading: "Calls", Drop: 2, Cell: func(t *row) report.Cell { return callsCell(&t.Spend) }},
		{Name: "tool_calls", Heading: "Tools", Drop: 6, Cell: func(t *row) report.Cell { return report.Int(t.ToolCalls) }},
	}, Lift(spendColumns(3, report.Money), func(t *row) *analyze.Spend { return &t.Spend }), []report.Column[row]{
		{Name: "cache_read_usd", Cell: func(t *row) report.Cell { return cacheReadOf(&t.Spend, t.CacheReadCost) }},
		{Name: "subagent_cost_usd", Cell: func(t *row) report.Cell { return partOf(&t.Spend, t.SubagentCost) }},
		{Name: "background_usd", Cell: func(t *row) report.Cell { return partOf(&t.Spend, t.BackgroundCost) }},
		{Name: "prompt", Heading: "Prompt", Width: 30, Cell: promptCell},
		{Name: "reply", Cell: func(t *row) report.Cell { return report.Text(t.Reply) }},
	})
}

func promptCell(t *analyze.Turn) report.Cell {
	if t.Number == 0 && t.Prompt == "" {
		return report.Text("").Shown("(before any prompt)").In(report.Faint)
	}
	return report.Text(t.Prompt)
}
