package query

import (
	"context"
	"slices"
	"time"

	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// A Topic is the question that a report helps with, under which help lists it.
type Topic string

// The topics.
const (
	Cost   Topic = "cost"
	Cause  Topic = "cause"
	Change Topic = "change"
	Now    Topic = "now"
)

// A Report is one entry of the table that [Reports] returns.
type Report struct {
	Name  string
	Topic Topic
	// Operand names the word that the report needs before its paths, such as SESSION. Most need none.
	Operand string
	// Short, Long and Example are its help.
	Short, Long, Example string
	// Own are the parameters that it takes besides those of every report.
	Own []Param

	// check, if set, finds the mistakes that no single parameter can.
	check func(q *Query, now time.Time) error
	// fields returns the names that the rows can be sorted by.
	fields func(q *Query) []string
	// prepare, if set, changes how the transcripts are read for it, or finds a mistake that takes the settings to see.
	prepare func(q *Query, r *Reader) error
	// build makes the document, which is then put in the envelope.
	build func(ctx context.Context, s *Selection) (report.Document, error)
}

// Find returns the report that has a name.
func Find(name string) (Report, error) {
	var names []string
	for _, r := range Reports() {
		if r.Name == name {
			return r, nil
		}
		names = append(names, r.Name)
	}
	return Report{}, exit.Usagef("there is no report %q; use %s", name, view.OneOf(names))
}

// commonParams returns the parameters that say which calls a query is about.
func commonParams() []Param {
	return slices.Concat(FilterParams(), GlobalParams(), SourceParams(), []Param{NoTextParam()})
}

// Params returns every parameter that the report takes.
func (r Report) Params() []Param {
	// A report's own parameter takes the place of a common one of that name.
	common := slices.DeleteFunc(commonParams(), func(p Param) bool {
		return slices.ContainsFunc(r.Own, func(own Param) bool { return own.Name == p.Name })
	})
	return slices.Concat(r.Own, common, OrderParams(), []Param{FormatParam(ReportFormats()...)})
}

// Set gives one of a query's parameters a value, as the flag of that name does.
func (q *Query) Set(name, text string) error {
	r, err := Find(q.Report)
	if err != nil {
		return err
	}
	var names []string
	for _, p := range r.Params() {
		if p.Name == name {
			return p.set(q, text)
		}
		names = append(names, p.Name)
	}
	return exit.Usagef("%s takes no %q; use %s", r.Name, name, view.OneOf(names))
}

// set is Set with an error that names the parameter and the value.
func (p *Param) set(q *Query, text string) error {
	if err := p.Set(q, text); err != nil {
		return exit.Usagef("invalid argument %q for \"--%s\" flag: %w", text, p.Name, err)
	}
	return nil
}

func (r *Report) checkQuery(q *Query, now time.Time) error {
	// A query that was filled in directly must hold only values that its parameters would accept.
	var scratch Query
	for _, p := range r.Params() {
		for _, value := range p.Get(q) {
			if err := p.set(&scratch, value); err != nil {
				return err
			}
		}
	}
	if r.check != nil {
		if err := r.check(q, now); err != nil {
			return err
		}
	}
	if q.Order.Sort == "" {
		return nil
	}
	return q.Order.Check(r.fields(q))
}

// from is the build function of a report that needs only the picked calls.
func from(build func(*view.Request) (report.Document, error)) func(context.Context, *Selection) (report.Document, error) {
	return func(_ context.Context, s *Selection) (report.Document, error) { return build(&s.Request) }
}

// fixed is the fields function of a report whose fields never vary.
func fixed(fields func() []string) func(*Query) []string {
	return func(*Query) []string { return fields() }
}
