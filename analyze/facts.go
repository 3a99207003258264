package analyze

import (
	"errors"
	"iter"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// Facts yields the threads from which a ledger would give this view again. Calls that the filter
// left out are marked as withheld, since the context of the others cannot be split without them;
// their excerpts are dropped. A filter by bucket picks parts of calls, and so has no facts.
func (v *View) Facts() (iter.Seq[*transcript.Thread], error) {
	if v.buckets != nil {
		return nil, errors.New("a filter by bucket picks parts of calls, and an export holds whole ones")
	}
	return func(yield func(*transcript.Thread) bool) {
		for p := range v.Families() {
			for s := range p.Family.Threads() {
				thread := s.Thread
				if v.filtered {
					thread = p.withhold(s)
				}
				if account := s.Subscriber().Account; account != thread.Stamp.Account {
					thread = new(*thread)
					thread.Stamp.Account = account
				}
				if !yield(thread) {
					return
				}
			}
		}
	}, nil
}

// withhold returns a copy of a thread's thread in which what the view left out is marked.
func (p *Picked) withhold(s *ledger.Thread) *transcript.Thread {
	f, sums := p.Family, p.turnSums()
	t := *s.Thread
	t.Filtered = true
	t.Calls, t.Tools, t.Turns, t.Totals = slices.Clone(t.Calls), slices.Clone(t.Tools), slices.Clone(t.Turns), slices.Clone(t.Totals)
	anyPicked := false
	for i := range t.Calls {
		if !s.CallsCount || !p.Share(s.EntryOf[i]).Picked {
			t.Calls[i].Flags |= transcript.Withheld
		} else {
			anyPicked = true
		}
	}
	for i := range t.Tools {
		if !s.CallsCount || s.UseOf[i] == transcript.None || !p.hasUse(&f.Uses[s.UseOf[i]]) {
			t.Tools[i].Summary = 0
		}
	}
	for i := range t.Turns {
		if s.TurnOf == nil || s.TurnOf[i] == nil || !sums[s.TurnOf[i].Index].shown {
			t.Turns[i].Prompt, t.Turns[i].Reply = 0, 0
		}
	}
	if !anyPicked {
		t.Replies = nil
	}
	for i := range t.Totals {
		t.Totals[i].Models = slices.Clone(t.Totals[i].Models)
		for m := range t.Totals[i].Models {
			entry, billed := f.Remainders[&s.Totals[i].Models[m]]
			t.Totals[i].Models[m].Withheld = t.Totals[i].Billed && (!billed || !p.Share(entry).Picked)
		}
	}
	return &t
}
