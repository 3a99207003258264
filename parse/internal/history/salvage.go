package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/convo/convo/parse/internal/index"
)

// setAside renames a damaged history, and reads the empty one that takes its place. If it cannot be
// renamed, what is sound in it is used where it lies.
func (h *History) setAside(ctx context.Context, l *Loaded, damage error) (err error) {
	err = cmp.Or(h.closeEarlier(), h.db.SetAside())
	h.db, h.damage = nil, nil
	if err == nil {
		l.Contents, err = h.read(ctx, nil)
		return err
	}
	l.writeError = fmt.Errorf("%w, and cannot be set aside: %w", damage, err)
	saved, err := index.Salvage(h.path)
	if err != nil {
		return l.writeError
	}
	l.Entries, l.Forgotten = withoutClashes(saved.Entries, nil), saved.Forgotten
	return nil
}

// salvage adds what is sound in a file that was set aside to the history, in one transaction. Until
// that succeeds, every run uses those entries from memory and tries again.
func (h *History) salvage(ctx context.Context, l *Loaded, aside string) {
	name := filepath.Base(index.SalvagedName(aside))
	isDone := func() bool {
		return slices.ContainsFunc(l.NotesOf(index.NoteSalvaged), func(n index.Note) bool { return n.Text == name })
	}
	for attempt := 1; !isDone(); attempt++ {
		saved, err := index.Salvage(aside)
		if errors.Is(err, fs.ErrNotExist) {
			// Another convo has finished the salvage.
			h.reload(ctx, l)
			return
		}
		if err != nil {
			l.warnings = append(l.warnings, fmt.Sprintf("the history was damaged, and what was set aside cannot be read: %v", err))
			return
		}
		warning := h.salvageWarning(name, &saved)
		change := index.Change{
			Add: withoutClashes(saved.Entries, l.Entries), Forget: saved.Forgotten,
			Notes: []index.Note{{Kind: index.NoteSalvaged, Text: name}, {Kind: index.NoteWarning, Text: warning}},
		}
		if h.noExcerpts && h.loadedBefore {
			// The damaged file had this note, and without it a watch would store excerpts again.
			change.Notes = append(change.Notes, index.Note{Kind: index.NoteNoExcerpts})
		}
		for _, e := range change.Add {
			e.NoExcerpts = e.NoExcerpts || len(l.NotesOf(index.NoteNoExcerpts)) > 0
		}
		if !h.store(ctx, l, change) && attempt == Attempts {
			l.writeError = cmp.Or(l.writeError, errContended)
		}
		if l.writeError != nil {
			l.Entries, l.Forgotten = append(l.Entries, change.Add...), append(l.Forgotten, saved.Forgotten...)
			l.warnings = append(l.warnings, warning)
			return
		}
		h.reload(ctx, l)
	}
	// If this fails, the note tells the next run that only the name is left to change.
	_ = index.MarkSalvaged(aside)
}

func (h *History) salvageWarning(name string, saved *index.Salvaged) string {
	warning := fmt.Sprintf("the history was damaged and has been set aside as %s; a new one has what could be saved of it, "+
		"but sessions without a file may be missing", name)
	if listed, _ := index.ListedForgotten(h.path); len(listed) == 0 && (saved.HadForgotten || len(saved.Entries) == 0) {
		warning += ", and any that were forgotten may be back"
	}
	return warning
}

// withoutClashes returns the salvaged entries, with those marked as gone whose source has a newer entry.
func withoutClashes(salvaged, present []*index.Entry) []*index.Entry {
	taken := make(map[index.Name]bool)
	for _, e := range slices.Concat(present, salvaged) {
		if !e.Gone && taken[e.Name] {
			e.Transcript.Gone, e.Transcript.Problems = true, nil
			e.Describe()
		} else if !e.Gone {
			taken[e.Name] = true
		}
	}
	return salvaged
}
