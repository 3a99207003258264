package view

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Tools splits the bill by what the agent was doing.
func Tools(r *Request) (report.Document, error) {
	buckets, rows := r.View.Buckets(), r.View.Tools()
	total := totalFields(&r.Totals.Spend,
		report.Field{Name: "uses", Value: report.Int(r.Totals.ToolCalls)},
		report.Field{Name: "errors", Value: report.Int(r.Totals.ToolErrors)})
	columns := append(ActivityColumns(), shareColumn(3, r.Totals.Cost, activityCost))
	document, err := List(r, Listing[analyze.Activity]{
		Noun: rowNoun(rows), Columns: append(slices.Clip(columns), barColumn(2, rows, activityCost)), Rows: RowsOf(rows), Total: total, Cost: activityCost,
	})
	if r.wantsTree(len(buckets)) {
		document.Body = (&split[analyze.Activity]{
			coarse: buckets, fine: rows, columns: append(columns, barColumn(2, buckets, activityCost)), total: total,
			name: func(a *analyze.Activity) string { return a.Bucket }, drill: "--bucket NAME opens one bucket",
		}).tree()
	}
	if len(rows) > 0 {
		document.Body = append(document.Body, report.Note("Cost is that of the calls that used a tool. Carry is what its results cost in later calls."))
	}
	return document, err
}

func activityCost(a *analyze.Activity) transcript.Money { return a.Cost }

// ActivityColumns returns the fields of a row of the activity split.
func ActivityColumns() []report.Column[analyze.Activity] {
	type row = analyze.Activity
	return slices.Concat([]report.Column[row]{
		{Name: "bucket", Heading: "Bucket", Cell: func(a *row) report.Cell { return report.Text(a.Bucket) }},
		{Name: "label", Heading: "Label", Cell: func(a *row) report.Cell { return labelCell(a.Label) }},
		{Name: "uses", Heading: "Uses", Drop: 1, Cell: func(a *row) report.Cell { return report.Int(a.Uses) }},
		{Name: "errors", Heading: "Errors", Drop: 4, Cell: func(a *row) report.Cell { return report.Int(a.Errors) }},
		{Name: "denied", Heading: "Denied", Drop: 8, Cell: func(a *row) report.Cell { return report.Int(a.Denied) }},
		{Name: "total_ms", Heading: "Time", Drop: 5, Cell: func(a *row) report.Cell { return report.Elapsed(a.Total) }},
		{Name: "max_ms", Heading: "Longest", Drop: 7, Cell: func(a *row) report.Cell { return report.Elapsed(a.Longest) }},
		{Name: "approval_ms", Heading: "Approval", Drop: 7, Cell: func(a *row) report.Cell { return report.Elapsed(a.Waited) }},
		{Name: "carry_usd", Heading: "Carry", Drop: 1, Cell: func(a *row) report.Cell { return report.Money(a.Carry).If(a.Priced || a.Carry > 0) }},
		{Name: "calls", Cell: func(a *row) report.Cell { return report.Int(a.Calls) }},
	}, SpendColumns(6, func(a *row) *analyze.Spend { return &a.Spend }))
}
