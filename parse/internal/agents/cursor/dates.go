package cursor

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A dateReader reads the dates of one file, in whichever way a spreadsheet has spelt them. A time that
// names no zone is in UTC, as it was exported.
type dateReader struct {
	// clock finds the time of day and its zone, and numeric a day and a month in either order before a year.
	clock, numeric *regexp.Regexp
	// dayFirst and monthFirst say that some date in the file can only be read in that order.
	dayFirst, monthFirst bool
}

func newDateReader(rows []row) *dateReader {
	d := &dateReader{
		clock:   regexp.MustCompile(`(?i)(?:T|,?\s+(?:at\s+)?)(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*([AP]M)?\s*(?:Z|UTC|GMT)?\s*([+-]\d\d(?::?\d\d)?)?$`),
		numeric: regexp.MustCompile(`^(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d\d)\b`),
	}
	for i := range rows {
		if parts := d.numeric.FindStringSubmatch(rows[i].cells[columnDate]); parts != nil {
			d.dayFirst, d.monthFirst = d.dayFirst || isNoMonth(parts[1]), d.monthFirst || isNoMonth(parts[3])
		}
	}
	return d
}

func isNoMonth(number string) bool {
	n, _ := strconv.Atoi(number) // It is made of digits.
	return n > 12
}

var errBadDate = errors.New("the Date is not like 2026-06-01T16:06:40Z or another usual spelling, so the row counts without it")

// An ambiguousDateError is one whose day and month can be read in either order.
type ambiguousDateError string

func (a ambiguousDateError) Error() string {
	return fmt.Sprintf("the date %s is ambiguous: nothing in the file shows whether the day or the month comes first, so rows with such dates "+
		"are left out; save the dates as 2026-06-01 16:06:40, or use the export as it was downloaded", string(a))
}

// read returns a row's time, and whether the cell gives the time of day.
func (d *dateReader) read(cell string) (at transcript.Time, timed bool, err error) {
	cell = strings.Join(strings.Fields(strings.TrimPrefix(cell, "'")), " ")
	if days, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil && len(cell) != len("20060102") {
		return serialTime(days)
	}
	var sinceMidnight time.Duration
	if parts := d.clock.FindStringSubmatch(cell); parts != nil {
		cell, timed = strings.TrimSuffix(cell, parts[0]), true
		if sinceMidnight, err = clockTime(parts[1], parts[2], parts[3]); err != nil {
			return 0, false, err
		}
	}
	day, err := d.day(cell)
	if err != nil {
		return 0, false, err
	}
	return usable(day.Add(sinceMidnight).UnixMilli(), timed)
}

// usable refuses a time from before Cursor existed, which a misread year would give.
func usable(millis int64, timed bool) (transcript.Time, bool, error) {
	const year2023 = 1_672_531_200_000
	if at := format.PlausibleTime(millis); at >= year2023 {
		return at, timed, nil
	}
	return 0, false, errBadDate
}

// serialTime reads a spreadsheet's own form of a date: the days since the end of 1899. It is taken to
// the nearest second, as it is usually saved with too few decimals for more.
func serialTime(days float64) (transcript.Time, bool, error) {
	const daysTo1970, secondsPerDay = 25569, 86_400
	return usable(int64(format.TimeOfMillis(math.Round((days-daysTo1970)*secondsPerDay)*1000)), days != math.Trunc(days))
}

// clockTime returns the time since midnight in UTC. half is AM, PM or empty.
func clockTime(clock, half, offset string) (time.Duration, error) {
	layout := "15:04"
	if half != "" {
		layout = "3:04"
	}
	if strings.Count(clock, ":") == 2 {
		layout += ":05"
	}
	if half != "" {
		layout += "PM"
	}
	offset = (strings.Replace(offset, ":", "", 1) + "+0000"[min(len(offset), len("+00")):])[:len("+0000")]
	at, err := time.Parse(layout+" -0700", clock+strings.ToUpper(half)+" "+offset)
	if err != nil {
		return 0, errBadDate
	}
	return at.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)), nil
}

func (d *dateReader) day(date string) (time.Time, error) {
	if parts := d.numeric.FindStringSubmatch(date); parts != nil && parts[0] == date {
		day, month, year := parts[1], parts[3], parts[4]
		switch known := d.dayFirst != d.monthFirst; {
		case isNoMonth(day) || strings.TrimLeft(day, "0") == strings.TrimLeft(month, "0"):
		case isNoMonth(month) || known && d.monthFirst:
			day, month = month, day
		// Wherever dates are written with dots, the day comes first.
		case !known && parts[2] != ".":
			return time.Time{}, ambiguousDateError(date)
		}
		date = "20"[:4-len(year)] + year + " " + month + " " + day
	}
	words := strings.Join(strings.FieldsFunc(date, func(r rune) bool { return strings.ContainsRune(" ,./-", r) }), " ")
	for _, layout := range [...]string{
		"2006 1 2", "20060102", "2006 Jan 2", "2 Jan 2006", "2 Jan 06", "2 January 2006", "Jan 2 2006", "Jan 2 06", "January 2 2006",
		"Mon 2 Jan 2006", "Mon Jan 2 2006", "Monday 2 January 2006", "Monday January 2 2006",
	} {
		if day, err := time.Parse(layout, words); err == nil {
			return day, nil
		}
	}
	return time.Time{}, errBadDate
}
