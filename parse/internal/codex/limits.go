package codex

import (
	"bytes"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// loggedLimits is the latest rate_limits object that states a limit. Every token_count has one and
// only the last matters, so it is decoded when the parser stops.
type loggedLimits struct {
	object []byte
	time   transcript.Time
}

func (p *rollout) noticeLimits(r *record) {
	if bytes.Contains(r.event.limits, []byte("used_percent")) {
		p.limits = loggedLimits{object: append(p.limits.object[:0], r.event.limits...), time: r.time}
	}
}

func (p *rollout) settleLimits() {
	logged := p.limits
	if p.limits = (loggedLimits{}); logged.object == nil {
		return
	}
	p.thread.Limits = nil
	for _, name := range [...]string{"primary", "secondary"} {
		window := *field(*jsonl.NewCursor(logged.object), name)
		if used := field(window, "used_percent"); used.Peek() == jsonl.KindNumber {
			p.thread.Limits = append(p.thread.Limits, transcript.Limit{
				Name: name, Time: logged.time, UsedPercent: used.Float(),
				WindowMinutes: int(integer(field(window, "window_minutes"))), Resets: resetTime(window, logged.time),
			})
		}
	}
}

// resetTime returns when a window resets, which each generation spells in its own way.
func resetTime(window jsonl.Cursor, logged transcript.Time) transcript.Time {
	const second = 1000
	at, in := field(window, "resets_at"), field(window, "resets_in_seconds")
	switch {
	case at.Peek() == jsonl.KindString:
		return format.PlausibleTime(at.Time())
	case in.Peek() == jsonl.KindNumber:
		return format.PlausibleTime(int64(logged) + integer(in)*second)
	}
	return format.PlausibleTime(integer(at) * second)
}
