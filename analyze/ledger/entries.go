package ledger

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// An Entry is one line of the bill: a call, or usage known only for a turn or a session.
type Entry struct {
	// Call is the owner's record, or a copy of it that has taken fuller usage from elsewhere.
	Call  *transcript.Call
	Terms *Terms
	Turn  *Turn
	Cost  transcript.Money
	// Injected is the part of Cost that paid for the context injected into a conversation's first call.
	Injected transcript.Money
	// FirstUse begins the list of the tools that the call invoked.
	FirstUse int32
	// Index is the call's place in its owner's Calls, or None for usage taken from a total.
	Index int32
	// Trigger is that of the compaction that the call paid for.
	Trigger transcript.Trigger
	flags   Flags
}

// Flags are what the ledger has concluded of an entry.
type Flags uint8

// The flags of an entry.
const (
	// Priced marks an entry whose cost is known.
	Priced Flags = 1 << iota
	// statedCost marks a cost that is the agent's own word.
	statedCost
	// Estimated marks a price that is a guess.
	Estimated
	// Undercounted marks a call that was billed for more than was logged.
	Undercounted
	// Prompted marks the first call after a prompt.
	Prompted
	// CacheKnown marks a call from a source that counts cached tokens apart.
	CacheKnown
	// Withheld marks a call that is there only to size the context, and that no view picks.
	Withheld
)

// Is reports whether the entry has a flag.
func (e *Entry) Is(flag Flags) bool { return e.flags&flag != 0 }

// Conversation returns the session or subagent that owns the entry.
func (e *Entry) Conversation() *Conversation { return e.Terms.Thread.Conversation }

// A Use is one tool call.
type Use struct {
	Tool   *transcript.ToolUse
	Thread *Thread
	Turn   *Turn
	// Entry is the call that invoked it, and Next that call's next tool. Either may be None.
	Entry, Next int32
}

// Kind returns the tool's name, bucket and label.
func (u *Use) Kind() *transcript.ToolKind { return &u.Thread.Kinds[u.Tool.Kind] }

// assignCalls gives each call and tool use to the first thread that holds it.
func (b *builder) assignCalls() {
	b.dropStandIns()
	calls, tools := 0, 0
	for _, m := range b.members {
		calls, tools = calls+len(m.thread.Calls), tools+len(m.thread.Tools)
	}
	b.Entries, b.Uses = make([]Entry, 0, calls), make([]Use, 0, tools)
	b.callKeys.reset(calls)
	clear(b.requests)
	b.toolKeys.reset(tools)
	for _, c := range b.Conversations {
		for _, s := range c.Threads {
			if s.CallsCount {
				b.takeCalls(s)
				b.takeTools(s)
			}
		}
	}
	for i := range slices.Backward(b.Uses) {
		if u := &b.Uses[i]; u.Entry != transcript.None {
			u.Next, b.Entries[u.Entry].FirstUse = b.Entries[u.Entry].FirstUse, int32(i)
		}
	}
}

func (b *builder) takeCalls(s *Thread) {
	s.terms, s.EntryOf = make([]Terms, len(s.Settings)), make([]int32, len(s.Calls))
	for i := range s.Settings {
		s.terms[i] = b.termsFor(s, &s.Settings[i])
	}
	s.Conversation.hasUsage = s.Conversation.hasUsage || len(s.Calls) > 0
	for i := range s.Calls {
		call, owner, taken := b.claimCall(s, &s.Calls[i])
		s.EntryOf[i] = owner
		if taken {
			b.Entries[owner].absorb(call, s)
			b.completeSetting(&b.Entries[owner], &s.Settings[call.Setting])
			continue
		}
		b.Entries = append(b.Entries, Entry{Call: call, Terms: &s.terms[call.Setting], Index: int32(i), FirstUse: transcript.None})
	}
}

// absorb merges another copy of the call into the entry, keeping the most complete value of each field.
func (e *Entry) absorb(other *transcript.Call, from *Thread) {
	merged := *e.Call
	if merged.Flags&^other.Flags&transcript.Withheld != 0 {
		merged.Flags &^= transcript.Withheld
		e.Terms = new(*e.Terms)
		e.Terms.Stamp = &from.Stamp
	}
	if merged.Grain != transcript.GrainCall && e.Terms.Stamp.User == "" && from.Stamp.User != "" {
		// Of two statements of the same usage, a person's and their team's, only one may name the user.
		e.Terms = new(*e.Terms)
		e.Terms.Stamp = &from.Stamp
	}
	if isFuller(other, &merged) {
		merged.Usage, merged.Context = other.Usage, other.Context
		const ofUsage = transcript.Ambiguous | transcript.ReusableID | transcript.Partial
		merged.Flags = merged.Flags&^ofUsage | other.Flags&ofUsage
	}
	if other.Flags&transcript.Unfinished == 0 && other.Usage.Output >= merged.Usage.Output {
		merged.Flags &^= transcript.Unfinished
	}
	if other.Flags&transcript.Partial == 0 && other.Usage == merged.Usage {
		merged.Flags &^= transcript.Partial
	}
	merged.Flags |= other.Flags & (transcript.Interrupted | transcript.Charged)
	merged.Miss = cmp.Or(merged.Miss, other.Miss)
	merged.Stated = max(merged.Stated, other.Stated)
	merged.Searches = max(merged.Searches, other.Searches)
	if merged != *e.Call {
		e.Call = new(merged)
	}
}

// completeSetting takes from another copy of a call what its price depends on and its owner does not say.
func (b *builder) completeSetting(e *Entry, other *transcript.Setting) {
	own := *e.Terms.Setting
	own.Model, own.Tier, own.Region = cmp.Or(own.Model, other.Model), cmp.Or(own.Tier, other.Tier), cmp.Or(own.Region, other.Region)
	if own != *e.Terms.Setting {
		completed := b.termsFor(e.Terms.Thread, new(own))
		completed.Stamp, e.Terms = e.Terms.Stamp, &completed
	}
}

// isFuller reports whether a's usage is to be trusted over b's.
func isFuller(a, b *transcript.Call) bool {
	if (a.Flags^b.Flags)&transcript.Ambiguous != 0 && (a.Flags|b.Flags)&transcript.Unfinished == 0 {
		return b.Flags&transcript.Ambiguous != 0
	}
	if (a.Flags^b.Flags)&transcript.ReusableID != 0 && (a.Flags|b.Flags)&transcript.Unfinished == 0 && a.Usage.Prompt() != b.Usage.Prompt() {
		// In an export or a history from a parser that did not know of reused ids, the call without
		// the flag has the usage of whichever request with that id had most output.
		return a.Flags&transcript.ReusableID != 0
	}
	return cmp.Or(cmp.Compare(a.Usage.Output, b.Usage.Output), cmp.Compare(a.Usage.Total(), b.Usage.Total())) > 0
}

func (b *builder) takeTools(s *Thread) {
	s.UseOf = make([]int32, len(s.Tools))
	keyOf := func(i int32) transcript.Key { return b.Uses[i].Tool.Key }
	for i := range s.Tools {
		tool := &s.Tools[i]
		s.UseOf[i] = transcript.None
		if tool.Flags&transcript.Inherited != 0 {
			s.UseOf[i] = b.toolKeys.find(tool.Key, keyOf)
			continue
		}
		// A saved log numbers its tools in its own way, so beside the transcript they would count twice.
		if (s.Log && !s.TurnsCount || s.billOnly) && tool.Call == transcript.None {
			continue
		}
		owner, taken := b.toolKeys.claim(tool.Key, len(b.Uses), keyOf)
		s.UseOf[i] = owner
		if !taken {
			b.Uses = append(b.Uses, Use{Tool: tool, Thread: s, Entry: transcript.None, Next: transcript.None})
		}
		u := &b.Uses[owner]
		if u.Entry == transcript.None && tool.Call != transcript.None {
			u.Entry = s.EntryOf[tool.Call]
		}
		if u.Thread.Conversation == s.Conversation && tool.Flags&^u.Tool.Flags&transcript.Answered != 0 {
			u.Tool, u.Thread = tool, s
		}
	}
}

// Owned returns the entry of a thread's call, or nil if that call is only a copy.
func (f *Family) Owned(s *Thread, call int) *Entry {
	if e := &f.Entries[s.EntryOf[call]]; e.Terms.Thread == s && int(e.Index) == call {
		return e
	}
	return nil
}
