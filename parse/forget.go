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
// out of it even while their files exist or grow. Only a hash of each name remains.
func (h *History) Forget(ctx context.Context, conversations []transcript.Conversation) error {
	t := newTracker(Options{History: h})
	t.catchUp(ctx)
	err := t.persist(ctx, func() error {
		keys := make(keySet, len(conversations))
		for _, c := range conversations {
			keys[conversationKey(c.Agent, c.ID)] = true
		}
		t.erase(keys)
		return nil
	})
	if err != nil {
		return err
	}
	return t.saver.scrub(ctx)
}

type keySet map[transcript.Key]bool

func setOf(keys []transcript.Key) keySet {
	set := make(keySet, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

// claims are conversations, each with the start of the oldest forgotten one that drove it.
type claims map[transcript.Key]transcript.Time

func (c claims) add(key transcript.Key, since transcript.Time) {
	if earlier, ok := c[key]; !ok || since < earlier {
		c[key] = since
	}
}

// conversationKey is stored, so it never changes.
func conversationKey(agent, id string) transcript.Key {
	var room [128]byte
	return transcript.KeyOf(append(append(append(room[:0], agent...), 0), id...))
}

func (t *tracker) isForgotten(thread *transcript.Thread) bool {
	has := func(agent, id string) bool { return id != "" && t.forgotten[conversationKey(agent, id)] }
	// A copy names its original's work at first, and is a session of its own all the same.
	return t.forgotten[conversationKey(thread.Agent, thread.ID)] || !thread.Forked && has(thread.Drives.Agent, thread.Drives.ID) ||
		has(thread.Agent, thread.Parent) || has(thread.Agent, thread.Session)
}

// withoutForgotten returns the threads that may be kept, and notes the others in t.left.
func (t *tracker) withoutForgotten(threads []*transcript.Thread) []*transcript.Thread {
	if len(t.forgotten) == 0 || !slices.ContainsFunc(threads, t.isForgotten) {
		return threads
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(threads), func(thread *transcript.Thread) bool {
		if !t.isForgotten(thread) {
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

// erase forgets more conversations, in one change.
func (t *tracker) erase(keys keySet) {
	var change index.Change
	forgotten := maps.Clone(t.forgotten)
	if forgotten == nil {
		forgotten = make(keySet)
	}
	for key := range keys {
		if !forgotten[key] {
			forgotten[key], change.Forget = true, append(change.Forget, key)
		}
	}
	if len(change.Forget) == 0 {
		return
	}
	t.forgotten = forgotten
	for _, h := range t.holdings {
		var own index.Change
		for _, e := range h.entries {
			if rest := t.censor(e); rest != e {
				own.Drop = append(own.Drop, e)
				if !rest.Transcript.Gone || len(rest.Transcript.Threads) > 0 {
					own.Add = append(own.Add, rest)
				}
			}
		}
		h.apply(own)
		t.touched[h] = true
		change.Drop, change.Add = append(change.Drop, own.Drop...), append(change.Add, own.Add...)
	}
	t.saver.save(change)
	t.saver.flush()
}

// forgetRelatives forgets by their own names the conversations that were left out for their
// parent's sake, so that their sidecars and subagents follow. It spares one that a remembered
// session has too, as a fork has its ancestor's subagents. Driven work is the older driver's.
func (t *tracker) forgetRelatives() {
	for len(t.left) > 0 {
		relatives := t.left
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
		t.erase(setOf(slices.Collect(maps.Keys(relatives))))
	}
}
