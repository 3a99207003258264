package reconcile

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// A call counts once because all its copies have one key. But where a source gives a call no id, the
// parser makes a key up from what stands around it. An edit to the file, or a better parser, can then
// give the same call another key, and the copy that the history kept would count beside it.
//
// So the calls of a gone thread are matched with those of the live threads of its conversation, and
// take their keys. A call that matches none has really vanished, and is kept.

// A likeness is what two copies of a call must have in common. The other fields are left zero.
type likeness struct {
	key, turn transcript.Key
	time      transcript.Time
	usage     transcript.Usage
}

// A matchRule says which parts of a likeness are compared.
type matchRule struct {
	key, turn, time, usage bool
	// wholeTurn makes it a rule for the usage of a whole turn, whose key and counts may both change:
	// if it was last seen under way, or if an edit took away the record that had its id.
	wholeTurn bool
}

// matchRules are tried in order, the surest first, and each call is matched at most once.
func matchRules() []matchRule {
	return []matchRule{
		{key: true, time: true, usage: true},
		{turn: true, time: true, usage: true},
		{time: true, usage: true},
		{key: true, time: true},
		{turn: true, usage: true},
		{key: true},
		{turn: true, time: true},
		{key: true, wholeTurn: true},
		{time: true, wholeTurn: true},
	}
}

// A placedCall is a call and its thread.
type placedCall struct {
	*transcript.Call
	thread *transcript.Thread
}

func (c placedCall) id() string { return c.thread.IDs.Get(c.ID) }

// hasMadeUpID goes by the signs with which parsers join the parts of an id, and which no provider uses.
func (c placedCall) hasMadeUpID() bool { return c.id() == "" || strings.ContainsAny(c.id(), ":#/@") }

func (c placedCall) turnKey() transcript.Key {
	if c.Turn == transcript.None {
		return transcript.Key{}
	}
	return c.thread.Turns[c.Turn].Key
}

func (c placedCall) isInOpenTurn() bool {
	return c.Turn != transcript.None && c.thread.Turns[c.Turn].Outcome == transcript.OutcomeOpen
}

// likenessOf returns false for a call that lacks something which the rule compares.
func (r matchRule) likenessOf(c placedCall) (l likeness, ok bool) {
	if r.key {
		l.key = c.Key
	}
	if r.turn {
		l.turn = c.turnKey()
	}
	if r.time {
		l.time = c.Time
	}
	if r.usage {
		l.usage = c.Usage
	}
	lacks := r.turn && l.turn.IsZero() || r.time && l.time == 0 || r.usage && l.usage.Total() == 0
	if r.wholeTurn {
		return l, c.Grain == transcript.GrainTurn && !lacks
	}
	return l, c.Grain == transcript.GrainCall && (r.key || !lacks)
}

// mayBeSame is false for two calls that a provider gave different ids, however alike they are.
func mayBeSame(a, b placedCall) bool {
	return a.Key == b.Key || a.hasMadeUpID() || b.hasMadeUpID() || a.id() == b.id()
}

// matchCalls returns the live copy of each of a gone thread's calls, or a zero placedCall.
func matchCalls(gone *transcript.Thread, live []*transcript.Thread) []placedCall {
	// Among a great many calls that are all alike only the first few are tried, to bound the work.
	const mostTried = 64
	matches, taken := make([]placedCall, len(gone.Calls)), make(map[transcript.Key]bool)
	for _, rule := range matchRules() {
		if len(taken) == len(matches) {
			break
		}
		candidates := rule.candidates(gone, live, taken)
		for i := range gone.Calls {
			c := placedCall{&gone.Calls[i], gone}
			l, ok := rule.likenessOf(c)
			if !ok || matches[i].Call != nil || rule.wholeTurn && !c.isInOpenTurn() && c.hasMadeUpID() {
				continue
			}
			alike := candidates[l]
			isCopy := func(other placedCall) bool { return !taken[other.Key] && mayBeSame(c, other) }
			if at := slices.IndexFunc(alike[:min(len(alike), mostTried)], isCopy); at >= 0 {
				matches[i], taken[alike[at].Key] = alike[at], true
				alike[at] = alike[0]
				candidates[l] = alike[1:]
			}
		}
	}
	return matches
}

// candidates lists the live calls that are still free. Those of another conversation, such as a
// fork, can match only by their key or within a turn that both threads have.
func (r matchRule) candidates(gone *transcript.Thread, live []*transcript.Thread, taken map[transcript.Key]bool) map[likeness][]placedCall {
	candidates := make(map[likeness][]placedCall)
	for _, thread := range live {
		if thread.ID != gone.ID && !r.key && !r.turn {
			continue
		}
		for i := range thread.Calls {
			c := placedCall{&thread.Calls[i], thread}
			if l, ok := r.likenessOf(c); ok && !taken[c.Key] {
				candidates[l] = append(candidates[l], c)
			}
		}
	}
	return candidates
}

// rekey gives a gone thread the keys that live threads have for its calls and their turns, and
// reports whether anything changed. If an older parser read it, it takes their counts too.
func rekey(gone *transcript.Thread, live []*transcript.Thread, olderParser bool) (changed bool) {
	matches := matchCalls(gone, live)
	matched := make(map[transcript.Key]bool, len(matches))
	for _, match := range matches {
		if match.Call != nil {
			matched[match.Key] = true
		}
	}
	changed = rekeyTurns(gone, live, matches)
	for i, match := range matches {
		call := &gone.Calls[i]
		before := *call
		switch {
		case match.Call == nil && matched[call.Key]:
			// The call has vanished, and another has moved up into its key.
			call.Key = transcript.KeyOf(fmt.Append(nil, call.Key, call.Time, call.Usage))
		case match.Call == nil:
		case match.Key != call.Key:
			call.Key, call.ID = match.Key, gone.IDs.Add([]byte(match.id()))
		}
		if match.Call != nil && olderParser {
			call.Usage, call.Context, call.Stated, call.Searches, call.Flags = match.Usage, match.Context, match.Stated, match.Searches, match.Flags
		}
		changed = changed || *call != before
	}
	return changed
}

// rekeyTurns takes a turn that only the gone thread has, and one that only the live threads have, to
// be the same if they share a call.
func rekeyTurns(gone *transcript.Thread, live []*transcript.Thread, matches []placedCall) (changed bool) {
	goneTurns, liveTurns := turnKeys(gone), turnKeys(live...)
	for i, match := range matches {
		if match.Call == nil || gone.Calls[i].Turn == transcript.None {
			continue
		}
		turn, key := &gone.Turns[gone.Calls[i].Turn], match.turnKey()
		if !key.IsZero() && !liveTurns[turn.Key] && !goneTurns[key] {
			turn.Key, goneTurns[key], changed = key, true, true
		}
	}
	return changed
}

func turnKeys(threads ...*transcript.Thread) map[transcript.Key]bool {
	keys := make(map[transcript.Key]bool)
	for _, thread := range threads {
		for i := range thread.Turns {
			keys[thread.Turns[i].Key] = true
		}
	}
	return keys
}

// liveThreads finds the live threads that may hold copies of a gone thread's calls.
type liveThreads struct {
	byRole map[role][]*transcript.Thread
	byTurn map[transcript.Key][]*transcript.Thread
}

func (l *liveThreads) add(e *index.Entry, thread *transcript.Thread) {
	l.byRole[roleOf(e, thread)] = append(l.byRole[roleOf(e, thread)], thread)
	for key := range turnKeys(thread) {
		l.byTurn[key] = append(l.byTurn[key], thread)
	}
}

// copiesOf returns the threads of the same conversation. Under an older parser it adds those that
// share a turn, since a fork's copies of the calls may have other keys by now.
func (l *liveThreads) copiesOf(e *index.Entry, gone *transcript.Thread, olderParser bool) []*transcript.Thread {
	copies := slices.Clone(l.byRole[roleOf(e, gone)])
	for i := 0; i < len(gone.Turns) && olderParser; i++ {
		for _, thread := range l.byTurn[gone.Turns[i].Key] {
			if !gone.Turns[i].Key.IsZero() && thread.Log == gone.Log && !slices.Contains(copies, thread) {
				copies = append(copies, thread)
			}
		}
	}
	return copies
}

// Rekey returns the changes that bring the keys of gone entries in step with the live ones.
func (f Family) Rekey() (changes []index.Change) {
	live := liveThreads{make(map[role][]*transcript.Thread), make(map[transcript.Key][]*transcript.Thread)}
	for _, e := range f.Entries {
		if !e.Gone && !f.HasOlderParser(e) {
			for _, thread := range e.Transcript.Threads {
				live.add(e, thread)
			}
		}
	}
	for _, e := range f.Entries {
		if !e.Gone {
			continue
		}
		if next := live.rekeyed(e, f.HasOlderParser(e)); next != nil {
			changes = append(changes, index.Change{Drop: []*index.Entry{e}, Add: []*index.Entry{next}})
		}
	}
	return changes
}

// rekeyed returns the successor to a gone entry, or nil if it needs none.
func (l *liveThreads) rekeyed(e *index.Entry, olderParser bool) *index.Entry {
	copied, changed := sync.OnceValue(e.Copy), false
	for i, thread := range e.Transcript.Threads {
		if live := l.copiesOf(e, thread, olderParser); len(live) > 0 {
			changed = rekey(copied().Transcript.Threads[i], live, olderParser) || changed
		}
	}
	if !changed {
		return nil
	}
	for i, thread := range copied().Transcript.Threads {
		thread.Kinds = e.Transcript.Threads[i].Kinds
	}
	return copied()
}
