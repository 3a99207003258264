package history

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// Text is erased from the history in two steps. First the entries that hold it are replaced, in a
// transaction that also leaves an [index.NoteErased]. Then the file is compacted and the files that
// were set aside are rewritten, and only after that is the note dismissed. So whichever run comes
// next finishes an erasure that was cut short.

// Masking is the [index.Source.Masking] of what is read today. Raising it has stored entries masked again.
const Masking = 1

// agreeOnExcerpts agrees with other convos on whether excerpts are stored. A run that has just read
// its settings decides. A watch that began before excerpts were turned off follows.
func (h *History) agreeOnExcerpts(ctx context.Context, l *Loaded) {
	off := l.NotesOf(index.NoteNoExcerpts)
	switch {
	case h.wantsNoExcerpts:
		h.noExcerpts = true
	case !h.loadedBefore:
		h.noExcerpts = false
	default:
		h.noExcerpts = len(off) > 0 || h.noExcerpts && l.writeError != nil
	}
	h.loadedBefore = true
	switch {
	case h.noExcerpts && len(off) == 0:
		h.store(ctx, l, index.Change{Notes: []index.Note{{Kind: index.NoteNoExcerpts}, {Kind: index.NoteErased}}})
		h.reload(ctx, l)
	case !h.noExcerpts && len(off) > 0:
		h.store(ctx, l, index.Change{Dismiss: off})
	}
}

// redactEntries replaces the entries that hold excerpts which are turned off, or that were stored
// before credentials were masked. It stores them in batches, so that even short runs make progress.
func (h *History) redactEntries(ctx context.Context, l *Loaded) {
	const batchSize = 256
	for attempt := 1; slices.ContainsFunc(l.Entries, h.needsRedaction) && ctx.Err() == nil; attempt++ {
		if attempt == Attempts {
			l.writeError = cmp.Or(l.writeError, errContended)
		}
		for batch := range slices.Chunk(l.Entries, batchSize) {
			if change := h.redactBatch(batch); len(change.Add) > 0 && l.writeError == nil {
				// A text that could not be read just now must not be stored as empty.
				l.writeError = h.db.Fault()
				h.store(ctx, l, change)
			}
		}
		if l.writeError == nil {
			l.writeError = h.db.Fault()
		}
		if l.writeError != nil {
			return
		}
		h.reload(ctx, l)
	}
}

// redactBatch puts their successors in the place of the entries that need them, and returns that change.
func (h *History) redactBatch(batch []*index.Entry) index.Change {
	change := index.Change{Notes: []index.Note{{Kind: index.NoteErased}}}
	for i, e := range batch {
		if !h.needsRedaction(e) {
			continue
		}
		// An entry that cannot be opened was replaced, or has left a fault.
		if opened, err := e.Open(); err == nil {
			batch[i] = h.redacted(opened)
			change.Drop, change.Add = append(change.Drop, opened), append(change.Add, batch[i])
		}
	}
	return change
}

func (h *History) needsRedaction(e *index.Entry) bool {
	return e.Masking < Masking || h.noExcerpts && !e.NoExcerpts
}

// redacted returns a successor to e without the text that may not be stored. It has no parser state,
// which may quote the transcript.
func (h *History) redacted(e *index.Entry) *index.Entry {
	next := index.NewEntry(e.Source, e.Copy().Transcript)
	next.EarlierCosts = e.EarlierCosts
	next.Offset, next.Line, next.NoExcerpts = 0, 0, e.NoExcerpts || h.noExcerpts
	for _, thread := range next.Transcript.Threads {
		if next.NoExcerpts {
			thread.Texts = transcript.Pool[transcript.Text]{}
		}
		mask.Thread(thread)
	}
	if e.Masking < Masking {
		// An excerpt may have been cut inside a credential, so the source is read again if it exists.
		next.Masking, next.Version = Masking, index.Outdated
	}
	next.Describe()
	next.Succeed(e)
	return next
}

// finishErasure removes what is left of erased text from the data folder.
func (h *History) finishErasure(ctx context.Context, l *Loaded) {
	notes := l.NotesOf(index.NoteErased)
	if len(notes) == 0 || l.writeError != nil {
		return
	}
	l.writeError = h.db.Scrub(ctx)
	forgotten := ForgottenOf(slices.Concat(l.Forgotten, l.Unerased))
	for _, aside := range index.SetAsideCopies(h.path) {
		l.writeError = cmp.Or(l.writeError, h.redactAside(ctx, aside, forgotten))
	}
	h.reload(ctx, l)
	h.store(ctx, l, index.Change{Dismiss: notes})
}

// redactAside leaves in a file that was set aside only what is sound in it and may still be stored.
func (h *History) redactAside(ctx context.Context, aside string, forgotten Forgotten) error {
	saved, err := index.Salvage(aside)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	change := index.Change{Forget: saved.Forgotten}
	for _, e := range withoutClashes(saved.Entries, nil) {
		rest := *e.Transcript
		if rest.Threads = slices.DeleteFunc(rest.Threads, forgotten.Hides); len(rest.Threads) > 0 {
			change.Add = append(change.Add, h.redacted(e.With(&rest)))
		}
	}
	return index.ReplaceAside(ctx, aside, change)
}
