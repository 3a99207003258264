// Package reconcile compares the versions of a conversation that the history has.
//
// When a file is deleted or rewritten, what it said is kept as a gone entry, beside the live entries
// of the files that exist. This package decides whether a gone entry still adds anything, and sees
// to it that a call which both have counts once. It does no I/O, and every entry that it is given
// must be open.
package reconcile

import (
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// A Family is the entries that may share calls.
type Family struct {
	Entries []*index.Entry
	// HasOlderParser reports whether today's parser might have read an entry's source differently.
	HasOlderParser func(*index.Entry) bool
}

// A version is one thread of one entry.
type version struct {
	entry  *index.Entry
	thread *transcript.Thread
}

// A role is what threads must share for one to stand in for another. A fork repeats its parent's
// calls, and a log those of a full transcript, but neither says all that the other did.
type role struct {
	format, agent, id string
	sidecar, log      bool
}

func roleOf(e *index.Entry, thread *transcript.Thread) role {
	return role{e.Format, thread.Agent, thread.ID, thread.Sidecar, thread.Log}
}

// Gone returns the entry that keeps some of e's threads once its source no longer says them.
func Gone(e *index.Entry, threads []*transcript.Thread) *index.Entry {
	return e.With(&transcript.Transcript{Path: e.Path, Part: e.Part, Gone: true, Threads: threads})
}

// Retire returns the change that drops e and keeps some of its threads, if any, as gone.
func Retire(e *index.Entry, threads []*transcript.Thread, needs ...*index.Entry) index.Change {
	change := index.Change{Drop: []*index.Entry{e}, Needs: needs}
	if len(threads) > 0 {
		change.Add = []*index.Entry{Gone(e, threads)}
	}
	return change
}
