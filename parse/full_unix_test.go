//go:build linux || darwin

package parse

import (
	"os"
	"syscall"
	"testing"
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
