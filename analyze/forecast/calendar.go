package forecast

import "time"

// A day is a date on the wall calendar, counted from 1970, so that a change of clocks cannot shift it.
type day int

const dayLength = 24 * time.Hour

func dayOf(at time.Time) day {
	midnight := time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)
	return day(midnight.Unix() / int64(dayLength.Seconds()))
}

// date returns the day's midnight in UTC.
func (d day) date() time.Time { return time.Date(1970, time.January, 1+int(d), 0, 0, 0, 0, time.UTC) }

// A dayKind is one of the two kinds of day, each of which has a pace of its own.
type dayKind int

const (
	weekday dayKind = iota
	weekend
	dayKinds
)

func (d day) kind() dayKind {
	if name := d.date().Weekday(); name == time.Saturday || name == time.Sunday {
		return weekend
	}
	return weekday
}

// A calendar places one moment in its month.
type calendar struct {
	// The month runs from first up to, but not including, end.
	first, end day
	// today is the first day that is not over, and elapsed is the share of it that is.
	today   day
	elapsed float64
	// The pace is measured on the days from paceFrom up to today.
	paceFrom day
}

// newCalendar returns the calendar for what is known from the moment begin to the end of the millisecond at.
func newCalendar(begin, at time.Time) calendar {
	first, next := dayOf(at)-day(at.Day()-1), at.Add(time.Millisecond)
	hour, minute, _ := next.Clock()
	c := calendar{
		first: first, end: dayOf(first.date().AddDate(0, 1, 0)),
		today: dayOf(next), elapsed: float64(hour*60+minute) / dayLength.Minutes(),
	}
	c.paceFrom = min(c.today, max(dayOf(begin), min(c.first, c.today-usualPaceDays)))
	return c
}

// left returns the share of a day that is still to come.
func (c *calendar) left(d day) float64 {
	switch {
	case d < c.today:
		return 0
	case d == c.today:
		return 1 - c.elapsed
	default:
		return 1
	}
}

// daysLeft counts the days of each kind that the month still has.
func (c *calendar) daysLeft() (left [dayKinds]float64) {
	for d := c.today; d < c.end; d++ {
		left[d.kind()] += c.left(d)
	}
	return left
}
