package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/report"
)

// DemoNotice goes with every answer that is made from the sample data.
const DemoNotice = "Sample data, not your own (--demo)."

// DemoLine returns that notice as a line of a document.
func DemoLine() report.Block { return report.Line(report.Text(DemoNotice).In(report.Caution)) }

// Envelope puts the totals before a document's fields and the warnings after them, and ends what
// people read with the footnote.
func (r *Request) Envelope(d report.Document, warnings []analyze.Warning) report.Document {
	d.Fields = slices.Concat(
		[]report.Field{{Name: "totals", Value: TotalsCell(r.Totals())}},
		d.Fields,
		[]report.Field{{Name: "warnings", Value: report.TableOf(WarningColumns(), warnings).Cell()}},
	)
	if note := r.Footnote(); note != "" {
		d.Body = append(slices.Clip(d.Body), report.Gap(), report.Note(note))
	}
	return d
}

// TotalsCell returns the "totals" of the envelope.
func TotalsCell(t *analyze.Totals) report.Cell { return report.Object(TotalsFields(t)...) }

// WarningColumns returns the fields of a warning.
func WarningColumns() []report.Column[analyze.Warning] {
	type row = analyze.Warning
	return []report.Column[row]{
		{Name: "kind", Cell: func(w *row) report.Cell { return report.Text(w.Kind) }},
		{Name: "message", Cell: func(w *row) report.Cell { return report.Text(w.Message) }},
		{Name: "path", Cell: func(w *row) report.Cell { return report.Text(w.Path) }},
		{Name: "line", Cell: func(w *row) report.Cell { return report.Int(w.Line).If(w.Line > 0) }},
		{Name: "count", Cell: func(w *row) report.Cell { return report.Int(w.Count) }},
	}
}

// Footnote explains the marks, what the cost leaves out, and any discount.
func (r *Request) Footnote() string {
	estimates, bounds := causes(r.Totals().Caveats, false), causes(r.Totals().Caveats, true)
	if r.SizesGuessed {
		estimates = append(estimates, "some sizes come from bytes, where the growth of the prompt could not be measured")
	}
	var sentences []string
	if estimates != nil {
		sentences = append(sentences, "~ is an estimate: "+strings.Join(estimates, "; ")+".")
	}
	if bounds != nil {
		sentences = append(sentences, "≥ is a lower bound: "+strings.Join(bounds, "; ")+".")
	}
	if tokens := r.Totals().UnpricedTokens; tokens > 0 {
		sentences = append(sentences, fmt.Sprintf("Costs leave out %s unpriced tokens.", report.Quantity(tokens)))
	}
	if r.Totals().Discount > 0 {
		sentences = append(sentences, DiscountNote(r.Totals().Discount))
	}
	return strings.Join(sentences, " ")
}

func causes(caveats []analyze.Caveat, lowerBound bool) []string {
	const most = 4
	var words []string
	for _, caveat := range caveats {
		switch {
		case caveat.LowerBound != lowerBound:
		case caveat.Count == 0:
			words = append(words, caveat.Cause)
		case caveat.OfSubagents:
			words = append(words, fmt.Sprintf("%s (%s)", caveat.Cause, Counted(caveat.Count, "subagent")))
		default:
			words = append(words, fmt.Sprintf("%s (%s)", caveat.Cause, Counted(caveat.Count, "call")))
		}
	}
	if len(words) > most {
		return append(words[:most], "and "+Counted(len(words)-most, "other cause"))
	}
	return words
}
