package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// Contents is what a history held at one moment.
type Contents struct {
	// Entries are in the order in which they were stored.
	Entries []*Entry
	// Forgotten has the keys of the conversations that must stay out of the history.
	Forgotten []transcript.Key
	// Unindexed is why an older history could not be brought up to date, such as a full disk. Its
	// entries are then all open, and nothing can be written to it.
	Unindexed error

	notes []Note
}

// Load reads the history's headers. Those of the known entries that it still holds are returned as
// they are, and not read again.
func (db *DB) Load(ctx context.Context, known []*Entry) (Contents, error) {
	if db.lockedFetchers == nil {
		if err := db.patiently(func() error { return db.prepare(ctx) }); err != nil {
			return Contents{}, err
		}
	}
	headers := func(tx *sql.Tx) ([]*Entry, error) { return db.loadHeaders(ctx, tx, known) }
	contents, err := db.load(ctx, headers)
	if !errors.Is(err, errUnindexed) {
		return contents, err
	}
	if err = db.ensureIndexed(ctx); err == nil {
		contents, err = db.load(ctx, headers)
	}
	if err == nil || errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewer) {
		return contents, err
	}
	unindexed := err
	contents, err = db.load(ctx, func(tx *sql.Tx) (entries []*Entry, err error) {
		err = db.eachBody(ctx, tx, func(e *Entry) error {
			entries = append(entries, e)
			return nil
		})
		return entries, err
	})
	contents.Unindexed = unindexed
	return contents, err
}

func (db *DB) load(ctx context.Context, entries func(*sql.Tx) ([]*Entry, error)) (contents Contents, err error) {
	err = db.view(ctx, func(tx *sql.Tx) (err error) {
		if contents.Entries, err = entries(tx); err != nil {
			return err
		}
		if contents.Forgotten, db.forgets, err = loadForgotten(ctx, tx); err != nil {
			return err
		}
		if contents.notes, err = loadNotes(ctx, tx); err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, "PRAGMA data_version").Scan(&db.seen)
	})
	if err != nil {
		return Contents{}, err
	}
	db.forgetHasty()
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

func (db *DB) loadHeaders(ctx context.Context, tx *sql.Tx, known []*Entry) ([]*Entry, error) {
	edition, err := indexEdition(ctx, tx)
	if edition == 0 {
		return nil, cmp.Or(err, errUnindexed)
	}
	byRow := make(map[int64]*Entry, len(known))
	for _, e := range known {
		// A new edition of the index has other families.
		if e.db == db && e.Stored() && edition == db.edition {
			byRow[e.row] = e
		}
	}
	entries, err := db.loadUnknown(ctx, tx, byRow)
	if err == nil {
		db.edition = edition
	}
	return entries, err
}

func (db *DB) loadUnknown(ctx context.Context, tx *sql.Tx, known map[int64]*Entry) ([]*Entry, error) {
	if len(known) == 0 {
		return db.decodeHeaders(ctx, tx, "SELECT id, data FROM headers")
	}
	var entries []*Entry
	wanted := []byte("[0")
	err := eachRow(ctx, tx, func(row int64, _ blob) error {
		if e := known[row]; e != nil {
			entries = append(entries, e)
		} else {
			wanted = fmt.Appendf(wanted, ",%d", row)
		}
		return nil
	}, "SELECT id, NULL FROM headers")
	if err != nil {
		return nil, err
	}
	others, err := db.decodeHeaders(ctx, tx, "SELECT id, data FROM headers WHERE id IN (SELECT value FROM json_each(?))", string(wanted)+"]")
	entries = append(entries, others...)
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.row, b.row) })
	return entries, err
}

func (db *DB) decodeHeaders(ctx context.Context, tx *sql.Tx, query string, args ...any) (entries []*Entry, err error) {
	decoder := newDecoder()
	err = eachRow(ctx, tx, func(row int64, data blob) error {
		e := &Entry{db: db, row: row}
		entries = append(entries, e)
		return decodeWith(decoder, data, &e.Header, (*coder).header)
	}, query, args...)
	return entries, err
}
