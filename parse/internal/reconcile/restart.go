package reconcile

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/internal/export"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// Some files, such as OpenSwarm's, have no usage but one running cost for the whole session, which
// starts again from zero when the program does. The history keeps the last reading before each
// restart, and they are added to the present one when the transcript is handed out.

// A runningCost is what one version of such a file says, and what was seen before it.
type runningCost struct {
	key     transcript.Key
	reading transcript.Money
	earlier []transcript.Money
	// age orders the versions of a file, in whatever zone their times were read.
	age transcript.Time
}

func runningCostOf(e *index.Entry) (runningCost, bool) {
	threads := e.Transcript.Threads
	if len(threads) != 1 || len(threads[0].Calls) != 1 || threads[0].Calls[0].Grain != transcript.GrainSession {
		return runningCost{}, false
	}
	call := &threads[0].Calls[0]
	// An export that is rewritten states the whole cost anew.
	isExport := slices.ContainsFunc(export.Agent().Formats, func(f format.Format) bool { return f.Name == e.Format })
	return runningCost{call.Key, call.Stated, e.EarlierCosts, threads[0].End - threads[0].Start}, !isExport
}

func (c *runningCost) earlierSum() (sum transcript.Money) {
	for _, reading := range c.earlier {
		sum += reading
	}
	return sum
}

func (c *runningCost) total() transcript.Money { return c.reading + c.earlierSum() }

// HasRunningCost reports whether an open entry's only usage is a cost that may start again.
func HasRunningCost(e *index.Entry) bool {
	_, ok := runningCostOf(e)
	return ok
}

// NoteRestart gives a new entry with a running cost the readings that came before it, from the open
// entries that its file had until now.
func NoteRestart(next *index.Entry, previous []*index.Entry) {
	now, _ := runningCostOf(next)
	var before runningCost
	for _, e := range previous {
		c, ok := runningCostOf(e)
		if ok && c.key == now.key && cmp.Or(cmp.Compare(c.total(), before.total()), cmp.Compare(c.earlierSum(), before.earlierSum())) > 0 {
			before = c
		}
	}
	switch {
	case now.reading != before.reading && now.age < before.age:
		// An earlier version of the file has come back, and the fuller one is kept beside it.
		next.EarlierCosts = nil
	case now.reading < before.reading:
		next.EarlierCosts = append(slices.Clip(before.earlier), before.reading)
	default:
		next.EarlierCosts = before.earlier
	}
}

// earlierCostOf returns what must be added to the stated cost of an open entry's one call.
func earlierCostOf(e *index.Entry) transcript.Money {
	if len(e.EarlierCosts) == 0 {
		return 0
	}
	c, ok := runningCostOf(e)
	if !ok {
		return 0
	}
	return c.earlierSum()
}

// Transcript returns that of an open entry, with any earlier costs added to its call. The call keeps
// its key, so that no copy or export of it can count beside it.
func Transcript(e *index.Entry) *transcript.Transcript {
	earlier := earlierCostOf(e)
	if earlier == 0 {
		return e.Transcript
	}
	t, thread := *e.Transcript, *e.Transcript.Threads[0]
	thread.Calls = slices.Clone(thread.Calls)
	thread.Calls[0].Stated += earlier
	t.Threads = []*transcript.Thread{&thread}
	return &t
}
