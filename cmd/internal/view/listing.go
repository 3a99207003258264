package view

import (
	"fmt"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// UsualRows is how many rows people are shown unless they ask for more.
const UsualRows = 20

// A Listing is a report that is one table.
type Listing[R any] struct {
	// Noun names the rows, in the plural.
	Noun    string
	Columns []report.Column[R]
	Rows    analyze.Rows[R]
	// Dated says that the rows are periods of time. People are then shown all of them.
	Dated bool
	// Total holds the figures of the "Total" line. Without it there is no such line.
	Total []report.Field
	// Cost is set where rows add up to the bill, so that those left out can be given a line too.
	Cost func(*R) transcript.Money
	// Legend explains a column, under the table.
	Legend string

	// Fine says that costs are shown to a hundredth of a cent.
	Fine bool
}

// List sorts and cuts a listing as the request asks, and returns it as "rows".
func List[R any](r *Request, l Listing[R]) (report.Document, error) {
	all, err := r.Order.Arrange(report.NewTable(l.Columns, len(l.Rows.Top), func(i int) R { return *l.Rows.Top[i] }))
	if err != nil {
		return report.Document{}, err
	}
	usual := 0
	if r.showsFewRows() && !l.Dated {
		usual = UsualRows
	}
	rows := r.Order.Cut(all, usual)
	document := report.Document{Fields: []report.Field{{Name: "rows", Value: rows.Cell()}}, Rows: rows}
	if r.ForPeople() {
		document.Body = l.body(r, rows)
	}
	return document, nil
}

// showsFewRows is false for a page, which has room for every row, and for the formats of programs.
func (r *Request) showsFewRows() bool { return r.ForPeople() && r.Format != report.HTML }

// RowsNeeded returns how many of a report's first rows [List] needs. Any other order needs them all.
func (r *Request) RowsNeeded() int {
	switch {
	case r.Order.Sort != "" || r.Order.Reverse:
		return analyze.All
	case r.Order.Top != nil:
		return *r.Order.Top
	case r.showsFewRows():
		return UsualRows
	}
	return analyze.All
}

func (l *Listing[R]) body(r *Request, shown report.Table) []report.Block {
	if l.Rows.Count == 0 {
		return []report.Block{report.Line(report.Text("No " + l.Noun + "."))}
	}
	left := l.Rows.Count - shown.Len()
	if left > 0 && l.Cost != nil {
		shown = l.WithRest(shown, &r.Totals().Spend)
	}
	if l.Total != nil {
		shown = WithTotal(shown, l.Total)
	}
	leftOut := ""
	if left > 0 {
		leftOut = fmt.Sprintf("Showing %s of %s %s; --top all shows every one.", report.Int(shown.Len()), report.Int(l.Rows.Count), l.Noun)
	}
	return WithNotes(shown, leftOut, l.Legend)
}

// WithRest gives the rows that are left out one line, so that what is shown adds up to the bill.
func (l *Listing[R]) WithRest(shown report.Table, bill *analyze.Spend) report.Table {
	rest := bill.Cost
	for i := range shown.Len() {
		rest -= l.Cost(l.Rows.Top[shown.Origin(i)])
	}
	cost := report.Money(rest)
	if l.Fine {
		cost = report.FineMoney(rest)
	}
	// If some usage is unpriced, a remainder of zero may really be unknown, so it is left blank.
	cost = cost.If(rest > 0 || bill.UnpricedTokens == 0)
	label := report.Text(report.Int(l.Rows.Count-shown.Len()).String() + " more")
	return shown.Footer(label.In(report.Faint), report.Field{Name: CostField, Value: cost.In(report.Faint)})
}

// WithNotes returns a table, and under it the notes that are not empty.
func WithNotes(table report.Table, notes ...string) []report.Block {
	body := []report.Block{table.Block()}
	for _, note := range notes {
		if note == "" {
			continue
		}
		if len(body) == 1 {
			body = append(body, report.Gap())
		}
		body = append(body, report.Note(note))
	}
	return body
}

// WithTotal gives a table its "Total" line.
func WithTotal(table report.Table, fields []report.Field) report.Table {
	strong := make([]report.Field, len(fields))
	for i, field := range fields {
		strong[i] = report.Field{Name: field.Name, Value: field.Value.In(report.Strong)}
	}
	return table.Footer(report.Text("Total").In(report.Strong), strong...)
}
