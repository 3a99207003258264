package index

import (
	"errors"
	"io"
	"os"
	"time"
)

const (
	// busyTimeout is how long SQLite waits for a lock at a time, and busyTries how often it does
	// so while others are seen to get on with their work.
	busyTimeout = 1500 * time.Millisecond
	busyTries   = 14
)

// ErrBusy means that another process holds a lock on the file and does not let go.
var ErrBusy = errors.New("another process has it locked")

// NewUnlocked returns the history at path for reading past another process's lock. SQLite still
// refuses a file that is in the middle of a commit, and checksums catch one that starts later.
// Nothing can be written, and nothing that is read counts as damage.
func NewUnlocked(path string) (*DB, error) {
	db, err := open(path, "mode=ro&nolock=1")
	if err != nil {
		return nil, err
	}
	// Beside an empty file SQLite would delete the journal, which is the other process's.
	if db.unlocked = true; db.Size() == 0 {
		return nil, errors.Join(ErrBusy, db.Close())
	}
	return db, nil
}

// Unlocked reports whether the history was opened by [NewUnlocked].
func (db *DB) Unlocked() bool { return db.unlocked }

// patiently does work, and classifies its error. It waits long behind convos that take turns at
// the file, and briefly behind a process that only sits on its lock.
func (db *DB) patiently(work func() error) error {
	for try := 1; ; try++ {
		began := time.Now()
		err := classify(work())
		switch {
		case err != nil && db.unlocked && !errors.Is(err, errUnindexed) && !errors.Is(err, ErrReplaced):
			return ErrBusy
		case !errors.Is(err, ErrBusy) || try == busyTries || !db.writtenSince(began) && !db.committing():
			return err
		}
	}
}

func (db *DB) writtenSince(moment time.Time) bool {
	for _, path := range []string{db.path, db.path + journalSuffix} {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(moment) {
			return true
		}
	}
	return false
}

// committing reports whether the journal has its header, which SQLite leaves zero until it is
// about to change the file.
func (db *DB) committing() bool {
	journal, err := os.Open(db.path + journalSuffix)
	if err != nil {
		return false
	}
	defer journal.Close()
	var first [1]byte
	_, err = io.ReadFull(journal, first[:])
	return err == nil && first[0] != 0
}
