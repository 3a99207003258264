package query

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/report"
)

// explainNoMatch helps with an empty answer, by naming the values that a condition could have had.
func (s *Selection) explainNoMatch() (remarks []string) {
	const mostSuggestions = 8
	all := s.Data.whole()
	for _, c := range s.Filter.Where {
		alone, err := s.Data.Pick(analyze.Filter{Where: []analyze.Condition{c}})
		if err != nil || alone.Totals().Sessions > 0 {
			continue
		}
		groups, _ := all.Group(c.Dimension) // Pick has just accepted the dimension.
		var values []string
		for i := range groups {
			if value := groups[i].Values[0]; value != "" && len(values) < mostSuggestions {
				values = append(values, value)
			}
		}
		if values != nil {
			remarks = append(remarks, fmt.Sprintf("no call has %s=%s; some have %s", c.Dimension, c.Value, report.Text(strings.Join(values, ", "))))
		}
	}
	if remarks == nil && s.Filter.Turn != nil {
		return s.explainNoTurn()
	}
	return remarks
}

// explainNoTurn speaks where the turn is the only reason for an empty answer.
func (s *Selection) explainNoTurn() []string {
	filter, q := s.Filter, s.Query
	filter.Turn, q.Turn = nil, nil
	if others, err := s.Data.Pick(filter); err != nil || others.Totals().Sessions == 0 {
		return nil
	}
	return []string{fmt.Sprintf("no picked call is in turn %d; to list the turns, run: %s", *s.Filter.Turn, q.related([]string{"turns"}, s.Data.Reader.Parse.OS))}
}

// explainEmpty says where convo looked, if it found nothing there.
func (d *Data) explainEmpty() []string {
	if !d.Ledger.IsEmpty() {
		return nil
	}
	places := "There is no home folder to look in."
	if len(d.Searched) > 0 {
		places = "It looked in:\n  " + strings.Join(d.mainPlaces(), "\n  ")
	}
	remedy := "Name a file or folder to read, or try `convo --demo` to see sample data."
	if d.Reader.runner.NoPaths {
		remedy = "Other folders can be added to `roots` in config.toml."
	}
	return []string{"found no transcripts. " + places + "\n" + remedy}
}

// mainPlaces shortens the agents' many folders to a few, beginning with those that exist. Paths that
// the user named are all kept.
func (d *Data) mainPlaces() []string {
	const most = 6
	if len(d.Reader.Parse.Paths) > 0 || len(d.Searched) <= most+1 {
		return d.Searched
	}
	var present, absent []string
	for _, place := range d.Searched {
		if _, err := os.Stat(place); err == nil {
			present = append(present, place)
		} else {
			absent = append(absent, place)
		}
	}
	slices.Sort(absent)
	return append(append(present, absent...)[:most], fmt.Sprintf("and %d more places, which `convo doctor --all` lists", len(d.Searched)-most))
}
