package jsonl

import (
	"strings"
	"time"
)

// Time consumes a value and returns the time that [ParseTime] finds in it as milliseconds since
// 1970, or 0 if it holds none.
func (c *Cursor) Time() int64 {
	s := c.String()
	if ms, ok := usualTime(s.Raw); ok {
		return ms
	}
	const longest = 64
	if t := ParseTime(string(s.Append(nil, longest))); !t.IsZero() {
		return t.UnixMilli()
	}
	return 0
}

// ParseTime reads RFC 3339, and the spellings of it that scripts and databases write. It returns the
// zero time for anything else, such as a time that names no zone.
func ParseTime(text string) time.Time {
	text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, zone := range [...]string{"Z07:00", "Z0700", "Z07"} {
		if t, err := time.Parse("2006-01-02T15:04:05"+zone, text); err == nil {
			return t
		}
	}
	return time.Time{}
}

// NoteBadTime records that the record has a time which cannot be used. That is no fault.
func (c *Cursor) NoteBadTime() { c.badTime = true }

// BadTime reports whether [Cursor.NoteBadTime] was called.
func (c *Cursor) BadTime() bool { return c.badTime }

// usualTime reads the shape 2026-12-24T09:30:00.000Z in this century, where every fourth year leaps.
func usualTime(b []byte) (ms int64, ok bool) {
	if len(b) != 24 || b[0] != '2' || b[1] != '0' || b[4] != '-' || b[7] != '-' || b[10] != 'T' ||
		b[13] != ':' || b[16] != ':' || b[19] != '.' || b[22]-'0' > 9 || b[23] != 'Z' {
		return 0, false
	}
	year, month, day := twoDigits(b[2], b[3]), twoDigits(b[5], b[6]), twoDigits(b[8], b[9])
	hour, minute, second := twoDigits(b[11], b[12]), twoDigits(b[14], b[15]), twoDigits(b[17], b[18])
	hundredths := twoDigits(b[20], b[21])
	if year > 99 || month < 1 || month > 12 || hour > 23 || minute > 59 || second > 59 || hundredths > 99 {
		return 0, false
	}
	// The 29th of February is left to the general path.
	if day < 1 || day > daysBefore[month]-daysBefore[month-1] {
		return 0, false
	}
	const daysTo2000 = 10_957
	days := daysTo2000 + year*365 + (year+3)/4 + daysBefore[month-1] + day - 1
	if year%4 == 0 && month > 2 {
		days++
	}
	return (((days*24+hour)*60+minute)*60+second)*1000 + hundredths*10 + int64(b[22]-'0'), true
}

var daysBefore = [13]int64{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// twoDigits returns a number above 99 unless both bytes are digits.
func twoDigits(tens, ones byte) int64 {
	if tens-'0' > 9 || ones-'0' > 9 {
		return 100
	}
	return int64(tens-'0')*10 + int64(ones-'0')
}
