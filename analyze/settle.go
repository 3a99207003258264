package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// An entry is one line of the bill: a call, or usage known only for a turn or a session.
type entry struct {
	// call is the owner's record, or a copy of it that has taken fuller usage from elsewhere.
	call *transcript.Call
	plan *plan
	turn *turn
	cost transcript.Money
	// injected is the part of cost that paid for the context injected into a conversation's first call.
	injected transcript.Money
	// firstUse begins the list of the tools that the call invoked.
	firstUse int32
	// index is the call's place in its owner's Calls, or None for usage taken from a total.
	index int32
	// trigger is that of the compaction that the call paid for.
	trigger transcript.Trigger
	flags   entryFlags
}

type entryFlags uint8

const (
	entryPriced entryFlags = 1 << iota
	// entryStated marks a cost that is the agent's own word.
	entryStated
	entryEstimated
	// entryShort marks a call that was billed for more than was logged.
	entryShort
	// entryPrompted marks the first call after a prompt.
	entryPrompted
	// entryCacheKnown marks a call from a source that counts cached tokens apart.
	entryCacheKnown
	// entryWithheld marks a call that is there only to size the context, and that no view picks.
	entryWithheld
)

func (e *entry) is(flag entryFlags) bool     { return e.flags&flag != 0 }
func (e *entry) conversation() *conversation { return e.plan.strand.conversation }

// A use is one tool call.
type use struct {
	tool   *transcript.ToolUse
	strand *strand
	turn   *turn
	// entry is the call that invoked it, and next that call's next tool. Either may be None.
	entry, next int32
}

func (u *use) kind() *transcript.ToolKind { return &u.strand.Kinds[u.tool.Kind] }

// settleCalls gives each call and tool use to the first strand that holds it.
func (b *builder) settleCalls() {
	calls, tools := 0, 0
	for _, m := range b.members {
		calls, tools = calls+len(m.thread.Calls), tools+len(m.thread.Tools)
	}
	b.entries, b.uses = make([]entry, 0, calls), make([]use, 0, tools)
	b.callKeys.reset(calls)
	b.requests = map[requestID]int32{}
	b.toolKeys.reset(tools)
	for _, c := range b.conversations {
		for _, s := range c.strands {
			if s.worked {
				b.takeCalls(s)
				b.takeTools(s)
			}
		}
	}
	for i := range slices.Backward(b.uses) {
		if u := &b.uses[i]; u.entry != transcript.None {
			u.next, b.entries[u.entry].firstUse = b.entries[u.entry].firstUse, int32(i)
		}
	}
}

func (b *builder) takeCalls(s *strand) {
	s.plans, s.entryOf = make([]plan, len(s.Settings)), make([]int32, len(s.Calls))
	for i := range s.Settings {
		s.plans[i] = b.planFor(s, &s.Settings[i])
	}
	s.conversation.hasUsage = s.conversation.hasUsage || len(s.Calls) > 0
	for i := range s.Calls {
		call, owner, taken := b.claimCall(s, &s.Calls[i])
		s.entryOf[i] = owner
		if taken {
			b.entries[owner].absorb(call, s)
			b.completeSetting(&b.entries[owner], &s.Settings[call.Setting])
			continue
		}
		b.entries = append(b.entries, entry{call: call, plan: &s.plans[call.Setting], index: int32(i), firstUse: transcript.None})
	}
}

// absorb keeps the fullest of what the copies of one call say.
func (e *entry) absorb(other *transcript.Call, from *strand) {
	merged := *e.call
	if merged.Flags&^other.Flags&transcript.Withheld != 0 {
		merged.Flags &^= transcript.Withheld
		e.plan = new(*e.plan)
		e.plan.stamp = &from.Stamp
	}
	if isFuller(other, &merged) {
		merged.Usage, merged.Context = other.Usage, other.Context
		merged.Flags = merged.Flags&^transcript.Ambiguous | other.Flags&transcript.Ambiguous
	}
	if other.Flags&transcript.Unfinished == 0 && other.Usage.Output >= merged.Usage.Output {
		merged.Flags &^= transcript.Unfinished
	}
	merged.Flags |= other.Flags & transcript.Interrupted
	merged.Miss = cmp.Or(merged.Miss, other.Miss)
	merged.Stated = max(merged.Stated, other.Stated)
	merged.Searches = max(merged.Searches, other.Searches)
	if merged != *e.call {
		e.call = new(merged)
	}
}

// completeSetting takes from another copy of a call what its price depends on and its owner does not say.
func (b *builder) completeSetting(e *entry, other *transcript.Setting) {
	own := *e.plan.Setting
	own.Model, own.Tier, own.Region = cmp.Or(own.Model, other.Model), cmp.Or(own.Tier, other.Tier), cmp.Or(own.Region, other.Region)
	if own != *e.plan.Setting {
		completed := b.planFor(e.plan.strand, new(own))
		completed.stamp, e.plan = e.plan.stamp, &completed
	}
}

// isFuller reports whether a's usage is to be trusted over b's.
func isFuller(a, b *transcript.Call) bool {
	if (a.Flags^b.Flags)&transcript.Ambiguous != 0 && (a.Flags|b.Flags)&transcript.Unfinished == 0 {
		return b.Flags&transcript.Ambiguous != 0
	}
	return cmp.Or(cmp.Compare(a.Usage.Output, b.Usage.Output), cmp.Compare(a.Usage.Total(), b.Usage.Total())) > 0
}

func (b *builder) takeTools(s *strand) {
	s.useOf = make([]int32, len(s.Tools))
	keyOf := func(i int32) transcript.Key { return b.uses[i].tool.Key }
	for i := range s.Tools {
		tool := &s.Tools[i]
		s.useOf[i] = transcript.None
		if tool.Flags&transcript.Inherited != 0 {
			s.useOf[i] = b.toolKeys.find(tool.Key, keyOf)
			continue
		}
		// A log's own numbering of tools means nothing beside the full account.
		if (s.Log && !s.narrated || s.billOnly) && tool.Call == transcript.None {
			continue
		}
		owner, taken := b.toolKeys.claim(tool.Key, len(b.uses), keyOf)
		s.useOf[i] = owner
		if !taken {
			b.uses = append(b.uses, use{tool: tool, strand: s, entry: transcript.None, next: transcript.None})
		}
		u := &b.uses[owner]
		if u.entry == transcript.None && tool.Call != transcript.None {
			u.entry = s.entryOf[tool.Call]
		}
		if u.strand.conversation == s.conversation && tool.Flags&^u.tool.Flags&transcript.Answered != 0 {
			u.tool, u.strand = tool, s
		}
	}
}

// owned returns the entry of a strand's call, or nil if that call is only a copy.
func (f *family) owned(s *strand, call int) *entry {
	if e := &f.entries[s.entryOf[call]]; e.plan.strand == s && int(e.index) == call {
		return e
	}
	return nil
}
