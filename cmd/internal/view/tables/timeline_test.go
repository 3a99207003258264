package tables

import (
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

func TestTimelineKeepsIdleDaysAndCoarsensToFit(t *testing.T) {
	var days []analyze.Group
	for _, day := range []string{"2026-11-01", "2026-11-02", "2026-12-31", ""} {
		days = append(days, analyze.Group{Values: []string{day}, Spend: analyze.Spend{Cost: transcript.Dollar, Priced: true}})
	}
	for _, c := range []struct {
		room, bars         int
		unit, label, first string
	}{
		{61, 61, "day", "Nov 1", "$1.00"},
		{60, 10, "week", "Oct 26", "$1.00"},
		{9, 2, "month", "Nov 2026", "$2.00"},
	} {
		unit, points := CostPoints(days, c.room+axisWidth)
		if unit != c.unit || len(points) != c.bars || points[0].Label != c.label || points[0].Value.String() != c.first {
			t.Errorf("in %d columns: %d bars by %s, the first %v; want %+v", c.room, len(points), unit, points[0], c)
		}
	}
}
