package index

import (
	"context"
	"database/sql"
	"iter"
	"slices"
	"strconv"
)

// A Note is a message from one run to later ones. It is written in the same transaction as the
// change that it is about, so work that is cut short is never overlooked.
type Note struct {
	Kind NoteKind
	Text string

	row int64
}

// NoteKind says what a note means. Its numbers are stored.
type NoteKind int

// The kinds of note.
const (
	// NoteErased says that text was erased, and may still lie in free space or in a file that was set aside.
	NoteErased NoteKind = iota + 1
	// NoteNoExcerpts says that excerpts are turned off. While it stands, no entry with excerpts is
	// accepted, not even from a convo that read its settings earlier.
	NoteNoExcerpts
	// NoteWarning holds a warning that the user has yet to see.
	NoteWarning
	// NoteSalvaged names a damaged file whose contents were taken in. It is accepted only once.
	NoteSalvaged
	// noteIndexed names the version of the headers and the index of keys. It replaces the one before it.
	noteIndexed
	// noteReconciled has the row of the newest entry that was compared with the gone ones. It replaces
	// the one before it.
	noteReconciled
)

// NotesOf returns the notes of one kind.
func (c *Contents) NotesOf(kind NoteKind) []Note {
	return slices.DeleteFunc(slices.Clone(c.notes), func(n Note) bool { return n.Kind != kind })
}

// Reconciled returns the change which records that the stored ones of some entries, and all that were
// stored before them, have been compared with the gone entries of their families.
func Reconciled(entries iter.Seq[*Entry]) Change {
	var newest int64
	for e := range entries {
		newest = max(newest, e.row)
	}
	return Change{Notes: []Note{{Kind: noteReconciled, Text: strconv.FormatInt(newest, 10)}}}
}

// Unreconciled returns the entries that no [Reconciled] change covers.
func (c *Contents) Unreconciled() []*Entry {
	var newest int64
	for _, note := range c.NotesOf(noteReconciled) {
		// A note that cannot be read only makes for more work.
		newest, _ = strconv.ParseInt(note.Text, 10, 64)
	}
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return e.Stored() && e.row <= newest })
}

func loadNotes(ctx context.Context, tx *sql.Tx) (notes []Note, err error) {
	// Format 1 has no such table.
	var tables int
	if err := tx.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema WHERE name = 'notes'").Scan(&tables); err != nil || tables == 0 {
		return nil, err
	}
	rows, err := tx.QueryContext(ctx, "SELECT id, CAST(kind AS INTEGER), coalesce(text, '') FROM notes")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var n Note
		if err := rows.Scan(&n.row, &n.Kind, &n.Text); err != nil {
			return nil, errMalformed
		}
		notes = append(notes, n)
	}
	return notes, rows.Err()
}

// allowsNotes applies the rules of [NoteNoExcerpts] and [NoteSalvaged] to a change.
func (w *writer) allowsNotes(ctx context.Context, change Change) bool {
	if w.noExcerpts && slices.ContainsFunc(change.Add, func(e *Entry) bool { return !e.NoExcerpts }) {
		return false
	}
	return !slices.ContainsFunc(change.Notes, func(n Note) bool { return n.Kind == NoteSalvaged && w.hasNote(ctx, n) })
}

func (w *writer) hasNote(ctx context.Context, n Note) bool {
	return w.number(ctx, "SELECT count(*) FROM notes WHERE kind = ? AND text = ?", n.Kind, n.Text) > 0
}

func (w *writer) applyNotes(ctx context.Context, change Change) {
	for _, n := range change.Dismiss {
		w.exec(ctx, "DELETE FROM notes WHERE id = ?", n.row)
	}
	for _, n := range change.Notes {
		if n.Kind == noteReconciled || n.Kind == noteIndexed {
			w.exec(ctx, "DELETE FROM notes WHERE kind = ?", n.Kind)
		}
		w.exec(ctx, "INSERT INTO notes (kind, text) VALUES (?, ?)", n.Kind, n.Text)
	}
}
