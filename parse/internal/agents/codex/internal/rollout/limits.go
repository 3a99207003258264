package rollout

import (
	"bytes"
	"cmp"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// accountLimit is the limit_id of the account's own meters, and stands for it in files that give none.
const accountLimit = "codex"

// A limitReading is a decoded rate_limits object. Every token_count has one, and since a meter moves
// by whole points, most repeat the one before byte for byte and need no decoding.
type limitReading struct {
	object   []byte
	id, plan string
	meters   []transcript.Limit
	// relative is true if a reset is given as a time from now, so that the same bytes mean another one.
	relative bool
}

// noticeLimits records the meters of a token_count. It must follow the call that the line logs.
func (p *parser) noticeLimits(r *record) {
	object, reading := r.event.limits, &p.limits
	if len(object) == 0 {
		return
	}
	if reading.relative || !bytes.Equal(object, reading.object) {
		reading.decode(object, r.time)
	}
	// The reading came with a reply, whose tools may have run for long before this line was written.
	at, calls := r.time, p.thread.Calls
	if len(calls) > p.Billing.Metered {
		at = calls[len(calls)-1].Time
	}
	p.Billing.Metered = len(calls)
	p.thread.AddLimits(at, reading.meters...)
}

// decode names each meter by the limit_id and its window. Its slot says nothing: the weekly one can
// move to "primary".
func (l *limitReading) decode(object []byte, logged transcript.Time) {
	l.object, l.meters, l.relative = append(l.object[:0], object...), l.meters[:0], false
	var id, plan []byte
	c := jsonl.NewCursor(object)
	for key := range c.Fields() {
		switch string(key) {
		case "limit_id":
			id = c.Word()
		case "plan_type":
			plan = c.Word()
		case "primary", "secondary":
			l.decodeMeter(c, logged)
		}
	}
	if string(id) != l.id || string(plan) != l.plan {
		l.id, l.plan = string(id), string(plan)
	}
	for i := range l.meters {
		l.meters[i].Name, l.meters[i].Plan = cmp.Or(l.id, accountLimit), l.plan
	}
}

// decodeMeter reads one slot, which is null on a plan that runs on credits. Each generation of the
// client spells the reset in its own way.
func (l *limitReading) decodeMeter(c *jsonl.Cursor, logged transcript.Time) {
	const second = 1000
	meter, isRead := transcript.Limit{EveryCall: true}, false
	for key := range c.Fields() {
		switch name, isNumber := string(key), c.Peek() == jsonl.KindNumber; {
		case name == "used_percent" && isNumber:
			meter.UsedPercent, isRead = c.Float(), true
		case name == "window_minutes":
			meter.WindowMinutes = int(format.Size(c.OptionalInt()))
		case name == "resets_at" && isNumber:
			meter.Resets = format.PlausibleTime(c.OptionalInt() * second)
		case name == "resets_at" && c.Peek() == jsonl.KindString:
			meter.Resets = format.PlausibleTime(c.Time())
		case name == "resets_in_seconds" && isNumber:
			meter.Resets, l.relative = format.PlausibleTime(int64(logged)+c.OptionalInt()*second), true
		}
	}
	if isRead {
		l.meters = append(l.meters, meter)
	}
}
