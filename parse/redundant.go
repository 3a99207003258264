package parse

import (
	"cmp"
	"iter"
	"slices"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// A role is what threads must share for one to stand in for another. A fork repeats its parent's
// calls, and a log those of a full transcript, but neither says all that the other did.
type role struct {
	format, agent, id string
	sidecar, log      bool
}

func roleOf(e *index.Entry, thread *transcript.Thread) role {
	return role{e.Format, thread.Agent, thread.ID, thread.Sidecar, thread.Log}
}

// isVacant reports whether a thread says nothing of its conversation, not even when it began.
func isVacant(thread *transcript.Thread) bool {
	for range factsOf(thread) {
		return false
	}
	return thread.Start == 0 && !thread.Sidecar && len(thread.Spawns) == 0 && len(thread.Replies) == 0
}

// A fact is something that must not be lost. Of two with one key, the heavier has all of the other.
type fact struct {
	kind factKind
	key  transcript.Key
}

type factKind uint8

const (
	factCall factKind = iota
	factTurn
	factTool
	factCompaction
	factTotal
	factStated
	factDriven
	// factPricing is how much is known of what a call's price depends on.
	factPricing
)

func factsOf(thread *transcript.Thread) iter.Seq2[fact, int64] {
	return func(yield func(fact, int64) bool) {
		more := thread.Drives.ID == "" || yield(fact{factDriven, conversationKey(thread.Drives.Agent, thread.Drives.ID)}, 0)
		for i := 0; more && i < len(thread.Calls); i++ {
			call := &thread.Calls[i]
			more = yield(fact{factCall, call.Key}, call.Usage.Total())
			more = more && yield(fact{factPricing, call.Key}, knownOf(&thread.Settings[call.Setting]))
			// What is stated for more than one call may change while the tokens do not.
			if more && call.Grain != transcript.GrainCall {
				more = yield(fact{factStated, call.Key}, int64(call.Stated))
			}
		}
		for i := 0; more && i < len(thread.Turns); i++ {
			more = yield(fact{factTurn, thread.Turns[i].Key}, 0)
		}
		for i := 0; more && i < len(thread.Tools); i++ {
			more = yield(fact{factTool, thread.Tools[i].Key}, int64(thread.Tools[i].Flags&transcript.Answered))
		}
		for i := 0; more && i < len(thread.Compactions); i++ {
			more = yield(fact{factCompaction, thread.Compactions[i].Key}, 0)
		}
		for i := 0; more && i < len(thread.Totals); i++ {
			var weight int64
			for _, model := range thread.Totals[i].Models {
				weight += model.Usage.Total() + int64(model.Stated)
			}
			more = yield(fact{factTotal, transcript.Key{Lo: uint64(thread.Totals[i].Since)}}, weight)
		}
	}
}

func knownOf(s *transcript.Setting) int64 {
	return int64(min(len(s.Model), 1) + min(len(s.Tier), 1) + min(len(s.Region), 1))
}

// A witness is the facts that some threads of one role hold between them.
type witness struct {
	facts   map[fact]int64
	entries []*index.Entry
}

func (w *witness) add(e *index.Entry, thread *transcript.Thread) {
	if w.facts == nil {
		w.facts = make(map[fact]int64, len(thread.Calls)+len(thread.Tools)+len(thread.Turns))
	}
	for f, weight := range factsOf(thread) {
		w.facts[f] = max(w.facts[f], weight)
	}
	w.entries = append(w.entries, e)
}

func (w *witness) covers(thread *transcript.Thread) bool {
	if len(w.entries) == 0 {
		return isVacant(thread)
	}
	for f, weight := range factsOf(thread) {
		if held, ok := w.facts[f]; !ok || held < weight {
			return false
		}
	}
	return true
}

// coversBill is covers for a thread that an older parser read. What else that parser saw, such as a
// turn that today's parser knows to be none, is better lost.
func (w *witness) coversBill(thread *transcript.Thread) bool {
	for f, weight := range factsOf(thread) {
		if held, ok := w.facts[f]; (f.kind == factCall || f.kind == factStated || f.kind == factDriven) && (!ok || held < weight) {
			return false
		}
	}
	return len(thread.Calls) > 0
}

// covers reports whether next holds every fact of old.
func covers(next, old *index.Entry) bool {
	witnesses := make(map[role]*witness)
	for _, thread := range old.Transcript.Threads {
		witnesses[roleOf(old, thread)] = new(witness)
	}
	for _, thread := range next.Transcript.Threads {
		if w := witnesses[roleOf(next, thread)]; w != nil {
			w.add(next, thread)
		}
	}
	return !slices.ContainsFunc(old.Transcript.Threads, func(thread *transcript.Thread) bool {
		return !witnesses[roleOf(old, thread)].covers(thread)
	})
}

// coversAll is covers for a file with the same bytes, whatever its threads are called. It refuses
// threads without calls: the sidecars of two conversations may well have the same bytes.
func coversAll(twin, old *index.Entry) bool {
	var w witness
	for _, thread := range twin.Transcript.Threads {
		w.add(twin, thread)
	}
	return !slices.ContainsFunc(old.Transcript.Threads, func(thread *transcript.Thread) bool {
		return len(thread.Calls) == 0 || !w.covers(thread)
	})
}

// A version is one thread of one entry.
type version struct {
	entry  *index.Entry
	thread *transcript.Thread
}

// dropRedundant drops the gone threads of recently changed conversations that add nothing to
// the others. A file that is moved, packed or rewritten again and again so leaves nothing behind.
func (t *tracker) dropRedundant() {
	if len(t.recent) == 0 || !t.hasGone() {
		return
	}
	kept, needs := make(map[*index.Entry][]*transcript.Thread), make(map[*index.Entry][]*index.Entry)
	for _, versions := range t.recentVersions() {
		if !versions[len(versions)-1].entry.Transcript.Gone {
			continue
		}
		var w witness
		for _, v := range versions {
			e := v.entry
			superseded := t.hasOlderParser(e) && !t.hasOlderParser(versions[0].entry) && w.coversBill(v.thread)
			if !e.Transcript.Gone || !superseded && !w.covers(v.thread) {
				w.add(e, v.thread)
				continue
			}
			if _, begun := kept[e]; !begun {
				kept[e] = slices.Clone(e.Transcript.Threads)
			}
			kept[e] = slices.DeleteFunc(kept[e], func(thread *transcript.Thread) bool { return thread == v.thread })
			needs[e] = append(needs[e], w.entries...)
		}
	}
	for e, threads := range kept {
		// Entries that are replaced here keep every thread that served as a witness.
		others := slices.DeleteFunc(needs[e], func(other *index.Entry) bool { _, replaced := kept[other]; return replaced })
		t.retire(t.holdings[e.Name.File], e, threads, others...)
	}
}

func (t *tracker) hasGone() bool {
	for _, h := range t.holdings {
		if slices.ContainsFunc(h.entries, func(e *index.Entry) bool { return e.Transcript.Gone }) {
			return true
		}
	}
	return false
}

// recentVersions lists the threads of each role: live ones first, and then the fullest.
func (t *tracker) recentVersions() map[role][]version {
	scope, roles := t.scope(), make(map[role][]version)
	for _, h := range t.holdings {
		for _, e := range h.entries {
			for _, thread := range e.Transcript.Threads {
				if t.recent[conversationKey(thread.Agent, thread.ID)] && (h.found || scope.includes(e)) {
					roles[roleOf(e, thread)] = append(roles[roleOf(e, thread)], version{e, thread})
				}
			}
		}
	}
	for _, versions := range roles {
		slices.SortFunc(versions, compareVersions)
	}
	return roles
}

func compareVersions(a, b version) int {
	switch {
	case a.entry.Transcript.Gone == b.entry.Transcript.Gone:
		return cmp.Or(cmp.Compare(len(b.thread.Calls), len(a.thread.Calls)), cmp.Compare(b.entry.Stat.Modified, a.entry.Stat.Modified))
	case a.entry.Transcript.Gone:
		return 1
	}
	return -1
}
