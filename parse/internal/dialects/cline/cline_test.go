package cline

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

const began = 1780308000000

// testAgent has only the format of records, which is the one that reads bytes.
func testAgent() format.Agent {
	return format.Agent{Name: "test", Formats: Formats(format.Writer{Agent: "test"})[1:]}
}

// entries returns a list of entries, one second apart. Each is given as its kind, a space and its text.
func entries(all ...string) string {
	for i, e := range all {
		kind, text, _ := strings.Cut(e, " ")
		all[i] = fmt.Sprintf(`{"ts":%d,"type":"say","say":%q,"text":%q}`, began+1000*i, kind, text)
	}
	return "[" + strings.Join(all, ",") + "]"
}

// readTask reads entries with other files beside them.
func readTask(tb testing.TB, list string, beside map[string]string) *transcript.Transcript {
	tb.Helper()
	dir := tb.TempDir()
	for name, text := range beside {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	read, err := scan.Bytes(testAgent(), format.Source{Path: filepath.ToSlash(filepath.Join(dir, entriesFile)), Detail: true}, []byte(list))
	if err != nil {
		tb.Fatal(err)
	}
	formattest.CheckSound(tb, read)
	return read
}

func TestWhetherInputIncludesTheCache(t *testing.T) {
	const roomy, tight = `api_req_started {"tokensIn":100,"cacheReads":60}`, `api_req_started {"tokensIn":5,"cacheWrites":60}`
	for name, c := range map[string]struct {
		provider, second string
		want             int64
	}{
		"no call rules it out":    {"openai", roomy, 40},
		"another call does":       {"openai", tight, 100},
		"the provider settles it": {"openrouter", roomy, 100},
	} {
		metadata := `{"model_usage":[{"ts":1,"model_id":"m","model_provider_id":"` + c.provider + `"}]}`
		thread := readTask(t, entries("task Go.", roomy, c.second), map[string]string{metadataFile: metadata}).Threads[0]
		if got := thread.Calls[0].Usage.Input; got != c.want || thread.Settings[0].Model != "m" {
			t.Errorf("%s: the input is %d, of %+v", name, got, thread.Settings)
		}
	}
}

func TestAnOldConversationIsPairedInOrder(t *testing.T) {
	const call = `api_req_started {"tokensIn":10,"tokensOut":1}`
	thread := readTask(t, entries("text Go.", `api_req_started {"cancelReason":"streaming_failed"}`, call, call, call, "completion_result Done."), map[string]string{
		conversationFile: `[
{"role":"user","content":[{"type":"text","text":"<environment_details>\n# Current Mode\n<model>first</model>\n# Current Working Directory (/w/a (old)) Files\n"}]},
{"role":"assistant","content":"If a < b:\n<execute_command>\n<command>make all</command>\n</execute_command>"},
{"role":"user","content":[{"type":"text","text":"[execute_command for 'make all'] Result:"},{"type":"text","text":"Exit code: 2\nOutput:\nno"},
 {"type":"text","text":"<environment_details>\n# Current Mode\n<model>second</model>"}]},
{"role":"assistant","content":"<use_mcp_tool><server_name>docs</server_name></use_mcp_tool>"},
{"role":"user","content":"[use_mcp_tool for 'docs'] Result:\nThe user denied this operation."},
{"role":"assistant","content":"<attempt_completion><result>Done.</result></attempt_completion>"}]`,
	}).Threads[0]
	var got []string
	for _, use := range thread.Tools {
		_, label := Classify(thread.Kinds[use.Kind])
		got = append(got, fmt.Sprint(label, " ", use.Call, " ", thread.Settings[thread.Calls[use.Call].Setting].Model, " ", use.Flags))
	}
	want := fmt.Sprintf("make 0 first %d, docs 1 second %d, attempt_completion 2 second 0", transcript.Answered|transcript.Failed, transcript.Answered|transcript.Denied)
	if strings.Join(got, ", ") != want || thread.CWD != "/w/a (old)" {
		t.Errorf("in %q the tools are %q, want %s", thread.CWD, got, want)
	}
	if turn := thread.Turns[0]; len(thread.Errors) != 1 || !thread.Errors[0].Retried || turn.Outcome != transcript.OutcomeCompleted || thread.Texts.Get(turn.Reply) != "Done." {
		t.Errorf("the turn is %+v, with the errors %+v", turn, thread.Errors)
	}
}

func TestSubagentsShareTheirSumExactly(t *testing.T) {
	const report = `subagent {"items":[{"inputTokens":6,"outputTokens":3,"totalCost":0.2},{"inputTokens":3,"outputTokens":1,"totalCost":0.1}]}`
	threads := readTask(t, entries("task Go.", report, `subagent_usage {"tokensIn":9,"tokensOut":4,"cacheReads":100}`), nil).Threads
	if len(threads) != 3 || threads[1].Calls[0].Usage != (transcript.Usage{Input: 6, Output: 3, CacheRead: 67}) ||
		threads[2].Calls[0].Usage != (transcript.Usage{Input: 3, Output: 1, CacheRead: 33}) {
		t.Fatalf("got %+v", threads)
	}
	if cut := readTask(t, entries("task Go.", report), nil).Threads[1].Calls[0]; cut.Flags != transcript.Partial || cut.Usage.Input != 6 {
		t.Errorf("without the sum, a subagent has %+v", cut)
	}
}

func TestANegativeInputIsZeroAndTheCallStands(t *testing.T) {
	read := readTask(t, entries("task Go.", `api_req_started {"tokensIn":-40,"tokensOut":9,"cacheReads":60}`), nil)
	if calls := read.Threads[0].Calls; len(read.Problems) > 0 || len(calls) != 1 || calls[0].Usage != (transcript.Usage{Output: 9, CacheRead: 60}) {
		t.Errorf("got %+v, with %+v", calls, read.Problems)
	}
}

func TestDamageLosesOnlyItsOwnPart(t *testing.T) {
	list := entries("task Go.", `api_req_started {"tokensOut":-1}`, `api_req_started {"tok`, `api_req_started {}`, `api_req_finished {"tokensIn":7}`)
	read := readTask(t, list, map[string]string{conversationFile: `[{"role":`})
	if calls := read.Threads[0].Calls; len(read.Problems) != 3 || len(calls) != 1 || calls[0].Usage.Input != 7 {
		t.Errorf("got %+v, with %+v", calls, read.Problems)
	}
}

func TestCondensingCostsWhatIsStated(t *testing.T) {
	thread := readTask(t, `[{"ts":1780308000000,"type":"say","say":"condense_context","contextCondense":{"cost":0.25,"prevContextTokens":900}}]`, nil).Threads[0]
	if thread.Compactions[0].Before != 900 || thread.Calls[0].Stated != transcript.Dollar/4 || thread.Calls[0].IsPricedByTokens() {
		t.Errorf("got %+v and %+v", thread.Compactions, thread.Calls)
	}
}

func TestOnlyTheEntriesOfAnExtensionAreOpened(t *testing.T) {
	for file, want := range map[string]bool{
		"tasks": false, "tasks/1": false, "tasks/1/ui_messages.json": false,
		"settings": true, "tasks/_index.json": true, "tasks/1/checkpoints": true, "tasks/1/" + conversationFile: true,
	} {
		if Extension("a.b").Ignores("/User/globalStorage/a.b/"+file) != want {
			t.Errorf("%s: ignored is not %v", file, want)
		}
	}
}

func FuzzTask(f *testing.F) {
	for _, name := range []string{"cline-tasks/home/.cline/data/tasks/1798277102385", "cline-tasks-subagents/home/.cline/data/tasks/1798278503042"} {
		dir := formattest.CaseDir(name)
		f.Add(format.SmallFile(filepath.Join(dir, entriesFile)), format.SmallFile(filepath.Join(dir, conversationFile)))
	}
	f.Add([]byte(entries("text Go.", `api_req_started {"tokensIn":1}`, `api_req_deleted {"tokensIn":1}`)), []byte(`[{"role":"assistant","content":"<read_file><path>a</path></read_file>"}]`))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, list, conversation []byte) {
		if err := os.WriteFile(filepath.Join(dir, conversationFile), conversation, 0o600); err != nil {
			t.Fatal(err)
		}
		if read, err := scan.Bytes(testAgent(), format.Source{Path: filepath.ToSlash(filepath.Join(dir, entriesFile)), Detail: true}, list); err == nil {
			formattest.CheckSound(t, read)
		}
	})
}
