package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/view/overview"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/report"
)

// buildOverviewPage builds the overview as HTML, which keeps all its parts with --compare.
func buildOverviewPage(s *Selection) (report.Document, error) {
	forecast, err := s.forecastBlocks()
	if err != nil {
		return report.Document{}, err
	}
	if s.Query.Compare == "" {
		return overview.Page(&s.Request, nil, forecast), nil
	}
	return s.compare(func(c *tables.Comparison) (report.Document, error) {
		return overview.Page(&s.Request, c, forecast), nil
	})
}

// asPage adds what the reader of a page needs, who has seen neither its command line nor stderr.
func (s *Selection) asPage(d report.Document, r *Report, warnings []analyze.Warning) report.Document {
	var conditions []string
	for _, c := range s.Filter.Where {
		conditions = append(conditions, c.Dimension+"="+c.Value)
	}
	var scope []report.Block
	if d.Title == "" {
		scope = s.DatesLine()
	}
	if conditions != nil {
		scope = append(scope, report.Note("Only calls with "+strings.Join(conditions, ", ")))
	}
	d.Title = cmp.Or(d.Title, r.Short)
	d.Body = slices.Concat(scope, d.Body, overview.PublicWarnings(warnings))
	return d
}

// withoutPaths puts a placeholder for each path, where the answer is meant for other people.
func (q Query) withoutPaths() Query {
	if q.Format != report.HTML && !q.NoText {
		return q
	}
	if len(q.Paths) > 0 {
		q.Paths = []string{"PATH"}
	}
	if len(q.PriceFiles) > 0 {
		q.PriceFiles = []string{"FILE"}
	}
	return q
}

// Publishable returns warnings as an answer may hold them. Without text they lose their place and get
// fixed words, as a message may hold a path too. Stderr has them whole either way.
func (q *Query) Publishable(warnings []analyze.Warning) []analyze.Warning {
	if q.NoText {
		return gate.Public(warnings)
	}
	return warnings
}
