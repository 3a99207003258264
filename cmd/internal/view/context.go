package view

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Context splits the bill by what the calls paid to send. A part, unless it is empty, keeps only its rows.
func Context(r *Request, part string) (report.Document, error) {
	others := func(c analyze.ContextShare) bool { return part != "" && c.Part != part }
	parts, rows := slices.DeleteFunc(r.View.Parts(), others), slices.DeleteFunc(r.View.Context(), others)
	r.sizesGuessed = slices.ContainsFunc(rows, func(c analyze.ContextShare) bool { return c.Estimated })

	columns := append(ContextColumns(), shareColumn(3, r.Totals.Cost, contextCost))
	listing := Listing[analyze.ContextShare]{
		Noun: rowNoun(rows), Columns: append(slices.Clip(columns), barColumn(2, rows, contextCost)), Rows: RowsOf(rows),
		Total: []report.Field{{Name: costField, Value: Cost(&r.Totals.Spend)}}, Cost: contextCost,
	}
	if part != "" {
		listing.Noun, listing.Cost = "rows of "+part, nil
		for i := range parts {
			listing.Total[0].Value = contextCostCell(&parts[i])
		}
	}
	document, err := List(r, listing)
	if r.wantsTree(len(parts)) {
		document.Body = (&split[analyze.ContextShare]{
			coarse: parts, fine: rows, columns: append(columns, barColumn(2, parts, contextCost)), total: listing.Total,
			name: func(c *analyze.ContextShare) string { return c.Part }, drill: "--part NAME opens one part",
		}).tree()
	}
	if len(rows) > 0 {
		document.Body = append(document.Body, report.Note("Carried counts a token once for every call that sent it."))
	}
	return document, err
}

func contextCost(c *analyze.ContextShare) transcript.Money { return c.Cost }

func contextCostCell(c *analyze.ContextShare) report.Cell {
	if !c.Priced {
		return unpriced()
	}
	return report.Money(c.Cost).Marked(c.Estimated, false)
}

// ContextColumns returns the fields of a row of the context split.
func ContextColumns() []report.Column[analyze.ContextShare] {
	type row = analyze.ContextShare
	return []report.Column[row]{
		{Name: "part", Heading: "Part", Cell: func(c *row) report.Cell { return report.Text(c.Part) }},
		{Name: "label", Heading: "Label", Width: 22, Cell: func(c *row) report.Cell { return labelCell(c.Label) }},
		{Name: "carried_tokens", Heading: "Carried", Drop: 1, Cell: func(c *row) report.Cell {
			if c.CarriedTokens == 0 {
				return report.Quantity(0).Shown(report.Cell{}.String()).In(report.Faint)
			}
			return report.Quantity(c.CarriedTokens)
		}},
		{Name: "output_tokens", Cell: func(c *row) report.Cell { return report.Quantity(c.OutputTokens) }},
		{Name: costField, Heading: "Cost", Cell: contextCostCell},
		{Name: "estimated", Cell: func(c *row) report.Cell { return report.Bool(c.Estimated) }},
	}
}
