package index

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A damaged history is renamed to NAME.damaged-TIME.unsalvaged. It loses the last suffix once what
// is sound in it has been stored, so any run can tell that a salvage was cut short.
const (
	asideSuffix      = ".damaged-"
	unsalvagedSuffix = ".unsalvaged"
	journalSuffix    = "-journal"
	// draftSuffix marks the file that will replace one that was set aside.
	draftSuffix = ".draft"
)

// SetAside closes a damaged history and renames it, unless another convo has done so already.
func (db *DB) SetAside() error {
	// Windows cannot rename a file that is open.
	if err := db.Close(); err != nil || db.Replaced() {
		return err
	}
	aside := db.path + asideSuffix + time.Now().UTC().Format("20060102T150405.000000000")
	// A journal left under the old name would be played into the next history.
	if err := renameIfPresent(db.path+journalSuffix, aside+journalSuffix); err != nil {
		return err
	}
	return renameIfPresent(db.path, aside+unsalvagedSuffix)
}

func renameIfPresent(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// SetAsideCopies lists the damaged histories that lie beside path, oldest first.
func SetAsideCopies(path string) []string {
	dir, name := filepath.Split(path)
	// A folder that cannot be listed shows no copies.
	files, _ := os.ReadDir(filepath.Clean(dir))
	var copies []string
	for _, file := range files {
		if n := file.Name(); strings.HasPrefix(n, name+asideSuffix) && !strings.HasSuffix(n, journalSuffix) && !strings.HasSuffix(n, draftSuffix) {
			copies = append(copies, dir+n)
		}
	}
	return copies
}

// Unsalvaged lists those of [SetAsideCopies] whose contents have yet to be stored.
func Unsalvaged(path string) []string {
	return slices.DeleteFunc(SetAsideCopies(path), func(aside string) bool { return aside == SalvagedName(aside) })
}

// SalvagedName returns the name that [MarkSalvaged] gives a file.
func SalvagedName(aside string) string { return strings.TrimSuffix(aside, unsalvagedSuffix) }

// MarkSalvaged takes a file off the list of [Unsalvaged].
func MarkSalvaged(aside string) error { return renameIfPresent(aside, SalvagedName(aside)) }

// ReplaceAside replaces a file that was set aside with a sound history that holds only what the
// change adds. A damaged file cannot be edited, so this is how text is erased from one.
func ReplaceAside(ctx context.Context, aside string, change Change) error {
	draft := aside + draftSuffix
	if err := cmp.Or(removeIfPresent(draft), removeIfPresent(draft+journalSuffix)); err != nil {
		return err
	}
	db, err := New(draft)
	if err != nil {
		return err
	}
	if _, err = db.Load(ctx, nil); err == nil {
		_, err = db.Write(ctx, []Change{change})
	}
	if err := cmp.Or(err, db.Close(), removeIfPresent(aside+journalSuffix)); err != nil {
		return errors.Join(err, removeIfPresent(draft))
	}
	return os.Rename(draft, aside)
}
