package gestura

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

type expectation struct {
	Totals struct {
		Sessions, Turns, Calls, Compactions int
		ToolErrors                          int `json:"tool_errors"`
		Tokens                              struct{ Input, Output int64 }
	}
	Facts struct {
		Tools       map[string]int64
		ToolMillis  map[string]int64 `json:"tool_ms"`
		TotalTokens int64            `json:"total_tokens"`
		Retries     int
		Failures    int `json:"stream_errors"`
	}
}

func caseFiles(tb testing.TB, name string) [][]byte {
	tb.Helper()
	return formattest.Files(tb, Agent(), name, ".gestura")
}

// tally counts each key once, and takes the largest usage that any copy gives for it.
func tally(threads []*transcript.Thread) (got expectation) {
	totals, facts := &got.Totals, &got.Facts
	facts.Tools, facts.ToolMillis = map[string]int64{}, map[string]int64{}
	sessions, turns := map[string]bool{}, map[transcript.Key]bool{}
	calls := map[transcript.Key]transcript.Call{}
	for _, thread := range threads {
		sessions[thread.ID] = true
		totals.Compactions += len(thread.Compactions)
		for _, turn := range thread.Turns {
			turns[turn.Key] = true
		}
		for _, call := range thread.Calls {
			if call.Usage.Input > calls[call.Key].Usage.Input {
				calls[call.Key] = call
			}
		}
		for _, tool := range thread.Tools {
			millis, _ := tool.Duration.Millis()
			facts.Tools[thread.Kinds[tool.Kind].Name]++
			facts.ToolMillis[thread.Kinds[tool.Kind].Name] += millis
			if tool.Flags&transcript.Failed != 0 {
				totals.ToolErrors++
			}
		}
		for _, failure := range thread.Errors {
			if failure.Retried {
				facts.Retries++
			} else {
				facts.Failures++
			}
		}
	}
	totals.Sessions, totals.Turns = len(sessions), len(turns)
	for call := range maps.Values(calls) {
		facts.TotalTokens += call.Usage.Total()
		if call.Flags&transcript.Undivided == 0 {
			totals.Calls++
			totals.Tokens.Input += call.Usage.Input
			totals.Tokens.Output += call.Usage.Output
		}
	}
	return got
}

func TestCases(t *testing.T) {
	for _, name := range []string{"gestura-activity", "gestura-legacy"} {
		t.Run(name, func(t *testing.T) {
			threads := formattest.Threads(t, Agent(), caseFiles(t, name)...)
			if got, want := tally(threads), formattest.Expect[expectation](t, name); !reflect.DeepEqual(got, want) {
				t.Errorf("\n got %+v\nwant %+v", got, want)
			}
			for _, thread := range threads {
				if thread.Incomplete == "" {
					t.Errorf("%s is not marked as a lower bound", thread.ID)
				}
			}
		})
	}
}

func TestBuckets(t *testing.T) {
	var got []string
	for _, thread := range formattest.Threads(t, Agent(), slices.Concat(caseFiles(t, "gestura-activity"), caseFiles(t, "gestura-legacy"))...) {
		for _, tool := range thread.Tools {
			bucket, label := classify(thread.Kinds[tool.Kind])
			got = append(got, bucket.String()+" "+label)
		}
	}
	if want := []string{"edit .py", "read .py", "bash pytest", "bash touch", "bash git", "search file"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHalfWrittenDocumentIsWarnedOf(t *testing.T) {
	src := format.Source{Path: "/h/.gestura/agent_sessions/a.json"}
	for _, whole := range caseFiles(t, "gestura-legacy") {
		for size := 2; size < len(whole)-2; size += 41 {
			read, err := scan.Bytes(Agent(), src, whole[:size])
			if err != nil || len(read.Threads) > 0 || len(read.Problems) == 0 {
				t.Fatalf("cut at %d: %+v, %v", size, read, err)
			}
		}
	}
}

func TestRecognises(t *testing.T) {
	for record, want := range map[string]bool{
		`{"id":"a","created_at":"","last_active":"","state":{}}`:                 true,
		`{"version":1,"sessions":[{"id":"a","created_at":"","last_active":""}]}`: true,
		`{"sessions":[{"id":"a"}]}`:                                              false,
		`{"role":"user","content":"","timestamp":""}`:                            false,
	} {
		if got := recognises(format.Probe{Path: "/h/.gestura/gui_sessions.json", Record: []byte(record)}); got != want {
			t.Errorf("%s: got %v", record, got)
		}
	}
}

func TestTheVariableReplacesTheHome(t *testing.T) {
	env := map[string]string{"GESTURA_HOME_DIR": "/v"}
	got := roots(format.Home{Dir: "/h", Getenv: func(name string) string { return env[name] }})
	if !slices.Equal(got, []string{filepath.Join("/v", ".gestura")}) {
		t.Errorf("got %q", got)
	}
}

func TestOnlySessionsAreOpened(t *testing.T) {
	for path, want := range map[string]bool{
		"/h/.gestura": false, "/h/.gestura/chat_sessions/a.json": false, "/h/.gestura/gui_sessions.json.gz": false,
		"/h/.gestura/config.json": true, "/h/config.json": false,
	} {
		if got := ignores(path); got != want {
			t.Errorf("ignores(%q) = %v", path, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, Agent(), append(caseFiles(f, "gestura-legacy"), document(loggedTools), document(partlyLogged))...)
}
