package parse

import (
	"database/sql"
	"os"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/index"
)

func (w *world) damageHeader() {
	data := w.read(w.historyPath())
	clear(data[:16])
	w.write(w.historyPath(), string(data))
}

// withFileSetAside returns a world whose two sessions are in its history and in a file that was set aside.
func withFileSetAside(t *testing.T) *world {
	w := newWorld(t)
	w.write(w.session("a"), exchanges("a", 1))
	w.write(w.session("b"), exchanges("b", 1, 2))
	w.load()
	w.damageHeader()
	assertCensus(t, w.load(), census{calls: 3, historyProblems: 1})
	return w
}

func TestForgettingReachesAFileThatWasSetAside(t *testing.T) {
	t.Parallel()
	w := withFileSetAside(t)
	w.forget("claude", "a")
	w.assertErased("question a")
	saved, err := index.Salvage(index.SetAsideCopies(w.historyPath())[0])
	if err != nil || len(saved.Entries) != 1 || len(saved.Entries[0].Transcript.Threads[0].Calls) != 2 {
		t.Errorf("the file that was set aside has %d entries, %v; want the other session", len(saved.Entries), err)
	}
}

func TestTurningExcerptsOffReachesAFileThatWasSetAside(t *testing.T) {
	t.Parallel()
	w := withFileSetAside(t)
	w.noExcerpts = true
	assertCensus(t, w.load(), census{calls: 3})
	w.assertErased("question")
}

func TestForgottenSessionStaysSoAfterDamage(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(*world){
		"all of it": func(w *world) { w.write(w.historyPath(), strings.Repeat("garbage ", 500)) },
		"emptied":   func(w *world) { w.write(w.historyPath(), "") },
		"its record": func(w *world) {
			db, err := sql.Open("sqlite", w.historyPath())
			w.must(err)
			w.exec(db, "UPDATE forgotten SET data = zeroblob(length(data))")
			w.must(db.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.write(w.session("a"), exchanges("a", 1))
			w.write(w.session("b"), exchanges("b", 1, 2))
			w.load()
			w.forget("claude", "a")
			damage(w)
			if got := len(callsIn(w.load())); got != 2 {
				t.Errorf("got %d calls, want 2", got)
			}
			w.assertErased("question a")

			w.must(os.Remove(w.historyPath()))
			assertCensus(t, w.load(), census{calls: 3})
		})
	}
}

func TestEarlierWatchStoresNothingThatWasErased(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("a"), exchanges("a", 1))
	w.write(w.session("b"), exchanges("b", 1))
	watch := newTracker(w.options(w.history()))
	grow := func(n int) {
		w.append(w.session("a"), exchanges("a", n))
		w.append(w.session("b"), exchanges("b", n))
		w.must(watch.scanAll(t.Context()))
	}
	grow(2)
	w.forget("claude", "a")
	grow(3)
	w.assertErased("question a")

	w.noExcerpts = true
	w.load()
	grow(4)
	w.damageHeader()
	grow(5)
	w.assertErased("question")
	if got := len(callsIn(w.load())); got != 5 {
		t.Errorf("got %d calls, want the 5 of the session that was not forgotten", got)
	}
}

func TestWarningOfDamageWaitsForARunThatShowsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", 1))
	w.load()
	w.damageHeader()
	opts := w.options(w.history())
	opts.KeepWarnings = true
	w.loadWith(opts)
	assertCensus(t, w.load(), census{calls: 1, historyProblems: 1})
	assertCensus(t, w.load(), census{calls: 1})
}

func TestSalvageThatWasCutShortIsFinishedOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", 1))
	w.load()
	w.must(os.Remove(w.session("s")))
	db, err := index.New(w.historyPath())
	w.must(err)
	w.must(db.SetAside())
	unsalvaged := index.Unsalvaged(w.historyPath())[0]
	assertCensus(t, w.load(), census{calls: 1, gone: 1, historyProblems: 1})

	// This time it is cut short after it has stored everything.
	w.must(os.Rename(index.SalvagedName(unsalvaged), unsalvaged))
	assertCensus(t, w.load(), census{calls: 1, gone: 1})
}

func TestCredentialsInAnOlderHistoryAreErased(t *testing.T) {
	t.Parallel()
	secret := "ghp_" + strings.Repeat("aB3dE6", 6)
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", 1))
	w.load()
	w.editEntries(func(e *index.Entry) {
		thread := e.Transcript.Threads[0]
		thread.Turns[0].Prompt, thread.Labels = thread.Texts.Add([]byte("push with "+secret)), []string{secret}
		e.SetState([]byte(secret))
		e.Masking = 0
	})
	w.must(os.Remove(w.session("s")))
	w.write(w.historyPath()+".damaged-20260101T000000.000000000", string(w.read(w.historyPath())))

	got := w.load()
	assertCensus(t, got, census{calls: 1, gone: 1})
	if !mentions(got, "push with") || mentions(got, secret[4:]) {
		t.Error("the prompt is lost, or still has the credential")
	}
	w.assertErased(secret[4:])
}
