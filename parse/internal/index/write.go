package index

import (
	"context"
	"database/sql"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/convo/convo/parse/transcript"
)

// grace is how long the pages of a dropped entry are kept, for convos that have loaded the entry
// and are yet to show its text.
const grace = 10 * time.Minute

// A Change replaces some entries with others, wholly or not at all. It is refused if another
// convo has dropped an entry that it drops or needs, has added a source that it adds, or has
// forgotten something. It is also refused if it drops an entry that is not open, since whoever
// could not read an entry cannot know what would be lost with it.
type Change struct {
	Drop, Add []*Entry
	// Needs are the entries whose presence makes the change right.
	Needs []*Entry
	// Forget has keys to add to [Contents.Forgotten].
	Forget []transcript.Key
	// Notes are left for later runs, and Dismiss has those that were loaded and are dealt with.
	Notes, Dismiss []Note
}

// Erases reports whether the change leaves a [NoteErased].
func (c Change) Erases() bool { return slices.Contains(c.Notes, Note{Kind: NoteErased}) }

// Size is roughly how many bytes the change writes.
func (c Change) Size() int {
	size := 0
	for _, e := range c.Add {
		size += 4 * encodedSize(e.Transcript)
	}
	return size
}

// Write applies changes in one transaction, and reports whether it refused any. A change cannot
// drop an entry that is added in the same call. The entries that it adds are closed.
func (db *DB) Write(ctx context.Context, changes []Change) (refused bool, err error) {
	// A context that could end would cost a goroutine for each statement.
	ctx = context.WithoutCancel(ctx)
	var done *writer
	drafts := draftsOf(changes)
	err = db.update(ctx, func(w *writer) {
		// The rows of an attempt that met a lock were never stored.
		for _, d := range drafts {
			d.row = 0
		}
		done, w.drafts = w, drafts
		refused = w.applyAll(ctx, changes)
	})
	if err != nil {
		return false, err
	}
	db.forgets = done.forgets
	for e, d := range drafts {
		if d.row != 0 {
			d.markStored(db, e)
		}
	}
	return refused, nil
}

// A writer runs the statements of one transaction. After an error it does nothing more.
type writer struct {
	db         *DB
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	drafts     map[*Entry]*draft
	// inserted are the entries whose headers are still to be written.
	inserted   []*Entry
	forgets    int
	noExcerpts bool
	// blob is reused from one entry to the next.
	blob []byte
	err  error
}

func newWriter(db *DB, tx *sql.Tx) *writer {
	return &writer{db: db, tx: tx, forgets: db.forgets, statements: make(map[string]*sql.Stmt)}
}

func (w *writer) statement(ctx context.Context, query string) *sql.Stmt {
	if w.err == nil && w.statements[query] == nil {
		w.statements[query], w.err = w.tx.PrepareContext(ctx, query)
	}
	return w.statements[query]
}

// exec returns the row that was inserted, if any.
func (w *writer) exec(ctx context.Context, query string, args ...any) (row int64) {
	statement := w.statement(ctx, query)
	if w.err != nil {
		return 0
	}
	var result sql.Result
	if result, w.err = statement.ExecContext(ctx, args...); w.err == nil {
		row, w.err = result.LastInsertId()
	}
	return row
}

func (w *writer) number(ctx context.Context, query string, args ...any) (value int64) {
	if statement := w.statement(ctx, query); w.err == nil {
		w.err = statement.QueryRowContext(ctx, args...).Scan(&value)
	}
	return value
}

func (w *writer) applyAll(ctx context.Context, changes []Change) (refused bool) {
	var edition int64
	edition, w.err = indexEdition(ctx, w.tx)
	if edition == 0 || edition != w.db.edition || w.number(ctx, "SELECT count(*) FROM forgotten") != int64(w.forgets) {
		return true
	}
	w.noExcerpts = w.hasNote(ctx, Note{Kind: NoteNoExcerpts})
	now := time.Now()
	w.collect(ctx, now.Add(-grace).Unix())
	for _, change := range changes {
		if w.allowsNotes(ctx, change) && w.allows(ctx, change) {
			w.apply(ctx, change, now)
		} else {
			refused = true
		}
	}
	w.index(ctx, w.inserted)
	return refused
}

// collect deletes the pages that were retired by a given time.
func (w *writer) collect(ctx context.Context, by int64) {
	w.exec(ctx, "DELETE FROM pages WHERE id IN (SELECT page FROM retired WHERE time <= ?)", by)
	w.exec(ctx, "DELETE FROM retired WHERE time <= ?", by)
}

func (w *writer) allows(ctx context.Context, change Change) bool {
	if slices.ContainsFunc(change.Drop, func(e *Entry) bool { return e.Body == nil }) {
		return false
	}
	for _, e := range slices.Concat(change.Drop, change.Needs) {
		if d := w.drafts[e]; d != nil && d.row != 0 {
			continue
		}
		if e.db != w.db || w.number(ctx, "SELECT count(*) FROM entries WHERE id = ?", e.row) == 0 {
			return false
		}
	}
	for _, e := range change.Add {
		holder := w.number(ctx, "SELECT coalesce(max(id), 0) FROM entries WHERE name = ?", e.uniqueName())
		if holder != 0 && !slices.ContainsFunc(change.Drop, func(old *Entry) bool { return old.row == holder }) {
			return false
		}
	}
	return true
}

// uniqueName is nil for facts that are gone, of which a source may have many.
func (e *Entry) uniqueName() []byte {
	if e.Gone {
		return nil
	}
	name := make([]byte, 0, 32)
	for _, word := range [...]uint64{e.Name.File.Hi, e.Name.File.Lo, e.Name.Part.Hi, e.Name.Part.Lo} {
		name = binary.BigEndian.AppendUint64(name, word)
	}
	return name
}

func (w *writer) apply(ctx context.Context, change Change, now time.Time) {
	unused := make(map[int64]bool)
	for _, e := range change.Drop {
		w.exec(ctx, "DELETE FROM entries WHERE id = ?", e.row)
		w.exec(ctx, "DELETE FROM headers WHERE id = ?", e.row)
		w.exec(ctx, "DELETE FROM pieces WHERE entry = ?", e.row)
		w.exec(ctx, "DELETE FROM pages WHERE id = ?", e.statePage.row)
		for p := range e.poolPages {
			unused[p.row] = true
		}
	}
	for _, e := range change.Add {
		d := w.drafts[e]
		w.insert(ctx, d)
		for p := range d.poolPages {
			delete(unused, p.row)
		}
	}
	for row := range unused {
		w.exec(ctx, "INSERT OR REPLACE INTO retired VALUES (?, ?)", row, now.Unix())
	}
	// Erased text gets no grace. That includes the text of earlier versions of these entries.
	if change.Erases() {
		w.collect(ctx, math.MaxInt64)
	}
	w.applyNotes(ctx, change)
	if len(change.Forget) > 0 {
		w.exec(ctx, "INSERT INTO forgotten (data) VALUES (?)", encode(&change.Forget, (*coder).keys, nil))
		w.forgets++
	}
}

func (w *writer) insert(ctx context.Context, d *draft) {
	for _, write := range d.writes {
		if write.isNew {
			write.page.row = w.exec(ctx, "INSERT INTO pages (data) VALUES (?)", write.data)
		} else {
			w.exec(ctx, "UPDATE pages SET data = ? WHERE id = ?", write.data, write.page.row)
		}
	}
	data := encode(&d.Entry, (*coder).entry, slices.Grow(w.blob[:0], encodedSize(d.Transcript)))
	w.blob, w.inserted = data, append(w.inserted, &d.Entry)
	d.bodySize, d.bodySum = len(data), checksumOf(data)
	first := min(len(data), pieceSize)
	d.row = w.exec(ctx, "INSERT INTO entries (name, data) VALUES (?, ?)", d.uniqueName(), data[:first])
	for piece := range slices.Chunk(data[first:], pieceSize) {
		w.exec(ctx, "INSERT INTO pieces (entry, data) VALUES (?, ?)", d.row, piece)
	}
}

// Scrub erases at once the text and the keys of every entry that was dropped, and rewrites the file
// so that no free space holds any of it. The history must be loaded again before it is written.
func (db *DB) Scrub(ctx context.Context) error {
	err := db.update(ctx, func(w *writer) {
		_, w.err = checkFormat(ctx, w.tx)
		w.collect(ctx, math.MaxInt64)
		w.reindex(ctx)
	})
	if err != nil {
		return err
	}
	defer db.forgetHasty()
	return db.patiently(func() error {
		_, err := db.sql.ExecContext(ctx, "VACUUM")
		return err
	})
}
