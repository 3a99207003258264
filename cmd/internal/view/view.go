// Package view turns the rows of package analyze into the documents of package report. Each report's
// columns are defined once here, with their JSON names, and serve every format.
package view

import (
	"fmt"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// usualRows is how many rows people are shown unless they ask for more.
const usualRows = 20

// A Request is what a report is made from.
type Request struct {
	View   *analyze.View
	Totals analyze.Totals
	Order  Order
	Format report.Format
	Zone   *time.Location
	// Width is the terminal's, in columns.
	Width int
	IDs   IDs
	// Command returns a convo command, ready to paste, that looks at the same calls as this run.
	Command func(words ...string) string

	// sizesGuessed is set by a report that marks sizes as estimates, so that the footnote explains it.
	sizesGuessed bool
}

// ForPeople reports whether the format is one that shows a document's Body.
func (r *Request) ForPeople() bool { return r.Format == report.Terminal || r.Format == report.Markdown }

// A Listing is a report that is one table.
type Listing[R any] struct {
	// Noun names the rows, in the plural.
	Noun    string
	Columns []report.Column[R]
	Rows    analyze.Rows[R]
	// Dated rows are all shown, however many they are.
	Dated bool
	// Total fills the closing line. Without it there is none.
	Total []report.Field
	// Cost is set where rows add up to the bill, so that those left out can be given a line too.
	Cost func(*R) transcript.Money
}

// List sorts and cuts a listing as the request asks, and returns it as "rows".
func List[R any](r *Request, l Listing[R]) (report.Document, error) {
	all, err := r.Order.Arrange(report.NewTable(l.Columns, l.Rows.Len, l.Rows.At))
	if err != nil {
		return report.Document{}, err
	}
	usual := 0
	if r.ForPeople() && !l.Dated {
		usual = usualRows
	}
	rows := r.Order.Cut(all, usual)
	document := report.Document{Fields: []report.Field{{Name: "rows", Value: rows.Cell()}}, Rows: rows}
	if r.ForPeople() {
		document.Body = l.body(r, rows)
	}
	return document, nil
}

func (l *Listing[R]) body(r *Request, shown report.Table) []report.Block {
	if l.Rows.Len == 0 {
		return []report.Block{report.Line(report.Text("No " + l.Noun + "."))}
	}
	left := l.Rows.Len - shown.Len()
	if left > 0 && l.Cost != nil {
		rest := r.Totals.Cost
		for i := range shown.Len() {
			rest -= l.Cost(new(l.Rows.At(shown.Origin(i))))
		}
		shown = shown.Footer(more(left), restField(rest, &r.Totals.Spend))
	}
	if l.Total != nil {
		shown = withTotal(shown, l.Total)
	}
	body := []report.Block{shown.Block()}
	if left > 0 {
		body = append(body, report.Note(fmt.Sprintf("Showing %s of %s %s; --top all shows every one.",
			report.Int(shown.Len()), report.Int(l.Rows.Len), l.Noun)))
	}
	return body
}

func withTotal(table report.Table, fields []report.Field) report.Table {
	strong := make([]report.Field, len(fields))
	for i, field := range fields {
		strong[i] = report.Field{Name: field.Name, Value: field.Value.In(report.Strong)}
	}
	return table.Footer(report.Text("Total").In(report.Strong), strong...)
}

func more(count int) report.Cell {
	return report.Text(report.Int(count).String() + " more").In(report.Faint)
}

// restField is the cost of the rows left out. Beside unpriced usage, nothing may mean unknown.
func restField(rest transcript.Money, whole *analyze.Spend) report.Field {
	return report.Field{Name: costField, Value: report.Money(rest).If(rest > 0 || whole.UnpricedTokens == 0).In(report.Faint)}
}

// RowsOf returns a slice as rows.
func RowsOf[R any](rows []R) analyze.Rows[R] {
	return analyze.Rows[R]{Len: len(rows), At: func(i int) R { return rows[i] }}
}

// Counted returns a count and its noun, which takes an s unless the count is 1.
func Counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return report.Int(count).String() + " " + noun
}
