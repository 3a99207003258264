package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// overviewWidth is the room that the overview takes where no terminal sets a limit.
const overviewWidth = 80

func checkStats(q *Query, now time.Time) error {
	if q.Compare == "" {
		return nil
	}
	span, err := q.span(now)
	if err == nil && (q.Since == "" || !span.Start.Before(span.End)) {
		return exit.Usagef("--compare needs a period that has begun: give --since, such as --since 7d")
	}
	return err
}

// statsDimensions returns the dimensions of the rows of stats. The overview's rows are models.
func statsDimensions(q *Query) []string {
	switch {
	case len(q.By) > 0:
		return distinct(q.By)
	case q.Compare != "":
		return []string{"project"}
	default:
		return []string{"model"}
	}
}

func statsFields(q *Query) []string {
	if q.Compare != "" {
		return view.ComparisonFields(statsDimensions(q))
	}
	return view.BreakdownFields(statsDimensions(q))
}

func buildStats(_ context.Context, s *Selection) (report.Document, error) {
	switch q := &s.Query; {
	case q.Compare != "":
		return buildComparison(s)
	case len(q.By) > 0:
		return view.Breakdown(&s.Request, statsDimensions(q))
	default:
		s.Width = cmp.Or(q.Width, overviewWidth)
		return view.Overview(&s.Request)
	}
}

// buildComparison sets the picked calls beside those of the period before.
func buildComparison(s *Selection) (report.Document, error) {
	current, err := s.Query.span(s.Now)
	if err != nil {
		return report.Document{}, err
	}
	before, filter := current.Previous(), s.Filter
	filter.Since, filter.Until = timeOf(before.Start), timeOf(before.End)-1
	previous, err := s.Data.Pick(filter)
	if err != nil {
		return report.Document{}, err
	}
	return view.Comparison(&s.Request, statsDimensions(&s.Query), previous, current, before)
}

// distinct drops a dimension that is named twice, as a row has one field for each.
func distinct(dimensions []string) []string {
	var kept []string
	for _, dimension := range dimensions {
		if !slices.Contains(kept, dimension) {
			kept = append(kept, dimension)
		}
	}
	return kept
}
