package ledger

import (
	"cmp"
	"iter"
	"slices"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// Timelines yields the timeline of each of the family's threads, with its conversation. Every entry
// is the own call of exactly one step. Each timeline must be walked before the next is yielded.
func (f *Family) Timelines(m *timeline.Measurer) iter.Seq2[*Conversation, timeline.Timeline] {
	return func(yield func(*Conversation, timeline.Timeline) bool) {
		for t, steps := range m.Measure(f.measurable()) {
			if !yield(f.Conversations[t.Conversation], steps) {
				return
			}
		}
		// Usage taken from totals lies at the end, and in no thread's calls.
		for i := len(f.Entries) - 1; i >= 0 && f.Entries[i].Index == transcript.None; i-- {
			if !yield(f.Entries[i].Conversation(), timeline.Lone(f.timelineCall(int32(i), true))) {
				return
			}
		}
	}
}

// measurable describes the family in the terms of package timeline.
func (f *Family) measurable() *timeline.Family {
	described := map[*Thread]*timeline.Thread{}
	threadOf := func(s *Thread) *timeline.Thread {
		if described[s] == nil {
			described[s] = f.timelineThread(s)
		}
		return described[s]
	}
	family := &timeline.Family{Uses: len(f.Uses), Tool: func(use int32) *transcript.ToolUse { return f.Uses[use].Tool }}
	for _, c := range f.Conversations {
		host, guests := f.guestsOf(c)
		for _, s := range c.Threads {
			if !s.CallsCount || s.Sidecar && host != nil {
				continue
			}
			t := threadOf(s)
			if from, at := f.baseOf(s); from != nil {
				t.From, t.FromMark = threadOf(from), at
			}
			for i := 0; s == host && i < len(guests); i++ {
				t.Guests = append(t.Guests, timeline.Guest{Thread: threadOf(guests[i].Terms.Thread), Index: guests[i].Index})
			}
			family.Threads = append(family.Threads, t)
		}
	}
	return family
}

func (f *Family) timelineThread(s *Thread) *timeline.Thread {
	t := &timeline.Thread{Thread: s.Thread, Conversation: int32(s.Conversation.Order), Uses: s.UseOf}
	if s.CallsCount {
		t.Call = func(index int32) timeline.Call {
			return f.timelineCall(s.EntryOf[index], f.Owned(s, int(index)) != nil)
		}
	}
	return t
}

func (f *Family) timelineCall(index int32, own bool) timeline.Call {
	e := &f.Entries[index]
	call := timeline.Call{
		Logged: e.Call, Entry: index, Conversation: int32(e.Conversation().Order), Own: own,
		Setting: e.Terms.Setting, Model: e.Terms.ModelID, Billed: e.Cost, Priced: e.Is(Priced),
	}
	if e.Call.IsPricedByTokens() {
		call.Tariff = e.Terms.Tariff
	}
	return call
}

// baseOf returns the point in another thread that s continues from without repeating it.
func (f *Family) baseOf(s *Thread) (*Thread, transcript.Mark) {
	switch {
	case s.Base.Thread == "" || !s.CallsCount:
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
			at = int(s.EntryOf[0])
		} else if at = slices.IndexFunc(f.Entries, func(e Entry) bool { return e.Call.Key == s.Base.Call }); at < 0 {
			break
		}
		if e := &f.Entries[at]; e.Terms.Thread != s {
			return e.Terms.Thread, timeline.After(e.Terms.Thread.Thread, e.Index)
		}
	}
	return nil, transcript.Mark{}
}

// guestsOf returns the calls that sidecars hold for a conversation, in order, and the thread
// among whose own calls they belong.
func (f *Family) guestsOf(c *Conversation) (host *Thread, guests []*Entry) {
	for _, s := range c.Threads {
		if host == nil && s.CallsCount && !s.Sidecar {
			host = s
		}
		for i := 0; s.Sidecar && s.CallsCount && i < len(s.Calls); i++ {
			if e := f.Owned(s, i); e != nil {
				guests = append(guests, e)
			}
		}
	}
	slices.SortStableFunc(guests, func(a, b *Entry) int { return cmp.Compare(a.Call.Time, b.Call.Time) })
	return host, guests
}
