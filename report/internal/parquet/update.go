package parquet

import (
	"time"
	"unique"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

// An update decides which stored rows the calls of a run replace. All other rows are kept, since
// the run may not have read or picked their calls.
type update struct {
	filter analyze.Filter
	keys   map[string]bool
	// moments identifies each new call without its key, which a later release may work out differently.
	moments map[moment]bool
	uses    map[modelUse]useSummary
}

// A modelUse is the work of one model in one session.
type modelUse struct{ agent, session, model string }

type useSummary struct {
	first  transcript.Time
	hasSum bool
}

type moment struct {
	about unique.Handle[speaker]
	time  transcript.Time
}

type speaker struct {
	modelUse
	subagent string
}

func newUpdate(filter analyze.Filter) *update {
	return &update{filter: filter, keys: map[string]bool{}, moments: map[moment]bool{}, uses: map[modelUse]useSummary{}}
}

// isSum tells a row that stands for a turn's or a session's calls together, as a saved log gives.
func isSum(grain string) bool { return grain != transcript.GrainCall.String() }

func (u *update) add(c *call) {
	a := c.about.Value()
	use := modelUse{a.Agent, a.Session, a.Model}
	u.keys[c.key] = true
	u.moments[moment{unique.Make(speaker{use, a.subagentID}), c.time}] = true
	summary, known := u.uses[use]
	if !known {
		summary.first = c.time
	}
	u.uses[use] = useSummary{first: min(summary.first, c.time), hasSum: summary.hasSum || isSum(a.grain)}
}

// replaces reports whether the new calls account for a stored row, which would otherwise count twice.
func (u *update) replaces(stored callRow) bool {
	at, use := transcript.Time(stored.Time), modelUse{stored.Agent, stored.Session, stored.Model}
	switch since, until := u.filter.Since, u.filter.Until; {
	case u.keys[stored.Key]:
		return true
	case len(u.filter.Where) > 0 || at < since || until != 0 && (at == 0 || at > until):
		// The filter may have left this row's work out.
		return false
	}
	if summary, read := u.uses[use]; read && !summary.hasSum && isSum(stored.Grain) {
		// The row came from a saved log, and the run has read the same work call by call.
		return at == 0 || at >= summary.first
	}
	return at != 0 && u.moments[moment{unique.Make(speaker{use, stored.SubagentID}), at}]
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
