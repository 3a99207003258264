package formattest

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// CopyDatabase copies a database from a case's home to a new folder, and returns the copy's path.
func CopyDatabase(tb testing.TB, name, file, copyName string) string {
	tb.Helper()
	copied := filepath.Join(tb.TempDir(), copyName)
	data, err := os.ReadFile(filepath.Join(CaseDir(name), "home", file))
	if err == nil {
		err = os.WriteFile(copied, data, 0o600)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return filepath.ToSlash(copied)
}

// Execute runs SQL on a database, as its agent would.
func Execute(tb testing.TB, path, statements string, args ...any) {
	tb.Helper()
	db, err := sql.Open("sqlite", path)
	if err == nil {
		_, err = db.Exec(statements, args...)
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		tb.Fatal(err)
	}
}

// DatabaseProbe returns what a format is shown of the database at a path.
func DatabaseProbe(path string) format.Probe {
	return format.Probe{Path: path, Head: []byte("SQLite format 3\x00")}
}

// Stored is all that a store holds.
type Stored struct {
	// Threads are by ID, and Tokens by part.
	Threads  map[string]*transcript.Thread
	Tokens   map[string]string
	Problems []transcript.Problem
}

// ReadDatabase reads every part of an agent's database with its whole texts. Each must be sound.
func ReadDatabase(tb testing.TB, agent format.Agent, path string) Stored {
	tb.Helper()
	_, f := format.Find([]format.Agent{agent}, func(f *format.Format) bool { return f.Store != nil && f.Recognises(DatabaseProbe(path)) })
	if f == nil {
		tb.Fatalf("%s was not recognised", path)
		return Stored{}
	}
	all := Stored{Threads: map[string]*transcript.Thread{}, Tokens: map[string]string{}}
	want := func(part, token string) bool {
		all.Tokens[part] = token
		return true
	}
	err := f.Store.Read(tb.Context(), format.Source{Path: path, Detail: true}, want, func(read *transcript.Transcript) {
		CheckSound(tb, read)
		all.Problems = append(all.Problems, read.Problems...)
		for _, t := range read.Threads {
			all.Threads[t.ID] = t
		}
	})
	if err != nil {
		tb.Fatal(err)
	}
	return all
}
