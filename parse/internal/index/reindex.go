package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"

	"github.com/convo/convo/parse/transcript"
)

// Headers and the index of keys are worked out from the bodies, so they can be made anew at any time.
// Format 1 is format 2 without them. Making them is therefore also its migration, which is one
// transaction and changes no body: if it is cut short, the file is as it was.

const indexSchema = `
DROP TABLE IF EXISTS headers;
DROP TABLE IF EXISTS keys;
DROP TABLE IF EXISTS sums;
CREATE TABLE sums (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE headers (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE keys (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL, text TEXT NOT NULL);`

var errUnindexed = errors.New("it has not been indexed by this version")

// indexedNote stands in a history that this version has indexed. Its row differs each time that is done.
func indexedNote() Note { return Note{Kind: noteIndexed, Text: strconv.Itoa(transcript.KeysVersion)} }

// indexEdition returns the row of [indexedNote], or 0.
func indexEdition(ctx context.Context, tx *sql.Tx) (row int64, err error) {
	if version, err := checkFormat(ctx, tx); err != nil || version != Version {
		return 0, err
	}
	note := indexedNote()
	err = tx.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) FROM notes WHERE kind = ? AND text = ?", note.Kind, note.Text).Scan(&row)
	return row, err
}

// ensureIndexed indexes the history, unless another convo has just done so.
func (db *DB) ensureIndexed(ctx context.Context) error {
	return db.update(ctx, func(w *writer) {
		var edition int64
		if edition, w.err = indexEdition(ctx, w.tx); edition == 0 {
			w.reindex(ctx)
		}
	})
}

func (w *writer) reindex(ctx context.Context) {
	// Each batch goes through the log of keys once, and is in memory meanwhile.
	const batchBytes = 4 << 20
	if w.err == nil {
		_, w.err = w.tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA user_version = %d", indexSchema, Version))
	}
	w.applyNotes(ctx, Change{Notes: []Note{indexedNote()}})
	if w.err != nil {
		return
	}
	var batch []*Entry
	size := 0
	w.err = w.db.eachBody(ctx, w.tx, func(e *Entry) error {
		if batch, size = append(batch, e), size+e.bodySize; size >= batchBytes {
			w.index(ctx, batch)
			batch, size = nil, 0
		}
		return w.err
	})
	w.index(ctx, batch)
}

// eachBody visits every entry, open and described by its body alone.
func (db *DB) eachBody(ctx context.Context, tx *sql.Tx, visit func(*Entry) error) error {
	return eachRow(ctx, tx, func(row int64, data blob) error {
		if len(data) == pieceSize {
			err := eachRow(ctx, tx, func(_ int64, piece blob) error {
				data = append(data, piece...)
				return nil
			}, "SELECT id, data FROM pieces WHERE entry = ? ORDER BY id", row)
			if err != nil {
				return err
			}
		}
		e, err := db.decodeEntry(row, data)
		if err != nil {
			return err
		}
		e.Describe()
		e.bodySize, e.bodySum = len(data), checksumOf(data)
		return visit(e)
	}, "SELECT id, data FROM entries")
}
