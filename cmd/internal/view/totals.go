package view

import (
	"github.com/convo/convo/analyze"
	"github.com/convo/convo/report"
)

// TotalsFields returns the members of the envelope's "totals".
func TotalsFields(t *analyze.Totals) []report.Field {
	fields := []report.Field{
		{Name: "sessions", Value: report.Int(t.Sessions)},
		{Name: "subagents", Value: report.Int(t.Subagents)},
		{Name: "turns", Value: report.Int(t.Turns)},
		{Name: "calls", Value: report.Int(t.Calls)},
		{Name: "tool_calls", Value: report.Int(t.ToolCalls)},
		{Name: "tool_errors", Value: report.Int(t.ToolErrors)},
		{Name: "compactions", Value: report.Int(t.Compactions)},
		{Name: "tokens", Value: report.Tokens(t.Tokens, t.TotalTokens)},
		{Name: CostField, Value: report.Money(t.Cost)},
		{Name: "unlogged_usd", Value: report.Money(t.Unlogged)},
		{Name: "unpriced_tokens", Value: report.Int(t.UnpricedTokens)},
		{Name: "estimated", Value: report.Bool(t.Estimated)},
		{Name: "lower_bound", Value: report.Bool(t.LowerBound)},
	}
	if t.Discount > 0 {
		fields = append(fields, report.Field{Name: "discount", Value: report.Decimal(t.Discount)})
	}
	return fields
}
