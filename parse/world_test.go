package parse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/history"
	"github.com/convo/convo/parse/transcript"
)

const casesDir = "../testdata/cases"

// A reporter is a test, or one trial of a property.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// A world is a home folder and a history of its own.
type world struct {
	t          reporter
	home, data string
	env        map[string]string
	noExcerpts bool
}

func newWorld(t *testing.T, cases ...string) *world { return worldIn(t, t.TempDir(), cases...) }

func worldIn(t reporter, dir string, cases ...string) *world {
	w := &world{t: t, home: filepath.Join(dir, "home"), data: filepath.Join(dir, "data"), env: map[string]string{}}
	for _, name := range cases {
		w.must(os.CopyFS(w.home, os.DirFS(filepath.Join(casesDir, name, "home"))))
	}
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

func (w *world) historyPath() string { return filepath.Join(w.data, history.FileName) }

func (w *world) history() *History {
	h := NewHistory(HistoryOptions{Dir: w.data, NoExcerpts: w.noExcerpts})
	w.t.Cleanup(func() { h.Close() })
	return h
}

func (w *world) options(h *History) Options {
	return Options{Home: w.home, OS: "linux", Getenv: func(name string) string { return w.env[name] }, History: h}
}

func (w *world) loadWith(opts Options) []*transcript.Transcript {
	w.t.Helper()
	result, err := Load(context.Background(), opts)
	w.must(err)
	return result.Transcripts
}

// load is one run with the history, and fresh one without.
func (w *world) load() []*transcript.Transcript  { return w.loadWith(w.options(w.history())) }
func (w *world) fresh() []*transcript.Transcript { return w.loadWith(w.options(nil)) }

func (w *world) assertLikeFresh() {
	w.t.Helper()
	assertSame(w.t, w.load(), w.fresh())
}

func (w *world) read(path string) []byte {
	w.t.Helper()
	data, err := os.ReadFile(path)
	w.must(err)
	return data
}

func (w *world) write(path, text string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o600))
}

func (w *world) append(path, text string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	w.must(err)
	_, err = file.WriteString(text)
	w.must(errors.Join(err, file.Close()))
}

func (w *world) files() (paths []string) {
	w.must(filepath.WalkDir(w.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func (w *world) session(id string) string {
	return filepath.Join(w.home, ".claude", "projects", "-shop", id+".jsonl")
}

// exchanges returns a prompt and a call of one output token for each number.
func exchanges(session string, numbers ...int) string {
	var lines strings.Builder
	for _, n := range numbers {
		common := fmt.Sprintf(`"sessionId":%q,"cwd":"/shop","version":"2.1.71","timestamp":"2026-03-08T07:%02d:%02d.000Z"`, session, n/60%60, n%60)
		fmt.Fprintf(&lines, `{"type":"user","uuid":"u-%s-%04d",%s,"message":{"role":"user","content":"question %[1]s %04[2]d"}}`+"\n", session, n, common)
		fmt.Fprintf(&lines, `{"type":"assistant","uuid":"a-%s-%04d",%s,"message":{"id":"msg_%[1]s_%04[2]d","model":"claude-opus-4-6","role":"assistant",`+
			`"content":[{"type":"text","text":"answer"}],"stop_reason":"end_turn","usage":{"input_tokens":10,"output_tokens":1}}}`+"\n", session, n, common)
	}
	return lines.String()
}

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

// callsIn returns the calls that transcripts hold, each once.
func callsIn(transcripts []*transcript.Transcript) map[transcript.Key]bool {
	calls := map[transcript.Key]bool{}
	for _, t := range transcripts {
		for _, thread := range t.Threads {
			for _, call := range thread.Calls {
				calls[call.Key] = true
			}
		}
	}
	return calls
}

// census counts distinct calls, transcripts that are gone, and the history's own problems.
type census struct{ calls, gone, historyProblems int }

func assertCensus(t reporter, transcripts []*transcript.Transcript, want census) {
	t.Helper()
	got := census{calls: len(callsIn(transcripts))}
	var problems []transcript.Problem
	for _, each := range transcripts {
		if each.Gone {
			got.gone++
		}
		problems = append(problems, each.Problems...)
	}
	for _, p := range problems {
		if p.Kind == HistoryProblem {
			got.historyProblems++
		}
	}
	if got != want {
		t.Fatalf("got %+v, want %+v; problems: %v", got, want, problems)
	}
}

func assertSame(t reporter, got, want []*transcript.Transcript) {
	t.Helper()
	a, b := spell(got), spell(want)
	for i := range max(len(a), len(b)) {
		if i >= len(a) || i >= len(b) || a[i] != b[i] {
			t.Fatalf("fact %d differs:\n got %q\nwant %q", i, a[min(i, len(a)):min(i+2, len(a))], b[min(i, len(b)):min(i+2, len(b))])
		}
	}
}

// spell lists every field that is not zero, with references into pools as their strings.
func spell(transcripts []*transcript.Transcript) (lines []string) {
	var walk func(name string, v reflect.Value, thread *transcript.Thread)
	walk = func(name string, v reflect.Value, thread *transcript.Thread) {
		if v.IsZero() {
			return
		}
		switch value := v.Interface().(type) {
		case transcript.Pool[transcript.ID], transcript.Pool[transcript.Text]:
			return
		case transcript.ID:
			v = reflect.ValueOf(thread.IDs.Get(value))
		case transcript.Text:
			v = reflect.ValueOf(thread.Texts.Get(value))
		case *transcript.Thread:
			thread = value
		}
		switch v = reflect.Indirect(v); v.Kind() {
		case reflect.Slice:
			for i := range v.Len() {
				walk(name+"."+strconv.Itoa(i), v.Index(i), thread)
			}
		case reflect.Struct:
			for i := range v.NumField() {
				walk(name+"."+v.Type().Field(i).Name, v.Field(i), thread)
			}
		default:
			lines = append(lines, fmt.Sprintf("%s %#v", name, v))
		}
	}
	walk("", reflect.ValueOf(transcripts), nil)
	return lines
}

func mentions(transcripts []*transcript.Transcript, text string) bool {
	return slices.ContainsFunc(spell(transcripts), func(line string) bool { return strings.Contains(line, text) })
}
