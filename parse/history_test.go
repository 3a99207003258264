package parse

import (
	"bytes"
	"context"
	"database/sql"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// bytesRead returns how much of the sources one run had to open.
func (w *world) bytesRead() (total int64) {
	opts := w.options(w.history())
	opts.Progress = func(_, all int64) { total = all }
	w.loadWith(opts)
	return total
}

func TestUnchangedFilesAreNotReadAndNothingIsWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "claude-subagents", "codex-archived-compressed", "opencode-v1-tools")
	w.write(filepath.Join(w.home, ".claude", "projects", "other.json"), `{"no":"transcript"}`)
	if w.bytesRead() == 0 {
		t.Fatal("the first run read nothing")
	}
	before := w.read(w.historyPath())
	if read := w.bytesRead(); read != 0 {
		t.Errorf("the second run opened %d bytes", read)
	}
	w.assertLikeFresh()
	if files, _ := os.ReadDir(w.data); len(files) != 1 || !bytes.Equal(before, w.read(w.historyPath())) {
		t.Errorf("a run that changed nothing wrote to the history's folder, which has %v", files)
	}
}

func TestGrownFileIsReadFromItsOffset(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", upTo(1000)...))
	w.load()
	// Only a read from the start would undo this.
	w.editEntries(func(e *index.Entry) { e.Transcript.Threads[0].Calls[500].Searches = 77 })
	w.append(w.session("s"), exchanges("s", 1000))
	got := w.load()
	assertCensus(t, got, census{calls: 1001})
	if got[0].Threads[0].Calls[500].Searches != 77 || !mentions(got, "question s 1000") {
		t.Error("the file was not resumed")
	}
}

func TestEditInTheMiddleOfAGrowingFileIsNoticed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	text := exchanges("s", upTo(1000)...)
	w.write(w.session("s"), text)
	w.load()
	w.write(w.session("s"), strings.Replace(text, "question s 0500", "QUESTION s 0500", 1)+exchanges("s", 1000))
	w.assertLikeFresh()
}

func TestChangesToAFileAreNoticed(t *testing.T) {
	t.Parallel()
	moveTo := func(name string) func(*world, string) {
		return func(w *world, path string) {
			w.must(os.Rename(path, filepath.Join(w.home, ".claude", "projects", name)))
		}
	}
	rewrite := func(numbers ...int) func(*world, string) {
		return func(w *world, path string) { w.write(path, exchanges("s", numbers...)) }
	}
	for name, test := range map[string]struct {
		change func(w *world, path string)
		want   census
	}{
		"deleted":           {func(w *world, path string) { w.must(os.Remove(path)) }, census{calls: 3, gone: 1}},
		"its root deleted":  {func(w *world, _ string) { w.must(os.RemoveAll(w.home)) }, census{calls: 3, gone: 1}},
		"emptied":           {rewrite(), census{calls: 3, gone: 1}},
		"truncated":         {rewrite(1), census{calls: 3, gone: 1}},
		"saved again":       {rewrite(1, 2, 3), census{calls: 3}},
		"rewritten, longer": {rewrite(4, 2, 3, 5), census{calls: 5, gone: 1}},
		"moved":             {moveTo("s.jsonl"), census{calls: 3}},
		"renamed":           {moveTo("other.jsonl"), census{calls: 3}},
		"rewritten with the same size and time": {func(w *world, path string) {
			info, err := os.Stat(path)
			w.must(err)
			w.write(path, exchanges("s", 1, 4, 3))
			if runtime.GOOS != "windows" {
				w.must(os.Chtimes(path, info.ModTime(), info.ModTime()))
			}
		}, census{calls: 4, gone: 1}},
		"compressed": {func(w *world, path string) {
			packer, err := zstd.NewWriter(nil)
			w.must(err)
			w.write(path+".zst", string(packer.EncodeAll(w.read(path), nil)))
			w.must(os.Remove(path))
		}, census{calls: 3}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.write(w.session("s"), exchanges("s", 1, 2, 3))
			w.load()
			test.change(w, w.session("s"))
			first := w.load()
			assertCensus(t, first, test.want)
			assertSame(t, w.load(), first)
			if !mentions(first, "question s 0002") {
				t.Error("an excerpt was lost")
			}
		})
	}
}

func TestRepeatedRewritesDoNotPileUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i := range 8 {
		w.write(w.session("s"), exchanges("s", 1, 2+i%2))
		assertCensus(t, w.load(), census{calls: 2 + min(i, 1), gone: min(i, 1)})
	}
	w.write(w.session("s"), exchanges("s", 3, 2, 1))
	w.assertLikeFresh()
}

func TestGoneSourcesKeepAllButTheirProblems(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "claude-subagents", "claude-resume-fork", "opencode-v1-fork", "gestura-activity")
	w.write(w.session("s"), exchanges("s", 1)+"{broken}\n")
	w.load()
	want := w.fresh()
	for _, each := range want {
		each.Gone, each.Problems = true, nil
	}
	w.must(os.RemoveAll(w.home))
	assertSame(t, w.load(), want)
}

func TestDeletedParentIsNotCoveredByItsFork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	parent := exchanges("s", 1, 2)
	w.write(w.session("s"), parent)
	w.load()
	w.write(w.session("f"), strings.ReplaceAll(parent, `"sessionId":"s"`, `"sessionId":"f"`)+exchanges("f", 3))
	w.must(os.Remove(w.session("s")))
	assertCensus(t, w.load(), census{calls: 3, gone: 1})
}

func TestFoldersThatAreNotSearchedAreKeptAndLeftOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", 1))
	w.write(w.session("old"), exchanges("old", 1))
	w.load()
	w.must(os.Remove(w.session("old")))
	w.load()

	w.env["CLAUDE_CONFIG_DIR"] = filepath.Join(w.home, "work")
	w.write(filepath.Join(w.home, "work", "projects", "p", "w.jsonl"), exchanges("w", 1, 2, 3))
	w.assertLikeFresh()
	delete(w.env, "CLAUDE_CONFIG_DIR")
	if read := w.bytesRead(); read != 0 {
		t.Errorf("going back opened %d bytes", read)
	}
	assertCensus(t, w.load(), census{calls: 2, gone: 1})
}

func TestPathsAndExtrasLeaveNoTrace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	outside := filepath.Join(w.home, "outside.jsonl")
	w.write(outside, exchanges("o", 1, 2))
	w.write(w.session("s"), exchanges("s", 1))

	opts := w.options(w.history())
	opts.Paths = []string{w.home}
	assertCensus(t, w.loadWith(opts), census{calls: 3})
	if _, err := os.Stat(w.data); err == nil {
		t.Error("a path made a history")
	}
	opts.Paths, opts.Extra = nil, []string{outside, w.session("s"), w.session("absent")}
	if got := w.loadWith(opts); len(got) != 2 || len(callsIn(got)) != 3 {
		t.Errorf("got %d transcripts with %d calls, want 2 with 3", len(got), len(callsIn(got)))
	}
	w.assertLikeFresh()
}

// editEntries stores every entry again, as another release of convo might have written it.
func (w *world) editEntries(edit func(*index.Entry)) {
	db, err := index.New(w.historyPath())
	w.must(err)
	defer db.Close()
	contents, err := db.Load(context.Background(), nil)
	w.must(err)
	var change index.Change
	for _, e := range contents.Entries {
		e, err := e.Open()
		w.must(err)
		change.Drop = append(change.Drop, e)
		next := e.Copy()
		if state, ok := e.State(); ok {
			next.SetState(state)
		}
		edit(next)
		next.Describe()
		change.Add = append(change.Add, next)
	}
	_, err = db.Write(context.Background(), []index.Change{change})
	w.must(err)
}

func TestNewParserAndRebuildReadWhatExistsAndKeepTheRest(t *testing.T) {
	t.Parallel()
	for name, step := range map[string]int{"new parser": 1, "rebuild": 0} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write(w.session("a"), exchanges("a", 1, 2))
			w.write(w.session("b"), exchanges("b", 1))
			w.load()
			// The old parser gave calls other keys, which must not now count as further calls.
			w.editEntries(func(e *index.Entry) {
				e.Version -= step
				e.Transcript.Threads[0].Calls[0].Key.Lo++
			})
			w.must(os.Remove(w.session("b")))
			if step == 0 {
				_, err := w.history().Rebuild(t.Context(), w.options(nil))
				w.must(err)
			}
			got := w.load()
			assertCensus(t, got, census{calls: 3, gone: 1})
			assertSame(t, got[:1], w.fresh())
		})
	}
}

func TestNoExcerptsStoresNoText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("earlier"), exchanges("earlier", 1))
	w.load()
	w.must(os.Remove(w.session("earlier")))

	w.noExcerpts = true
	for n := range 2 {
		w.append(w.session("s"), exchanges("s", n))
		got := w.load()
		assertCensus(t, got, census{calls: 2 + n, gone: 1})
		if !mentions(got, "question s 0000") {
			t.Error("a run does not show the text that it has just read")
		}
		if bytes.Contains(w.read(w.historyPath()), []byte("question")) {
			t.Fatal("the history holds a prompt")
		}
	}
	w.noExcerpts = false
	assertSame(t, w.load()[1:], w.fresh())
}

func TestHalfWrittenDocumentKeepsWhatWasKnown(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"openswarm-alone", "gestura-legacy", "opencode-json-tree"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, name)
			whole := w.load()
			saved := map[string]string{}
			for _, path := range w.files() {
				saved[path] = string(w.read(path))
				w.write(path, saved[path][:len(saved[path])/2])
			}
			got := w.load()
			if !maps.Equal(callsIn(got), callsIn(whole)) || !mentions(got, "Problems") {
				t.Errorf("got %d calls, want %d and a warning", len(callsIn(got)), len(callsIn(whole)))
			}
			for path, text := range saved {
				w.write(path, text)
			}
			assertSame(t, w.load(), whole)
		})
	}
}

func (w *world) openDatabase() *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(w.home, ".local", "share", "opencode", "opencode.db"))
	w.must(err)
	db.SetMaxOpenConns(1)
	w.t.Cleanup(func() { db.Close() })
	return db
}

func (w *world) exec(db *sql.DB, statements string) {
	w.t.Helper()
	_, err := db.Exec(statements)
	w.must(err)
}

const retitleOneSession = "UPDATE session SET title = 'retitled', time_updated = time_updated + 1 WHERE id = (SELECT min(id) FROM session)"

func TestOnlyTheChangedPartOfADatabaseIsReadAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "opencode-v1-fork")
	all := w.load()
	w.editEntries(func(e *index.Entry) {
		for _, thread := range e.Transcript.Threads {
			thread.Origin = "stored"
		}
	})
	db := w.openDatabase()
	w.exec(db, retitleOneSession)
	got := w.load()
	reread := slices.DeleteFunc(slices.Clone(got), func(t *transcript.Transcript) bool { return t.Threads[0].Origin == "stored" })
	if len(all) < 2 || len(got) != len(all) || len(reread) != 1 || !mentions(reread, "retitled") {
		t.Errorf("%d of %d parts were read again, want the retitled one of %d", len(reread), len(got), len(all))
	}

	w.exec(db, "DELETE FROM event; DELETE FROM event_sequence; DELETE FROM part; DELETE FROM message; DELETE FROM session")
	assertCensus(t, w.load(), census{calls: len(callsIn(all)), gone: len(all)})
}

func TestUnreadableDatabaseKeepsWhatWasKnown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "opencode-v1-tools")
	whole := w.load()
	path := whole[0].Path
	sound := string(w.read(path))
	w.write(path, sound[:100]+strings.Repeat("x", len(sound)-100))
	for range 2 {
		got := w.load()
		assertCensus(t, got, census{calls: len(callsIn(whole))})
		if !mentions(got, "unreadable") {
			t.Error("there is no warning")
		}
	}
	w.write(path, sound)
	assertSame(t, w.load(), whole)
}

func TestThreadRereadsWithWholeTexts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "opencode-v1-fork")
	w.write(w.session("kept"), exchanges("kept", 1))
	w.write(w.session("lost"), exchanges("lost", 1))
	loaded := w.load()[:3]
	w.must(os.Remove(w.session("lost")))

	got, err := Thread(t.Context(), w.options(nil), loaded)
	w.must(err)
	for i, missing := range []bool{false, true, false} {
		if told := len(got[i].Threads[0].Messages) > 0; got[i].Gone != missing || told == missing || got[i].Part != loaded[i].Part {
			t.Errorf("%s %s: Gone is %v, and having messages %v", got[i].Path, got[i].Part, got[i].Gone, told)
		}
	}
	assertCensus(t, got, census{calls: len(callsIn(loaded)), gone: 1})
}

func TestSessionWithoutCallsOutlivesItsFile(t *testing.T) {
	t.Parallel()
	const copyWithoutCalls = "139d0e1e1dca4eb696ff4f996fbf92a3"
	w := newWorld(t, "openswarm-with-claude")
	w.load()
	for _, path := range w.files() {
		w.must(os.Remove(path))
	}
	for _, kept := range w.load() {
		for _, thread := range kept.Threads {
			if thread.ID == copyWithoutCalls {
				return
			}
		}
	}
	t.Error("the session is lost")
}
