package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
	"modernc.org/sqlite/vfs"
)

var (
	errLocked  = errors.New("the database is locked by another program")
	errChanged = errors.New("the database changed while it was being read")
)

// A Snapshot is a database as it stood at one moment. Taking one writes nothing beside it.
type Snapshot struct {
	tx       *sql.Tx
	db       *sql.DB
	prepared map[string]*sql.Stmt
	// cancelled is the Err method of the reading's context.
	cancelled func() error
	// unlocked is set when no lock guards the snapshot.
	unlocked *unlockedFiles
}

// unlockedFiles are a database and its log, read through a file system that cannot write or lock.
type unlockedFiles struct {
	path   string
	system *vfs.FS
	before [2]fileState
}

type fileState struct{ size, modified int64 }

// open opens a database. Even a read-only connection creates the -wal and -shm files if
// they are missing, and writes to the latter, so the way in depends on which are there:
//
//   - With both, a writer may be at work. SQLite takes its locks and maps -shm read-only.
//   - Otherwise no program has the database open, unless it has locked all of it. The files are read
//     without locks, the log is indexed in memory, and [Snapshot.verify] notices a writer that has
//     since begun.
func open(ctx context.Context, path string) (*Snapshot, error) {
	path, err := filepath.EvalSymlinks(filepath.FromSlash(path))
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	logged, err := usesLog(path)
	if err != nil {
		return nil, err
	}
	if !logged || exists(path+"-wal") {
		s := &Snapshot{cancelled: ctx.Err}
		err := s.begin(ctx, fileURI(path)+"?mode=ro&readonly_shm=1&_pragma=busy_timeout(250)")
		switch {
		case err == nil:
			return s, nil
		case !logged || errors.Is(err, errLocked) || ctx.Err() != nil:
			return nil, err
		}
	}
	return openUnlocked(ctx, path)
}

func openUnlocked(ctx context.Context, path string) (*Snapshot, error) {
	files := &unlockedFiles{path: path}
	files.before = files.state()
	name, system, err := vfs.New(os.DirFS(filepath.Dir(path)))
	if err != nil {
		return nil, err
	}
	files.system = system
	// In exclusive mode SQLite needs no -shm file. Without a log it must not look for one.
	mode := "immutable=1"
	if exists(path + "-wal") {
		mode = "_pragma=locking_mode(exclusive)"
	}
	s := &Snapshot{cancelled: ctx.Err, unlocked: files}
	if err := s.begin(ctx, "file:"+url.PathEscape(filepath.Base(path))+"?mode=ro&vfs="+name+"&"+mode); err != nil {
		return nil, err
	}
	return s, nil
}

// begin connects and starts to read. If it fails, the snapshot is closed.
func (s *Snapshot) begin(ctx context.Context, source string) (err error) {
	defer func() {
		if err != nil {
			s.close()
			err = explain(err)
		}
	}()
	// Sorting must not need a temporary file, which the read-only file system cannot make.
	if s.db, err = sql.Open("sqlite", source+"&_pragma=temp_store(memory)"); err != nil {
		return err
	}
	// Each checks ctx between rows. The driver would start a goroutine for every query.
	if s.tx, err = s.db.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: true}); err != nil {
		return err
	}
	s.prepared = map[string]*sql.Stmt{}
	var tables int
	return s.tx.QueryRow("SELECT count(*) FROM sqlite_master").Scan(&tables)
}

// verify reports whether what has been read so far can be trusted.
func (s *Snapshot) verify() error {
	if s.unlocked != nil && s.unlocked.state() != s.unlocked.before {
		return errChanged
	}
	return nil
}

// close lets go of the database. Nothing was written, so nothing can be lost.
func (s *Snapshot) close() {
	if s.tx != nil {
		_ = s.tx.Rollback()
	}
	if s.db != nil {
		_ = s.db.Close()
	}
	if s.unlocked != nil {
		_ = s.unlocked.system.Close()
	}
}

func (f *unlockedFiles) state() (state [2]fileState) {
	for i, path := range []string{f.path, f.path + "-wal"} {
		if info, err := os.Stat(path); err == nil {
			state[i] = fileState{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return state
}

// usesLog reports whether a database's header says that it keeps a write-ahead log.
func usesLog(path string) (bool, error) {
	const readVersionOffset, walVersion = 19, 2
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	var version [1]byte
	n, _ := file.ReadAt(version[:], readVersionOffset)
	return n == 1 && version[0] == walVersion, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func fileURI(path string) string {
	// A Windows path has no slash before its drive.
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func explain(err error) error {
	const primaryCode = 0xff
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code()&primaryCode == sqlite3.SQLITE_BUSY {
		return errLocked
	}
	return err
}
