package parse

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func (w *world) open(opts Options) *Corpus {
	w.t.Helper()
	corpus, err := Open(context.Background(), opts)
	w.must(err)
	return corpus
}

// assertFamiliesApart checks what a report relies on: no key is in two families, and a family's
// outline covers its calls.
func assertFamiliesApart(t reporter, corpus *Corpus) {
	t.Helper()
	familyOf := map[transcript.Key]int{}
	for i, family := range corpus.Families {
		calls := 0
		for _, each := range family.Read() {
			for _, thread := range each.Threads {
				thread.EachKey(func(key transcript.Key) {
					if other, met := familyOf[key]; met && other != i && !key.IsZero() {
						t.Fatalf("%s shares a key with another family", each.Path)
					}
					familyOf[key] = i
				})
				for _, call := range thread.Calls {
					if calls++; call.Time == 0 && !family.Undated || call.Time != 0 && (call.Time < family.First || call.Time > family.Last) {
						t.Fatalf("a call of %s is outside its family's span", each.Path)
					}
				}
			}
		}
		if calls != family.Calls {
			t.Fatalf("a family has %d calls, and its outline says %d", calls, family.Calls)
		}
	}
}

func forkOf(parent, fork string, numbers ...int) string {
	return strings.ReplaceAll(exchanges(parent, numbers...), `"sessionId":"`+parent, `"sessionId":"`+fork)
}

func TestLaterFileJoinsTheFamilyOfAStoredOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("a"), exchanges("a", 1, 2))
	w.write(w.session("b"), exchanges("b", 1))
	w.load()
	w.must(os.Remove(w.session("a")))
	w.write(w.session("f"), forkOf("a", "f", 1)+exchanges("f", 3))
	opts := w.options(w.history())
	opts.Extra = []string{filepath.Join(w.home, "g.jsonl")}
	w.write(opts.Extra[0], forkOf("b", "g", 1))

	corpus := w.open(opts)
	assertFamiliesApart(t, corpus)
	var families []int
	for _, source := range corpus.Sources() {
		families = append(families, source.Family)
	}
	if got := fmt.Sprint(families); got != "[0 1 0 1]" {
		t.Errorf("a, b, f and g are in the families %s, want [0 1 0 1]", got)
	}
}

func TestFamilyThatAnotherConvoReplacesIsStillRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, id := range []string{"deleted", "forgotten", "grows", "moved", "read before"} {
		w.write(w.session(id), exchanges(id, 1))
	}
	w.load()
	corpus := w.open(w.options(w.history()))
	corpus.Families[4].Read()

	w.must(os.Remove(w.session("deleted")))
	w.append(w.session("grows"), exchanges("grows", 2))
	w.append(w.session("read before"), exchanges("read before", 2))
	w.write(w.session("elsewhere/moved"), exchanges("moved", 1))
	w.must(os.Remove(w.session("moved")))
	w.load()
	w.forget("claude", "forgotten")
	corpus.tracker.saver.DB().Load(t.Context(), nil) //nolint:errcheck // It only empties the cache.

	for i, want := range []int{1, 0, 2, 1, 1} {
		if got := len(callsIn(corpus.Families[i].Read())); got != want {
			t.Errorf("family %d has %d calls, want %d", i, got, want)
		}
	}
}

func TestDamageThatIsMetWhileReadingFallsBackOnTheFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", 1, 2))
	h := w.history()
	corpus := w.open(w.options(h))
	damaged := bytes.ReplaceAll(w.read(w.historyPath()), []byte("claude-opus"), []byte("XXXXXXXXXXX"))
	// The change counter tells SQLite that its cache is out of date.
	damaged[27]++
	w.write(w.historyPath(), string(damaged))

	assertCensus(t, corpus.ReadAll().Transcripts, census{calls: 2, historyProblems: 1})
	if err := h.Close(); err == nil || !strings.Contains(err.Error(), "set aside") {
		t.Errorf("got %v, want word that the history was set aside", err)
	}
}
