// Package period reads the dates and time zones that flags take.
package period

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// forms lists what [Parse] accepts.
const forms = "2026-12-24, 20261224, 2026-12, 2026-12-24T15:04:05Z (RFC 3339), today, yesterday, " +
	"this-week, last-week, this-month, last-month, 2w, 7d or 12h"

// A Period runs from Start up to, but not including, End.
type Period struct{ Start, End time.Time }

// Parse returns the month, week, day or millisecond that text names, in the zone of now.
func Parse(text string, now time.Time) (Period, error) {
	zone := now.Location()
	if named, ok := byName(text, now); ok {
		return named, nil
	}
	for _, layout := range []string{time.DateOnly, "20060102"} {
		if date, err := time.Parse(layout, text); err == nil {
			return days(date, 0, 1, zone), nil
		}
	}
	if date, err := time.Parse("2006-01", text); err == nil {
		return month(date, 0, zone), nil
	}
	if at, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return instant(at.In(zone)), nil
	}
	if n, ok := count(text, "w"); ok {
		return instant(now.AddDate(0, 0, -7*n)), nil
	}
	if n, ok := count(text, "d"); ok {
		return instant(now.AddDate(0, 0, -n)), nil
	}
	if n, ok := count(text, "h"); ok {
		return instant(now.Add(-time.Duration(n) * time.Hour)), nil
	}
	return Period{}, errors.New("want " + forms)
}

// byName returns the period that a word names. A week begins on Monday.
func byName(word string, now time.Time) (Period, bool) {
	zone, sinceMonday := now.Location(), (int(now.Weekday())+6)%7
	switch word {
	case "today":
		return days(now, 0, 1, zone), true
	case "yesterday":
		return days(now, -1, 0, zone), true
	case "this-week":
		return days(now, -sinceMonday, 7-sinceMonday, zone), true
	case "last-week":
		return days(now, -sinceMonday-7, -sinceMonday, zone), true
	case "this-month":
		return month(now, 0, zone), true
	case "last-month":
		return month(now, -1, zone), true
	}
	return Period{}, false
}

// CheckForm fails on a text that [Parse] refuses at any time and in any zone.
func CheckForm(text string) error {
	_, err := Parse(text, time.Time{})
	return err
}

// count reads a number before a unit. Twenty bits of hours still fit a Duration.
func count(text, unit string) (int, bool) {
	digits, found := strings.CutSuffix(text, unit)
	n, err := strconv.ParseUint(digits, 10, 20)
	return int(n), found && err == nil
}

func instant(at time.Time) Period {
	at = at.Truncate(time.Millisecond)
	return Period{at, at.Add(time.Millisecond)}
}

func days(at time.Time, from, to int, zone *time.Location) Period {
	date := dateOf(at)
	return Period{startOfDay(date.AddDate(0, 0, from), zone), startOfDay(date.AddDate(0, 0, to), zone)}
}

// MonthOf returns the calendar month that holds a moment, in the zone of that moment.
func MonthOf(at time.Time) Period { return month(at, 0, at.Location()) }

// month returns the calendar month that lies so many months after that of at.
func month(at time.Time, offset int, zone *time.Location) Period {
	first := time.Date(at.Year(), at.Month()+time.Month(offset), 1, 0, 0, 0, 0, time.UTC)
	return Period{startOfDay(first, zone), startOfDay(first.AddDate(0, 1, 0), zone)}
}

// dateOf returns the date on the wall calendar, in UTC, where every day is equally long.
func dateOf(at time.Time) time.Time {
	return time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)
}

// startOfDay returns the first moment in zone that has the date of date. Where clocks change at
// midnight, that hour is missing or comes twice, and time.Date may give either side.
func startOfDay(date time.Time, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if dateOf(start).Before(dateOf(date)) {
		_, start = start.ZoneBounds()
	}
	if before := start.Add(-time.Second); dateOf(before).Equal(dateOf(date)) {
		hour, minute, second := before.Clock()
		start = before.Add(-time.Duration(hour*3600+minute*60+second) * time.Second)
	}
	return start
}

// WholeDays reports whether p starts and ends where days do.
func (p Period) WholeDays() bool {
	zone := p.Start.Location()
	return p.Start.Equal(startOfDay(p.Start, zone)) && p.End.Equal(startOfDay(p.End, zone))
}

// Previous returns the equally long period that ends where p starts. Whole calendar months are
// counted as months, so that all of March comes before April. Whole days are counted as days, so
// that a change of clocks does not shift the period by an hour.
func (p Period) Previous() Period {
	zone := p.Start.Location()
	if !p.WholeDays() {
		return Period{time.UnixMilli(2*p.Start.UnixMilli() - p.End.UnixMilli()).In(zone), p.Start}
	}
	first, next := dateOf(p.Start), dateOf(p.End)
	if first.Day() == 1 && next.Day() == 1 {
		months := (next.Year()-first.Year())*12 + int(next.Month()-first.Month())
		return Period{startOfDay(first.AddDate(0, -months, 0), zone), p.Start}
	}
	length := (next.Unix() - first.Unix()) / (24 * 3600)
	return days(p.Start, -int(length), 0, zone)
}
