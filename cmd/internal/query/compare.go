package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/report"
)

// comparePrevious is the value of --compare that takes the later period from --since.
const comparePrevious = "previous"

func compareParam() Param {
	return textParam("compare", "set the time since `DATE` beside as long before it; \"previous\" takes the date of --since",
		func(q *Query) *string { return &q.Compare },
		func(text string) error {
			if err := period.CheckForm(text); err != nil && text != comparePrevious {
				return fmt.Errorf("%w; or %q with --since", err, comparePrevious)
			}
			return nil
		}).suggesting(comparePrevious, "7d", "this-week", "this-month")
}

func (q *Query) comparesAtDate() bool { return q.Compare != "" && q.Compare != comparePrevious }

// sinceComparedDate rewrites --compare DATE as --since DATE --compare previous, which means the same.
func (q Query) sinceComparedDate() Query {
	if q.comparesAtDate() {
		q.Since, q.Compare = q.Compare, comparePrevious
	}
	return q
}

func checkCompare(q *Query, now time.Time) error {
	if q.comparesAtDate() {
		return checkComparedDate(q, now)
	}
	if q.Compare == "" {
		return nil
	}
	span, err := q.span(now)
	if err == nil && (q.Since == "" || !span.Start.Before(span.End)) {
		return exit.Usagef("--compare needs a period that has begun: give --since, such as --since 7d, or a date in place of %q", comparePrevious)
	}
	return err
}

func checkComparedDate(q *Query, now time.Time) error {
	if q.Since != "" {
		return exit.Usagef("--compare %s says where the period starts, and so does --since: leave out --since, or use --compare %s", q.Compare, comparePrevious)
	}
	date, err := period.Parse(q.Compare, now)
	if err != nil {
		return exit.Usagef("--compare: %w", err)
	}
	span, err := q.span(now)
	switch {
	case err != nil || date.Start.Before(span.End):
		return err
	case q.Until != "":
		return exit.Usagef("--compare %s is after --until %s", q.Compare, q.Until)
	}
	return exit.Usagef("--compare %s has not begun; give a date in the past", q.Compare)
}

// compare picks the calls of the period before the selection's, and builds a report of the two.
func (s *Selection) compare(build func(*tables.Comparison) (report.Document, error)) (report.Document, error) {
	current, err := s.Query.span(s.Now)
	if err != nil {
		return report.Document{}, err
	}
	before, filter := current.Previous(), s.Filter
	// A bound of zero would mean no bound.
	filter.Since, filter.Until = max(1, timeOf(before.Start)), max(1, timeOf(before.End)-1)
	previous, err := s.Data.Pick(filter)
	if err != nil {
		return report.Document{}, err
	}
	return build(&tables.Comparison{Request: &s.Request, Previous: previous, Now: current, Before: before, RecordsBegin: s.Data.Ledger.Begins()})
}

// comparableFields is the fields function of a report whose rows gain fields with --compare.
func comparableFields(fields func() []string) func(*Query) []string {
	return func(q *Query) []string {
		if q.Compare == "" {
			return fields()
		}
		return slices.Concat(fields(), tables.ChangeFields())
	}
}

func buildTools(_ context.Context, s *Selection) (report.Document, error) {
	if s.Query.Compare == "" {
		return tables.Tools(&s.Request, s.Query.Bucket)
	}
	return s.compare(func(c *tables.Comparison) (report.Document, error) { return c.Tools(s.Query.Bucket) })
}

func buildContext(_ context.Context, s *Selection) (report.Document, error) {
	if s.Query.Compare == "" {
		return tables.Context(&s.Request, s.Query.Part)
	}
	return s.compare(func(c *tables.Comparison) (report.Document, error) { return c.Context(s.Query.Part) })
}
