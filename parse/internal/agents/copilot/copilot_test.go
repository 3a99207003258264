package copilot

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

func TestCasesReadAlikeLineByLine(t *testing.T) { formattest.CheckCasesResume(t, Agent(), "copilot-*") }

func rootsWith(os string, variables map[string]string) (folders []string) {
	for _, root := range roots(format.Home{Dir: "/h", OS: os, Getenv: func(name string) string { return variables[name] }}) {
		folders = append(folders, filepath.ToSlash(root))
	}
	return folders
}

func TestFolders(t *testing.T) {
	formattest.Equal(t, "moved", rootsWith("linux", map[string]string{"COPILOT_HOME": "/c"}), []string{"/c/session-state", "/c/session-store.db"})
	formattest.Equal(t, "of old releases", rootsWith("linux", map[string]string{"XDG_STATE_HOME": "/x"})[2], "/x/.copilot/session-state")
	formattest.CheckIgnores(t, Agent(), "/h/.copilot",
		[]string{"session-state/s/events.jsonl", "session-state/s/workspace.yaml", "session-state/s.jsonl", "session-store.db"},
		[]string{"config.json", "mcp-config.json", "mcp-oauth-config/a.json", "session-state/s/session.db", "session-state/s/files/a.json"})
}

// eventsOf numbers events, each given as its type and the fields of its data.
func eventsOf(events ...string) (lines []string) {
	for i, e := range events {
		kind, data, _ := strings.Cut(e, " ")
		lines = append(lines, fmt.Sprintf(`{"type":%q,"id":"e%d","timestamp":"2026-03-01T10:00:%02[2]dZ","data":{%s}}`, kind, i, data))
	}
	return lines
}

const (
	parentID = "11111111-1111-1111-1111-111111111111"
	start    = `session.start "sessionId":"` + parentID + `","selectedModel":"m"`
	resume   = "session.resume"
	prompt   = `user.message "content":"Go"`
	record   = `session.usage_record "usage":{"model":"m","inputTokens":100,"outputTokens":5,"apiCallId":"a"}`
)

func replyOf(output int) string {
	return fmt.Sprintf(`assistant.message "content":"Done","outputTokens":%d`, output)
}

func shutdownOf(input, output int) string {
	return fmt.Sprintf(`session.shutdown "modelMetrics":{"m":{"usage":{"inputTokens":%d,"outputTokens":%d}}}`, input, output)
}

func read(t *testing.T, events ...string) []*transcript.Thread {
	t.Helper()
	return formattest.Lines(t, Agent(), "-", eventsOf(events...)...)
}

func TestRuns(t *testing.T) {
	for name, test := range map[string]struct {
		second []string
		want   transcript.Usage
		short  bool
	}{
		"totals that begin anew": {[]string{replyOf(20), shutdownOf(300, 20)}, transcript.Usage{Input: 400, Output: 30}, false},
		"totals that run on":     {[]string{replyOf(20), shutdownOf(300, 30)}, transcript.Usage{Input: 300, Output: 30}, false},
		"a run that did nothing": {[]string{shutdownOf(100, 10)}, transcript.Usage{Input: 100, Output: 10}, false},
		"a crash":                {[]string{replyOf(20), resume}, transcript.Usage{Input: 100, Output: 30}, true},
		"a run under way":        {[]string{replyOf(20)}, transcript.Usage{Input: 100, Output: 30}, true},
		"a newer release":        {[]string{record, replyOf(5), shutdownOf(200, 15)}, transcript.Usage{Input: 200, Output: 15}, false},
		"totals that forget at a compaction": {
			[]string{replyOf(90), `session.compaction_complete "success":true`, replyOf(4), shutdownOf(150, 14)}, transcript.Usage{Input: 150, Output: 104}, true,
		},
	} {
		got := read(t, append([]string{start, prompt, replyOf(10), shutdownOf(100, 10), resume, prompt}, test.second...)...)[0]
		formattest.Equal(t, name, got.Totals[len(got.Totals)-1].Models[0].Usage, test.want)
		formattest.Equal(t, name+" is short", got.Incomplete != "", test.short)
	}
}

func TestForkKeepsTheKeysAndSubagentsOfItsOrigin(t *testing.T) {
	work := []string{prompt, record, replyOf(5), `subagent.started "toolCallId":"call_1"`, record, replyOf(5)}
	original := read(t, append([]string{start}, work...)...)
	forked := `session.info "infoType":"fork","message":"Forked from \"Go\" (` + parentID + `) as \"Go (fork)\""`
	fork := read(t, append(append([]string{`session.start "sessionId":"f"`}, work...), forked, resume, prompt, record)...)
	keys := map[transcript.Key]int{}
	for _, call := range append(original[0].Calls, fork[0].Calls...) {
		keys[call.Key]++
	}
	formattest.Equal(t, "distinct calls", len(keys), 3)
	formattest.Equal(t, "subagent", fork[1].ID, original[1].ID)
	formattest.Equal(t, "origin", fork[0].ForkedFrom, parentID)
}

func TestOnlyTypedMessagesAreTurns(t *testing.T) {
	got := read(t, start, prompt, prompt+`,"source":"skill-pdf"`, prompt+`,"isAutopilotContinuation":true`, "abort",
		prompt, `session.error "errorType":"query","statusCode":429`)[0]
	formattest.Equal(t, "outcomes", fmt.Sprint(len(got.Turns), got.Turns[0].Outcome, got.Turns[1].Outcome), "2 interrupted failed")
	formattest.Equal(t, "error", got.Errors[0].Kind, transcript.ErrorRateLimit)
}

var toolEvents = []string{
	start, prompt,
	`assistant.message "toolRequests":[{"toolCallId":"1","name":"my-db-run-query"},{"toolCallId":"2","name":"apply_patch","arguments":"*** Begin Patch\n*** Add File: a/b.go\n+x"}]`,
	`tool.execution_start "toolCallId":"1","mcpServerName":"my-db"`,
	`tool.execution_complete "toolCallId":"1","success":false,"error":{"code":"rejected"}`,
}

func TestTools(t *testing.T) {
	got := read(t, toolEvents...)[0]
	for i, want := range []string{"mcp my-db", "edit .go"} {
		bucket, label := Agent().Classify(got.Kinds[got.Tools[i].Kind])
		formattest.Equal(t, "kind", bucket.String()+" "+label, want)
	}
	formattest.Equal(t, "flags", got.Tools[0].Flags, transcript.Answered|transcript.Failed|transcript.Denied)
}

func TestCreditsAreTheStatedCost(t *testing.T) {
	got := read(t, start, replyOf(1), `session.shutdown "totalPremiumRequests":3,"modelMetrics":{"m":{"totalNanoAiu":25000000000,"usage":{"outputTokens":1}}}`)[0]
	formattest.Equal(t, "cost", got.Totals[0].Models[0].Stated, transcript.Dollar/4)
}

func FuzzCopilot(f *testing.F) {
	runs := eventsOf(start, prompt, replyOf(3), shutdownOf(9, 3), resume, record, `subagent.started "toolCallId":"1"`,
		`session.compaction_complete "success":true,"compactionTokensUsed":{"input":9}`, `session.info "infoType":"fork","message":"Forked from `+parentID+`"`, "result")
	span := `{"type":"span","name":"chat m","attributes":{"gen_ai.usage.input_tokens":9},"instrumentationScope":{"name":"github.copilot"}}`
	formattest.Fuzz(f, Agent(), []byte(strings.Join(runs, "\n")), []byte(strings.Join(eventsOf(toolEvents...), "\n")), []byte(span))
}
