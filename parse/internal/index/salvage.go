package index

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/parse/transcript"
)

const asideSuffix = ".damaged-"

// Outdated is a [Source.Version] that no parser has, so that the source is read again.
const Outdated = -1

// SetAside renames a damaged history, and returns its new path. That is empty if another convo
// has already done so.
func (db *DB) SetAside() (string, error) {
	if db.Replaced() {
		return "", nil
	}
	aside := db.path + asideSuffix + time.Now().UTC().Format("20060102T150405.000000000")
	// A journal left under the old name would be played into the next history.
	for _, suffix := range []string{"-journal", ""} {
		if err := os.Rename(db.path+suffix, aside+suffix); errors.Is(err, fs.ErrNotExist) && suffix == "" {
			return "", nil
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return aside, nil
}

// SetAsideCopies lists the damaged histories that lie beside path.
func SetAsideCopies(path string) []string {
	dir, name := filepath.Split(path)
	// A folder that cannot be listed shows no copies.
	files, _ := os.ReadDir(filepath.Clean(dir))
	var copies []string
	for _, file := range files {
		if strings.HasPrefix(file.Name(), name+asideSuffix) && !strings.HasSuffix(file.Name(), "-journal") {
			copies = append(copies, dir+file.Name())
		}
	}
	return copies
}

// Salvage copies what is sound in a damaged file into db, which must have been loaded. Sources that
// still exist will be read again, since some of their text may be lost.
func (db *DB) Salvage(ctx context.Context, damagedPath string) error {
	// A writable schema makes SQLite put up with a file that is shorter than its header says.
	damaged, err := open(damagedPath, "mode=ro&immutable=1&_pragma=writable_schema(1)")
	if err != nil {
		return err
	}
	defer damaged.Close()
	if damaged.preparePages(ctx) != nil {
		return nil // Not even the tables can be found, so there is nothing to save.
	}
	var changes []Change
	damaged.eachSoundRow(ctx, "forgotten", func(_ *sql.Tx, _ int64, data blob) {
		var keys []transcript.Key
		if decode(data, &keys, (*coder).keys) == nil {
			changes = append(changes, Change{Forget: keys})
		}
	})
	damaged.eachSoundRow(ctx, "entries", func(tx *sql.Tx, row int64, data blob) {
		// A piece that cannot be read fails the checksum.
		data, _ = withPieces(ctx, tx, row, data)
		if e, err := damaged.decodeEntry(row, data); err == nil && len(e.Transcript.Threads) > 0 {
			saved := &Entry{Source: e.Source, Transcript: e.Transcript}
			saved.Version, saved.Offset = Outdated, 0
			changes = append(changes, Change{Add: []*Entry{saved}})
		}
	})
	for batch := range slices.Chunk(changes, 256) {
		if err := db.writeSalvaged(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// writeSalvaged keeps as gone what it cannot add because another convo has just read the source.
func (db *DB) writeSalvaged(ctx context.Context, changes []Change) error {
	refused, err := db.Write(ctx, changes)
	if err != nil || !refused {
		return err
	}
	var again []Change
	for _, change := range changes {
		if len(change.Add) > 0 && !change.Add[0].Stored() {
			change.Add[0].Transcript.Gone, change.Add[0].Transcript.Problems = true, nil
			again = append(again, change)
		}
	}
	_, err = db.Write(ctx, again)
	return err
}

// eachSoundRow visits a table from both ends up to the first damage, and then whichever rows in
// between the index of names still leads to.
func (db *DB) eachSoundRow(ctx context.Context, table string, visit func(*sql.Tx, int64, blob)) {
	seen := make(map[int64]bool)
	// Errors are what is expected here: each only ends one way in.
	_ = db.transact(ctx, &sql.TxOptions{ReadOnly: true}, func(tx *sql.Tx) error {
		once := func(row int64, data blob) error {
			if !seen[row] {
				seen[row] = true
				visit(tx, row, data)
			}
			return nil
		}
		if eachRow(ctx, tx, once, "SELECT id, data FROM "+table) == nil {
			return nil
		}
		_ = eachRow(ctx, tx, once, "SELECT id, data FROM "+table+" ORDER BY id DESC")
		var rows []int64
		_ = eachRow(ctx, tx, func(row int64, _ blob) error {
			rows = append(rows, row)
			return nil
		}, "SELECT id, NULL FROM "+table)
		for _, row := range rows {
			if !seen[row] {
				_ = eachRow(ctx, tx, once, "SELECT id, data FROM "+table+" WHERE id = ?", row)
			}
		}
		return nil
	})
}
