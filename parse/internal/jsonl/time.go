package jsonl

import (
	"strings"
	"time"
)

// Time consumes a value and returns the time that [ParseTime] finds in it as milliseconds since
// 1970, or 0 if it holds none.
func (c *Cursor) Time() int64 {
	s := c.String()
	// Nearly every time is in the standard form, which is read without a copy.
	var standard time.Time
	if standard.UnmarshalText(s.Raw) == nil && !standard.IsZero() {
		return standard.UnixMilli()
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
