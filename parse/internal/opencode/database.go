package opencode

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// database is opencode.db, which may hold the tables of several generations at once.
type database struct{}

// isDatabase goes by the tables, unless the name says enough: the head of the file need not hold
// the schema, and a locked database must still be reported.
func isDatabase(p format.Probe) bool {
	if !bytes.HasPrefix(p.Head, []byte("SQLite format 3\x00")) {
		return false
	}
	if dir, name := path.Split(p.Path); strings.HasPrefix(name, "opencode") || path.Base(dir) == "opencode" {
		return true
	}
	// What came through a pipe cannot be opened again.
	if info, err := os.Stat(p.Path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	s, err := openSnapshot(context.Background(), p.Path)
	if err != nil {
		// A locked one is claimed, so that it is warned of and tried again.
		return errors.Is(err, errLocked)
	}
	defer s.close()
	tables, err := readSchema(s)
	return err == nil && tables.holdsSessions()
}

func (database) Files(path string) []string {
	// The log lies beside the file itself, not beside a link to it.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	return []string{path, filepath.ToSlash(target) + "-wal"}
}

func (database) Read(ctx context.Context, src format.Source, want func(part, token string) bool, yield func(*transcript.Transcript)) error {
	s, err := openSnapshot(ctx, src.Path)
	if err != nil {
		return err
	}
	defer s.close()
	tables, err := readSchema(s)
	if err != nil || !tables.holdsSessions() {
		return err
	}
	sessions, err := readCatalog(s, tables)
	if err := cmp.Or(s.verify(), err); err != nil {
		return err
	}
	var failure error
	for _, id := range slices.Sorted(maps.Keys(sessions)) {
		if !want(id, tokenOf(sessions[id].state)) {
			continue
		}
		r := rowReader{ctx: ctx, db: s, tables: tables, entry: sessions[id], out: &transcript.Transcript{Path: src.Path, Part: id}}
		err := r.read(src.Detail)
		if err := cmp.Or(ctx.Err(), s.verify()); err != nil {
			return err
		}
		// A damaged page spoils only the sessions that lie on it.
		if failure = cmp.Or(failure, err); err == nil {
			yield(r.out)
		}
	}
	return failure
}
