package claude

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

const casesDir = "../../../testdata/cases"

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

func FuzzParser(f *testing.F) {
	for _, dir := range caseDirs(f) {
		for _, data := range caseFiles(f, dir) {
			var short []byte
			for line := range bytes.Lines(data) {
				if len(line) < 1500 && len(short) < 8000 {
					short = append(short, line...)
				}
			}
			f.Add(short)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := scan.Growing(Agent(), format.Source{Path: "s.jsonl", Detail: len(data)%2 == 0}, data, len(data)/2)
		if err != nil {
			return
		}
		for _, thread := range got.Threads {
			checkIndexes(t, thread)
		}
	})
}

// checkIndexes holds a thread to what its readers rely on.
func checkIndexes(t *testing.T, thread *transcript.Thread) {
	t.Helper()
	within := func(what string, index int32, least, limit int) {
		if int(index) < least || int(index) >= limit {
			t.Errorf("%s is %d, outside [%d, %d)", what, index, least, limit)
		}
	}
	for _, call := range thread.Calls {
		within("a call's setting", call.Setting, 0, len(thread.Settings))
		within("a call's turn", call.Turn, transcript.None, len(thread.Turns))
		if err := format.CheckUsage(&call.Usage); err != nil {
			t.Error(err)
		}
	}
	for _, use := range thread.Tools {
		within("a tool's call", use.Call, transcript.None, len(thread.Calls))
		within("a tool's kind", use.Kind, 0, len(thread.Kinds))
	}
	for _, spawn := range thread.Spawns {
		within("a spawn's tool", spawn.Tool, 0, len(thread.Tools))
	}
	for _, compaction := range thread.Compactions {
		within("what a compaction keeps", compaction.Keep.Arrivals, 0, int(compaction.At.Arrivals)+1)
	}
	calls := 0
	for _, arrival := range thread.Arrivals {
		within("the calls before an arrival", arrival.Calls, calls, len(thread.Calls)+1)
		calls = int(arrival.Calls)
		if arrival.Part == transcript.PartToolResults {
			within("a result's tool", arrival.Ref, transcript.None, len(thread.Tools))
		} else {
			within("an arrival's label", arrival.Ref, transcript.None, len(thread.Labels))
		}
	}
}
