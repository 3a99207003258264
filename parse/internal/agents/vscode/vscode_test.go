package vscode

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

const opening = `{"kind":0,"v":{"version":3,"responderUsername":"GitHub Copilot","sessionId":"s","requests":[]}}`

func caseFiles(tb testing.TB) [][]byte {
	tb.Helper()
	return formattest.Files(tb, Agent(), "vscode-log", ".config")
}

func threadOf(t *testing.T, lines ...string) *transcript.Thread {
	t.Helper()
	return formattest.Threads(t, Agent(), []byte(strings.Join(lines, "\n")+"\n"))[0]
}

func requestWith(id, fields string) string {
	return `{"requestId":"` + id + `","timestamp":1780308000000,"modelId":"copilot/gpt-5","message":{"text":"` + id + `"},` + fields + `}`
}

func documentWith(fields string) string {
	return `{"responderUsername":"GitHub Copilot","requests":[` + requestWith("a", fields) + `]}`
}

func TestACutRequestIsRevertedAndAForkNamesItsSource(t *testing.T) {
	threads := formattest.Threads(t, Agent(), caseFiles(t)...)
	source, fork := threads[1], threads[2]
	var outcomes []string
	for _, turn := range source.Turns {
		outcomes = append(outcomes, turn.Outcome.String())
	}
	if got := strings.Join(outcomes, " "); got != "completed reverted completed" {
		t.Errorf("the turns are %s", got)
	}
	if source.Forked || fork.ForkedFrom != source.ID || fork.Calls[0].Key != source.Calls[0].Key || fork.Calls[0].Time != source.Calls[0].Time {
		t.Errorf("the fork is from %q, and begins with %+v", fork.ForkedFrom, fork.Calls[0])
	}
	for _, file := range caseFiles(t) {
		formattest.CheckResuming(t, Agent(), "s.jsonl", file)
	}
}

func TestWhatUsageCountsFor(t *testing.T) {
	const twoRounds = `"toolCallRounds":[{},{}]`
	for fields, want := range map[string]struct {
		input, output int64
		stated        transcript.Money
		flags         transcript.CallFlags
	}{
		`"result":{"usage":{"promptTokens":9,"completionTokens":1},"metadata":{"toolCallRounds":[{}]}}`:                         {9, 1, 0, 0},
		`"result":{"usage":{"promptTokens":9,"completionTokens":1},"metadata":{"outputTokens":2,` + twoRounds + `}}`:            {9, 2, 0, transcript.Partial},
		`"completionTokens":5,"copilotCredits":2.5,"result":{"metadata":{"promptTokens":8,"outputTokens":2,` + twoRounds + `}}`: {8, 5, 25 * transcript.Dollar / 1000, transcript.Charged},
		`"promptTokens":7,"copilotCredits":0,"sessionCopilotCredits":50`:                                                        {7, 0, 0, transcript.Charged},
	} {
		got := threadOf(t, documentWith(fields)).Calls[0]
		if got.Usage.Input != want.input || got.Usage.Output != want.output || got.Stated != want.stated || got.Flags != want.flags|transcript.CacheUnsplit {
			t.Errorf("%s gives %+v", fields, got)
		}
	}
	if old := threadOf(t, documentWith(`"response":[{"value":"Done."}]`)); old.Incomplete == "" || len(old.Calls) > 0 {
		t.Errorf("a request without usage gives %+v", old.Calls)
	}
}

func TestARequestThatIsAppendedAgainCountsOnce(t *testing.T) {
	thread := threadOf(t, opening,
		`{"kind":2,"k":["requests"],"v":[`+requestWith("a", `"copilotCredits":1`)+`,`+requestWith("b", `"copilotCredits":2`)+`]}`,
		`{"kind":2,"k":["requests"],"i":0,"v":[`+requestWith("b", `"copilotCredits":3`)+`]}`,
		`{"kind":1,"k":["requests",0,"result","metadata","resolvedModel"],"v":"gpt-5-mini"}`,
		`{"kind":1,"k":["customTitle"],"v":"Old"}`, `{"kind":3,"k":["customTitle"]}`)
	var got []string
	for _, call := range thread.Calls {
		got = append(got, fmt.Sprint(call.Stated, " ", thread.Settings[call.Setting].Model, " ", thread.Turns[call.Turn].Outcome))
	}
	if want := []string{"0.01 gpt-5 reverted", "0.03 gpt-5-mini completed"}; !slices.Equal(got, want) || thread.Title != 0 {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDamageLosesOnlyItsOwnLine(t *testing.T) {
	log := strings.Join([]string{
		opening, `{"kind":2,"k":["requests"],"v":[{"requestId":"lo`,
		`{"kind":1,"k":["requests",0,"copilotCredits"],"v":4}`,
		`{"kind":2,"k":["requests"],"v":[` + requestWith("b", `"promptTokens":-1`) + `]}`,
		`{"kind":1,"k":["requests",99999,"copilotCredits"],"v":4}`, "",
	}, "\n")
	read, err := scan.Bytes(Agent(), format.Source{Path: "-"}, []byte(log))
	if err != nil || len(read.Problems) != 3 || len(read.Threads[0].Calls) != 1 || read.Threads[0].Calls[0].Stated != 4*transcript.Dollar/100 {
		t.Errorf("got %+v, %v", read, err)
	}
}

func TestALogThatAnotherProgramHasCopied(t *testing.T) {
	thread := threadOf(t, `{"v":{"requests":[{"requestId":"a"}]},"kind":0.0}`, `{"v":12.0,"k":["requests",0.0,"promptTokens"],"kind":1.0}`)
	if len(thread.Calls) != 1 || thread.Calls[0].Usage.Input != 12 {
		t.Errorf("got %+v", thread.Calls)
	}
}

func TestToolsCompactionsAndFailures(t *testing.T) {
	thread := threadOf(t, documentWith(`"response":[{"kind":"toolInvocationSerialized","toolSpecificData":{"commandLine":{"original":"make"},"terminalCommandState":{"exitCode":2}}}],`+
		`"result":{"errorDetails":{"message":"Later.","isRateLimited":true},"metadata":{"summary":{"text":"So far.","usage":{"prompt_tokens":10,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":6}}},`+
		`"toolCallRounds":[{"toolCalls":[{"id":"1","name":"run_in_terminal","arguments":"{\"command\":\"make\"}"},{"id":"2","name":"mcp_github_get_issue","arguments":"{}"}]}],`+
		`"toolCallResults":{"2":{"content":[{"value":{"node":{"children":[{"text":"one\n"},{"children":[{"text":"two"}]}]}}}]}}}}`))
	command, mcp := thread.Tools[0], thread.Tools[1]
	if _, server := classify(thread.Kinds[mcp.Kind]); command.Flags != transcript.Failed || mcp.Flags != transcript.Answered|transcript.Unjudged || mcp.Bytes != 7 || server != "github" {
		t.Errorf("the tools are %+v", thread.Tools)
	}
	if len(thread.Compactions) != 1 || thread.Calls[0].Usage != (transcript.Usage{Input: 4, CacheRead: 6, Output: 2}) {
		t.Errorf("the compaction is %+v", thread.Calls)
	}
	if thread.Errors[0].Kind != transcript.ErrorRateLimit || thread.Turns[0].Outcome != transcript.OutcomeFailed {
		t.Errorf("the failure is %+v", thread.Errors)
	}
}

func TestWhereSessionsAre(t *testing.T) {
	for system, apps := range map[string]string{"linux": ".config", "darwin": "Library/Application Support", "windows": "AppData/Roaming"} {
		got := roots(format.Home{Dir: "home", OS: system, Getenv: func(string) string { return "" }})
		if want := filepath.Join("home", apps, "Code", "User", workspaces); got[0] != want {
			t.Errorf("on %s the first root is %s", system, got[0])
		}
	}
	for file, want := range map[string]bool{
		"workspaceStorage/1": false, "workspaceStorage/1/chatSessions/a.json": false, "globalStorage/emptyWindowChatSessions/a.jsonl": false,
		"workspaceStorage/1/state.vscdb": true, "workspaceStorage/1/chatEditingSessions": true, "mcp.json": true,
	} {
		if ignores("/h/Code/User/"+file) != want {
			t.Errorf("%s: ignored is not %v", file, want)
		}
	}
	for uri, want := range map[string]string{"file:///home/a%20b": "/home/a b", "file:///c%3A/shop": "c:/shop", "vscode-remote://ssh-remote%2Bbox/w": "/w", "": ""} {
		if got := pathOfURI(uri); got != want {
			t.Errorf("%s is at %q", uri, got)
		}
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, Agent(), caseFiles(f)...) }
