package analyze

import (
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// Where clocks change at midnight, the edge of a day may be out by as much as clockChange.
const clockChange = 2 * time.Hour

// A period is a way of cutting local time. It returns the period around a moment, and its name.
type period func(at time.Time) (start, end time.Time, name string)

func periodNamed(name string) period {
	day := func(at time.Time, offset int) time.Time {
		return time.Date(at.Year(), at.Month(), at.Day()+offset, 0, 0, 0, 0, at.Location())
	}
	switch name {
	case "hour":
		return func(at time.Time) (time.Time, time.Time, string) {
			// Counting back, not time.Date, keeps apart the two hours that share a name when clocks go back.
			start := at.Truncate(time.Minute).Add(-time.Duration(at.Minute()) * time.Minute)
			return start, start.Add(time.Hour), start.Format(time.RFC3339)
		}
	case "day":
		return func(at time.Time) (time.Time, time.Time, string) {
			return day(at, 0), day(at, 1), at.Format(time.DateOnly)
		}
	case "week":
		return func(at time.Time) (time.Time, time.Time, string) {
			sinceMonday := (int(at.Weekday()) + 6) % 7
			monday := time.Date(at.Year(), at.Month(), at.Day()-sinceMonday, 0, 0, 0, 0, time.UTC)
			return day(at, -sinceMonday), day(at, 7-sinceMonday), monday.Format(time.DateOnly)
		}
	case "month":
		return func(at time.Time) (time.Time, time.Time, string) {
			start := day(at, 1-at.Day())
			return start, time.Date(at.Year(), at.Month()+1, 1, 0, 0, 0, 0, at.Location()), at.Format("2006-01")
		}
	}
	return nil
}

// valuer remembers the last period, since neighbouring calls nearly always share it.
func (cut period) valuer(zone *time.Location) Valuer {
	var from, to transcript.Time
	var name string
	return func(e *ledger.Entry) string {
		if e.Call.Time == 0 {
			return ""
		}
		if e.Call.Time < from || e.Call.Time >= to {
			at := time.UnixMilli(int64(e.Call.Time)).In(zone)
			var start, end time.Time
			start, end, name = cut(at)
			if zoneStart, zoneEnd := at.ZoneBounds(); zoneStart.After(start.Add(-clockChange)) ||
				!zoneEnd.IsZero() && zoneEnd.Before(end.Add(clockChange)) {
				start, end = at.Truncate(time.Minute), at.Truncate(time.Minute).Add(time.Minute)
			}
			from, to = transcript.Time(start.UnixMilli()), transcript.Time(end.UnixMilli())
		}
		return name
	}
}

// periodTest returns the test that passes only outlines which reach into one of some days, weeks or
// months, so that asking for one day reads only that day's families. It is nil where outlines cannot tell.
func periodTest(dimension string, names []string, zone *time.Location) ledger.Test {
	cut := periodNamed(dimension)
	// The names of hours hold the zone's offset, so they do not sort as their times do.
	if cut == nil || dimension == "hour" || slices.ContainsFunc(names, func(name string) bool { return name == "" || strings.Contains(name, "*") }) {
		return nil
	}
	// The margin is for clocks that go back across midnight.
	nameAt := func(at transcript.Time, margin time.Duration) string {
		_, _, name := cut(time.UnixMilli(int64(at)).Add(margin).In(zone))
		return name
	}
	return func(o *transcript.Outline) bool {
		first, last := nameAt(o.First, -clockChange), nameAt(o.Last, clockChange)
		return o.Undated || slices.ContainsFunc(names, func(name string) bool { return first <= name && name <= last })
	}
}
