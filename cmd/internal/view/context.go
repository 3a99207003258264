package view

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Context splits the bill by what the calls paid to send. A part, unless it is empty, keeps only its rows.
func Context(r *Request, part string) (report.Document, error) {
	s := split[analyze.ContextShare]{
		coarse: r.View.Parts(), fine: r.View.Context(), columns: contextColumns(), cost: contextCost,
		name: func(c *analyze.ContextShare) string { return c.Part }, noun: "part",
		label:  func(c *analyze.ContextShare) string { return c.Label },
		total:  []report.Field{{Name: costField, Value: Cost(&r.Totals().Spend)}},
		legend: "Carried counts a token once for every call that sent it.",
	}
	document, err := s.document(r, part)
	r.sizesGuessed = slices.ContainsFunc(s.fine, func(c analyze.ContextShare) bool { return c.Estimated })
	return document, err
}

// ContextFields returns the fields that [Context] can be sorted by.
func ContextFields() []string { return fieldsOf(contextColumns()) }

func contextCost(c *analyze.ContextShare) transcript.Money { return c.Cost }

func contextCostCell(c *analyze.ContextShare) report.Cell {
	if !c.Priced {
		return unpriced()
	}
	return report.Money(c.Cost).Marked(c.Estimated, false)
}

// tokensKnown is false for a cost that a source only stated.
func tokensKnown(c *analyze.ContextShare) bool {
	return c.CarriedTokens+c.OutputTokens > 0 || c.Part != transcript.PartUnexplained.String()
}

// contextColumns returns the fields of a row of the context split.
func contextColumns() []report.Column[analyze.ContextShare] {
	type row = analyze.ContextShare
	return []report.Column[row]{
		{Name: "part", Heading: "Part", Cell: func(c *row) report.Cell { return report.Text(c.Part) }},
		{Name: "label", Heading: "Label", Width: 22, Cell: func(c *row) report.Cell { return report.Text(c.Label) }},
		{Name: "carried_tokens", Heading: "Carried", Drop: 1, Cell: func(c *row) report.Cell { return countCell(c.CarriedTokens).If(tokensKnown(c)) }},
		{Name: "output_tokens", Cell: func(c *row) report.Cell { return report.Quantity(c.OutputTokens).If(tokensKnown(c)) }},
		{Name: costField, Heading: "Cost", Cell: contextCostCell},
		{Name: "estimated", Cell: func(c *row) report.Cell { return report.Bool(c.Estimated) }},
	}
}
