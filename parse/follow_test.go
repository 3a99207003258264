package parse

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

// A follower is what a user of a [Follower] knows from the changes that it was given.
type follower struct {
	*Follower
	t     *testing.T
	known map[slot][]*transcript.Transcript
	last  []*transcript.Transcript
}

func follow(t *testing.T, opts Options) *follower {
	started, err := Follow(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(started.Close)
	f := &follower{Follower: started, t: t, known: map[slot][]*transcript.Transcript{}}
	f.await("the first result", func([]*transcript.Transcript) bool { return true })
	return f
}

func (f *follower) all() []*transcript.Transcript {
	all := slices.Concat(slices.Collect(maps.Values(f.known))...)
	all = slices.DeleteFunc(all, func(t *transcript.Transcript) bool { return len(t.Threads)+len(t.Problems) == 0 })
	sortTranscripts(all)
	return all
}

// await walks once, which must be enough to bring what is awaited.
func (f *follower) await(what string, done func([]*transcript.Transcript) bool) {
	f.t.Helper()
	if _, err := f.Walk(f.t.Context()); err != nil {
		f.t.Fatal(err)
	}
	f.last = f.Changes().Transcripts
	changed := map[slot][]*transcript.Transcript{}
	for _, t := range f.last {
		at := slot{t.Path, t.Part, t.Gone}
		changed[at] = append(changed[at], t)
	}
	if maps.Copy(f.known, changed); !done(f.all()) {
		f.t.Fatalf("%s did not come", what)
	}
}

func (f *follower) awaitText(text string) {
	f.t.Helper()
	f.await(text, func(all []*transcript.Transcript) bool { return mentions(all, text) })
}

func TestFollowerSeesAFolderThatDoesNotExistYet(t *testing.T) {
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

func TestFollowerSharesTheHistoryWithOtherRuns(t *testing.T) {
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

func TestFollowerSeesADatabasesLog(t *testing.T) {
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

func TestFollowerRereadsOnlyWhatWasWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("a"), exchanges("a", 1))
	w.write(w.session("b"), exchanges("b", 1))
	f := follow(t, w.options(nil))
	w.append(w.session("a"), exchanges("a", 2))
	w.append(w.session("b"), exchanges("b", 2))
	mustWalk, err := f.Reread(t.Context(), []string{w.session("a")})
	if changed := f.Changes().Transcripts; mustWalk || err != nil || len(changed) != 1 || !mentions(changed, "question a 0002") {
		t.Errorf("got %d transcripts, a walk %v, and %v", len(changed), mustWalk, err)
	}
	w.must(os.Remove(w.session("b")))
	if mustWalk, err := f.Reread(t.Context(), []string{w.session("b")}); !mustWalk || err != nil {
		t.Errorf("a deleted file asks for a walk: %v, with %v", mustWalk, err)
	}
}

func TestFollowerSeesAProfileThatIsMadeLater(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	opts := w.options(w.history())
	f := follow(t, opts)
	w.must(os.CopyFS(filepath.Join(w.home, ".hermes"), os.DirFS("../testdata/cases/hermes-state/home/.hermes")))
	// This prompt is only in the database of the profile "ops".
	f.awaitText("Is the disk full?")
}
