package ledger

import (
	"cmp"
	"math"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// endOfTime is later than any call.
const endOfTime = transcript.Time(math.MaxInt64)

// A clientTotal is a client's running total, and the thread that logged it.
type clientTotal struct {
	*transcript.Total
	thread *Thread
	// others are the totals of other runs of the session, each of which began its count anew.
	others []*transcript.Total
	// inherited is the total at which the count began, if it is a fork's.
	inherited *transcript.Total
}

// clientTotals returns the totals that are billed, smallest first, and the newest of the others.
func (c *Conversation) clientTotals() (billed []clientTotal, running clientTotal) {
	for _, s := range c.Threads {
		for i := range s.Totals {
			switch t := (clientTotal{Total: &s.Totals[i], thread: s}); {
			case !s.CallsCount:
			case t.Billed:
				billed = append(billed, t)
			case running.Total == nil || running.thread == s || t.Time > running.Time:
				running = t
			}
		}
	}
	slices.SortStableFunc(billed, func(x, y clientTotal) int {
		return cmp.Or(x.compare(y), compareBools(x.thread.Filtered, y.thread.Filtered), compareBools(x.isWithheld(), y.isWithheld()))
	})
	if last := len(billed) - 1; last > 0 && billed[last].Grain == transcript.GrainSession {
		billed = withEarlierRuns(wholeSession(billed), billed)
	}
	return billed, running
}

// withEarlierRuns puts before a session's whole total the earlier ones that its own file dates. Each then
// bills what it adds, so the runs of a session that was resumed another day keep their own dates.
func withEarlierRuns(whole clientTotal, sorted []clientTotal) (totals []clientTotal) {
	for _, t := range sorted {
		if t.thread == whole.thread && !t.thread.Log && t.Time != 0 && t.Time < whole.Time && t.compare(whole) < 0 {
			totals = append(totals, t)
		}
	}
	return append(totals, whole)
}

// wholeSession combines the totals of one session, which are sorted by size. It returns the largest, with
// those of any other runs that it does not include.
func wholeSession(sorted []clientTotal) clientTotal {
	var runs []clientTotal
	for i, t := range slices.Backward(sorted) {
		hasTwin := i > 0 && sorted[i-1].compare(t) == 0
		if !hasTwin && !slices.ContainsFunc(runs, t.isWithin) {
			runs = append(runs, t)
		}
	}
	for _, other := range runs[1:] {
		runs[0].others = append(runs[0].others, other.Total)
	}
	return runs[0]
}

// isWithin reports whether a larger total already includes t. It does if both are from one thread, if the
// larger one's first total has room for t before its own turn, or if t is exactly the step between two
// totals of the larger one's thread.
func (t clientTotal) isWithin(larger clientTotal) bool {
	tokens, totals := t.tokens(), larger.thread.Totals
	if t.thread == larger.thread || totals[0].LastTurn == 0 || totals[0].Reading().All-tokens >= totals[0].LastTurn {
		return true
	}
	reached := map[int64]bool{0: true}
	for i := range totals {
		now := totals[i].Reading().All
		if reached[now] = true; reached[now-tokens] {
			return true
		}
	}
	return false
}

func (t clientTotal) tokens() int64 { return t.Reading().All }

// compare goes by tokens or, for totals that count none, by the cost that they state.
func (t clientTotal) compare(other clientTotal) int {
	if mine, theirs := t.tokens(), other.tokens(); mine+theirs > 0 || len(t.Models) == 0 || len(other.Models) == 0 {
		return cmp.Compare(mine, theirs)
	}
	return cmp.Compare(t.Models[0].Stated, other.Models[0].Stated)
}

func (t clientTotal) isWithheld() bool {
	return slices.ContainsFunc(t.Models, func(m transcript.ModelTotal) bool { return m.Withheld })
}

// A timeSpan runs from one time up to, but not including, another.
type timeSpan struct{ since, until transcript.Time }

// holds reports whether a time is in the span. An unknown time always is.
func (s timeSpan) holds(at transcript.Time) bool { return at == 0 || at >= s.since && at < s.until }

// span runs from the start of the count to the first call that the total does not hold.
func (t clientTotal) span() timeSpan {
	if !t.Billed && int(t.Calls) < len(t.thread.Calls) {
		return timeSpan{t.Since, t.thread.Calls[t.Calls].Time}
	}
	return timeSpan{t.Since, endOfTime}
}

// covers reports whether a client's total holds all that the session used at a time.
func (s *Session) covers(at transcript.Time) bool {
	return slices.ContainsFunc(s.totalled, func(span timeSpan) bool { return span.holds(at) })
}

// inheritedTotal returns the total at which a fork's count began: its ancestor's, as it stood
// after the last call that the fork copied and after any compaction between that and the fork.
func (b *builder) inheritedTotal(t clientTotal) *transcript.Total {
	if t.Since == 0 || !t.thread.CallsCount {
		return nil
	}
	fork, began := t.thread.Conversation, t.Time
	for _, index := range slices.Backward(t.thread.EntryOf) {
		e := &b.Entries[index]
		if e.Conversation() != fork {
			return e.Terms.Thread.totalAfter(e.Index, t.Since, began)
		}
		began = e.Call.Time
	}
	if copied := t.thread.Compactions; len(copied) > 0 {
		for _, c := range b.Compactions {
			if c.Key == copied[0].Key && !c.Key.IsZero() && c.Thread.Conversation != fork {
				return c.Thread.totalAfter(c.At.Calls-1, t.Since, began)
			}
		}
	}
	return nil
}

// totalAfter returns the thread's total as it stood after a call. Of the totals that began at since, that is
// the first to include the call, or a later one if only side calls were added before the time by. If none
// includes the call, it returns the newest.
func (s *Thread) totalAfter(call int32, since, by transcript.Time) (found *transcript.Total) {
	for i := range s.Totals {
		total := &s.Totals[i]
		if total.Since == since && (found == nil || found.Calls <= call || total.Calls == found.Calls && total.Time < by) {
			found = total
		}
	}
	return found
}
