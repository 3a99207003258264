// Package sqlite reads an agent's SQLite database as it stood at one moment, while the agent may be
// writing to it. It writes nothing to the database or beside it.
//
// An agent's package gives a [Store], which lists the sessions of a [Snapshot]. This package opens
// and closes the snapshot, and passes on only what was read from an unchanged one.
package sqlite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Magic begins every database.
const Magic = "SQLite format 3\x00"

// IsDatabase reports whether a file begins as a SQLite database does.
func IsDatabase(head []byte) bool { return bytes.HasPrefix(head, []byte(Magic)) }

// Matches reports whether a probe is of a database that passes a test. A locked database cannot be
// tested and matches, so that it is warned of and tried again.
func Matches(p format.Probe, test func(*Snapshot) bool) bool {
	matches, err := Inspect(p, test)
	return matches || errors.Is(err, errLocked)
}

// Inspect is [Matches] for a caller to whom a locked database is no match, such as a claim by content.
// It returns the reason why a database could not be tested.
func Inspect(p format.Probe, test func(*Snapshot) bool) (bool, error) {
	if !IsDatabase(p.Head) {
		return false, nil
	}
	// What came through a pipe cannot be opened again.
	if info, err := os.Stat(p.Path); err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	s, err := open(context.Background(), p.Path)
	if err != nil {
		return false, err
	}
	defer s.close()
	return test(s), nil
}

// A Part is a piece of a database that is read by itself, such as one session.
type Part struct {
	Name string
	// Token changes whenever the part does. Listing the tokens should cost far less than reading the parts.
	Token string
	Read  func(into *transcript.Transcript) error
}

// A Store is a [format.Store] for a database. It is the function that lists the database's parts.
type Store func(*Snapshot, format.Source) ([]Part, error)

// Files implements [format.Store].
func (Store) Files(path string) []string {
	// The log lies beside the file itself, not beside a link to it.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	return []string{path, filepath.ToSlash(target) + "-wal"}
}

// Read implements [format.Store].
func (list Store) Read(ctx context.Context, src format.Source, want func(part, token string) bool, yield func(*transcript.Transcript)) error {
	s, err := open(ctx, src.Path)
	if err != nil {
		return err
	}
	defer s.close()
	parts, err := list(s, src)
	if err := cmp.Or(s.verify(), err); err != nil {
		return err
	}
	var failure error
	for _, part := range parts {
		if !want(part.Name, part.Token) {
			continue
		}
		read := &transcript.Transcript{Path: src.Path, Part: part.Name}
		err := part.Read(read)
		if err := cmp.Or(ctx.Err(), s.verify()); err != nil {
			return err
		}
		// A damaged page spoils only the parts that lie on it.
		if failure = cmp.Or(failure, err); err == nil {
			yield(read)
		}
	}
	return failure
}
