package analyze

import (
	"cmp"
	"math"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// endOfTime is later than any call.
const endOfTime = transcript.Time(math.MaxInt64)

// A tally is a client's running total, and the strand that logged it.
type tally struct {
	*transcript.Total
	strand *strand
	// others are the totals of other runs of the session, each of which began its count anew.
	others []*transcript.Total
	// inherited is the total at which the count began, if it is a fork's.
	inherited *transcript.Total
}

// tallies returns the totals that are billed, smallest first, and the newest of the others.
func (c *conversation) tallies() (billed []tally, running tally) {
	for _, s := range c.strands {
		for i := range s.Totals {
			switch t := (tally{Total: &s.Totals[i], strand: s}); {
			case !s.worked:
			case t.Billed:
				billed = append(billed, t)
			case running.Total == nil || running.strand == s || t.Time > running.Time:
				running = t
			}
		}
	}
	slices.SortStableFunc(billed, func(x, y tally) int {
		return cmp.Or(x.compare(y), compareBools(x.strand.Filtered, y.strand.Filtered), compareBools(x.isWithheld(), y.isWithheld()))
	})
	if last := len(billed) - 1; last > 0 && billed[last].Grain == transcript.GrainSession {
		billed = []tally{wholeSession(billed)}
	}
	return billed, running
}

// wholeSession returns the largest of some sorted totals, with the others that it does not hold.
func wholeSession(sorted []tally) tally {
	var runs []tally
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

// isWithin reports whether a larger total holds t: as one of its own strand's, as a run that the
// strand added up, or because there is room for it before the strand's first turn.
func (t tally) isWithin(larger tally) bool {
	tokens, totals := t.tokens(), larger.strand.Totals
	if t.strand == larger.strand || totals[0].LastTurn == 0 || totals[0].Reading().All-tokens >= totals[0].LastTurn {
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

func (t tally) tokens() int64 { return t.Reading().All }

// compare goes by tokens or, for totals that count none, by the cost that they state.
func (t tally) compare(other tally) int {
	if mine, theirs := t.tokens(), other.tokens(); mine+theirs > 0 || len(t.Models) == 0 || len(other.Models) == 0 {
		return cmp.Compare(mine, theirs)
	}
	return cmp.Compare(t.Models[0].Stated, other.Models[0].Stated)
}

func (t tally) isWithheld() bool {
	return slices.ContainsFunc(t.Models, func(m transcript.ModelTotal) bool { return m.Withheld })
}

// A stretch runs from one time up to, but not including, another.
type stretch struct{ since, until transcript.Time }

// holds is true of an unknown time.
func (s stretch) holds(at transcript.Time) bool { return at == 0 || at >= s.since && at < s.until }

// span runs from the start of the count to the first call that the total does not hold.
func (t tally) span() stretch {
	if !t.Billed && int(t.Calls) < len(t.strand.Calls) {
		return stretch{t.Since, t.strand.Calls[t.Calls].Time}
	}
	return stretch{t.Since, endOfTime}
}

// covers reports whether a client's total holds all that the session used at a time.
func (s *session) covers(at transcript.Time) bool {
	return slices.ContainsFunc(s.covered, func(span stretch) bool { return span.holds(at) })
}

// inheritedTotal returns the total at which a fork's count began: its ancestor's, as it stood
// after the last call that the fork copied and after any compaction between that and the fork.
func (b *builder) inheritedTotal(t tally) *transcript.Total {
	if t.Since == 0 || !t.strand.worked {
		return nil
	}
	fork, began := t.strand.conversation, t.Time
	for _, index := range slices.Backward(t.strand.entryOf) {
		e := &b.entries[index]
		if e.conversation() != fork {
			return e.plan.strand.totalAfter(e.index, t.Since, began)
		}
		began = e.call.Time
	}
	if copied := t.strand.Compactions; len(copied) > 0 {
		for _, c := range b.compactions {
			if c.Key == copied[0].Key && !c.Key.IsZero() && c.strand.conversation != fork {
				return c.strand.totalAfter(c.At.Calls-1, t.Since, began)
			}
		}
	}
	return nil
}

// totalAfter returns the first total of one count that holds a call or, if only side calls were
// added to it by a time, the last of those. Failing that it returns the newest.
func (s *strand) totalAfter(call int32, since, by transcript.Time) (found *transcript.Total) {
	for i := range s.Totals {
		total := &s.Totals[i]
		if total.Since == since && (found == nil || found.Calls <= call || total.Calls == found.Calls && total.Time < by) {
			found = total
		}
	}
	return found
}
