package cmd

import (
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/report"
)

// explainNoMatch helps with an empty answer, by naming what a condition could have been.
func (a *app) explainNoMatch(q *query) {
	const mostSuggestions = 8
	all, err := q.ledger.Select(analyze.Filter{})
	if err != nil {
		return
	}
	for _, c := range q.filter.Where {
		alone, err := q.ledger.Select(analyze.Filter{Where: []analyze.Condition{c}})
		if err != nil || alone.Totals().Sessions > 0 {
			continue
		}
		groups, _ := all.Group(c.Dimension) // Select has just accepted the dimension.
		var values []string
		for i := range groups {
			if value := groups[i].Values[0]; value != "" && len(values) < mostSuggestions {
				values = append(values, value)
			}
		}
		if values != nil {
			a.remark("no call has %s=%s; some have %s", c.Dimension, c.Value, report.Text(strings.Join(values, ", ")))
		}
	}
}

// explainEmpty says where convo looked, if it found nothing there.
func (a *app) explainEmpty(loaded *parse.Result) {
	for _, t := range loaded.Transcripts {
		if len(t.Threads) > 0 {
			return
		}
	}
	places := "There is no home folder to look in."
	if len(loaded.Searched) > 0 {
		places = "It looked in:\n  " + strings.Join(loaded.Searched, "\n  ")
	}
	a.remark("found no transcripts. %s\nName a file or folder to read, or try `convo --demo` to see sample data.", places)
}
