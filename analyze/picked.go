package analyze

import (
	"iter"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// Picked is one family, with the calls of it that a view picked. What it works out, such as the sums
// of its turns, is shared by all the folds of a pass. It serves one goroutine at a time.
type Picked struct {
	Family *ledger.Family

	*selection
	// left says which entries are left out. It is nil where none is.
	left     []bool
	replayer *replayer

	// These are worked out when they are first needed.
	turns   []TurnSums
	carried *carry
	entries [][]int32
	reads   []transcript.Money
}

// Whole returns a family with all its calls picked.
func Whole(f *ledger.Family) *Picked {
	return &Picked{Family: f, selection: &selection{}, replayer: newReplayer()}
}

// A picker applies a view's filter to one family after another, on one core.
type picker struct {
	*selection
	tests    []func(*ledger.Entry) bool
	replayer *replayer
	doubts   dateDoubts
}

// dateDoubts counts the entries that a date filter cannot place.
type dateDoubts struct {
	// undated were left out because they have no time.
	undated int
	// straddling are sums for a whole session that ran both inside and outside the range.
	straddling int
}

func (v *View) newPicker(r *replayer) *picker {
	p := &picker{selection: &v.selection, replayer: r}
	for _, newTest := range v.tests {
		p.tests = append(p.tests, newTest())
	}
	return p
}

// pick returns nil for a family that a filter leaves out altogether.
func (k *picker) pick(f *ledger.Family) *Picked {
	p := &Picked{Family: f, selection: k.selection, replayer: k.replayer}
	if !k.filtered {
		return p
	}
	left, picked := make([]bool, len(f.Entries)), 0
	for i := range f.Entries {
		e := &f.Entries[i]
		inRange := k.holds(e.Call.Time)
		straddles := k.cutsThrough(e)
		passes := (inRange || straddles || e.Call.Time == 0) && !slices.ContainsFunc(k.tests, func(test func(*ledger.Entry) bool) bool { return !test(e) })
		if left[i] = !inRange || !passes; !left[i] {
			picked++
		}
		if passes && straddles {
			k.doubts.straddling++
		} else if passes && !inRange {
			k.doubts.undated++
		}
	}
	if picked == 0 && k.whole == nil {
		return nil
	}
	if picked < len(left) {
		p.left = left
	}
	return p
}

// Calls yields the picked entries, each with the share of it that was picked.
func (p *Picked) Calls() iter.Seq2[*ledger.Entry, Share] {
	return func(yield func(*ledger.Entry, Share) bool) {
		for i := range p.Family.Entries {
			if p.left != nil && p.left[i] {
				continue
			}
			// This is shareOf by hand, as the call would cost more than most bodies of this loop.
			e := &p.Family.Entries[i]
			s := wholeOf(e)
			if p.picksPartOf(e) {
				s = p.partialShare(e)
			}
			if s.Picked && !yield(e, s) {
				return
			}
		}
	}
}

// Share returns the picked share of the entry that has an index.
func (p *Picked) Share(index int32) Share {
	if p.left != nil && p.left[index] {
		return Share{}
	}
	return p.shareOf(&p.Family.Entries[index])
}

// shareOf is Share for an entry that is known to pass the filter.
func (p *Picked) shareOf(e *ledger.Entry) Share {
	if p.picksPartOf(e) {
		return p.partialShare(e)
	}
	return wholeOf(e)
}

func (p *Picked) picksPartOf(e *ledger.Entry) bool { return p.buckets != nil || e.Is(ledger.Withheld) }

func (p *Picked) partialShare(e *ledger.Entry) (sum Share) {
	for doing, s := range p.shares(e) {
		if p.wants(doing.bucket) && !e.Is(ledger.Withheld) {
			sum = Share{Cost: sum.Cost + s.Cost, Counts: sum.Counts || s.Counts, Picked: true}
		}
	}
	return sum
}

// hasUse reports whether a tool use is in the view.
func (p *Picked) hasUse(u *ledger.Use) bool {
	return u.Turn != nil && (p.buckets == nil || p.wants(u.Kind().Bucket)) && p.goesWith(u.Turn, u.Entry)
}

// hasConversation reports whether a conversation is in the view. A missing subagent goes with the call that started it.
func (p *Picked) hasConversation(c *ledger.Conversation, hasPickedCall bool) bool {
	if !c.Missing {
		return c.Session != nil && (p.keeps(c.Session) || hasPickedCall)
	}
	beside := int32(transcript.None)
	if c.Spawn != nil && c.Spawn.Use != transcript.None {
		beside = p.Family.Uses[c.Spawn.Use].Entry
	}
	return p.goesWith(c.Turn, beside)
}

// goesWith reports whether something that is not a call, such as a tool use, is in the view. Filters pick
// only calls, so it is in the view if the entry beside it is or, without one, if its turn's first entry is.
func (p *Picked) goesWith(t *ledger.Turn, beside int32) bool {
	if p.keeps(t.Session) {
		return true
	}
	if beside == transcript.None {
		beside = t.FirstEntry
	}
	if beside == transcript.None && t.Remainder != nil {
		beside = *t.Remainder
	}
	return beside != transcript.None && p.Share(beside).Picked
}

// EntriesOf lists the indexes of a session's entries, picked or not.
func (p *Picked) EntriesOf(s *ledger.Session) []int32 {
	if p.entries == nil {
		p.entries = p.Family.EntriesBySession()
	}
	return p.entries[s.Index]
}
