package cursor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// buildThreads gives each event to its session, as a turn.
func buildThreads(src format.Source, events []event) (threads []*transcript.Thread) {
	sessions := map[string]*build.Builder{}
	alike := map[string]int{}
	for _, e := range distinct(events) {
		b := sessions[e.session()]
		if b == nil {
			b = build.New(src, &transcript.Thread{Agent: name, ID: e.session(), Stamp: transcript.Stamp{User: e.user}})
			sessions[b.ID], threads = b, append(threads, b.Thread)
		}
		id := e.identity()
		alike[id]++
		e.addTo(b, fmt.Appendf(nil, "%s/%d", id, alike[id]))
	}
	return threads
}

// distinct puts events in order of time, and merges those that a file repeats because exports were joined.
func distinct(events []event) (merged []event) {
	type sameness struct {
		at    transcript.Time
		model string
		usage transcript.Usage
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	places := make(map[sameness]int, len(events))
	for _, e := range events {
		same := sameness{e.at, e.model, e.usage}
		if at, repeated := places[same]; repeated && e.at != 0 {
			first := &merged[at]
			first.cost, first.user, first.cloudAgent = max(first.cost, e.cost), cmp.Or(first.user, e.user), cmp.Or(first.cloudAgent, e.cloudAgent)
		} else {
			places[same], merged = len(merged), append(merged, e)
		}
	}
	return merged
}

// identity is the same in every export of an event. Its kind and cost change between exports, and only
// a team's export names the user. The time is cut to the minute, which is all that a spreadsheet may keep.
func (e *event) identity() string {
	const minute = 60_000
	u := &e.usage
	return fmt.Sprintf("%s/%d/%s/%d-%d-%d-%d", name, e.at/minute, e.model, u.CacheWrite5m, u.Input, u.CacheRead, u.Output)
}

// session names the run of a cloud agent, or else a user's day in UTC. An id may be shown where the
// user's address should not be, so it holds only a hash of that.
func (e *event) session() string {
	day := "undated"
	if e.at != 0 {
		day = time.UnixMilli(int64(e.at)).UTC().Format("20060102")
	}
	if e.user != "" {
		day = fmt.Sprintf("%08x-%s", transcript.Fingerprint([]byte(e.user)), day)
	}
	return cmp.Or(e.cloudAgent, day)
}

func (e *event) addTo(b *build.Builder, id []byte) {
	call := transcript.Call{Time: e.at, Usage: e.usage, Stated: e.cost, Grain: transcript.GrainTurn, Flags: transcript.KeyedByMinute}
	// Cursor's "-fast" is a product with its own price, and not the maker's tier of that name.
	if e.cost > 0 && strings.HasSuffix(e.model, "-fast") {
		call.Flags |= transcript.Charged
	}
	b.Touch(e.at)
	// Neither the end of the run nor its outcome is known.
	b.Turns = append(b.Turns, transcript.Turn{Key: transcript.KeyOf(id), Start: e.at, At: b.Here()})
	b.AddCall(call, id, transcript.Setting{Model: e.model, Effort: effortOf(e.model)})
}

// effortOf returns the level of reasoning at the end of a model's name, as in gpt-5-high-thinking.
func effortOf(model string) string {
	model = strings.TrimSuffix(strings.TrimSuffix(model, "-fast"), "-thinking")
	for _, level := range [...]string{"extra-high", "xhigh", "high", "medium", "low"} {
		if strings.HasSuffix(model, "-"+level) {
			return level
		}
	}
	return ""
}
