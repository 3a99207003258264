package openswarm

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
		Sessions, Subagents, Turns int
	}
	Cost  transcript.Money `json:"client_cost_usd"`
	Facts struct {
		Tools      map[string]int64
		ToolMillis map[string]int64 `json:"tool_ms"`
		Approvals  struct {
			Allow, Deny int
			Millis      int64 `json:"decision_ms"`
		}
		Edited     int               `json:"edited_prompts"`
		Unanswered int               `json:"tool_calls_without_result"`
		Errors     int               `json:"error_messages"`
		Driven     map[string]string `json:"sdk_session_ids"`
	}
}

func caseFiles(tb testing.TB, name string) [][]byte {
	tb.Helper()
	return formattest.Files(tb, Agent(), name, ".local/share/OpenSwarm")
}

func TestCaseWithoutTranscripts(t *testing.T) {
	want := formattest.Expect[expectation](t, "openswarm-alone")
	var got expectation
	facts := &got.Facts
	facts.Tools, facts.ToolMillis = map[string]int64{}, map[string]int64{}
	for _, thread := range formattest.Threads(t, Agent(), caseFiles(t, "openswarm-alone")...) {
		if thread.Subagent {
			got.Totals.Subagents++
		} else {
			got.Totals.Sessions++
			got.Totals.Turns += len(thread.Turns)
		}
		call := thread.Calls[0]
		if len(thread.Calls) != 1 || call.Grain != transcript.GrainSession || call.Usage.Total() != 0 || thread.Incomplete == "" {
			t.Errorf("%s must be one stated cost and a lower bound, and has %+v", thread.ID, thread.Calls)
		}
		got.Cost += call.Stated
		facts.Errors += len(thread.Errors)
		for _, turn := range thread.Turns {
			if turn.Outcome == transcript.OutcomeReverted {
				facts.Edited++
			}
		}
		for _, tool := range thread.Tools {
			name := thread.Kinds[tool.Kind].Name
			millis, _ := tool.Duration.Millis()
			facts.Tools[name]++
			facts.ToolMillis[name] += millis
			if tool.Flags == transcript.Denied|transcript.Unjudged {
				facts.Unanswered++
			}
		}
		for _, approval := range thread.Approvals {
			millis, _ := approval.Waited.Millis()
			facts.Approvals.Millis += millis
			if approval.Denied {
				facts.Approvals.Deny++
			} else {
				facts.Approvals.Allow++
			}
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestSessionsNameTheirTranscripts(t *testing.T) {
	want := formattest.Expect[expectation](t, "openswarm-with-claude").Facts.Driven
	got := map[string]string{}
	for _, thread := range formattest.Threads(t, Agent(), caseFiles(t, "openswarm-with-claude")...) {
		if thread.Drives.Agent == "claude" {
			got[thread.ID] = thread.Drives.ID
		}
		if thread.Forked && len(thread.Turns)+len(thread.Tools)+len(thread.Calls)+len(thread.Messages) > 0 {
			t.Errorf("the unused duplicate %s has work of its own", thread.ID)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachChildMatchesASpawnOfItsParent(t *testing.T) {
	threads := formattest.Threads(t, Agent(), caseFiles(t, "openswarm-alone")...)
	var replies []string
	for _, child := range threads {
		if !child.Subagent {
			continue
		}
		parent := threads[slices.IndexFunc(threads, func(p *transcript.Thread) bool { return p.ID == child.Parent })]
		if len(parent.Spawns) != 1 || parent.Spawns[0].Task != child.Task || parent.Spawns[0].Type != child.Type {
			t.Errorf("%s is not among %+v", child.ID, parent.Spawns)
		}
		for _, reply := range child.Replies {
			replies = append(replies, child.Texts.Get(reply))
		}
	}
	if want := []string{"All pass.", "A five percent discount."}; !slices.Equal(replies, want) {
		t.Errorf("replies are %q, want %q", replies, want)
	}
}

func TestHalfWrittenDocumentIsWarnedOf(t *testing.T) {
	whole := caseFiles(t, "openswarm-alone")[0]
	src := format.Source{Path: "/x/OpenSwarm/data/sessions/a.json"}
	for size := 2; size < len(whole)-2; size += 97 {
		read, err := scan.Bytes(Agent(), src, whole[:size])
		if err != nil || len(read.Threads) > 0 || len(read.Problems) == 0 {
			t.Fatalf("cut at %d: %+v, %v", size, read, err)
		}
	}
}

func TestRoots(t *testing.T) {
	for _, test := range []struct{ os, variable, want string }{
		{"linux", "", "/h/.local/share/OpenSwarm/data/sessions"},
		{"linux", "XDG_DATA_HOME", "/v/OpenSwarm/data/sessions"},
		{"darwin", "XDG_DATA_HOME", "/h/Library/Application Support/OpenSwarm/data/sessions"},
		{"windows", "APPDATA", "/v/OpenSwarm/data/sessions"},
		{"windows", "", "/h/AppData/Roaming/OpenSwarm/data/sessions"},
		{"darwin", "OPENSWARM_DATA_ROOT", "/v/sessions"},
	} {
		env := map[string]string{test.variable: "/v"}
		got := roots(format.Home{Dir: "/h", OS: test.os, Getenv: func(name string) string { return env[name] }})
		if len(got) != 1 || filepath.ToSlash(got[0]) != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestOnlySessionsAreOpened(t *testing.T) {
	for path, want := range map[string]bool{
		"/h/OpenSwarm/data":                     false,
		"/h/OpenSwarm/data/sessions":            false,
		"/h/OpenSwarm/data/sessions/a.json":     false,
		"/h/OpenSwarm/data/auth.token":          true,
		"/h/OpenSwarm/data/settings":            true,
		"/h/backend/data/sessions/.tmp-x.json":  true,
		"/h/backend/data/sessions/a/blobs":      true,
		"/h/.claude/projects/-OpenSwarm/a.json": false,
	} {
		if got := ignores(path); got != want {
			t.Errorf("ignores(%q) = %v", path, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, Agent(), append(caseFiles(f, "openswarm-with-claude"), session(`"status":"running"`, "user", "call A", "result A"))...)
}
