package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// A Selection is the calls that a query picked, and the way back to where they came from.
type Selection struct {
	view.Request
	Query Query
	// Filter is that of the query as of Now, which is when the calls were picked.
	Filter analyze.Filter
	Now    time.Time
	Data   *Data

	// ownWarnings are those that a report adds to the ledger's.
	ownWarnings []analyze.Warning
	// ownRemarks are what a report has to say that its format has no place for.
	ownRemarks []string
}

// An Answer is a finished report.
type Answer struct {
	Document report.Document
	// Style is the format, width and zone to write the document in.
	Style report.Options
	Outcome
}

// An Outcome is how a command ends once its output has been written.
type Outcome struct {
	// Remarks are for the person who asked: warnings, and help with an empty answer.
	Remarks []string
	// Err fails the command in spite of its output, as --strict does on a warning.
	Err error
}

// Pick returns the calls that a filter picks. What goes wrong, such as an ambiguous id, is wrong usage.
func (d *Data) Pick(filter analyze.Filter) (*analyze.View, error) {
	picked, err := analyze.Select(d.Ledger, filter)
	if err != nil {
		return nil, exit.Usagef("%w", err)
	}
	return picked, nil
}

// whole returns the view of all calls.
func (d *Data) whole() *analyze.View {
	all, _ := analyze.Select(d.Ledger, analyze.Filter{}) // The zero filter has no mistake.
	return all
}

// Select picks the calls that a query asks about. The query's Source must be the one that was loaded.
func (d *Data) Select(q Query) (*Selection, error) {
	now := d.Reader.Now()
	if err := q.Check(now); err != nil {
		return nil, err
	}
	q = q.sinceComparedDate()
	filter, err := q.Resolve(now)
	if err != nil {
		return nil, err
	}
	picked, err := d.Pick(filter)
	if err != nil {
		return nil, err
	}
	style := d.Reader.Style(&q)
	s := &Selection{Query: q, Filter: filter, Now: now, Data: d, Request: view.Request{
		View: picked, Order: q.Order, Format: style.Format, Zone: style.Zone, Width: style.Width, Currency: style.Currency, Home: style.Home,
		IDs:     view.NewIDs(d.Ledger.IDs),
		Command: func(words ...string) string { return q.related(words, d.Reader.Parse.OS) },
	}}
	s.Advice = s.advise
	return s, nil
}

// Answer builds the report that a query names. The query's Source must be the one that was loaded.
func (d *Data) Answer(ctx context.Context, q Query) (*Answer, error) {
	r, err := Find(q.Report)
	if err != nil {
		return nil, err
	}
	s, err := d.Select(q)
	if err != nil {
		return nil, err
	}
	document, err := r.build(ctx, s)
	if err != nil {
		return nil, err
	}
	if q.Demo {
		document.Body = slices.Insert(document.Body, 0, view.DemoLine(), report.Gap())
	}
	warnings := slices.Concat(s.View.Warnings(), s.ownWarnings)
	if q.Format == report.HTML {
		document = s.asPage(document, &r, warnings)
	}
	return &Answer{Document: s.Envelope(document, q.Publishable(warnings)), Style: s.style(), Outcome: s.Conclude(warnings)}, nil
}

func (s *Selection) style() report.Options {
	return report.Options{Format: s.Format, Width: s.Width, Zone: s.Zone, Currency: s.Currency, Home: s.Home}
}

// Style returns how a query wants a document written, in the user's time zone and currency.
func (r *Reader) Style(q *Query) report.Options {
	style := q.PlainStyle()
	style.Zone, style.Currency, style.Home = r.Zone(), r.Config.Currency, r.Parse.Home
	return style
}

// PlainStyle is [Reader.Style] for a document that is written without the user's settings.
func (q *Query) PlainStyle() report.Options {
	const pipeWidth = 120
	return report.Options{Format: q.format(), Width: cmp.Or(q.Width, pipeWidth)}
}

// Conclude returns the outcome of a command that has answered from the selection.
func (s *Selection) Conclude(warnings []analyze.Warning) Outcome {
	return s.conclude(warnings, view.WarningSummary)
}

func (s *Selection) conclude(warnings []analyze.Warning, describe func([]analyze.Warning) []string) Outcome {
	var remarks []string
	// A document for people holds this notice itself.
	if s.Query.Demo && !s.ForPeople() {
		remarks = append(remarks, view.DemoNotice)
	}
	remarks = slices.Concat(remarks, describe(warnings), s.Data.explainEmpty(), s.ownRemarks)
	if s.Totals().Sessions == 0 {
		remarks = append(remarks, s.explainNoMatch()...)
	}
	return Outcome{Remarks: remarks, Err: s.Query.FailOn(warnings)}
}

// FailOn returns an error if the query is strict and there is any warning.
func (q *Query) FailOn(warnings []analyze.Warning) error {
	if q.Strict && len(warnings) > 0 {
		return fmt.Errorf("failed on %s, as --strict asks", view.Counted(len(warnings), "warning"))
	}
	return nil
}
