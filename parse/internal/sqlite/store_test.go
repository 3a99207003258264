package sqlite

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func newDatabase(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.db")
	db, err := sql.Open("sqlite", path)
	if err == nil {
		_, err = db.Exec(`PRAGMA journal_mode = wal; CREATE TABLE chat (id, size); INSERT INTO chat VALUES ('a', '7'), ('bad', 1), ('old', 1), ('z', NULL)`)
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.ToSlash(path)
}

var errBadPart = errors.New("bad part")

func listChats(s *Snapshot, _ format.Source) (parts []Part, _ error) {
	schema, err := s.Schema("chat", "absent")
	if err != nil {
		return nil, err
	}
	var row transcript.Thread
	columns := []Column{{schema.Text("chat", "id"), &row.ID}, {schema.Integer("chat", "size"), &row.Window}, {schema.Text("chat", "absent"), &row.CWD}}
	err = s.Select(columns, Ask("chat ORDER BY id"), func() error {
		thread := row
		parts = append(parts, Part{Name: thread.ID, Read: func(into *transcript.Transcript) error {
			if into.Threads = append(into.Threads, &thread); thread.ID == "bad" {
				return errBadPart
			}
			return nil
		}})
		return nil
	})
	return parts, err
}

func TestAStoreReadsTheWantedPartsAndWritesNothing(t *testing.T) {
	path := newDatabase(t)
	var sizes []int64
	want := func(part, _ string) bool { return part != "old" }
	err := Store(listChats).Read(t.Context(), format.Source{Path: path}, want, func(read *transcript.Transcript) {
		sizes = append(sizes, read.Threads[0].Window)
	})
	if !errors.Is(err, errBadPart) || !slices.Equal(sizes, []int64{7, 0}) {
		t.Errorf("read sizes %v with error %v", sizes, err)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestADatabaseThatChangesUnderAnUnlockedReadYieldsNothing(t *testing.T) {
	path := newDatabase(t)
	write := func(string, string) bool {
		return os.WriteFile(path+"-wal", []byte("a writer has begun"), 0o600) == nil
	}
	err := Store(listChats).Read(t.Context(), format.Source{Path: path}, write, func(*transcript.Transcript) { t.Error("a part was yielded") })
	if !errors.Is(err, errChanged) {
		t.Errorf("got %v", err)
	}
}
