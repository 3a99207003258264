package gemini

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

func TestCasesReadAlikeLineByLine(t *testing.T) { formattest.CheckCasesResume(t, Agent(), "gemini-*") }

func rootsWith(os string, variables map[string]string) (folders []string) {
	for _, root := range roots(format.Home{Dir: "/h", OS: os, Getenv: func(name string) string { return variables[name] }}) {
		folders = append(folders, filepath.ToSlash(root))
	}
	return folders
}

func TestFolders(t *testing.T) {
	formattest.Equal(t, "by default", rootsWith("windows", nil), []string{"/h/.gemini/tmp"})
	formattest.Equal(t, "moved", rootsWith("darwin", map[string]string{"GEMINI_CLI_HOME": "/g"}), []string{"/g/.gemini/tmp", "/g/.cache/.gemini/tmp"})
	formattest.CheckIgnores(t, Agent(), "/h/.gemini",
		[]string{"tmp/shop/chats/session-1.json", "tmp/shop/chats/parent/child.jsonl"},
		[]string{"oauth_creds.json", "google_accounts.json", "settings.json", "extensions/a/b.json", "tmp/shop/logs.json", "tmp/shop/checkpoint-a.json"})
}

func headerOf(id, more string) string {
	return fmt.Sprintf(`{"sessionId":%q,"projectHash":"%x","startTime":"2026-03-01T10:00:00Z"%s}`, id, sha256.Sum256([]byte("/src/shop")), more)
}

func messageOf(id string, second int, kind, text, more string) string {
	return fmt.Sprintf(`{"id":%q,"timestamp":"2026-03-01T10:00:%02dZ","type":%q,"content":%q%s}`, id, second, kind, text, more)
}

const billed = `,"model":"gemini-2.5-pro","tokens":{"input":100,"cached":60,"output":5,"thoughts":7,"tool":3,"total":115}`

func toolOf(name, args, output string) string {
	return billed + fmt.Sprintf(`,"toolCalls":[{"id":"t","name":%q,"args":%s,"status":"success","timestamp":"2026-03-01T10:00:09Z",`+
		`"result":[{"functionResponse":{"id":"t","name":%[1]q,"response":{"output":%[3]q}}}]}]`, name, args, output)
}

func read(t *testing.T, messages ...string) *transcript.Thread {
	t.Helper()
	return formattest.Lines(t, Agent(), "-", append([]string{headerOf("s", "")}, messages...)...)[0]
}

func TestUsageThatIsLoggedLateCountsOnce(t *testing.T) {
	got := read(t, messageOf("a", 1, "gemini", "Hi", `,"model":"gemini-2.5-pro"`), messageOf("a", 1, "gemini", "Hi", billed), messageOf("a", 1, "gemini", "Hi", billed))
	formattest.Equal(t, "calls and messages", [2]int{len(got.Calls), len(got.Messages)}, [2]int{1, 1})
	formattest.Equal(t, "usage", got.Calls[0].Usage, transcript.Usage{Input: 43, CacheRead: 60, Output: 12, Reasoning: 7})
}

func TestOutcomes(t *testing.T) {
	got := read(t,
		messageOf("1", 1, "user", "One", ""), messageOf("2", 2, "error", "[API Error: 429 Too many]", ""),
		messageOf("3", 3, "user", "Two", ""), messageOf("4", 4, "info", "Request cancelled.", ""),
		messageOf("5", 9, "gemini", "The reply was cut off.", ""),
		messageOf("6", 10, "user", "Three", ""), messageOf("7", 11, "user", "Please continue.", ""), messageOf("8", 12, "gemini", "Done", billed),
		// A checkpoint is loaded.
		messageOf("9", 20, "user", "Three", ""), messageOf("10", 20, "gemini", "Done", ""))
	var outcomes []string
	for _, turn := range got.Turns {
		outcomes = append(outcomes, turn.Outcome.String())
	}
	formattest.Equal(t, "outcomes", outcomes, []string{"failed", "interrupted", "completed"})
	formattest.Equal(t, "error", got.Errors[0].Kind, transcript.ErrorRateLimit)
	formattest.Equal(t, "state", got.State, transcript.StateFinished)
}

func TestOnlyTheClientsExitCodeFailsACommand(t *testing.T) {
	for output, want := range map[string]bool{
		"Output: a\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7": true,
		"Output: a\nError: (none)\nExit Code: 0\nSignal: (none)":                                                 false,
		"<untrusted_context>\nOutput: a\nExit Code: 1\nProcess Group PGID: 7\n</untrusted_context>":              true,
		"Output: log\nExit Code: 1\nwas yesterday\nProcess Group PGID: 7":                                        false,
	} {
		got := read(t, messageOf("a", 1, "gemini", "", toolOf("run_shell_command", `{"command":"make"}`, output)))
		formattest.Equal(t, output, got.Tools[0].Flags&transcript.Failed != 0, want)
	}
}

func TestProjectOfAFolderNamedByItsHash(t *testing.T) {
	got := read(t, messageOf("a", 1, "gemini", "", toolOf("read_file", `{"absolute_path":"/src/shop/lib/cart.py"}`, "")))
	formattest.Equal(t, "from a tool's path", got.CWD, "/src/shop")

	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "projects.json"), []byte(`{"projects":{"/src/other":"other","/src/shop":"shop"}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	got = formattest.Lines(t, Agent(), filepath.ToSlash(home)+"/tmp/0a1b/chats/session-1.json", headerOf("s", ""))[0]
	formattest.Equal(t, "from the list of projects", got.CWD, "/src/shop")
}

func TestSubagentThatNoToolNames(t *testing.T) {
	spawn := read(t, messageOf("a", 1, "gemini", "", toolOf("generalist", `{"request":"Count"}`, "Forty"))).Spawns[0]
	formattest.Equal(t, "type", spawn.Type, "generalist")
	for path, id := range map[string]string{"/p/chats/s/child.json": "child", "/p/chats/session-2.json": "s"} {
		child := formattest.Lines(t, Agent(), path, headerOf(id, `,"kind":"subagent"`))[0]
		if child.ID == "s" || child.Task != spawn.Task || child.Parent+child.Session != "s" {
			t.Errorf("%s: %+v", path, child)
		}
	}
}

func TestClassify(t *testing.T) {
	for name, want := range map[string]string{"mcp_github_get_issue": "mcp github", "db__query": "mcp db", "tracker_add": "task tracker_add", "novel": "other novel"} {
		bucket, label := Agent().Classify(transcript.ToolKind{Name: name})
		formattest.Equal(t, name, bucket.String()+" "+label, want)
	}
}

const stream = `{"type":"init","timestamp":"2026-03-01T10:00:00Z","session_id":"s","model":"gemini-2.5-pro"}
{"type":"message","timestamp":"2026-03-01T10:00:01Z","role":"user","content":"Hi"}
{"type":"result","timestamp":"2026-03-01T10:00:02Z","status":"success","stats":{"total_tokens":120,"input_tokens":100,"output_tokens":5,"tool_calls":0}}`

func TestOlderStreamHasOneTotal(t *testing.T) {
	got := formattest.Lines(t, Agent(), "-", stream)[0]
	want := []transcript.ModelTotal{{Model: "gemini-2.5-pro", Usage: transcript.Usage{Input: 100, Output: 20, Reasoning: 15}}}
	formattest.Equal(t, "total", got.Totals[0].Models, want)
}

func FuzzGemini(f *testing.F) {
	session := strings.Join([]string{
		headerOf("s", ""), messageOf("1", 1, "user", "One", ""), messageOf("2", 2, "gemini", "", toolOf("invoke_agent", "{}", "")),
		messageOf("3", 3, "user", "<state_snapshot></state_snapshot>", ""), messageOf("4", 3, "user", "One", ""), messageOf("5", 3, "gemini", "Hi", ""),
		`{"$rewindTo":"1"}`, `{"$set":{"messages":[` + messageOf("6", 4, "info", "", "") + `]}}`,
	}, "\n")
	formattest.Fuzz(f, Agent(), []byte(session), []byte(stream))
}
