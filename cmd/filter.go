package cmd

import (
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// filter returns the filter that the flags describe. Its errors are all wrong usage.
func (a *app) filter() (analyze.Filter, error) {
	var filter analyze.Filter
	dates, err := a.dates()
	if err != nil {
		return filter, err
	}
	// A zero bound is an open one, so the first moment of 1970 steps aside.
	if a.flags.since != "" {
		filter.Since = max(1, transcript.Time(dates.Start.UnixMilli()))
	}
	if a.flags.until != "" {
		filter.Until = max(1, transcript.Time(dates.End.UnixMilli()-1))
	}
	if filter.Where, err = a.conditions(); err != nil {
		return filter, err
	}
	// An empty ledger finds a wrong dimension or bucket before anything is read.
	_, err = pick(analyze.New(nil, analyze.Options{}), filter)
	return filter, err
}

// dates returns the span of --since and --until. Without --until it ends now.
func (a *app) dates() (period.Period, error) {
	f, now := &a.flags, a.now()
	span := period.Period{End: now}
	if f.since != "" {
		since, err := period.Parse(f.since, now)
		if err != nil {
			return span, usageErrorf("--since: %v", err)
		}
		span.Start = since.Start
	}
	if f.until != "" {
		until, err := period.Parse(f.until, now)
		if err != nil {
			return span, usageErrorf("--until: %v", err)
		}
		if span.End = until.End; f.since != "" && !span.Start.Before(span.End) {
			return span, usageErrorf("--since %s is after --until %s", f.since, f.until)
		}
	}
	return span, nil
}

func (a *app) conditions() ([]analyze.Condition, error) {
	var conditions []analyze.Condition
	for _, flag := range a.flags.dimensionFlags() {
		for _, value := range flag.values {
			conditions = append(conditions, analyze.Condition{Dimension: flag.name, Value: value})
		}
	}
	for _, text := range a.flags.where {
		dimension, value, found := strings.Cut(text, "=")
		if !found {
			return nil, usageErrorf("--where %q: want DIMENSION=VALUE, where DIMENSION is %s", text, view.OneOf(analyze.Dimensions()))
		}
		conditions = append(conditions, analyze.Condition{Dimension: dimension, Value: value})
	}
	for _, c := range conditions {
		if c.Dimension == "agent" && !strings.Contains(c.Value, "*") && !slices.Contains(parse.Agents(), strings.ToLower(c.Value)) {
			return nil, usageErrorf("there is no agent %q; use %s", c.Value, view.OneOf(parse.Agents()))
		}
	}
	return conditions, nil
}

// A listFlag is a flag that may be given several times.
type listFlag struct {
	name   string
	values []string
}

// dimensionFlags lists the flags that are short for --where NAME=VALUE.
func (f *flags) dimensionFlags() []listFlag {
	return []listFlag{
		{"agent", f.agents}, {"project", f.projects}, {"branch", f.branches}, {"model", f.models}, {"session", f.sessions},
	}
}

// pick selects from a ledger. What goes wrong there, such as an ambiguous id, is wrong usage.
func pick(ledger *analyze.Ledger, filter analyze.Filter) (*analyze.View, error) {
	picked, err := ledger.Select(filter)
	if err != nil {
		return nil, &exitError{exitUsage, err}
	}
	return picked, nil
}
