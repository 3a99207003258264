package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Comparison is a breakdown beside that of the period before, largest change first.
func Comparison(r *Request, dimensions []string, previous *analyze.View, now, before period.Period) (report.Document, error) {
	changes, err := r.View.Compare(previous, dimensions...)
	if err != nil {
		return report.Document{}, err
	}
	earlier := previous.Totals()
	whole := analyze.Change{Group: analyze.Group{Spend: r.Totals().Spend}, Previous: earlier.Spend, Delta: r.Totals().Cost - earlier.Cost}
	total := totalFields(&whole.Spend)
	for _, column := range changeColumns() {
		total = append(total, report.Field{Name: column.Heading, Value: column.Cell(&whole)})
	}
	document, err := List(r, Listing[analyze.Change]{
		Noun: rowNoun(changes), Rows: analyze.RowsOf(changes), Columns: comparisonColumns(r.IDs, dimensions), Total: total,
		Dated: slices.ContainsFunc(dimensions, isPeriod),
	})
	document.Fields = slices.Insert(document.Fields, 0, report.Field{Name: "previous", Value: report.Object(
		report.Field{Name: "since", Value: report.Time(transcript.Time(before.Start.UnixMilli()))},
		report.Field{Name: "until", Value: report.Time(transcript.Time(before.End.UnixMilli() - 1))},
		report.Field{Name: "totals", Value: TotalsCell(&earlier)},
	)})
	document.Body = slices.Insert(document.Body, 0, report.Heading(fmt.Sprintf("%s, against %s", periodWords(now), periodWords(before))), report.Gap())
	// The earlier figures carry marks too, which the footnote must explain.
	for _, caveat := range earlier.Caveats {
		caveat.Cause = "in the previous period, " + caveat.Cause
		r.Totals().Caveats = append(r.Totals().Caveats, caveat)
	}
	return document, err
}

// ComparisonFields returns the fields that [Comparison] can be sorted by.
func ComparisonFields(dimensions []string) []string {
	return fieldsOf(comparisonColumns(IDs{}, dimensions))
}

func comparisonColumns(ids IDs, dimensions []string) []report.Column[analyze.Change] {
	columns := Lift(groupColumns(ids, dimensions...), func(c *analyze.Change) *analyze.Group { return &c.Group })
	return append(columns, changeColumns()...)
}

func changeColumns() []report.Column[analyze.Change] {
	type row = analyze.Change
	// Where nothing was used, nothing was spent.
	known := func(s *analyze.Spend) bool { return s.Priced || s.UnpricedTokens == 0 && s.Counted() }
	change := func(c *row, cell report.Cell) report.Cell {
		switch {
		case !known(&c.Spend) || !known(&c.Previous):
			return cell.If(false)
		case c.Delta > 0:
			return cell.Shown("+" + cell.String()).In(report.Bad)
		case c.Delta < 0:
			return cell.In(report.Good)
		default:
			return cell
		}
	}
	return []report.Column[row]{
		{Name: "previous_usd", Heading: "Previous", Cell: func(c *row) report.Cell {
			if !c.Previous.Priced && known(&c.Previous) {
				return report.Money(0)
			}
			return Cost(&c.Previous)
		}},
		{Name: "delta_usd", Heading: "Change", Cell: func(c *row) report.Cell { return change(c, report.Money(c.Delta)) }},
		{Heading: "%", Drop: 1, Cell: func(c *row) report.Cell {
			if c.Previous.Cost == 0 {
				return report.Share(0).If(false)
			}
			return change(c, report.Share(float64(c.Delta)/float64(c.Previous.Cost)))
		}},
	}
}

func periodWords(p period.Period) string {
	if p.WholeDays() {
		return dateRange(p.Start, p.End.Add(-time.Millisecond))
	}
	const layout = "Jan 2 15:04"
	return p.Start.Format(layout) + " – " + p.End.Format(layout)
}
