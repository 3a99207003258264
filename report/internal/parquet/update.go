package parquet

import (
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

// An update decides which stored rows the calls of a run replace. All other rows are kept, since
// the run may not have read or picked their calls.
type update struct {
	filter analyze.Filter
	keys   map[string]bool
	// spans has the times of the first and last new call of each conversation.
	spans map[conversation]span
	// sessions has an entry for each session with new rows. It is true if one of them is a sum.
	sessions map[session]bool
}

type session struct{ agent, id string }

type conversation struct {
	session
	subagent string
}

type span struct{ first, last transcript.Time }

func newUpdate(filter analyze.Filter) *update {
	return &update{filter: filter, keys: map[string]bool{}, spans: map[conversation]span{}, sessions: map[session]bool{}}
}

// isSum tells a row that stands for a turn's or a session's calls together, as a saved log gives.
func isSum(grain string) bool { return grain != transcript.GrainCall.String() }

func (u *update) add(c *call) {
	a := c.about.Value()
	of := conversation{session{a.Agent, a.Session}, a.subagentID}
	u.keys[c.key] = true
	u.sessions[of.session] = u.sessions[of.session] || isSum(a.grain)
	if c.time == 0 {
		return
	}
	s, known := u.spans[of]
	if !known {
		s.first = c.time
	}
	u.spans[of] = span{min(s.first, c.time), max(s.last, c.time)}
}

// replaces reports whether the new calls account for a stored row, which would otherwise count twice.
func (u *update) replaces(stored callRow) bool {
	if u.keys[stored.Key] {
		return true
	}
	at, since, until := transcript.Time(stored.Time), u.filter.Since, u.filter.Until
	if len(u.filter.Where) > 0 || at < since || until != 0 && (at == 0 || at > until) {
		return false
	}
	of := conversation{session{stored.Agent, stored.Session}, stored.SubagentID}
	s, dated := u.spans[of]
	if hasSum, read := u.sessions[of.session]; read && !hasSum && isSum(stored.Grain) {
		// The row came from a saved log, and the run has read the same work call by call.
		return at == 0 || at >= s.first
	}
	// The run has read this stretch of the conversation, and knows the call by another key.
	return dated && at >= s.first && at <= s.last
}

// mayTouch reports whether a stored day can hold rows that the update replaces. It allows for a
// day that was cut in another time zone.
func (u *update) mayTouch(day string) bool {
	const margin = transcript.Time(2 * 24 * time.Hour / time.Millisecond)
	date, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return u.filter.Since == 0 && u.filter.Until == 0
	}
	start := transcript.Time(date.UnixMilli())
	return start+margin >= u.filter.Since && (u.filter.Until == 0 || start-margin <= u.filter.Until)
}
