package parse

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

var errContended = errors.New("other convos kept changing the history; try again")

// Forget erases conversations from the history, with their subagents and sidecars, and keeps them
// out of it even while their files exist or grow. Only a hash of each name remains. If it is cut
// short, the next run finishes it.
func (h *History) Forget(ctx context.Context, conversations []transcript.Conversation) error {
	keys := make([]transcript.Key, len(conversations))
	for i, c := range conversations {
		keys[i] = c.Key()
	}
	t := newTracker(Options{History: h, KeepWarnings: true})
	// The list is written once the history exists, since a new history starts with an empty one.
	if t.catchUp(ctx); t.saver.failure == nil {
		if err := index.ListForgotten(h.path, keys); err != nil {
			return h.explain(err)
		}
	}
	err := t.persist(ctx, func() error {
		t.erase(keys)
		return nil
	})
	return cmp.Or(err, t.saver.outcome(ctx))
}

// compareForgotten finds the conversations that only the list beside the history names, and adds to
// the list those that it lacks.
func (h *History) compareForgotten(l *loadedHistory) {
	// The list is a second copy, so the history is used even if the list cannot be read or written.
	listed, _ := index.ListedForgotten(h.path)
	_ = index.ListForgotten(h.path, setOf(listed).lacking(l.Forgotten))
	l.unerased = setOf(l.Forgotten).lacking(listed)
}

type keySet map[transcript.Key]bool

func setOf(keys []transcript.Key) keySet {
	set := make(keySet, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

// lacking returns those of the keys that are not in the set.
func (s keySet) lacking(keys []transcript.Key) []transcript.Key {
	return slices.DeleteFunc(slices.Clone(keys), func(key transcript.Key) bool { return s[key] })
}

// claims are conversations, each with the start of the oldest forgotten one that drove it.
type claims map[transcript.Key]transcript.Time

func (c claims) add(key transcript.Key, since transcript.Time) {
	if earlier, ok := c[key]; !ok || since < earlier {
		c[key] = since
	}
}

func conversationKey(agent, id string) transcript.Key {
	return transcript.Conversation{Agent: agent, ID: id}.Key()
}

// hides reports whether a set of forgotten conversations keeps a thread out.
func (s keySet) hides(thread *transcript.Thread) bool {
	has := func(agent, id string) bool { return id != "" && s[conversationKey(agent, id)] }
	// A copy names its original's work at first, and is a session of its own all the same.
	return s[conversationKey(thread.Agent, thread.ID)] || !thread.Forked && has(thread.Drives.Agent, thread.Drives.ID) ||
		has(thread.Agent, thread.Parent) || has(thread.Agent, thread.Session)
}

// withoutForgotten returns the threads that may be kept, and notes the others in t.left.
func (t *tracker) withoutForgotten(threads []*transcript.Thread) []*transcript.Thread {
	if len(t.forgotten) == 0 || !slices.ContainsFunc(threads, t.forgotten.hides) {
		return threads
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(threads), func(thread *transcript.Thread) bool {
		if !t.forgotten.hides(thread) {
			return false
		}
		t.left.add(conversationKey(thread.Agent, thread.ID), math.MaxInt64)
		if drives := thread.Drives; drives.ID != "" {
			t.left.add(conversationKey(drives.Agent, drives.ID), thread.Start)
		}
		return true
	})
}

// censor returns e less its forgotten threads. If those were all, what is left only tells that the
// file need not be read, and has not even a path.
func (t *tracker) censor(e *index.Entry) *index.Entry {
	rest := *e.Transcript
	rest.Threads = t.withoutForgotten(rest.Threads)
	switch len(rest.Threads) {
	case len(e.Transcript.Threads):
		return e
	case 0:
		rest = transcript.Transcript{Gone: rest.Gone}
	}
	return e.With(&rest)
}

// erase forgets more conversations, and the relatives of all that were left out, in one change.
func (t *tracker) erase(keys []transcript.Key) {
	var change index.Change
	before := make(map[*holding][]*index.Entry)
	for {
		if keys = t.forgotten.lacking(append(t.takeRelatives(), keys...)); len(keys) == 0 {
			break
		}
		change.Forget = append(change.Forget, keys...)
		t.forgotten = setOf(slices.AppendSeq(keys, maps.Keys(t.forgotten)))
		t.censorAll(before)
		keys = nil
	}
	if len(change.Forget) == 0 {
		return
	}
	for h, was := range before {
		t.touched[h] = true
		change.Drop, change.Add = append(change.Drop, without(was, h.entries)...), append(change.Add, without(h.entries, was)...)
	}
	if len(change.Drop) > 0 {
		change.Notes = []index.Note{{Kind: index.NoteErased}}
	}
	t.saver.save(change)
	t.saver.flush()
}

func without(entries, others []*index.Entry) []*index.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *index.Entry) bool { return slices.Contains(others, e) })
}

// censorAll takes the forgotten threads out of every entry in memory. It records in before what each
// path held when it was first changed.
func (t *tracker) censorAll(before map[*holding][]*index.Entry) {
	for _, h := range t.holdings {
		var change index.Change
		for _, e := range h.entries {
			if rest := t.censor(e); rest != e {
				change.Drop = append(change.Drop, e)
				if !rest.Transcript.Gone || len(rest.Transcript.Threads) > 0 {
					change.Add = append(change.Add, rest)
				}
			}
		}
		if len(change.Drop) > 0 && before[h] == nil {
			before[h] = slices.Clone(h.entries)
		}
		h.apply(change)
	}
}

// takeRelatives returns the conversations that were left out for their parent's sake. They are
// forgotten by their own names, so that their sidecars and subagents follow. It spares one that a
// remembered session has too, as a fork has its ancestor's subagents. Driven work is the older driver's.
func (t *tracker) takeRelatives() []transcript.Key {
	relatives := t.left
	if len(relatives) == 0 {
		return nil
	}
	t.left = make(claims)
	for _, h := range t.holdings {
		for _, e := range h.entries {
			for _, thread := range e.Transcript.Threads {
				if driven := conversationKey(thread.Drives.Agent, thread.Drives.ID); thread.Start <= relatives[driven] {
					delete(relatives, driven)
				}
				if thread.Subagent && !thread.Sidecar && cmp.Or(thread.Parent, thread.Session) != "" {
					delete(relatives, conversationKey(thread.Agent, thread.ID))
				}
			}
		}
	}
	return slices.Collect(maps.Keys(relatives))
}
