package parse

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/convo/convo/parse/transcript"
)

// A follower is what a consumer of Watch knows. It reads transcripts while Watch goes on, so the
// race detector sees any that is changed later.
type follower struct {
	t       *testing.T
	results chan *Result
	known   map[slot][]*transcript.Transcript
	last    []*transcript.Transcript
}

func follow(t *testing.T, opts Options) *follower {
	f := &follower{t: t, results: make(chan *Result, 1000), known: map[slot][]*transcript.Transcript{}}
	ended := make(chan error)
	go func() {
		ended <- Watch(t.Context(), opts, func(r *Result) error {
			f.results <- r
			return nil
		})
	}()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	f.await("the first result", func([]*transcript.Transcript) bool { return true })
	return f
}

func (f *follower) all() []*transcript.Transcript {
	all := slices.Concat(slices.Collect(maps.Values(f.known))...)
	all = slices.DeleteFunc(all, func(t *transcript.Transcript) bool { return len(t.Threads)+len(t.Problems) == 0 })
	sortTranscripts(all)
	return all
}

func (f *follower) await(what string, done func([]*transcript.Transcript) bool) {
	f.t.Helper()
	for {
		select {
		case r := <-f.results:
			spell(f.all())
			f.last = r.Transcripts
			maps.Copy(f.known, bySlot(r.Transcripts))
			if done(f.all()) {
				return
			}
		case <-time.After(30 * time.Second):
			f.t.Fatalf("%s never came", what)
		}
	}
}

func (f *follower) awaitText(text string) {
	f.t.Helper()
	f.await(text, func(all []*transcript.Transcript) bool { return mentions(all, text) })
}

func TestWatchFollowsAFolderThatDoesNotExistYet(t *testing.T) {
	t.Parallel()
	for name, byPath := range map[string]bool{"own folders": false, "a path": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			opts := w.options(w.history())
			if byPath {
				opts.Paths = []string{w.home}
			}
			f := follow(t, opts)
			w.write(w.session("other"), exchanges("other", 1))
			f.awaitText("question other 0001")
			deep := filepath.Join(w.home, ".claude", "projects", "new", "deep", "s.jsonl")
			w.write(deep, exchanges("s", 1))
			f.awaitText("question s 0001")

			earlier := f.last
			before := spell(earlier)
			w.append(deep, exchanges("s", 2))
			f.awaitText("question s 0002")
			if len(f.last) != 1 || !slices.Equal(spell(earlier), before) {
				t.Errorf("an append gave %d transcripts, or changed an earlier one", len(f.last))
			}
			assertSame(t, f.all(), w.fresh())

			w.must(os.Remove(deep))
			f.awaitText("Gone")
			assertCensus(t, f.all(), census{calls: 3, gone: 1})
			if _, err := os.Stat(w.data); byPath == (err == nil) {
				t.Errorf("looking for the history: %v", err)
			} else if !byPath {
				assertSame(t, w.load(), f.all())
			}
		})
	}
}

func TestWatchSharesTheHistoryWithOtherRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("private"), exchanges("private", 1))
	f := follow(t, w.options(w.history()))
	for n := range 4 {
		w.append(w.session("s"), exchanges("s", n))
		w.load()
	}
	w.forget("claude", "private")
	w.append(w.session("private"), exchanges("private", 2))
	w.append(w.session("s"), exchanges("s", 4))
	f.await("the last call without the forgotten ones", func(all []*transcript.Transcript) bool {
		return mentions(all, "question s 0004") && !mentions(all, "private")
	})
	assertCensus(t, f.all(), census{calls: 5})
	assertSame(t, f.all(), w.load())
}

func TestWatchFollowsADatabasesLog(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "opencode-v1-fork")
	db := w.openDatabase()
	w.exec(db, "PRAGMA journal_mode = WAL; UPDATE session SET slug = slug || 'x'")
	f := follow(t, w.options(w.history()))
	w.exec(db, retitleOneSession)
	f.awaitText("retitled")
	if len(f.last) != 1 {
		t.Errorf("one changed session gave %d transcripts", len(f.last))
	}
	assertSame(t, f.all(), w.fresh())
}

func TestWatchFollowsStandardInput(t *testing.T) {
	t.Parallel()
	stdin, feed := io.Pipe()
	defer feed.Close()
	f := follow(t, Options{Paths: []string{"-"}, Stdin: stdin})
	for n := range 2 {
		if _, err := io.WriteString(feed, exchanges("s", n)); err != nil {
			t.Fatal(err)
		}
		f.await("a call", func(all []*transcript.Transcript) bool { return len(callsIn(all)) == n+1 })
	}
}

func TestWatchEndsWithStandardInput(t *testing.T) {
	t.Parallel()
	calls := keySet{}
	err := Watch(t.Context(), Options{Paths: []string{"-"}, Stdin: strings.NewReader(exchanges("s", 1, 2))}, func(r *Result) error {
		maps.Copy(calls, callsIn(r.Transcripts))
		return nil
	})
	if err != nil || len(calls) != 2 {
		t.Errorf("got %d calls, %v; want 2", len(calls), err)
	}
}

func TestWatchNeedsNoEvents(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", 1))
	deaf, err := newWatcher(w.options(nil), newSignals("darwin"))
	w.must(err)
	defer deaf.close()
	if !deaf.signals.isDeaf() {
		t.Fatal("on macOS fsnotify would open every file in a folder")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	errSeen := errors.New("seen")
	err = deaf.run(ctx, func(r *Result) error {
		if len(callsIn(r.Transcripts)) == 2 {
			return errSeen
		}
		w.append(w.session("s"), exchanges("s", 2))
		return nil
	})
	if !errors.Is(err, errSeen) {
		t.Errorf("got %v, want the consumer's own error", err)
	}
}

func TestOverflowAsksForAWalk(t *testing.T) {
	t.Parallel()
	s := newSignals(runtime.GOOS)
	defer s.close()
	if s.isDeaf() {
		t.Skip("this system gives no events")
	}
	s.events.Errors <- fsnotify.ErrEventOverflow
	<-s.ready
	if _, walk := s.take(); !walk {
		t.Error("lost events lead to no walk")
	}
}
