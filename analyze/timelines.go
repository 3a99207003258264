package analyze

import (
	"cmp"
	"iter"
	"slices"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// timelines yields the timeline of each of the family's threads, with its conversation. Every entry
// is the own call of exactly one step. Each timeline must be walked before the next is yielded.
func (f *family) timelines(m *timeline.Measurer) iter.Seq2[*conversation, timeline.Timeline] {
	return func(yield func(*conversation, timeline.Timeline) bool) {
		for t, steps := range m.Measure(f.measurable()) {
			if !yield(f.conversations[t.Conversation], steps) {
				return
			}
		}
		// Usage taken from totals lies at the end, and in no thread's calls.
		for i := len(f.entries) - 1; i >= 0 && f.entries[i].index == transcript.None; i-- {
			if !yield(f.entries[i].conversation(), timeline.Lone(f.timelineCall(int32(i), true))) {
				return
			}
		}
	}
}

// measurable describes the family in the terms of package timeline.
func (f *family) measurable() *timeline.Family {
	described := map[*strand]*timeline.Thread{}
	threadOf := func(s *strand) *timeline.Thread {
		if described[s] == nil {
			described[s] = f.timelineThread(s)
		}
		return described[s]
	}
	family := &timeline.Family{Uses: len(f.uses), Tool: func(use int32) *transcript.ToolUse { return f.uses[use].tool }}
	for _, c := range f.conversations {
		host, guests := f.guestsOf(c)
		for _, s := range c.strands {
			if !s.worked || s.Sidecar && host != nil {
				continue
			}
			t := threadOf(s)
			if from, at := f.baseOf(s); from != nil {
				t.From, t.FromMark = threadOf(from), at
			}
			for i := 0; s == host && i < len(guests); i++ {
				t.Guests = append(t.Guests, timeline.Guest{Thread: threadOf(guests[i].plan.strand), Index: guests[i].index})
			}
			family.Threads = append(family.Threads, t)
		}
	}
	return family
}

func (f *family) timelineThread(s *strand) *timeline.Thread {
	t := &timeline.Thread{Thread: s.Thread, Conversation: int32(s.conversation.order), Uses: s.useOf}
	if s.worked {
		t.Call = func(index int32) timeline.Call {
			return f.timelineCall(s.entryOf[index], f.owned(s, int(index)) != nil)
		}
	}
	return t
}

func (f *family) timelineCall(index int32, own bool) timeline.Call {
	e := &f.entries[index]
	call := timeline.Call{
		Logged: e.call, Entry: index, Conversation: int32(e.conversation().order), Own: own,
		Setting: e.plan.Setting, Model: e.plan.model, Billed: e.cost, Priced: e.is(entryPriced),
	}
	if e.call.Flags&transcript.Undivided == 0 {
		call.Tariff = e.plan.tariff
	}
	return call
}

// baseOf returns the point in another strand from which s carries on without repeating it.
func (f *family) baseOf(s *strand) (*strand, transcript.Mark) {
	switch {
	case s.Base.Thread == "" || !s.worked:
	case s.Base.Call.IsZero():
		base := f.baseByPosition(s)
		if base == nil {
			break
		}
		if firstLeft := base.turnFrom(s.Base.Position); firstLeft < len(base.Turns) {
			return base, base.Turns[firstLeft].At
		}
		return base, base.Here()
	default:
		var at int
		if timeline.RepeatsBase(s.Thread) {
			at = int(s.entryOf[0])
		} else if at = slices.IndexFunc(f.entries, func(e entry) bool { return e.call.Key == s.Base.Call }); at < 0 {
			break
		}
		if e := &f.entries[at]; e.plan.strand != s {
			return e.plan.strand, timeline.After(e.plan.strand.Thread, e.index)
		}
	}
	return nil, transcript.Mark{}
}

// guestsOf returns the calls that sidecars hold for a conversation, in order, and the strand
// among whose own calls they belong.
func (f *family) guestsOf(c *conversation) (host *strand, guests []*entry) {
	for _, s := range c.strands {
		if host == nil && s.worked && !s.Sidecar {
			host = s
		}
		for i := 0; s.Sidecar && s.worked && i < len(s.Calls); i++ {
			if e := f.owned(s, i); e != nil {
				guests = append(guests, e)
			}
		}
	}
	slices.SortStableFunc(guests, func(a, b *entry) int { return cmp.Compare(a.call.Time, b.call.Time) })
	return host, guests
}
