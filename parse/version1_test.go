package parse

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

var writeVersion1 = flag.Bool("write-v1", false, "write testdata/history/v1 anew; never once it has been released")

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

func makeVersion1(t *testing.T) {
	const neutralHome = "/nonexistent/home"
	w := newWorld(t, version1Cases...)
	w.load()
	w.forget("claude", "forgotten")
	neutral := func(path string) string { return filepath.ToSlash(strings.Replace(path, w.home, neutralHome, 1)) }
	w.editEntries(func(e *index.Entry) {
		e.Transcript.Path, e.Root, e.Stat = neutral(e.Transcript.Path), neutral(e.Root), index.Stat{Size: e.Stat.Size}
		e.Name = index.NameOf(e.Transcript.Path, e.Transcript.Part)
	})
	w.forget("claude", "forgotten")
	data := w.read(w.historyPath())
	if bytes.Contains(data, []byte(w.home)) {
		t.Fatal("the history holds a path of this machine")
	}
	w.write(filepath.Join(version1Dir, historyFile), string(data))
	w.must(os.RemoveAll(w.home))
	w.write(filepath.Join(version1Dir, "facts.sha256"), factsDigest(w.load()))
}

func TestVersion1HistoryOpens(t *testing.T) {
	if *writeVersion1 {
		makeVersion1(t)
	}
	t.Parallel()
	w := newWorld(t)
	w.write(w.historyPath(), string(w.read(filepath.Join(version1Dir, historyFile))))
	w.write(w.session("forgotten"), exchanges("forgotten", 1))
	held := w.load()
	if factsDigest(held) != string(w.read(filepath.Join(version1Dir, "facts.sha256"))) {
		t.Error("the facts read differently from how they were stored")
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
	view, err := analyze.New(held, analyze.Options{}).Select(analyze.Filter{})
	w.must(err)
	all := view.Totals()
	if got.Sessions, got.Calls, got.Tokens.Output = all.Sessions, all.Calls, all.Tokens.Output; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
