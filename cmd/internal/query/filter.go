package query

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// A Filter picks calls.
type Filter struct {
	// Since and Until are dates in a form that [period.Parse] takes. Both are inclusive, and may be empty.
	Since, Until string
	// Where must all hold, except that several conditions on one dimension are alternatives.
	Where []analyze.Condition
	// Turn, if set, is the number of one turn of the session that Where names. For show it is the turn to open.
	Turn *int
}

func turnParam(usage string) Param {
	return numberParam("turn", usage, func(q *Query) **int { return &q.Turn }, func(text string) (int, error) {
		number, err := strconv.Atoi(strings.TrimPrefix(text, "#"))
		if err != nil || number < 0 {
			return 0, errors.New("want the number of a turn, such as 1")
		}
		return number, nil
	})
}

// picking returns the filter that picks a query's calls. Show and steps describe a whole session even
// where they open one turn, so there the turn picks nothing.
func (q *Query) picking() Filter {
	f := q.Filter
	if q.Report == "show" || q.Report == "steps" {
		f.Turn = nil
	}
	return f
}

// Narrow returns the query with one value of a dimension, in place of any that it had.
func (q Query) Narrow(dimension, value string) Query {
	q.Where = slices.DeleteFunc(slices.Clone(q.Where), func(c analyze.Condition) bool { return c.Dimension == dimension })
	q.Where = append(q.Where, analyze.Condition{Dimension: dimension, Value: value})
	return q
}

// Resolve checks the query's filter, and turns its dates into times as of now. Its errors are all wrong usage.
func (q Query) Resolve(now time.Time) (analyze.Filter, error) {
	f := q.picking()
	resolved := analyze.Filter{Where: f.Where, Turn: f.Turn}
	if f.Turn != nil && !slices.ContainsFunc(f.Where, func(c analyze.Condition) bool { return c.Dimension == "session" }) {
		return resolved, exit.Usagef("--turn needs --session, since each session numbers its own turns; try --session last --turn %d", *f.Turn)
	}
	span, err := f.span(now)
	if err != nil {
		return resolved, err
	}
	// A bound of zero would mean no bound, so the very first millisecond of 1970 is not used.
	if f.Since != "" {
		resolved.Since = max(1, timeOf(span.Start))
	}
	if f.Until != "" {
		resolved.Until = max(1, timeOf(span.End)-1)
	}
	for _, c := range f.Where {
		if err := checkCondition(c); err != nil {
			return resolved, err
		}
	}
	return resolved, nil
}

func timeOf(at time.Time) transcript.Time { return transcript.Time(at.UnixMilli()) }

// span returns the period from Since to Until. Without Until it ends now.
func (f *Filter) span(now time.Time) (period.Period, error) {
	span := period.Period{End: now}
	if f.Since != "" {
		since, err := period.Parse(f.Since, now)
		if err != nil {
			return span, exit.Usagef("--since: %w", err)
		}
		span.Start = since.Start
	}
	if f.Until != "" {
		until, err := period.Parse(f.Until, now)
		if err != nil {
			return span, exit.Usagef("--until: %w", err)
		}
		if span.End = until.End; f.Since != "" && !span.Start.Before(span.End) {
			return span, exit.Usagef("--since %s is after --until %s", f.Since, f.Until)
		}
	}
	return span, nil
}

func checkCondition(c analyze.Condition) error {
	switch value := strings.ToLower(c.Value); {
	case c.Dimension == "agent" && !strings.Contains(value, "*") && !slices.Contains(parse.Agents(), value):
		return exit.Usagef("there is no agent %q; use %s", c.Value, view.OneOf(slices.Sorted(slices.Values(parse.Agents()))))
	case c.Dimension == "bucket" && !slices.Contains(buckets(), value):
		return exit.Usagef("there is no bucket %q; use one of %s", c.Value, strings.Join(buckets(), ", "))
	}
	return checkDimension(c.Dimension)
}

// checkDimension accepts the dimensions of every report, and those that are one report's own.
func checkDimension(name string, own ...string) error {
	known := slices.Concat(own, analyze.Dimensions())
	if tag, isTag := strings.CutPrefix(name, "tag."); isTag && tag != "" || slices.Contains(known, name) {
		return nil
	}
	return exit.Usagef("there is no dimension %q; use one of %s", name, strings.Join(known, ", "))
}

func buckets() []string { return namesUpTo(transcript.BucketUnexplained) }

// namesUpTo lists the names of an enumeration's values.
func namesUpTo[T interface {
	~uint8
	String() string
}](last T) []string {
	var names []string
	for value := T(0); value <= last; value++ {
		names = append(names, value.String())
	}
	return names
}
