package index

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/parse/transcript"
)

func openAt(t *testing.T, path string) (*DB, []*Entry) {
	t.Helper()
	db, err := New(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	contents, err := db.Load(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return db, contents.Entries
}

// tempPath has characters that mean something in SQLite's URIs.
func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "a b#%41", "history.db") }

func summary(word string, i int) string { return fmt.Sprintf("%s %0100d", word, i) }

func addTools(thread *transcript.Thread, word string, count int) {
	for range count {
		text := thread.Texts.Add([]byte(summary(word, len(thread.Tools))))
		thread.Tools = append(thread.Tools, transcript.ToolUse{Summary: text})
	}
}

func newEntry(path, word string, tools int) *Entry {
	thread := &transcript.Thread{ID: path}
	addTools(thread, word, tools)
	return NewEntry(Source{Name: NameOf(path, "")}, &transcript.Transcript{Path: path, Threads: []*transcript.Thread{thread}})
}

func opened(t *testing.T, e *Entry) *Entry {
	t.Helper()
	e, err := e.Open()
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func assertTools(t *testing.T, e *Entry, word string, count int) {
	t.Helper()
	thread := opened(t, e).Transcript.Threads[0]
	if len(thread.Tools) != count {
		t.Fatalf("got %d tools, want %d", len(thread.Tools), count)
	}
	for i, tool := range thread.Tools {
		if got := thread.Texts.Get(tool.Summary); got != summary(word, i) {
			t.Fatalf("tool %d reads %q, want %q", i, got, summary(word, i))
		}
	}
}

func mustWrite(t *testing.T, db *DB, changes ...Change) {
	t.Helper()
	if refused, err := db.Write(t.Context(), changes); err != nil || refused {
		t.Fatalf("refused: %v, error: %v", refused, err)
	}
}

func grown(t *testing.T, e *Entry, tools int) *Entry {
	t.Helper()
	next := opened(t, e).Copy()
	addTools(next.Transcript.Threads[0], "first", tools)
	return next
}

func replace(old, next *Entry) Change { return Change{Drop: []*Entry{old}, Add: []*Entry{next}} }

func add(entries ...*Entry) Change { return Change{Add: entries} }

func TestEntryComesBack(t *testing.T) {
	path := tempPath(t)
	db, _ := openAt(t, path)
	e := newEntry("a", "first", 2000)
	e.SetState([]byte("state"))
	mustWrite(t, db, add(e))
	assertTools(t, e, "first", 2000)

	_, entries := openAt(t, path)
	assertTools(t, entries[0], "first", 2000)
	if state, ok := opened(t, entries[0]).State(); string(state) != "state" || !ok {
		t.Errorf("state is %q, %v", state, ok)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode is %v, %v; want 0600", info.Mode(), err)
	}
}

func TestLargeEntryComesBackAndLeavesNoPieces(t *testing.T) {
	path := tempPath(t)
	db, _ := openAt(t, path)
	e := newEntry("a", "first", 1)
	want := strings.Repeat("0123456789", pieceSize/4)
	e.Transcript.Threads[0].CWD = want
	mustWrite(t, db, add(e))
	if _, entries := openAt(t, path); opened(t, entries[0]).Transcript.Threads[0].CWD != want {
		t.Error("the entry was not put together as it was")
	}
	mustWrite(t, db, Change{Drop: []*Entry{opened(t, e)}})
	var left int
	if err := db.sql.QueryRow("SELECT count(*) FROM pieces").Scan(&left); err != nil || left != 0 {
		t.Errorf("%d pieces are left, %v", left, err)
	}
}

func TestOnlyChangedPagesAreWritten(t *testing.T) {
	db, _ := openAt(t, tempPath(t))
	e := newEntry("a", "first", 3000)
	mustWrite(t, db, add(e))

	reread := newEntry("a", "first", 3001)
	reread.Succeed(opened(t, e))
	for name, next := range map[string]*Entry{"resumed": grown(t, e, 1), "read again": reread} {
		if writes := draftOf(next).writes; len(writes) != 1 || writes[0].page.row == 0 {
			t.Errorf("%s: %d pages are written, want the last one lengthened", name, len(writes))
		}
	}
	assertTools(t, e, "first", 3000)
}

func TestPagesOutliveAnotherConvosWrites(t *testing.T) {
	path := tempPath(t)
	writer, _ := openAt(t, path)
	first := newEntry("a", "first", 1000)
	mustWrite(t, writer, add(first))
	reader, loaded := openAt(t, path)
	inUse := opened(t, loaded[0])

	longer := grown(t, first, 1000)
	mustWrite(t, writer, replace(opened(t, first), longer))
	longer = opened(t, longer)
	rewritten := newEntry("a", "other", 1000)
	rewritten.Succeed(longer)
	mustWrite(t, writer, replace(longer, rewritten))

	assertTools(t, inUse, "first", 1000)
	if !reader.Outdated(t.Context()) || writer.Outdated(t.Context()) {
		t.Error("only the reader should be outdated")
	}
	now, err := reader.Load(t.Context(), loaded)
	if err != nil || len(now.Entries) != 1 {
		t.Fatalf("got %d entries, %v", len(now.Entries), err)
	}
	assertTools(t, now.Entries[0], "other", 1000)
}

func TestRetiredPagesAreCollected(t *testing.T) {
	db, _ := openAt(t, tempPath(t))
	e := newEntry("a", "first", 1000)
	mustWrite(t, db, add(e))
	mustWrite(t, db, Change{Drop: []*Entry{opened(t, e)}})
	if _, err := db.sql.Exec("UPDATE retired SET time = ?", time.Now().Add(-grace).Unix()); err != nil {
		t.Fatal(err)
	}
	mustWrite(t, db)
	var left int
	if err := db.sql.QueryRow("SELECT count(*) FROM pages").Scan(&left); err != nil || left != 0 {
		t.Errorf("%d pages are left, %v", left, err)
	}
}

func TestChangesFromAnOldViewAreRefused(t *testing.T) {
	path := tempPath(t)
	winner, _ := openAt(t, path)
	first := newEntry("a", "first", 1)
	mustWrite(t, winner, add(first))
	loser, old := openAt(t, path)
	old[0] = opened(t, old[0])
	mustWrite(t, winner, replace(opened(t, first), grown(t, first, 1)), add(newEntry("b", "first", 1)))

	assertRefused := func(name string, change Change) {
		if refused, err := loser.Write(t.Context(), []Change{change}); !refused || err != nil || change.Add[0].Stored() {
			t.Errorf("%s: refused is %v, error %v", name, refused, err)
		}
	}
	assertRefused("drop", replace(old[0], grown(t, old[0], 5)))
	assertRefused("add", add(newEntry("b", "other", 1)))
	assertRefused("need", Change{Add: []*Entry{newEntry("c", "other", 1)}, Needs: old})
	mustWrite(t, winner, Change{Forget: []transcript.Key{{Lo: 1}}})
	assertRefused("forget", add(newEntry("d", "other", 1)))

	_, entries := openAt(t, path)
	assertTools(t, entries[0], "first", 2)
}

func TestFullDiskKeepsWhatWasStored(t *testing.T) {
	path := tempPath(t)
	db, _ := openAt(t, path)
	e := newEntry("a", "first", 10)
	mustWrite(t, db, add(e))
	if _, err := db.sql.Exec("PRAGMA max_page_count = 1"); err != nil {
		t.Fatal(err)
	}
	longer := grown(t, e, 5000)
	if _, err := db.Write(t.Context(), []Change{replace(opened(t, e), longer)}); err == nil || errors.Is(err, ErrDamaged) {
		t.Fatalf("got %v, want an error that is not damage", err)
	}
	assertTools(t, longer, "first", 5010)
	_, entries := openAt(t, path)
	assertTools(t, entries[0], "first", 10)
}

func TestSalvageKeepsSoundEntries(t *testing.T) {
	path := tempPath(t)
	db, _ := openAt(t, path)
	all := Change{Forget: []transcript.Key{{Lo: 7}}}
	for i := range 200 {
		all.Add = append(all.Add, newEntry(fmt.Sprintf("source-%03d", i), "first", 20))
	}
	mustWrite(t, db, all)
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	// One body is changed, and the SQLite page that holds another is wiped.
	bodyOf := func(i int) int {
		e := all.Add[i]
		body, err := db.readBody(e)
		if err != nil {
			t.Fatal(err)
		}
		return bytes.Index(data, body)
	}
	data[bodyOf(7)+20]++
	clear(data[bodyOf(100)&^(sqlitePageSize-1):][:sqlitePageSize])
	sound := 0
	for i := range all.Add {
		if bodyOf(i) >= 0 {
			sound++
		}
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}

	damaged, _ := New(path)
	defer damaged.Close()
	if _, err = damaged.Load(t.Context(), nil); err == nil {
		err = damaged.Verify(t.Context())
	}
	if !errors.Is(err, ErrDamaged) {
		t.Fatalf("got %v, want damage", err)
	}
	if err := damaged.SetAside(); err != nil {
		t.Fatal(err)
	}
	contents, err := Salvage(Unsalvaged(path)[0])
	if err != nil || len(contents.Entries) != sound || len(contents.Forgotten) != 1 {
		t.Fatalf("got %d entries and %d forgotten, %v; want %d and 1", len(contents.Entries), len(contents.Forgotten), err, sound)
	}
	assertTools(t, contents.Entries[0], "first", 20)
	if kept, _ := os.ReadFile(SetAsideCopies(path)[0]); !bytes.Equal(kept, data) {
		t.Error("the damaged file was changed")
	}
}

func TestSalvageNeedsNoHeaderAndSurvivesAnyBytes(t *testing.T) {
	path := tempPath(t)
	db, _ := openAt(t, path)
	large := newEntry("large", "first", 3000)
	large.Transcript.Threads[0].CWD = strings.Repeat("0123456789", pieceSize/4)
	mustWrite(t, db, add(large))
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	clear(data[:sqlitePageSize])
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	saved, err := Salvage(path)
	if err != nil || len(saved.Entries) != 1 {
		t.Fatalf("got %d entries, %v", len(saved.Entries), err)
	}
	assertTools(t, saved.Entries[0], "first", 3000)

	random := rand.NewChaCha8([32]byte{})
	noise := make([]byte, 64*sqlitePageSize-100)
	_, _ = random.Read(noise)
	for page := range slices.Chunk(noise, sqlitePageSize) {
		page[0] = tableLeaf
	}
	for _, row := range rawRows(noise) {
		if len(row.data) > len(noise) {
			t.Fatalf("a row of %d bytes is longer than its file", len(row.data))
		}
	}
}

func TestSumOfFormat1BecomesAnEarlierCost(t *testing.T) {
	e := newEntry("a", "first", 0)
	e.earlierSum, e.Transcript.Threads[0].Calls = 3, []transcript.Call{{Stated: 5}}
	e.pools = make([]threadPages, 1)
	got, err := decodeBody(encode(e, (*coder).entry, nil))
	if err != nil || got.Transcript.Threads[0].Calls[0].Stated != 2 || !slices.Equal(got.EarlierCosts, []transcript.Money{3}) {
		t.Errorf("got %+v, %v; want a reading of 2 after one of 3", got.Body, err)
	}
}

func TestEntriesThatShareAKeyAreOneFamily(t *testing.T) {
	withCalls := func(path string, from, to int) *Entry {
		e := newEntry(path, "first", 0)
		for n := from; n < to; n++ {
			key := transcript.KeyOf(fmt.Append(nil, n))
			e.Transcript.Threads[0].Calls = append(e.Transcript.Threads[0].Calls, transcript.Call{Key: key})
		}
		e.Describe()
		return e
	}
	assertFamilies := func(db *DB, entries []*Entry, want string) {
		t.Helper()
		var got string
		for _, family := range Families(t.Context(), db, entries) {
			for _, e := range family {
				got += e.Path
			}
			got += " "
		}
		if got != want {
			t.Errorf("got families %q, want %q", got, want)
		}
	}
	path := tempPath(t)
	db, _ := openAt(t, path)
	// The log gets long rows, and short ones that are added to.
	mustWrite(t, db, add(withCalls("a", 0, 30_000), withCalls("b", 40_000, 40_010)))
	mustWrite(t, db, add(withCalls("c", 50_000, 50_010)))
	mustWrite(t, db, add(withCalls("d", 29_999, 30_010)))
	db, entries := openAt(t, path)
	assertFamilies(db, entries, "ad b c ")

	bridge := withCalls("e", 40_009, 50_001)
	assertFamilies(db, append(entries, bridge), "ad bce ")
	mustWrite(t, db, add(bridge))
	db, entries = openAt(t, path)
	assertFamilies(db, entries, "ad bce ")
	if err := db.Scrub(t.Context()); err != nil {
		t.Fatal(err)
	}
	db, entries = openAt(t, path)
	assertFamilies(db, entries, "ad bce ")
}
