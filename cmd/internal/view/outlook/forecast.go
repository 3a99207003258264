// Package outlook words the forecast of a month's bill, with its budget and plans.
package outlook

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/forecast"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A Forecast is a month's projection, ready to be shown.
type Forecast struct {
	*forecast.Forecast
	// Filtered says that some of the month's calls may be left out.
	Filtered bool
}

// Document returns the forecast as a report. Without dimensions, programs get the whole as its one row.
func (f Forecast) Document(r *view.Request, dimensions []string) (report.Document, error) {
	rows, columns := f.Rows, f.rowColumns(r.IDs, dimensions)
	if len(dimensions) == 0 {
		rows = []forecast.Row{f.Whole}
	}
	total := []report.Field{{Name: view.CostField, Value: view.Cost(&f.Whole.Spend)}}
	for _, column := range endColumns() {
		total = append(total, report.Field{Name: column.Name, Value: column.Cell(&f.Whole)})
	}
	listing := view.Listing[forecast.Row]{
		Noun: tables.RowNoun(rows), Columns: columns, Rows: analyze.RowsOf(rows), Total: total,
		Cost: func(row *forecast.Row) transcript.Money { return row.Cost },
	}
	if f.Status == forecast.Projected {
		listing.Legend = "Low and High are each row's own, and do not add up: rows seldom all run high at once."
	}
	document, err := view.List(r, listing)
	document.Title = "Forecast"
	document.Fields = slices.Insert(document.Fields, 0,
		report.Field{Name: "forecast", Value: f.summaryCell()},
		report.Field{Name: "budget", Value: f.budgetCell()},
		report.Field{Name: "plans", Value: report.TableOf(planColumns(), f.Plans).Cell()})
	breakdown := document.Body
	if document.Body = f.Blocks(); len(dimensions) > 0 {
		document.Body = append(document.Body, view.Titled("By "+view.Joined(dimensions, "and"), breakdown...)...)
	}
	return document, err
}

// CheckDimensions fails on a dimension that a forecast cannot be split by.
func CheckDimensions(dimensions []string) error {
	if at := slices.IndexFunc(dimensions, tables.IsPeriod); at >= 0 {
		return fmt.Errorf("a forecast cannot be split by %s; for the days so far, run `convo daily --since this-month`", dimensions[at])
	}
	return nil
}

// Fields returns the fields that a forecast can be sorted by.
func Fields(dimensions []string) []string {
	return view.FieldsOf(Forecast{}.rowColumns(view.IDs{}, dimensions))
}

func (f Forecast) monthCell() report.Cell { return report.Text(f.At.Format("2006-01")) }

func (f Forecast) rowColumns(ids view.IDs, dimensions []string) []report.Column[forecast.Row] {
	type row = forecast.Row
	soFar := view.Showing(tables.GroupColumns(ids, dimensions...), append(slices.Clip(dimensions), view.CostField)...)
	soFar[slices.IndexFunc(soFar, func(c report.Column[analyze.Group]) bool { return c.Name == view.CostField })].Heading = "So far"
	return slices.Concat(
		[]report.Column[row]{{Name: "month", Cell: func(*row) report.Cell { return f.monthCell() }}},
		view.Lift(soFar, func(r *row) *analyze.Group { return &r.Group }), endColumns())
}

func endOf(r *forecast.Row) *forecast.Range { return cmp.Or(r.End, &forecast.Range{}) }

func projectedCell(r *forecast.Row) report.Cell {
	return report.Money(endOf(r).Likely).Marked(r.Estimated, r.LowerBound).If(r.End != nil)
}

func endColumns() []report.Column[forecast.Row] {
	type row = forecast.Row
	return []report.Column[row]{
		{Name: "projected_usd", Heading: "Month's end", Cell: projectedCell},
		{Name: "projected_low_usd", Heading: "Low", Drop: 1, Tied: true, Cell: func(r *row) report.Cell { return report.Money(endOf(r).Low).If(r.End != nil) }},
		{Name: "projected_high_usd", Heading: "High", Drop: 1, Tied: true, Cell: func(r *row) report.Cell { return report.Money(endOf(r).High).If(r.End != nil) }},
	}
}

func (f Forecast) summaryCell() report.Cell {
	fields := []report.Field{
		{Name: "month", Value: f.monthCell()},
		{Name: "as_of", Value: report.Time(transcript.Time(f.At.UnixMilli()))},
		{Name: "status", Value: report.Text(string(f.Status))},
		{Name: view.CostField, Value: view.Cost(&f.Whole.Spend)},
	}
	for _, column := range endColumns() {
		fields = append(fields, report.Field{Name: column.Name, Value: column.Cell(&f.Whole)})
	}
	return report.Object(append(fields,
		report.Field{Name: "pace_days", Value: report.Int(f.PaceDays)},
		report.Field{Name: "weekday_usd", Value: report.Money(f.Weekday).If(f.Status == forecast.Projected)},
		report.Field{Name: "weekend_usd", Value: report.Money(f.Weekend).If(f.Status == forecast.Projected)},
	)...)
}

func (f Forecast) budgetCell() report.Cell {
	b := f.Budget
	if b == nil {
		return report.Cell{}
	}
	return report.Object(
		report.Field{Name: "monthly_usd", Value: report.Money(b.Amount)},
		report.Field{Name: "left_usd", Value: view.PartOf(&f.Whole.Spend, b.Amount-f.Whole.Cost)},
		report.Field{Name: "status", Value: report.Text(string(b.Status))},
		report.Field{Name: "runs_out", Value: report.Text(b.Out.Format(time.DateOnly)).If(!b.Out.IsZero())},
	)
}

func planColumns() []report.Column[forecast.Plan] {
	type row = forecast.Plan
	return []report.Column[row]{
		{Name: "agent", Heading: "Plan", Cell: func(p *row) report.Cell { return report.Text(p.Agent) }},
		{Name: "fee_usd", Heading: "Fee", Cell: func(p *row) report.Cell { return report.Money(p.Fee) }},
		{Name: "value_usd", Heading: "Value so far", Cell: func(p *row) report.Cell { return view.Cost(&p.Value.Spend) }},
		{Name: "value_ratio", Heading: "Of the fee", Cell: func(p *row) report.Cell {
			return report.Share(float64(p.Value.Cost) / float64(p.Fee)).If(p.Value.Priced)
		}},
		{Name: "projected_value_usd", Heading: "Month's end", Drop: 1, Cell: func(p *row) report.Cell { return projectedCell(&p.Value) }},
	}
}
