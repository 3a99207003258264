package history

import (
	"slices"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// Forgotten is a set of conversations that must stay out of the history, by their keys.
type Forgotten map[transcript.Key]bool

// ForgottenOf returns the set of some keys.
func ForgottenOf(keys []transcript.Key) Forgotten {
	set := make(Forgotten, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

// Lacking returns those of the keys that are not in the set.
func (f Forgotten) Lacking(keys []transcript.Key) []transcript.Key {
	return slices.DeleteFunc(slices.Clone(keys), func(key transcript.Key) bool { return f[key] })
}

// Hides reports whether a thread is of a forgotten conversation, is its subagent, or drives it.
func (f Forgotten) Hides(thread *transcript.Thread) bool {
	has := func(agent, id string) bool { return f[transcript.Conversation{Agent: agent, ID: id}.Key()] }
	names := func(agent, id string) bool { return id != "" && has(agent, id) }
	// A copy of a session names its original's work at first, and is a session of its own all the same.
	return has(thread.Agent, thread.ID) || !thread.Forked && names(thread.Drives.Agent, thread.Drives.ID) ||
		names(thread.Agent, thread.Parent) || names(thread.Agent, thread.Session)
}

// PromiseToForget records keys beside the history, which must exist. Any run that loads it from then
// on gets them as [Loaded.Unerased], until they are stored as forgotten.
func (h *History) PromiseToForget(keys []transcript.Key) error {
	return h.explain(index.ListForgotten(h.path, keys))
}

// compareForgotten finds the conversations that only the list beside the history names, and adds to
// the list those that it lacks.
func (h *History) compareForgotten(l *Loaded) {
	// The list is a second copy, so the history is used even if the list cannot be read or written.
	listed, _ := index.ListedForgotten(h.path)
	_ = index.ListForgotten(h.path, ForgottenOf(listed).Lacking(l.Forgotten))
	l.Unerased = ForgottenOf(l.Forgotten).Lacking(listed)
}
