package opencode_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/convo/convo/parse/internal/agents/opencode"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// dataFolder returns a copy of a case's data folder.
func dataFolder(tb testing.TB, name string) string {
	tb.Helper()
	dir := filepath.Join(tb.TempDir(), "opencode")
	check(tb, os.CopyFS(dir, os.DirFS(formattest.CaseDir(name)+"/home/.local/share/opencode")))
	return filepath.ToSlash(dir)
}

// databaseOf returns a copy of a case's database, changed by some SQL.
func databaseOf(tb testing.TB, name string, statements ...string) string {
	tb.Helper()
	path := dataFolder(tb, name) + "/opencode.db"
	execute(tb, path, statements...)
	return path
}

func execute(tb testing.TB, path string, statements ...string) {
	tb.Helper()
	db := must(sql.Open("sqlite", path+"?_pragma=synchronous(off)"))
	for _, statement := range statements {
		_, err := db.Exec(statement)
		check(tb, err)
	}
	check(tb, db.Close())
}

// A follower reads a store as the history does: only the parts whose tokens have changed.
type follower struct {
	path   string
	detail bool
	tokens map[string]string
}

func (f *follower) read(tb testing.TB) (parts []*transcript.Transcript, err error) {
	tb.Helper()
	probe := format.Probe{Path: f.path, IsDir: must(os.Stat(f.path)).IsDir()}
	if !probe.IsDir {
		probe.Head = make([]byte, 100)
		file := must(os.Open(f.path))
		must(file.Read(probe.Head))
		check(tb, file.Close())
	}
	_, store := format.Find([]format.Agent{opencode.Agent()}, func(f *format.Format) bool { return f.Store != nil && f.Recognises(probe) })
	if store == nil {
		return nil, fmt.Errorf("%s is not recognised", f.path)
	}
	known := f.tokens
	f.tokens = map[string]string{}
	want := func(part, token string) bool {
		f.tokens[part] = token
		return known[part] != token
	}
	err = store.Store.Read(tb.Context(), format.Source{Path: f.path, Detail: f.detail}, want, func(part *transcript.Transcript) {
		formattest.CheckSound(tb, part)
		parts = append(parts, part)
	})
	return parts, err
}

// changed returns the names of the parts that had to be read again.
func (f *follower) changed(tb testing.TB) (names []string) {
	tb.Helper()
	for _, part := range must(f.read(tb)) {
		names = append(names, part.Part)
	}
	return names
}

// readStore returns a store's threads, with their whole texts, and its problems.
func readStore(tb testing.TB, path string) (threads []*transcript.Thread, problems []transcript.Problem) {
	tb.Helper()
	parts, err := (&follower{path: path, detail: true}).read(tb)
	check(tb, err)
	for _, part := range parts {
		threads, problems = append(threads, part.Threads...), append(problems, part.Problems...)
	}
	return threads, problems
}

func readClean(tb testing.TB, path string) []*transcript.Thread {
	tb.Helper()
	threads, problems := readStore(tb, path)
	equal(tb, "problems", problems, nil)
	return threads
}

// caseFile returns the one file in a case's export or stream folder.
func caseFile(name, folder string) []byte {
	return must(os.ReadFile(must(filepath.Glob(formattest.CaseDir(name) + "/" + folder + "/*"))[0]))
}

func threadOf(tb testing.TB, threads []*transcript.Thread, id string) *transcript.Thread {
	tb.Helper()
	for _, thread := range threads {
		if thread.ID == id {
			return thread
		}
	}
	tb.Fatalf("no thread %s", id)
	return nil
}

// totals are those of expect.json.
type totals struct {
	Sessions, Subagents, Turns, Calls, Compactions int

	ToolCalls  int `json:"tool_calls"`
	ToolErrors int `json:"tool_errors"`
	Tokens     tokens
}

type tokens struct {
	Input, Output, Reasoning int64

	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write_5m"`
}

func (t *tokens) add(u transcript.Usage) {
	*t = tokens{t.Input + u.Input, t.Output + u.Output, t.Reasoning + u.Reasoning, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite5m}
}

// totalsOf counts each key once.
func totalsOf(threads []*transcript.Thread) (sum totals) {
	seen := map[string]bool{}
	count := func(n *int, kind string, key transcript.Key) bool {
		name := fmt.Sprint(kind, key)
		if seen[name] {
			return false
		}
		seen[name] = true
		*n++
		return true
	}
	for _, t := range threads {
		if t.Subagent {
			count(&sum.Subagents, "thread", transcript.KeyOf([]byte(t.ID)))
		} else {
			count(&sum.Sessions, "thread", transcript.KeyOf([]byte(t.ID)))
			for _, turn := range t.Turns {
				count(&sum.Turns, "turn", turn.Key)
			}
		}
		for _, call := range t.Calls {
			if count(&sum.Calls, "call", call.Key) {
				sum.Tokens.add(call.Usage)
			}
		}
		for _, use := range t.Tools {
			if use.Flags&transcript.Inherited == 0 && count(&sum.ToolCalls, "tool", use.Key) && use.Flags&transcript.Failed != 0 {
				sum.ToolErrors++
			}
		}
		for _, compaction := range t.Compactions {
			count(&sum.Compactions, "compaction", compaction.Key)
		}
	}
	return sum
}

func outcomes(t *transcript.Thread) (names []string) {
	for _, turn := range t.Turns {
		names = append(names, turn.Outcome.String())
	}
	return names
}
