package query

import (
	"fmt"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/report"
)

// explainNoMatch helps with an empty answer, by naming the values that a condition could have had.
func (s *Selection) explainNoMatch() (remarks []string) {
	const mostSuggestions = 8
	all := s.Data.Whole()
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
	return remarks
}

// explainEmpty says where convo looked, if it found nothing there.
func (d *Data) explainEmpty() []string {
	if !d.Ledger.IsEmpty() {
		return nil
	}
	places := "There is no home folder to look in."
	if len(d.Searched) > 0 {
		places = "It looked in:\n  " + strings.Join(d.Searched, "\n  ")
	}
	return []string{"found no transcripts. " + places + "\nName a file or folder to read, or try `convo --demo` to see sample data."}
}
