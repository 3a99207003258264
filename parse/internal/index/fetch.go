package index

import (
	"context"
	"database/sql"
	"errors"
	"runtime"
)

// Bodies and pages are fetched one at a time, from many goroutines, while a report runs. Whoever
// asks for one knows its checksum. So it is first read with no lock, on connections that take the
// file never to change, which is quicker and makes nobody wait. Only if that gives anything else,
// as when another convo is writing, is it read again under SQLite's locks.

// ErrReplaced means that another convo has dropped an entry since it was loaded.
var ErrReplaced = errors.New("another convo has replaced it")

var errNoPage = errors.New("a page was erased while it was in use")

// hastySettings have a small cache, since hardly anything is read twice.
const hastySettings = "mode=ro&immutable=1&_pragma=cache_size(16)"

// fetchers are the statements that fetch by row, on one set of connections.
type fetchers struct{ page, body, longBody *sql.Stmt }

func prepareFetchers(handle *sql.DB) (*fetchers, error) {
	var failure error
	prepare := func(query string) *sql.Stmt {
		statement, err := handle.PrepareContext(context.Background(), query)
		failure = errors.Join(failure, err)
		return statement
	}
	f := &fetchers{
		page:     prepare("SELECT data FROM pages WHERE id = ?"),
		body:     prepare("SELECT data FROM entries WHERE id = ?"),
		longBody: prepare("SELECT data FROM entries WHERE id = ?1 UNION ALL SELECT data FROM pieces INDEXED BY pieces_by_entry WHERE entry = ?1"),
	}
	return f, failure
}

// forgetHasty closes the connections that take no locks, since what they have cached is out of date.
// They are opened again as they are needed.
func (db *DB) forgetHasty() {
	db.hasty.SetMaxIdleConns(0)
	db.hasty.SetMaxIdleConns(runtime.GOMAXPROCS(0))
}

// fetch does a read that checks its own result.
func (db *DB) fetch(read func(*fetchers) error) error {
	if f, err := db.hastyFetchers(); err == nil && read(f) == nil {
		return nil
	}
	return db.patiently(func() error { return read(db.lockedFetchers) })
}

// readPage has no context, since pools are read wherever a report needs a string.
func (db *DB) readPage(p page) ([]byte, error) {
	var data blob
	err := db.fetch(func(f *fetchers) error {
		err := f.page.QueryRowContext(context.Background(), p.row).Scan(&data)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return errNoPage
		case err == nil && !p.begins(data):
			return errChecksum
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return data[:p.size], nil
}

func (db *DB) readBody(e *Entry) (data []byte, err error) {
	err = db.fetch(func(f *fetchers) (err error) {
		data, err = f.bodyOf(e)
		switch {
		case err != nil:
			return err
		case len(data) == 0:
			return ErrReplaced
		case !isSealed(data) || checksumOf(data) != e.bodySum:
			return errChecksum
		}
		return nil
	})
	if errors.Is(err, ErrReplaced) {
		if !db.hasHeader(e.row) {
			return nil, err
		}
		err = errMalformed
	}
	return data, db.noteFault(err)
}

// bodyOf returns nothing if there is no such row.
func (f *fetchers) bodyOf(e *Entry) ([]byte, error) {
	ctx := context.Background()
	var piece blob
	if e.bodySize <= pieceSize {
		err := f.body.QueryRowContext(ctx, e.row).Scan(&piece)
		if errors.Is(err, sql.ErrNoRows) {
			err = nil
		}
		return piece, err
	}
	rows, err := f.longBody.QueryContext(ctx, e.row)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	data := make([]byte, 0, e.bodySize)
	for rows.Next() {
		if err := rows.Scan(&piece); err != nil {
			return nil, err
		}
		data = append(data, piece...)
	}
	return data, rows.Err()
}

func (db *DB) hasHeader(row int64) bool {
	var count int
	err := db.sql.QueryRowContext(context.Background(), "SELECT count(*) FROM headers WHERE id = ?", row).Scan(&count)
	return err == nil && count > 0
}

// noteFault keeps the first failure for [DB.Fault], and returns err.
func (db *DB) noteFault(err error) error {
	if err != nil {
		db.fault.CompareAndSwap(nil, &err)
	}
	return err
}

// Fault returns the first failure to read a body, or a page of a pool, whose strings were then empty.
func (db *DB) Fault() error {
	if err := db.fault.Load(); err != nil {
		return *err
	}
	return nil
}
