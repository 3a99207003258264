package parse

import (
	"bufio"
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/convo/convo/parse/internal/index"
)

func TestDamagedHistoryIsSetAside(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		damage func(data []byte) []byte
		// saved is whether the session without a file can be saved.
		saved int
	}{
		"not a database": {func([]byte) []byte { return []byte(strings.Repeat("garbage ", 500)) }, 0},
		"its first page": {func(data []byte) []byte { clear(data[:16<<10]); return data }, 1},
		"cut short":      {func(data []byte) []byte { return data[:20_000] }, 0},
		"an entry":       {func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("live.jsonl"), []byte("XXXX.jsonl")) }, 1},
		"an excerpt": {func(data []byte) []byte {
			return bytes.ReplaceAll(data, []byte("question live"), []byte("XXXXXXXX live"))
		}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.write(w.session("live"), exchanges("live", 1, 2))
			w.write(w.session("old"), exchanges("old", 1))
			w.load()
			w.must(os.Remove(w.session("old")))
			damaged := test.damage(w.read(w.historyPath()))
			w.write(w.historyPath(), string(damaged))

			got := w.load()
			assertCensus(t, got, census{calls: 2 + test.saved, gone: test.saved, historyProblems: 1})
			if !mentions(got, "question live 0002") {
				t.Error("the damage shows in the answer")
			}
			assertCensus(t, w.load(), census{calls: 2 + test.saved, gone: test.saved})
			if aside := index.SetAsideCopies(w.historyPath()); len(aside) != 1 || !bytes.Equal(w.read(aside[0]), damaged) {
				t.Errorf("the damaged file is not kept as it was: %v", aside)
			}
		})
	}
}

func TestDamageThatIsMetLateIsReportedAndMended(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", 1))
	h := w.history()
	got := w.loadWith(w.options(h))
	damaged := bytes.ReplaceAll(w.read(w.historyPath()), []byte("question"), []byte("XXXXXXXX"))
	// The change counter tells SQLite that its cache is out of date.
	damaged[27]++
	w.write(w.historyPath(), string(damaged))
	if mentions(got, "XXXXXXXX") {
		t.Error("damaged text is shown")
	}
	if err := h.Close(); err == nil || !strings.Contains(err.Error(), "set aside") {
		t.Errorf("got %v, want word that the history was set aside", err)
	}
	assertCensus(t, w.load(), census{calls: 1, historyProblems: 1})
	w.assertLikeFresh()
}

func TestNewerHistoryIsLeftUntouched(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", 1))
	w.load()
	db, err := sql.Open("sqlite", w.historyPath())
	w.must(err)
	w.exec(db, fmt.Sprint("DROP TABLE entries; PRAGMA user_version = ", index.Version+1))
	w.must(db.Close())
	newer := w.read(w.historyPath())

	w.append(w.session("s"), exchanges("s", 2))
	assertCensus(t, w.load(), census{calls: 2, historyProblems: 1})
	if _, err := w.history().Rebuild(t.Context(), w.options(nil)); err == nil {
		t.Error("rebuilding it is no error")
	}
	if files, _ := os.ReadDir(w.data); len(files) != 1 || !bytes.Equal(w.read(w.historyPath()), newer) {
		t.Errorf("it was touched; its folder has %v", files)
	}
}

func TestHistoryThatCannotBeWrittenStillAnswers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("old"), exchanges("old", 1))
	w.load()
	w.must(os.Remove(w.session("old")))
	w.write(w.session("s"), exchanges("s", 1, 2))

	// A mode does not stop root, but a journal that cannot be created stops anyone.
	journal := w.historyPath() + "-journal"
	if err := os.Symlink(filepath.Join(w.data, "absent", "journal"), journal); err != nil {
		t.Skip("no symbolic links:", err)
	}
	w.must(os.Chmod(w.data, 0o500))
	got := w.load()
	w.must(os.Chmod(w.data, 0o700))
	assertCensus(t, got, census{calls: 3, gone: 1, historyProblems: 1})

	w.must(os.RemoveAll(journal))
	assertCensus(t, w.load(), census{calls: 3, gone: 1})
}

func TestHistoryThatCannotBeCreatedStillAnswers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", 1))
	w.write(w.data, "a file where the folder should be")
	assertCensus(t, w.load(), census{calls: 1, historyProblems: 1})
}

func TestManyRunsAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "claude-subagents", "opencode-v1-fork")
	known := len(callsIn(w.fresh()))
	for round := range 3 {
		w.append(w.session("grows"), exchanges("grows", round))
		w.write(w.session("rewritten"), exchanges("rewritten", round))
		results, errs := make([]*Result, 6), make([]error, 6)
		var runs sync.WaitGroup
		for i := range results {
			opts := w.options(w.history())
			runs.Go(func() { results[i], errs[i] = Load(t.Context(), opts) })
		}
		runs.Wait()
		want := w.load()
		assertCensus(t, want, census{calls: known + 2*(round+1), gone: round})
		for i, result := range results {
			w.must(errs[i])
			assertSame(t, result.Transcripts, want)
		}
	}
}

const childVariable = "CONVO_TEST_CHILD_WORLD"

// startChild runs the calling test again in a process of its own, where childWorld is not nil.
func startChild(t *testing.T, w *world) (*exec.Cmd, *bufio.Scanner) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = []string{childVariable + "=" + filepath.Dir(w.home), "GOCOVERDIR=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}
	out, err := child.StdoutPipe()
	w.must(err)
	w.must(child.Start())
	return child, bufio.NewScanner(out)
}

func childWorld(t *testing.T) *world {
	if dir := os.Getenv(childVariable); dir != "" {
		return worldIn(t, dir)
	}
	return nil
}

// awaitJournal waits a while for a transaction to begin. The journal exists only during one.
func (w *world) awaitJournal() {
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Microsecond) {
		if _, err := os.Stat(w.historyPath() + "-journal"); err == nil {
			return
		}
	}
}

// rewriteForEver replaces a file with new calls, stores them, and only then says so.
func rewriteForEver(w *world) {
	first, _ := strconv.Atoi(string(w.read(filepath.Join(w.home, "next"))))
	h := w.history()
	for n := first; ; n++ {
		w.write(w.session("s"), exchanges(fmt.Sprint("s", n), upTo(100)...))
		w.loadWith(w.options(h))
		fmt.Println(n)
	}
}

func TestKillDuringWritesLosesNothing(t *testing.T) {
	if w := childWorld(t); w != nil {
		rewriteForEver(w)
	}
	t.Parallel()
	w := newWorld(t)
	var stored []string
	for trial := range 8 {
		w.write(filepath.Join(w.home, "next"), strconv.Itoa(trial*1000))
		child, said := startChild(t, w)
		if !said.Scan() {
			t.Fatal("the child stored nothing")
		}
		stored = append(stored, said.Text())
		w.awaitJournal()
		time.Sleep(time.Duration(trial) * 200 * time.Microsecond)
		w.must(child.Process.Kill())
		for said.Scan() {
			stored = append(stored, said.Text())
		}
		child.Wait() //nolint:errcheck // It was killed.
	}

	h := w.history()
	held, err := h.Inspect(t.Context())
	w.must(err)
	calls := map[string]int{}
	for _, each := range held.Corpus.ReadAll().Transcripts {
		calls[each.Threads[0].ID] += len(each.Threads[0].Calls)
	}
	for _, n := range stored {
		if calls["s"+n] != 100 {
			t.Errorf("session s%s has %d calls, want 100", n, calls["s"+n])
		}
	}
	if len(held.SetAside) > 0 {
		t.Errorf("the history was damaged: %v", held.SetAside)
	}
}

func TestLockedHistoryIsReadAndLeftAlone(t *testing.T) {
	t.Parallel()
	for _, lock := range []string{"BEGIN IMMEDIATE", "BEGIN EXCLUSIVE; DELETE FROM entries"} {
		t.Run(lock, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.write(w.session("old"), exchanges("old", 1))
			w.load()
			w.must(os.Remove(w.session("old")))
			w.write(w.session("s"), exchanges("s", 1, 2))

			holder, err := sql.Open("sqlite", w.historyPath())
			w.must(err)
			defer holder.Close()
			holder.SetMaxOpenConns(1)
			w.exec(holder, lock)
			assertCensus(t, w.load(), census{calls: 3, gone: 1, historyProblems: 1})

			w.exec(holder, "ROLLBACK")
			assertCensus(t, w.load(), census{calls: 3, gone: 1})
		})
	}
}
