package claude

import (
	"bytes"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

var casesDir = formattest.CaseDir("")

// caseFiles returns what a walk would read in a case's home, by path.
func caseFiles(t testing.TB, dir string) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	home := os.DirFS(filepath.Join(dir, "home"))
	err := fs.WalkDir(home, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(path, "tool-results") {
			return err
		}
		files[path], err = fs.ReadFile(home, path)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	maps.DeleteFunc(files, func(_ string, data []byte) bool { return len(data) == 0 })
	return files
}

func caseDirs(t testing.TB) []string {
	t.Helper()
	dirs, err := filepath.Glob(filepath.Join(casesDir, "claude-*"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no cases found: %v", err)
	}
	return dirs
}

// A billedCall is what the tests compare of a line of a ledger.
type billedCall struct {
	Model   string
	Usage   transcript.Usage
	Compact bool
	Tools   int
}

func readLedger(t *testing.T, data []byte) map[string]billedCall {
	t.Helper()
	calls := map[string]billedCall{}
	for line := range bytes.Lines(data) {
		var entry struct {
			ID, Model, Purpose string
			RequestID          string `json:"request_id"`
			Input, Output      int64
			CacheRead          int64 `json:"cache_read"`
			CacheWrite5m       int64 `json:"cache_write_5m"`
			CacheWrite1h       int64 `json:"cache_write_1h"`
			Tools              []string
			Recorded           bool
		}
		if err := json.Unmarshal(line, &entry); err != nil {
			t.Fatal(err)
		}
		call := billedCall{Model: entry.Model, Compact: entry.Purpose == "compaction", Tools: len(entry.Tools), Usage: transcript.Usage{
			Input: entry.Input, Output: entry.Output, CacheRead: entry.CacheRead, CacheWrite5m: entry.CacheWrite5m, CacheWrite1h: entry.CacheWrite1h,
		}}
		if call.Compact {
			entry.ID = entry.RequestID
		}
		if entry.Recorded {
			calls[entry.ID] = call
		}
	}
	return calls
}

func TestCallsAreThoseThatTheServerBilled(t *testing.T) {
	for _, dir := range caseDirs(t) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			got := map[string]billedCall{}
			for path, data := range caseFiles(t, dir) {
				for _, thread := range readResuming(t, path, data).Threads {
					collectCalls(got, thread)
				}
			}
			ledger, err := os.ReadFile(filepath.Join(dir, "ledger.jsonl"))
			if err == nil && !strings.Contains(dir, "stdout") {
				same(t, "calls", got, readLedger(t, ledger))
			}
		})
	}
}

func collectCalls(into map[string]billedCall, t *transcript.Thread) {
	tools := map[int32]int{}
	for _, use := range t.Tools {
		tools[use.Call]++
	}
	for i, call := range t.Calls {
		call.Usage.Reasoning = 0 // older clients keep no count
		if id := t.IDs.Get(call.ID); call.Usage.Output >= into[id].Usage.Output {
			into[id] = billedCall{t.Settings[call.Setting].Model, call.Usage, call.Purpose == transcript.PurposeCompaction, tools[int32(i)]}
		}
	}
}

func TestKeyOrderAndSpacingChangeNothing(t *testing.T) {
	for _, name := range []string{"claude-context", "claude-compaction", "claude-stdout-subagents", "claude-pitfall-subagents"} {
		for path, data := range caseFiles(t, filepath.Join(casesDir, name)) {
			var sorted []byte
			for line := range bytes.Lines(data) {
				var value any
				if err := json.Unmarshal(line, &value); err != nil {
					t.Fatal(err)
				}
				indented, err := json.MarshalIndent(value, "", " ")
				if err != nil {
					t.Fatal(err)
				}
				sorted = append(append(sorted, indented...), '\n')
			}
			got, err := scan.Bytes(Agent(), format.Source{Path: path}, sorted)
			if err != nil {
				t.Fatal(err)
			}
			sameThreads(t, path, got, readResuming(t, path, data))
		}
	}
}

func TestDetailAddsTextsAndTasksAlone(t *testing.T) {
	for path, data := range caseFiles(t, filepath.Join(casesDir, "claude-context")) {
		got, err := scan.Bytes(Agent(), format.Source{Path: path, Detail: true}, data)
		if err != nil {
			t.Fatal(err)
		}
		thread := got.Threads[0]
		same(t, "tasks", each(thread.Tasks, func(task transcript.Task) string { return task.ID + " " + task.Subject }),
			[]string{"1 Round half up", "2 Close the ticket", "3 Add a test"})
		kinds := map[transcript.MessageKind]int{}
		for _, m := range thread.Messages {
			kinds[m.Kind]++
		}
		same(t, "prompts, tool calls, results",
			[]int{kinds[transcript.MessagePrompt], kinds[transcript.MessageToolCall], kinds[transcript.MessageToolResult]}, []int{2, 13, 13})
		thread.Messages, thread.Tasks = nil, nil
		sameThreads(t, path, got, readResuming(t, path, data))
	}
}

// shortLines returns the lines of all cases' transcripts and logs, less the few that are long.
func shortLines(tb testing.TB) (lines [][]byte) {
	tb.Helper()
	for _, dir := range caseDirs(tb) {
		files := caseFiles(tb, dir)
		for _, path := range slices.Sorted(maps.Keys(files)) {
			for line := range bytes.Lines(files[path]) {
				if len(line) < 3000 && json.Valid(line) && bytes.HasSuffix(line, []byte("\n")) && record.IsConversation(format.Probe{Record: line}) {
					lines = append(lines, line)
				}
			}
		}
	}
	return lines
}

func TestJumbledRecordsGiveSoundThreads(t *testing.T) {
	lines, random := shortLines(t), rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var data []byte
		from := random.IntN(len(lines))
		for range 40 {
			data = append(data, lines[(from+random.IntN(60))%len(lines)]...)
		}
		got := readResuming(t, "s.jsonl", data)
		formattest.CheckSound(t, got)
		for _, thread := range got.Threads {
			checkContext(t, thread)
		}
	}
}

func checkContext(t *testing.T, thread *transcript.Thread) {
	t.Helper()
	for _, c := range thread.Compactions {
		if c.Keep.Calls > c.At.Calls || c.Keep.Arrivals > c.At.Arrivals {
			t.Errorf("a compaction at %v keeps from %v", c.At, c.Keep)
		}
	}
	if !slices.IsSortedFunc(thread.Arrivals, func(a, b transcript.Arrival) int { return int(a.Calls - b.Calls) }) {
		t.Errorf("arrivals are out of order: %v", arrivals(thread))
	}
}

func FuzzParser(f *testing.F) {
	var seeds [][]byte
	for i, lines := 0, shortLines(f); i+3 < len(lines); i += 12 {
		seeds = append(seeds, bytes.Join(lines[i:i+3], nil))
	}
	formattest.Fuzz(f, Agent(), seeds...)
}
