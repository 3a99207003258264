package tables

import (
	"cmp"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// PageDays is how many of the latest days a page lists.
const PageDays = 240

// DayCard charts the days and lists them. anchor, unless it is nil, gives the subpage of a date.
func DayCard(r *view.Request, days []analyze.Group, anchor func(day string) string) []report.Block {
	if len(days) == 0 {
		return nil
	}
	unit, points := CostPoints(days, axisWidth+PageDays)
	label, listed := "Each day", days[max(0, len(days)-PageDays):]
	if len(listed) < len(days) {
		label = "The latest " + view.Counted(len(listed), "day")
	}
	columns := append(GroupColumns(r.IDs, "day"), view.BarColumn(1, listed, GroupCost))
	var peak []report.Block
	if anchor != nil {
		columns = view.Linking(columns, "day", func(g *analyze.Group) string { return anchor(g.Values[0]) })
		if top := slices.MaxFunc(days, func(a, b analyze.Group) int { return cmp.Compare(a.Cost, b.Cost) }); top.Priced && top.Values[0] != "" {
			peak = append(peak, report.Line(view.Sentence("The most expensive day was %, at %.", columns[0].Cell(&top), view.Cost(&top.Spend))...))
		}
		if unit == "day" {
			linkDays(points, days, anchor)
		}
	}
	list := report.Fold([]report.Cell{report.Text(label)}, report.TableOf(columns, listed).Block())
	return view.Titled("Cost by "+unit, slices.Concat([]report.Block{report.Chart(ChartLines, points)}, peak, []report.Block{list})...)
}

// linkDays links the bars of a chart that has one for each day from the first that has a price.
func linkDays(points []report.Point, days []analyze.Group, anchor func(day string) string) {
	for i := range days {
		if first, err := time.Parse(time.DateOnly, days[i].Values[0]); err == nil && days[i].Priced {
			for n := range points {
				points[n].Value = points[n].Value.Linked(anchor(first.AddDate(0, 0, n).Format(time.DateOnly)))
			}
			return
		}
	}
}
