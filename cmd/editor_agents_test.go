package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// assertTotals compares what convo finds in a home, with its history, with "sessions/input tokens/tool calls".
func assertTotals(t *testing.T, when string, env Env, want string) {
	t.Helper()
	got := decodeAnswer[struct {
		Totals struct {
			Sessions  int
			ToolCalls int `json:"tool_calls"`
			Tokens    struct{ Input int }
		}
		Warnings []struct{ Message string }
	}](t, env, "stats")
	if text := fmt.Sprintf("%d/%d/%d", got.Totals.Sessions, got.Totals.Tokens.Input, got.Totals.ToolCalls); text != want || len(got.Warnings) > 0 {
		t.Errorf("%s: got %s with %v, want %s", when, text, got.Warnings, want)
	}
}

func clineEntries(kindsAndInputs ...string) string {
	list := `[{"ts":1780308000000,"type":"say","say":"task","text":"Go."}`
	for _, e := range kindsAndInputs {
		kind, input, _ := strings.Cut(e, " ")
		list += fmt.Sprintf(`,{"ts":17803080%05s,"type":"say","say":%q,"text":"{\"tokensIn\":%[1]s}","modelInfo":{"modelId":"gpt-5"}}`, input, kind)
	}
	return list + "]"
}

func TestAClineTaskThroughItsLife(t *testing.T) {
	t.Parallel()
	env := Env{Home: t.TempDir(), OS: "linux"}
	data := filepath.Join(env.Home, ".cline", "data")
	task := filepath.Join(data, "tasks", "1780308000000")
	placeFile(t, filepath.Join(task, "ui_messages.json"), clineEntries("api_req_started 1", "api_req_started 20"))
	assertTotals(t, "at first", env, "1/21/0")
	placeFile(t, filepath.Join(task, "api_conversation_history.json"), `[{"role":"assistant","content":"<read_file><path>a</path></read_file>"}]`)
	assertTotals(t, "once the conversation is saved", env, "1/21/1")

	placeFile(t, filepath.Join(task, "ui_messages.json"), clineEntries("api_req_started 1", "deleted_api_reqs 20", "api_req_started 300"))
	assertTotals(t, "after a checkpoint is restored", env, "1/321/1")
	alone := Env{Home: t.TempDir(), OS: "linux"}
	if err := os.CopyFS(filepath.Join(alone.Home, ".cline"), os.DirFS(filepath.Dir(data))); err != nil {
		t.Fatal(err)
	}
	assertTotals(t, "without the earlier history", alone, "1/321/1")

	resumedOnly := Env{Home: t.TempDir(), OS: "linux"}
	for _, home := range []string{env.Home, resumedOnly.Home} {
		session := filepath.Join(home, ".cline", "data", "sessions", "1780308000000", "1780308000000")
		placeFile(t, session+".json", `{"metadata":{"migratedFromLegacyTask":true}}`)
		placeFile(t, session+".messages.json", `{"agent":"lead","sessionId":"1780308000000","messages":[{"role":"user","content":"<task>Go.</task>"},`+
			`{"role":"assistant","content":"Gone.","modelInfo":{"id":"gpt-5"},"metrics":{"inputTokens":321}},`+
			`{"id":"a","role":"assistant","ts":1780309000000,"modelInfo":{"id":"gpt-5"},"metrics":{"inputTokens":4000}}]}`)
	}
	assertTotals(t, "resumed as a session", env, "1/4321/1")
	assertTotals(t, "resumed, without the task", resumedOnly, "1/4321/0")
	if err := os.RemoveAll(data); err != nil {
		t.Fatal(err)
	}
	assertTotals(t, "after its files are deleted", env, "1/4321/1")
}

func TestAVSCodeRequestThatEndsAsItsLogIsRewrittenCountsOnce(t *testing.T) {
	t.Parallel()
	env := Env{Home: t.TempDir(), OS: "linux"}
	log := filepath.Join(env.Home, ".config", "Code", "User", "globalStorage", "emptyWindowChatSessions", "s.jsonl")
	const opening = `{"kind":0,"v":{"sessionId":"s","requests":[{"requestId":"request_1","timestamp":1780308000000,"modelId":"gpt-5",`
	placeFile(t, log, opening+`"modelState":{"value":0},"promptTokens":10}]}}`+"\n")
	assertTotals(t, "under way", env, "1/10/0")
	placeFile(t, log, opening+`"modelState":{"value":1},"promptTokens":30,"result":{"metadata":{"responseId":"r"}}}]}}`+"\n")
	assertTotals(t, "at its end", env, "1/30/0")
}

func TestATaskIsItsExtensionsAndCountsOnce(t *testing.T) {
	t.Parallel()
	for extension, want := range map[string]string{"saoudrizwan.claude-dev": "cline", "rooveterinaryinc.roo-cline": "roo", "kilocode.kilo-code": "kilo"} {
		env := Env{Home: t.TempDir(), OS: "linux"}
		for _, editor := range []string{"Code", "Windsurf"} {
			placeFile(t, filepath.Join(env.Home, ".config", editor, "User", "globalStorage", extension, "tasks", "1", "ui_messages.json"), clineEntries("api_req_started 5"))
		}
		assertTotals(t, want, env, "1/5/0")
		if rows := decodeAnswer[struct{ Rows []struct{ Agent string } }](t, env, "sessions").Rows; len(rows) != 1 || rows[0].Agent != want {
			t.Errorf("a task of %s is taken for %v", extension, rows)
		}
	}
}
