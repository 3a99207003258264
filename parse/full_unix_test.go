//go:build linux || darwin

package parse

import (
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestFullDiskStillAnswersAndLosesNothing(t *testing.T) {
	want := census{calls: 2001, gone: 1, historyProblems: 1}
	if w := childWorld(t); w != nil {
		size := uint64(len(w.read(w.historyPath())))
		w.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}))
		got := w.load()
		assertCensus(t, got, want)
		if !mentions(got, "question s 1999") || !mentions(got, "question old 0001") {
			t.Error("excerpts are missing")
		}
		return
	}
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("old"), exchanges("old", 1))
	w.load()
	w.must(os.Remove(w.session("old")))
	w.write(w.session("s"), exchanges("s", upTo(2000)...))

	child, said := startChild(t, w)
	for said.Scan() {
		t.Log(said.Text())
	}
	w.must(child.Wait())
	want.historyProblems = 0
	assertCensus(t, w.load(), want)
}

// onFullDisk runs work in a process that cannot write a file past a size. It is false in that process.
func onFullDisk(t *testing.T, size uint64, prepare func(*world), work func(*world)) (*world, bool) {
	if w := childWorld(t); w != nil {
		w.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}))
		work(w)
		return nil, false
	}
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("old"), exchanges("old", 1))
	w.write(w.session("s"), exchanges("s", 1, 2))
	w.load()
	w.must(os.Remove(w.session("old")))
	prepare(w)
	child, said := startChild(t, w)
	for said.Scan() {
		t.Log(said.Text())
	}
	w.must(child.Wait())
	return w, true
}

func TestForgetOnAFullDiskIsFinishedByTheNextRun(t *testing.T) {
	w, after := onFullDisk(t, 1024, func(*world) {}, func(w *world) {
		if w.history().Forget(t.Context(), []transcript.Conversation{{Agent: "claude", ID: "s"}}) == nil {
			t.Error("forgetting is said to have worked")
		}
		assertCensus(t, w.load(), census{calls: 1, gone: 1, historyProblems: 1})
	})
	if after {
		assertCensus(t, w.load(), census{calls: 1, gone: 1})
		w.assertErased("question s")
	}
}

func TestSalvageOnAFullDiskIsFinishedByTheNextRun(t *testing.T) {
	w, after := onFullDisk(t, 1024, (*world).damageHeader, func(w *world) {
		assertCensus(t, w.load(), census{calls: 3, gone: 1, historyProblems: 2})
	})
	if after {
		assertCensus(t, w.load(), census{calls: 3, gone: 1, historyProblems: 1})
		assertCensus(t, w.load(), census{calls: 3, gone: 1})
	}
}

func TestExcerptsTurnedOffOnAFullDiskAreHiddenAndThenErased(t *testing.T) {
	w, after := onFullDisk(t, 1024, func(*world) {}, func(w *world) {
		w.noExcerpts = true
		got := w.load()
		if assertCensus(t, got, census{calls: 3, gone: 1, historyProblems: 1}); mentions(got, "question old") {
			t.Error("a stored excerpt is shown")
		}
	})
	if after {
		w.noExcerpts = true
		assertCensus(t, w.load(), census{calls: 3, gone: 1})
		w.assertErased("question")
	}
}

func TestMigrationOnAFullDiskAnswersAndIsFinishedByTheNextRun(t *testing.T) {
	prepare := func(w *world) {
		w.must(os.RemoveAll(w.home))
		w.putVersion1()
	}
	info, err := os.Stat(version1Dir + "/history.db")
	if err != nil {
		t.Fatal(err)
	}
	w, after := onFullDisk(t, uint64(info.Size()), prepare, func(w *world) {
		got := w.load()
		if !mentions(got, "could not be written") {
			t.Error("there is no warning")
		}
		w.assertVersion1Facts(slices.DeleteFunc(got, func(each *transcript.Transcript) bool { return each.Path == w.historyPath() }))
	})
	if after {
		w.assertVersion1Facts(w.load())
	}
}
