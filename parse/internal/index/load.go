package index

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/convo/convo/parse/transcript"
)

// Contents is what a history held at one moment.
type Contents struct {
	// Entries are in the order in which they were stored.
	Entries []*Entry
	// Forgotten has the keys of the conversations that must stay out of the history.
	Forgotten []transcript.Key

	notes []Note
}

// Load reads the history. Those of the known entries that it still holds are returned as they are,
// and not read again.
func (db *DB) Load(ctx context.Context, known []*Entry) (contents Contents, err error) {
	err = db.patiently(func() (err error) {
		contents, err = db.load(ctx, known)
		return err
	})
	return contents, err
}

func (db *DB) load(ctx context.Context, known []*Entry) (Contents, error) {
	if db.selectPage == nil {
		if err := db.prepare(ctx); err != nil {
			return Contents{}, err
		}
	}
	var contents Contents
	err := db.transact(ctx, &sql.TxOptions{ReadOnly: true}, func(tx *sql.Tx) (err error) {
		if contents.Forgotten, db.forgets, err = loadForgotten(ctx, tx); err != nil {
			return err
		}
		if contents.notes, err = loadNotes(ctx, tx); err != nil {
			return err
		}
		if err = tx.QueryRowContext(ctx, "PRAGMA data_version").Scan(&db.seen); err != nil {
			return err
		}
		contents.Entries, err = db.loadEntries(ctx, tx, known)
		return err
	})
	if err != nil {
		return Contents{}, err
	}
	return contents, nil
}

// Outdated reports whether another convo has written to the history since it was loaded.
func (db *DB) Outdated(ctx context.Context) bool {
	var now int64
	err := db.sql.QueryRowContext(ctx, "PRAGMA data_version").Scan(&now)
	return err != nil || now != db.seen
}

// eachRow calls visit with the id and data of each row. It does not let the context watch the
// query, which would cost a goroutine and a lock for each row.
func eachRow(ctx context.Context, tx *sql.Tx, visit func(int64, blob) error, query string, args ...any) error {
	rows, err := tx.QueryContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	var (
		id   int64
		data blob
	)
	for rows.Next() {
		if err := rows.Scan(&id, &data); err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		if err := visit(id, data); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (c *coder) keys(keys *[]transcript.Key) { list(c, keys, (*coder).key) }

func loadForgotten(ctx context.Context, tx *sql.Tx) (keys []transcript.Key, rows int, err error) {
	err = eachRow(ctx, tx, func(_ int64, data blob) error {
		var more []transcript.Key
		if err := decode(data, &more, (*coder).keys); err != nil {
			return err
		}
		keys = append(keys, more...)
		rows++
		return nil
	}, "SELECT id, data FROM forgotten")
	return keys, rows, err
}

func (db *DB) loadEntries(ctx context.Context, tx *sql.Tx, known []*Entry) ([]*Entry, error) {
	byRow := make(map[int64]*Entry, len(known))
	for _, e := range known {
		if e.db == db {
			byRow[e.row] = e
		}
	}
	if len(byRow) == 0 {
		return db.decodeRows(ctx, tx, "SELECT id, data FROM entries")
	}
	var entries []*Entry
	wanted := []byte("[0")
	err := eachRow(ctx, tx, func(row int64, _ blob) error {
		if e := byRow[row]; e != nil {
			entries = append(entries, e)
		} else {
			wanted = fmt.Appendf(wanted, ",%d", row)
		}
		return nil
	}, "SELECT id, NULL FROM entries")
	if err != nil {
		return nil, err
	}
	others, err := db.decodeRows(ctx, tx,
		"SELECT id, data FROM entries WHERE id IN (SELECT value FROM json_each(?))", string(wanted)+"]")
	entries = append(entries, others...)
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.row, b.row) })
	return entries, err
}

// withPieces returns the whole of an entry, given what its own row holds.
func withPieces(ctx context.Context, tx *sql.Tx, row int64, first blob) (blob, error) {
	if len(first) < pieceSize {
		return first, nil
	}
	pieces := []blob{first}
	err := eachRow(ctx, tx, func(_ int64, piece blob) error {
		pieces = append(pieces, piece)
		return nil
	}, "SELECT id, data FROM pieces WHERE entry = ? ORDER BY id", row)
	return slices.Concat(pieces...), err
}

// decodeRows decodes the rows of a query on all cores, while more are read.
func (db *DB) decodeRows(ctx context.Context, tx *sql.Tx, query string, args ...any) ([]*Entry, error) {
	const batchBytes = 128 << 10
	type batch struct {
		rows    []int64
		blobs   []blob
		size    int
		entries []*Entry
	}
	var workers errgroup.Group
	workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	start := func(b *batch) {
		workers.Go(func() (err error) {
			b.entries = make([]*Entry, len(b.rows))
			for i := 0; i < len(b.rows) && err == nil; i++ {
				b.entries[i], err = db.decodeEntry(b.rows[i], b.blobs[i])
			}
			b.blobs = nil
			return err
		})
	}
	batches := []*batch{{}}
	err := eachRow(ctx, tx, func(row int64, data blob) error {
		data, err := withPieces(ctx, tx, row, data)
		if err != nil {
			return err
		}
		b := batches[len(batches)-1]
		b.rows, b.blobs, b.size = append(b.rows, row), append(b.blobs, data), b.size+len(data)
		if b.size >= batchBytes {
			start(b)
			batches = append(batches, &batch{})
		}
		return ctx.Err()
	}, query, args...)
	start(batches[len(batches)-1])
	if err := cmp.Or(err, workers.Wait()); err != nil {
		return nil, err
	}
	var entries []*Entry
	for _, b := range batches {
		entries = append(entries, b.entries...)
	}
	return entries, nil
}

// Verify checks the whole file, with the pages that a load leaves unread.
func (db *DB) Verify(ctx context.Context, entries []*Entry) error {
	return db.patiently(func() error { return db.verify(ctx, entries) })
}

func (db *DB) verify(ctx context.Context, entries []*Entry) error {
	var verdict string
	if err := db.sql.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return fmt.Errorf("%w: SQLite's integrity check fails", ErrDamaged)
	}
	return db.transact(ctx, &sql.TxOptions{ReadOnly: true}, func(tx *sql.Tx) error {
		pages := make(map[int64]page)
		for _, e := range entries {
			for p := range e.poolPages {
				pages[p.row] = p
			}
		}
		return eachRow(ctx, tx, func(row int64, data blob) error {
			if p, used := pages[row]; used && !p.begins(data) {
				return errChecksum
			}
			return nil
		}, "SELECT id, data FROM pages")
	})
}

// Size returns the size of the file when it was opened.
func (db *DB) Size() int64 { return db.file.Size() }
