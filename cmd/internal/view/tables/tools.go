package tables

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Tools splits the bill by what the agent was doing. A bucket, unless it is empty, keeps only its rows.
func Tools(r *view.Request, bucket string) (report.Document, error) {
	buckets, whole := r.View.Buckets(), analyze.Activity{Uses: r.Totals().ToolCalls, Errors: r.Totals().ToolErrors}
	for i := range buckets {
		whole.Unjudged += buckets[i].Unjudged
	}
	s := split[analyze.Activity]{
		coarse: buckets, fine: r.View.Tools(), columns: ActivityColumns(), cost: ActivityCost,
		name: func(a *analyze.Activity) string { return a.Bucket }, noun: "bucket",
		label: func(a *analyze.Activity) string { return a.Label },
		total: view.TotalFields(&r.Totals().Spend,
			report.Field{Name: "uses", Value: report.Int(r.Totals().ToolCalls)},
			report.Field{Name: "errors", Value: report.Int(whole.Errors).If(errorsKnown(&whole))}),
		legend: "Cost is of the calls that used a tool; Carry, of its results in later calls.",
	}
	return s.document(r, bucket)
}

// ToolFields returns the fields that [Tools] can be sorted by.
func ToolFields() []string { return view.FieldsOf(ActivityColumns()) }

func errorsKnown(a *analyze.Activity) bool { return a.Uses == 0 || a.Uses > a.Unjudged }

// ActivityCost gives an activity's cost to a column of bars or shares.
func ActivityCost(a *analyze.Activity) transcript.Money { return a.Cost }

// ActivityColumns returns the fields of a row of the activity split.
func ActivityColumns() []report.Column[analyze.Activity] {
	type row = analyze.Activity
	return slices.Concat([]report.Column[row]{
		{Name: "bucket", Heading: "Bucket", Cell: func(a *row) report.Cell { return report.Text(a.Bucket) }},
		{Name: "label", Heading: "Label", Cell: func(a *row) report.Cell { return report.Text(a.Label) }},
		{Name: "uses", Heading: "Uses", Drop: 1, Cell: func(a *row) report.Cell { return view.CountCell(a.Uses) }},
		{Name: "errors", Heading: "Errors", Drop: 4, Cell: func(a *row) report.Cell { return view.CountCell(a.Errors).If(errorsKnown(a)) }},
		{Name: "denied", Heading: "Denied", Drop: 8, Cell: func(a *row) report.Cell { return view.CountCell(a.Denied) }},
		{Name: "total_ms", Heading: "Time", Drop: 5, Cell: func(a *row) report.Cell { return report.Elapsed(a.Total) }},
		{Name: "max_ms", Heading: "Longest", Drop: 7, Cell: func(a *row) report.Cell { return report.Elapsed(a.Longest) }},
		{Name: "approval_ms", Heading: "Approval", Drop: 7, Cell: func(a *row) report.Cell { return report.Elapsed(a.Waited) }},
		{Name: "carry_usd", Heading: "Carry", Drop: 1, Cell: func(a *row) report.Cell { return report.Money(a.Carry).If(a.Priced || a.Carry > 0) }},
		{Name: "calls", Cell: func(a *row) report.Cell { return view.CallsCell(&a.Spend) }},
	}, view.RowSpendColumns(6, func(a *row) *analyze.Spend { return &a.Spend }))
}
