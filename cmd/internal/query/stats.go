package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/convo/convo/cmd/internal/view/overview"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/report"
)

// overviewWidth is the room that the overview takes where no terminal sets a limit.
const overviewWidth = 80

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
		return tables.ComparisonFields(statsDimensions(q))
	}
	return tables.BreakdownFields(statsDimensions(q))
}

func buildStats(_ context.Context, s *Selection) (report.Document, error) {
	switch q := &s.Query; {
	case q.Format == report.HTML && len(q.By) == 0:
		return buildOverviewPage(s)
	case q.Compare != "":
		return s.compare(func(c *tables.Comparison) (report.Document, error) { return c.Breakdown(statsDimensions(q)) })
	case len(q.By) > 0:
		return tables.Breakdown(&s.Request, statsDimensions(q))
	default:
		s.Width = cmp.Or(q.Width, overviewWidth)
		return overview.Document(&s.Request)
	}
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
