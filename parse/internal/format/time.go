package format

import (
	"strconv"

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
