package parse

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// version1Dir has a history that the first release wrote.
const version1Dir = "../testdata/history/v1"

var version1Cases = []string{"claude-subagents", "codex-compact-local", "opencode-v1-tools", "pi-fork"}

// factsDigest covers every stored field. A field that the model gains later is zero, and so left out.
func factsDigest(transcripts []*transcript.Transcript) string {
	stored := slices.DeleteFunc(spell(transcripts), func(line string) bool {
		field, _, _ := strings.Cut(line, " ")
		return strings.HasSuffix(field, ".Bucket") || strings.HasSuffix(field, ".Label")
	})
	slices.Sort(stored)
	return fmt.Sprintf("%x\n", sha256.Sum256([]byte(strings.Join(stored, "\n"))))
}

func TestVersion1HistoryOpens(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.putVersion1()
	w.assertVersion1Facts(w.load())
	held, err := w.history().Inspect(t.Context())
	w.must(err)
	if held.Version != 2 || len(held.Corpus.Families) < len(version1Cases) {
		t.Errorf("got format %d with %d families, want format 2 with at least one for each agent", held.Version, len(held.Corpus.Families))
	}
	w.assertVersion1Facts(w.load())
}

func TestKillDuringAMigrationLosesNothing(t *testing.T) {
	if w := childWorld(t); w != nil {
		w.load()
		return
	}
	t.Parallel()
	for trial := range 6 {
		w := newWorld(t)
		w.putVersion1()
		child, _ := startChild(t, w)
		w.awaitJournal()
		time.Sleep(time.Duration(trial*trial) * 500 * time.Microsecond)
		_ = child.Process.Kill() // It may have finished.
		_ = child.Wait()
		w.assertVersion1Facts(w.load())
	}
}

func (w *world) putVersion1() {
	w.write(w.historyPath(), string(w.read(filepath.Join(version1Dir, "history.db"))))
	w.write(w.session("forgotten"), exchanges("forgotten", 1))
}

func (w *world) assertVersion1Facts(held []*transcript.Transcript) {
	t := w.t
	t.Helper()
	if factsDigest(held) != string(w.read(filepath.Join(version1Dir, "facts.sha256"))) {
		t.Fatalf("the facts read differently from how they were stored")
	}

	type totals struct {
		Sessions, Calls int
		Tokens          struct{ Output int64 }
	}
	var want, got totals
	for _, name := range version1Cases {
		var expect struct{ Totals totals }
		w.must(json.Unmarshal(w.read(filepath.Join(casesDir, name, "expect.json")), &expect))
		want.Sessions += expect.Totals.Sessions
		want.Calls += expect.Totals.Calls
		want.Tokens.Output += expect.Totals.Tokens.Output
	}
	view, err := analyze.Select(ledger.New(held, ledger.Options{}), analyze.Filter{})
	w.must(err)
	all := view.Totals()
	if got.Sessions, got.Calls, got.Tokens.Output = all.Sessions, all.Calls, all.Tokens.Output; got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}
