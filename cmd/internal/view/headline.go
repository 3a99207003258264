package view

import (
	"fmt"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/report"
)

// Headline returns two lines: the bill with its dates, and the counts of what it paid for.
func (r *Request) Headline() []report.Block {
	t := r.Totals()
	bill := []report.Cell{Cost(&t.Spend).In(report.Strong), report.Text(" " + AtPrices(t.Discount)).In(report.Faint)}
	switch {
	case t.Priced:
	case t.UnpricedTokens > 0:
		bill = []report.Cell{report.Text("All usage is unpriced").In(report.Caution)}
	default:
		bill = []report.Cell{report.Text("No usage was logged").In(report.Caution)}
	}
	if t.Unlogged > 0 {
		bill = append(bill, report.Phrase(", and %s unlogged", report.Money(t.Unlogged)).In(report.Faint))
	}
	if t.First != 0 {
		bill = append(bill, report.Text("   "+DateRange(time.UnixMilli(int64(t.First)).In(r.Zone), time.UnixMilli(int64(t.Last)).In(r.Zone))))
	}
	return []report.Block{report.Line(bill...), report.Line(report.Text(counts(t)))}
}

// counts leaves out calls and tokens where there are none, as the source then did not record them.
func counts(t *analyze.Totals) string {
	line := Counted(t.Sessions, "session") + " · " + Counted(t.Turns, "turn")
	if t.Calls > 0 {
		line += " · " + Counted(t.Calls, "call")
	}
	if t.TotalTokens > 0 {
		line += fmt.Sprintf(" · %s tokens", report.Quantity(t.TotalTokens))
	}
	if prompt := t.Tokens.Prompt(); prompt > 0 && t.CacheCounted() {
		line += fmt.Sprintf(", %s cached", report.Share(float64(t.Tokens.CacheRead)/float64(prompt)))
	}
	return line
}

// DatesLine names the days from the first call to the last. It is empty if no call has a date.
func (r *Request) DatesLine() []report.Block {
	t := r.Totals()
	if t.First == 0 {
		return nil
	}
	return []report.Block{report.Note(DateRange(time.UnixMilli(int64(t.First)).In(r.Zone), time.UnixMilli(int64(t.Last)).In(r.Zone)))}
}
