package rollout

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// accountLimit is the limit_id of the account's own meters, and stands for it in files that give none.
const accountLimit = "codex"

// A limitReading is the latest rate_limits object that states a meter. Every token_count has one and
// only the last of each limit_id matters, so it is decoded when the id changes or the parser stops.
type limitReading struct {
	id     string
	object []byte
	time   transcript.Time
}

func (p *parser) noticeLimits(r *record) {
	object := r.event.limits
	// A meter moves by whole points, so most readings repeat the one before.
	if len(object) > 0 && bytes.Equal(object, p.limits.object) {
		p.limits.time = r.time
		return
	}
	if !bytes.Contains(object, []byte("used_percent")) {
		return
	}
	var id []byte
	if bytes.Contains(object, []byte("limit_id")) {
		id = jsonl.NewCursor(object).Field("limit_id").Word()
	}
	if string(id) != p.limits.id {
		p.storeLimits()
		p.limits.id = string(id)
	}
	p.limits.object, p.limits.time = append(p.limits.object[:0], object...), r.time
}

// storeLimits replaces the thread's meters of one limit_id with those of the latest reading. A meter
// is named by that id and its window. Its slot says nothing: the weekly one can move to "primary".
func (p *parser) storeLimits() {
	reading := p.limits
	if p.limits = (limitReading{}); reading.object == nil {
		return
	}
	name := cmp.Or(reading.id, accountLimit)
	limits := slices.DeleteFunc(p.thread.Limits, func(l transcript.Limit) bool { return l.Name == name })
	for _, slot := range [...]string{"primary", "secondary"} {
		window := *jsonl.NewCursor(reading.object).Field(slot)
		if used := window.Field("used_percent"); used.Peek() == jsonl.KindNumber {
			limits = append(limits, transcript.Limit{
				Name: name, Time: reading.time, UsedPercent: used.Float(),
				WindowMinutes: int(window.Field("window_minutes").OptionalInt()), Resets: resetTime(window, reading.time),
			})
		}
	}
	p.thread.Limits = limits
}

// resetTime returns when a window resets, which each generation spells in its own way.
func resetTime(window jsonl.Cursor, logged transcript.Time) transcript.Time {
	const second = 1000
	at, in := window.Field("resets_at"), window.Field("resets_in_seconds")
	switch {
	case at.Peek() == jsonl.KindString:
		return format.PlausibleTime(at.Time())
	case in.Peek() == jsonl.KindNumber:
		return format.PlausibleTime(int64(logged) + in.OptionalInt()*second)
	}
	return format.PlausibleTime(at.OptionalInt() * second)
}
