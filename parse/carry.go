package parse

import (
	"cmp"

	"github.com/convo/convo/parse/internal/export"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// A tally is a file whose only usage is a running cost for its whole session.
type tally struct {
	*transcript.Call
	carried transcript.Money
	// age orders the versions of a file, in whatever zone their times were read.
	age transcript.Time
}

func tallyOf(e *index.Entry) (tally, bool) {
	threads := e.Transcript.Threads
	// An export that is rewritten states the whole cost anew.
	if e.Format == export.Agent().Formats[0].Name || len(threads) != 1 || len(threads[0].Calls) != 1 || threads[0].Calls[0].Grain != transcript.GrainSession {
		return tally{}, false
	}
	return tally{&threads[0].Calls[0], e.Carried, threads[0].End - threads[0].Start}, true
}

// carryOver adds to a new reading what its running cost had reached before it started again. The
// call keeps its key, so that no copy or export of it can count beside it.
func (h *holding) carryOver(next *index.Entry) {
	now, ok := tallyOf(next)
	// An entry that was resumed has its part already.
	if !ok || next.Carried != 0 {
		return
	}
	before := tally{Call: new(transcript.Call)}
	for _, e := range h.entries {
		if t, ok := tallyOf(e); ok && t.Key == now.Key && cmp.Or(cmp.Compare(t.Stated, before.Stated), cmp.Compare(t.carried, before.carried)) > 0 {
			before = t
		}
	}
	switch last := before.Stated - before.carried; {
	case now.Stated != last && now.age < before.age:
		// An earlier version of the file has come back, and the fuller one is kept beside it.
	case now.Stated < last:
		next.Carried = before.Stated
	default:
		next.Carried = before.carried
	}
	now.Stated += next.Carried
}
