package format

import (
	"strconv"
	"time"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// RecordTime consumes the time of a record. The user is warned of one that cannot be used.
func RecordTime(c *jsonl.Cursor) transcript.Time {
	logged := c.Peek() != jsonl.KindNull
	at := PlausibleTime(c.Time())
	if logged && at == 0 {
		c.NoteBadTime()
	}
	return at
}

// UUIDTime returns the time inside a version 7 UUID, or 0 for any other id.
func UUIDTime(id string) transcript.Time {
	if len(id) != 36 || id[8] != '-' || id[14] != '7' {
		return 0
	}
	ms, err := strconv.ParseUint(id[:8]+id[9:13], 16, 48)
	if err != nil {
		return 0
	}
	return PlausibleTime(int64(ms))
}

// PlausibleTime returns ms since 1970 as a time, or 0 (unknown) outside the years 2000 to 2199.
func PlausibleTime(ms int64) transcript.Time {
	const year2000, year2200 = 946_684_800_000, 7_258_118_400_000
	if ms < year2000 || ms >= year2200 {
		return 0
	}
	return transcript.Time(ms)
}

// TimeOfMillis is [PlausibleTime] for a number that may have a fraction, or be of any size.
func TimeOfMillis(ms float64) transcript.Time { return PlausibleTime(boundedMillis(ms)) }

// ElapsedMillis returns a logged length of time. One that is nil or negative is unknown.
func ElapsedMillis(ms *float64) transcript.Elapsed {
	if ms == nil {
		return 0
	}
	return transcript.Millis(boundedMillis(*ms))
}

func boundedMillis(ms float64) int64 {
	const beyondAnyDate = 1e15
	return int64(min(max(ms, -1), beyondAnyDate))
}

// A Timestamp is a field that holds a time in RFC 3339.
type Timestamp string

// Exact returns the time with all its digits, or the zero time.
func (s Timestamp) Exact() time.Time { return jsonl.ParseTime(string(s)) }

// Time returns the time, or 0 if it is missing or cannot be used.
func (s Timestamp) Time() transcript.Time { return PlausibleTime(s.Exact().UnixMilli()) }

// IsBad reports whether a time was logged that cannot be used, of which the user is to be warned.
func (s Timestamp) IsBad() bool { return s != "" && s.Time() == 0 }
