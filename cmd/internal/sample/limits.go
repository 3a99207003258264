package sample

import (
	"fmt"
	"slices"
	"time"

	"github.com/convo/convo/parse/transcript"
)

const cent transcript.Money = 10_000_000

// A subscription is the provider's side of a plan: two limits that follow list prices.
type subscription struct {
	short, weekly limit
	// elsewhere is what another machine uses, in order of time.
	elsewhere []charge
}

// A charge is the cost of a call, or of some work elsewhere.
type charge struct {
	at      time.Time
	cost    transcript.Money
	session *session
}

// subscribe returns a plan on which one point of each limit is worth so much.
func subscribe(short, weekly transcript.Money, elsewhere ...charge) subscription {
	return subscription{limit{length: 5 * time.Hour, perPoint: short}, limit{length: 7 * 24 * time.Hour, perPoint: weekly}, elsewhere}
}

// A limit is an allowance that is renewed at the end of its window.
type limit struct {
	length          time.Duration
	perPoint, spent transcript.Money
	resets          time.Time
}

// A reading is a limit as a reply states it.
type reading struct {
	percent, minutes int
	resets           time.Time
}

// use counts a call, and returns the readings that come with it, which are from just before it.
func (s *subscription) use(call charge) (short, weekly reading) {
	for ; len(s.elsewhere) > 0 && s.elsewhere[0].at.Before(call.at); s.elsewhere = s.elsewhere[1:] {
		s.short.use(s.elsewhere[0])
		s.weekly.use(s.elsewhere[0])
	}
	return s.short.use(call), s.weekly.use(call)
}

func (l *limit) use(c charge) reading {
	if !c.at.Before(l.resets) {
		l.spent, l.resets = 0, c.at.Add(l.length).Truncate(time.Second)
	}
	before := reading{min(100, int(l.spent/l.perPoint)), int(l.length / time.Minute), l.resets}
	l.spent += c.cost
	return before
}

// inCodex returns the reading as Codex logs it.
func (r reading) inCodex() string {
	return fmt.Sprintf(`{"used_percent":%d.0,"window_minutes":%d,"resets_at":%d}`, r.percent, r.minutes, r.resets.Unix())
}

// writeClaudeReadings writes the readings that a status line would have kept in the history. Sample data
// has no history, so they are written as an export.
func (h *home) writeClaudeReadings(plan subscription, sessions []session) {
	slices.SortStableFunc(h.claudeCalls, func(a, b charge) int { return a.at.Compare(b.at) })
	records := map[*session][]string{}
	for _, call := range h.claudeCalls {
		short, weekly := plan.use(call)
		for _, r := range [...]reading{short, weekly} {
			records[call.session] = append(records[call.session], fmt.Sprintf(`"name":"claude","time":%q,"used_percent":%d,"window_minutes":%d,"resets_at":%q`,
				call.at.Format(stampLayout), r.percent, r.minutes, r.resets.Format(stampLayout)))
		}
	}
	out, thread := h.open("status-line-readings.jsonl"), 0
	defer out.close()
	out.line(`{"type":"convo_export","version":1,"with_text":false}`)
	for i := range sessions {
		if s := &sessions[i]; records[s] != nil {
			thread++
			out.line(`{"type":"thread","thread":%d,"agent":"claude","id":%q,"sidecar":true}`, thread, s.id)
			for n, record := range records[s] {
				out.line(`{"type":"limit","thread":%d,"n":%d,%s}`, thread, n, record)
			}
		}
	}
	out.line(`{"type":"end","threads":%d}`, thread)
}
