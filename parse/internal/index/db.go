// Package index is the file of the history: one SQLite database with an entry for each source.
//
// An entry has three parts, so that a run reads no more than it needs:
//
//   - Its header says whether the source has changed, when its calls were made and to which family
//     it belongs. Every run loads all the headers.
//   - Its body holds the transcript's figures. It is fetched for the families that a report concerns.
//   - Its pages hold ids and excerpts. One is fetched when a report shows a string from it.
//
// Each part has a checksum. The package knows nothing of files or agents. Entries are replaced and
// never changed, so a row's number is also its revision, and convos that share a history need no
// lock beyond a short transaction.
package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	// Version is that of the format. It rises only when an older convo could not use the file.
	Version = 2
	// applicationID is "cnvo".
	applicationID = 0x636e766f
	// pieceSize is the most of an entry that one row holds. The rest is in pieces, since SQLite
	// makes two copies of whatever it is given.
	pieceSize = 512 << 10
)

// The rollback journal is kept, and not a write-ahead log: reading then writes nothing, works in a
// read-only folder, and leaves no second file that holds erased text.
const settings = "mode=rw&_txlock=immediate&_pragma=secure_delete(1)&_pragma=temp_store(2)&_pragma=cache_size(16)"

// writingCache is the cache for writing. Reading needs next to none, since it meets each page once.
const writingCache = "PRAGMA cache_size = -2000"

// schema has the tables of format 1. Those of format 2 are in [indexSchema].
const schema = `
CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB UNIQUE, data BLOB NOT NULL);
CREATE TABLE pieces (id INTEGER PRIMARY KEY, entry INTEGER NOT NULL, data BLOB NOT NULL);
CREATE INDEX pieces_by_entry ON pieces (entry);
CREATE TABLE pages (id INTEGER PRIMARY KEY AUTOINCREMENT, data BLOB NOT NULL);
CREATE TABLE retired (page INTEGER PRIMARY KEY, time INTEGER NOT NULL);
CREATE TABLE forgotten (id INTEGER PRIMARY KEY, data BLOB NOT NULL);`

var (
	// ErrDamaged is the cause of every error that shows the file to be no sound history.
	ErrDamaged = errors.New("damaged")
	// ErrNewer means that the file is in a format which only a newer convo knows.
	ErrNewer = errors.New("written by a newer convo")

	errChecksum  = fmt.Errorf("%w: a checksum does not match", ErrDamaged)
	errMalformed = fmt.Errorf("%w: an entry is malformed", ErrDamaged)
	errForeign   = fmt.Errorf("%w: it is some other database", ErrDamaged)
)

// A DB is an open history. Entries may be opened, and pools read, from any goroutine. Its methods
// are for one at a time.
type DB struct {
	path string
	file fs.FileInfo
	sql  *sql.DB
	// unlocked is true if the file is read without regard to locks.
	unlocked bool

	// hasty has the connections that take no locks.
	hasty          *sql.DB
	hastyFetchers  func() (*fetchers, error)
	lockedFetchers *fetchers
	// edition is that of the index, as of the last Load.
	edition int64
	// fault is the first failure to read a body or a page.
	fault atomic.Pointer[error]
	// seen is SQLite's count of other connections' commits, as of the last Load.
	seen int64
	// forgets is how many rows of forgotten the caller knows of.
	forgets int
}

// New returns the history at path, creating an empty file if there is none. [DB.Load] is what
// first reads it.
func New(path string) (*DB, error) {
	if err := create(path); err != nil {
		return nil, err
	}
	return open(path, fmt.Sprintf("_pragma=busy_timeout(%d)&%s", busyTimeout.Milliseconds(), settings))
}

func create(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Whoever deletes the history means to start again, and so to have forgotten sessions back.
	if len(Unsalvaged(path)) == 0 {
		if err := removeIfPresent(path + listSuffix); err != nil {
			return err
		}
	}
	// SQLite would let anyone read the file. It gives the journal the same mode as this.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func open(path, query string) (*DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	connect := func(query string) (*sql.DB, error) {
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query}
		return sql.Open("sqlite", address.String())
	}
	db := &DB{path: path, file: file}
	if db.sql, err = connect(query); err != nil {
		return nil, err
	}
	if db.hasty, err = connect(hastySettings); err != nil {
		return nil, errors.Join(err, db.sql.Close())
	}
	db.sql.SetMaxOpenConns(1)
	db.hasty.SetMaxOpenConns(runtime.GOMAXPROCS(0))
	db.hastyFetchers = sync.OnceValues(func() (*fetchers, error) { return prepareFetchers(db.hasty) })
	return db, nil
}

// prepare checks the format, and gives an empty file its tables.
func (db *DB) prepare(ctx context.Context) error {
	version, err := checkFormat(ctx, db.sql)
	if err == nil && version == 0 {
		err = db.createTables(ctx)
	}
	if err != nil {
		return err
	}
	fetchers, err := prepareFetchers(db.sql)
	if err == nil {
		db.lockedFetchers = fetchers
	}
	return err
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// checkFormat returns the version of a history that this convo can read, or 0 for an empty file.
func checkFormat(ctx context.Context, q querier) (version int, err error) {
	// The version is read first and alone: a newer schema may be one that this SQLite cannot parse.
	if err := q.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	if version > Version {
		return 0, fmt.Errorf("%w (format %d; this one knows %d)", ErrNewer, version, Version)
	}
	var application, changes int
	err = q.QueryRowContext(ctx, "SELECT * FROM pragma_user_version, pragma_application_id, pragma_schema_version").
		Scan(&version, &application, &changes)
	switch {
	case err != nil, changes == 0:
		return 0, err
	case version < 1 || version > Version || application != applicationID:
		return 0, errForeign
	}
	return version, nil
}

func (db *DB) createTables(ctx context.Context) error {
	if _, err := db.sql.ExecContext(ctx, fmt.Sprint("PRAGMA page_size = ", sqlitePageSize)); err != nil {
		return err
	}
	return db.transact(ctx, nil, func(tx *sql.Tx) error {
		if version, err := checkFormat(ctx, tx); err != nil || version != 0 {
			return err
		}
		w := newWriter(db, tx)
		_, w.err = tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA application_id = %d", schema, applicationID))
		w.reindex(ctx)
		return w.err
	})
}

// view does some reading in one transaction.
func (db *DB) view(ctx context.Context, work func(*sql.Tx) error) error {
	return db.patiently(func() error { return db.transact(ctx, &sql.TxOptions{ReadOnly: true}, work) })
}

// update does some writing in one transaction.
func (db *DB) update(ctx context.Context, work func(*writer)) error {
	if db.unlocked {
		return ErrBusy
	}
	defer db.forgetHasty()
	return db.patiently(func() error {
		return db.transact(ctx, nil, func(tx *sql.Tx) error {
			w := newWriter(db, tx)
			work(w)
			return w.err
		})
	})
}

// transact writes unless it is given options.
func (db *DB) transact(ctx context.Context, options *sql.TxOptions, work func(*sql.Tx) error) error {
	tx, err := db.sql.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit it does nothing, and otherwise the first error is the cause.
	if options == nil {
		if _, err := tx.ExecContext(ctx, writingCache); err != nil {
			return err
		}
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// classify marks those of SQLite's errors that mean damage or a lock. Since the statements are
// fixed, its general error can only mean that a table is not as it was made.
func classify(err error) error {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok && !errors.Is(err, ErrDamaged) {
		switch cause.Code() & 0xff {
		case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB, codes.SQLITE_ERROR:
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		case codes.SQLITE_BUSY:
			return ErrBusy
		}
	}
	return err
}

// Size returns the size of the file when it was opened.
func (db *DB) Size() int64 { return db.file.Size() }

// Replaced reports whether the path no longer names the file that is open.
func (db *DB) Replaced() bool {
	now, err := os.Stat(db.path)
	return err != nil || !os.SameFile(db.file, now)
}

// Close closes the file. Pages that were not read by then are empty.
func (db *DB) Close() error { return errors.Join(db.hasty.Close(), db.sql.Close()) }

// A blob scans a column without database/sql's second copy. The driver makes a new slice for each
// value; if it ever reused one, the checksums would tell.
type blob []byte

// Scan implements [sql.Scanner]. A value of another type is left empty, to fail its checksum.
func (b *blob) Scan(value any) error {
	*b, _ = value.([]byte)
	return nil
}
