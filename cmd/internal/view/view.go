package view

import (
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/advice"
	"github.com/convo/convo/report"
)

// A Request is what a report is made from.
type Request struct {
	// View may be nil for a document that reports no calls.
	View   *analyze.View
	Order  Order
	Format report.Format
	Zone   *time.Location
	// Currency is for measuring amounts. A document needs no help to be written in it.
	Currency report.Currency
	// Width is the terminal's, in columns.
	Width int
	IDs   IDs
	// Home is the user's home folder, which a page must not name.
	Home string
	// Command returns a convo command, ready to paste, that looks at the same calls as this run.
	Command func(words ...string) string
	// Advice searches the same calls for what to change. It takes several replays of them.
	Advice func() *advice.Plan

	// totals are nil until they are asked for.
	totals *analyze.Totals
	// SizesGuessed is set by a report that marks sizes as estimates, so that the footnote explains it.
	SizesGuessed bool
}

// Totals returns those of the view. Ask for a report's rows first: that pass gives the totals too,
// whereas the totals alone take a pass of their own.
func (r *Request) Totals() *analyze.Totals {
	if r.totals == nil {
		if r.totals = new(analyze.Totals); r.View != nil {
			*r.totals = r.View.Totals()
		}
	}
	return r.totals
}

// Narrow makes the request one for a part of its calls.
func (r *Request) Narrow(part *analyze.View) { r.View, r.totals = part, nil }

// WithCausesCut returns a copy of the request whose footnote cuts each cause to so many characters.
func (r *Request) WithCausesCut(most int) *Request {
	short := *r
	short.totals = new(*r.Totals())
	short.totals.Caveats = slices.Clone(short.totals.Caveats)
	for i, caveat := range short.totals.Caveats {
		short.totals.Caveats[i].Cause = CutTo(caveat.Cause, most)
	}
	return &short
}

// ForPeople reports whether the format is one that shows a document's Body.
func (r *Request) ForPeople() bool {
	return r.Format == report.Terminal || r.Format == report.Markdown || r.Format == report.HTML
}
