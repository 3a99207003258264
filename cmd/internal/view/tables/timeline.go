package tables

import (
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const (
	// ChartLines is the height of a chart of costs.
	ChartLines = 4
	// axisWidth is room enough for the highest cost and the axis.
	axisWidth = 12
)

// A timeUnit is what one bar of the chart stands for.
type timeUnit struct {
	name, label string
	// start returns the first day of the unit that holds a day.
	start func(day time.Time) time.Time
}

func timeUnits() []timeUnit {
	return []timeUnit{
		{"day", "Jan 2", func(day time.Time) time.Time { return day }},
		{"week", "Jan 2", func(day time.Time) time.Time { return day.AddDate(0, 0, -(int(day.Weekday())+6)%7) }},
		{"month", "Jan 2006", func(day time.Time) time.Time { return day.AddDate(0, 0, 1-day.Day()) }},
	}
}

// CostPoints returns a bar for every day, idle ones too, or for every week or month where days would
// not fit the width. Where even months would not, it keeps the latest.
func CostPoints(days []analyze.Group, width int) (unit string, points []report.Point) {
	for _, u := range timeUnits() {
		var whole bool
		if points, whole = u.points(days, max(width-axisWidth, 2)); whole {
			return u.name, points
		}
	}
	return "month, latest months", points
}

func (u *timeUnit) points(days []analyze.Group, room int) (points []report.Point, whole bool) {
	costs := map[time.Time]transcript.Money{}
	var starts []time.Time
	for i := range days {
		if day, err := time.Parse(time.DateOnly, days[i].Values[0]); err == nil && days[i].Priced {
			starts = append(starts, u.start(day))
			costs[u.start(day)] += days[i].Cost
		}
	}
	if starts == nil {
		return nil, true
	}
	at := starts[len(starts)-1]
	for ; !at.Before(starts[0]) && len(points) < room; at = u.start(at.AddDate(0, 0, -1)) {
		points = append(points, report.Point{Label: at.Format(u.label), Value: report.Money(costs[at])})
	}
	slices.Reverse(points)
	return points, at.Before(starts[0])
}
