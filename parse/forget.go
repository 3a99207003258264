package parse

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/convo/convo/parse/internal/history"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// Forget erases conversations from the history, with their subagents and sidecars, and keeps them
// out of it even while their files exist or grow. Only a hash of each name remains. If it is cut
// short, the next run finishes it.
func (h *History) Forget(ctx context.Context, conversations []transcript.Conversation) error {
	keys := make([]transcript.Key, len(conversations))
	for i, c := range conversations {
		keys[i] = c.Key()
	}
	t := newTracker(Options{History: h, KeepWarnings: true})
	if t.catchUp(ctx); t.saver.DB() != nil {
		if err := h.file.PromiseToForget(keys); err != nil {
			return err
		}
	}
	err := t.persist(ctx, func() error {
		t.erase(keys)
		return nil
	})
	return cmp.Or(err, t.saver.Outcome(ctx))
}

func conversationKey(thread *transcript.Thread) transcript.Key {
	return transcript.Conversation{Agent: thread.Agent, ID: thread.ID}.Key()
}

// relatives are conversations that go with a forgotten one. For a transcript that forgotten sessions
// drove, the time is the start of the oldest of those.
type relatives map[transcript.Key]transcript.Time

func (r relatives) add(key transcript.Key, since transcript.Time) {
	if earlier, ok := r[key]; !ok || since < earlier {
		r[key] = since
	}
}

// withoutForgotten returns the threads that may be kept, and notes the others as relatives.
func (t *tracker) withoutForgotten(threads []*transcript.Thread) []*transcript.Thread {
	if len(t.forgotten) == 0 || !slices.ContainsFunc(threads, t.forgotten.Hides) {
		return threads
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(threads), func(thread *transcript.Thread) bool {
		if !t.forgotten.Hides(thread) {
			return false
		}
		t.relatives.add(conversationKey(thread), math.MaxInt64)
		if thread.Drives.ID != "" {
			t.relatives.add(thread.Drives.Key(), thread.Start)
		}
		return true
	})
}

// censor returns an open entry less its forgotten threads. If those were all, what is left only tells
// that the file need not be read, and has not even a path.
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
	for {
		if keys = t.forgotten.Lacking(append(t.takeRelatives(), keys...)); len(keys) == 0 {
			break
		}
		change.Forget = append(change.Forget, keys...)
		t.forgotten = history.ForgottenOf(slices.AppendSeq(keys, maps.Keys(t.forgotten)))
		for _, file := range t.files {
			t.censorFile(file, &change)
		}
		keys = nil
	}
	if len(change.Drop) > 0 {
		change.Notes = []index.Note{{Kind: index.NoteErased}}
	}
	if len(change.Forget) > 0 {
		t.saver.Save(change)
		t.saver.Flush()
	}
}

// censorFile takes the forgotten threads out of a file's entries, and adds that to a larger change.
func (t *tracker) censorFile(file *trackedFile, whole *index.Change) {
	var own index.Change
	for _, e := range file.entries {
		if e.Threads == 0 {
			continue
		}
		// Dropping an entry that cannot be opened has the history refuse the change, which is then made again.
		e, err := t.open(e)
		if err != nil {
			own.Drop = append(own.Drop, e)
		} else if rest := t.censor(e); rest != e {
			if own.Drop = append(own.Drop, e); !rest.Gone || rest.Threads > 0 {
				own.Add = append(own.Add, rest)
			}
		}
	}
	file.apply(own)
	for _, e := range own.Drop {
		t.touch(file)
		// An entry that the same change was to add need not be stored at all.
		if at := slices.Index(whole.Add, e); at >= 0 {
			whole.Add = slices.Delete(whole.Add, at, at+1)
		} else {
			whole.Drop = append(whole.Drop, e)
		}
	}
	whole.Add = append(whole.Add, own.Add...)
}

// takeRelatives returns the conversations that were left out for their parent's sake. They are
// forgotten by their own names, so that their sidecars and subagents follow. It spares one that a
// remembered session has too, as a fork has its ancestor's subagents. A transcript that several
// sessions drove belongs to the oldest.
func (t *tracker) takeRelatives() []transcript.Key {
	taken := t.relatives
	t.relatives = make(relatives)
	if maps.DeleteFunc(taken, func(key transcript.Key, _ transcript.Time) bool { return t.forgotten[key] }); len(taken) == 0 {
		return nil
	}
	for e := range t.allEntries {
		e, err := t.open(e)
		if err != nil {
			continue
		}
		for _, thread := range e.Transcript.Threads {
			if driven := thread.Drives.Key(); thread.Start <= taken[driven] {
				delete(taken, driven)
			}
			if thread.Subagent && !thread.Sidecar && cmp.Or(thread.Parent, thread.Session) != "" {
				delete(taken, conversationKey(thread))
			}
		}
	}
	return slices.Collect(maps.Keys(taken))
}
