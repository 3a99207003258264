package tables

import (
	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// CarryLegend explains the column of that name.
const CarryLegend = "Carry is what a result cost in all the later calls that sent it."

// Results lists the tool results, by what they went on to cost. A bucket, unless it is empty, keeps only its rows.
func Results(r *view.Request, bucket string) (report.Document, error) {
	listing := view.Listing[analyze.Result]{Noun: "tool results", Columns: ResultColumns(r.ShownIDs()), Rows: r.View.Results(r.RowsNeeded(), bucket)}
	listing.Legend = CarryLegend
	if !r.ForPeople() {
		return view.List(r, listing)
	}
	parts := r.View.Parts
	if bucket != "" {
		parts = r.View.Context
	}
	for _, part := range parts() {
		if part.Part == transcript.PartToolResults.String() && part.Label == bucket {
			r.SizesGuessed = part.Estimated
			listing.Total = []report.Field{
				{Name: "carried_tokens", Value: report.Quantity(part.CarriedTokens)},
				{Name: "carry_usd", Value: report.Money(part.Cost).If(part.Priced).Marked(r.Totals().Estimated, r.Totals().LowerBound)},
			}
		}
	}
	return view.List(r, listing)
}

// ResultFields returns the fields that [Results] can be sorted by.
func ResultFields() []string { return view.FieldsOf(ResultColumns(view.IDs{})) }

// ResultColumns returns the columns of a tool result.
func ResultColumns(ids view.IDs) []report.Column[analyze.Result] {
	type row = analyze.Result
	return []report.Column[row]{
		{Name: "id", Cell: func(t *row) report.Cell { return report.Text(t.ID) }},
		{Name: "session", Heading: "Session", Cell: func(t *row) report.Cell { return ids.Cell(t.Session) }},
		{Name: "subagent", Cell: func(t *row) report.Cell { return report.Text(t.Subagent) }},
		{Name: "turn", Heading: "Turn", Drop: 1, Cell: func(t *row) report.Cell { return report.Int(t.Turn) }},
		{Name: "time", Heading: "Time", Drop: 6, Cell: func(t *row) report.Cell { return report.Time(t.Time) }},
		{Name: "tool", Heading: "Tool", Drop: 2, Width: 12, Cell: func(t *row) report.Cell { return report.Text(t.Tool) }},
		{Name: "bucket", Cell: func(t *row) report.Cell { return report.Text(t.Bucket) }},
		{Name: "label", Cell: func(t *row) report.Cell { return report.Text(t.Label) }},
		{Name: "failed", Cell: func(t *row) report.Cell { return report.Bool(t.Failed) }},
		{Heading: "Failed", Drop: 4, Cell: func(t *row) report.Cell { return report.Bool(true).If(t.Failed).In(report.Bad) }},
		{Name: "duration_ms", Heading: "Took", Drop: 7, Cell: func(t *row) report.Cell { return report.Elapsed(t.Duration) }},
		{Name: "bytes", Heading: "Bytes", Drop: 5, Cell: func(t *row) report.Cell { return view.Quantity(t.Bytes) }},
		{Name: "lines", Heading: "Lines", Drop: 5, Cell: func(t *row) report.Cell { return view.Quantity(t.Lines) }},
		{Name: "result_tokens", Heading: "Tokens", Drop: 1, Cell: func(t *row) report.Cell { return view.Quantity(t.Tokens).Marked(t.Estimated, false) }},
		{Name: "carried_tokens", Heading: "Carried", Drop: 3, Cell: func(t *row) report.Cell { return report.Quantity(t.CarriedTokens) }},
		{Name: "carry_usd", Heading: "Carry", Cell: func(t *row) report.Cell {
			if !t.Priced && t.CarriedTokens > 0 {
				return view.Unpriced()
			}
			return report.Money(t.Carry).If(t.Priced)
		}},
		{Name: "estimated", Cell: func(t *row) report.Cell { return report.Bool(t.Estimated) }},
		{Name: "summary", Heading: "Summary", Width: 28, Cell: func(t *row) report.Cell { return report.Text(t.Summary) }},
	}
}
