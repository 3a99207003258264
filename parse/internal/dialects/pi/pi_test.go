package pi_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/agents/pi"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func caseFiles(tb testing.TB, name string) [][]byte {
	tb.Helper()
	return formattest.Files(tb, pi.Agent(), name, ".pi/agent/sessions")
}

func readCase(t *testing.T, name string) []*transcript.Thread {
	t.Helper()
	return formattest.Threads(t, pi.Agent(), caseFiles(t, name)...)
}

func read(t *testing.T, data []byte, cuts ...int) *transcript.Transcript {
	t.Helper()
	got, err := scan.Growing(pi.Agent(), format.Source{Path: "/s/2026-12-25T10-58-31-161Z_lost.jsonl"}, data, cuts...)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

type tokens struct {
	Input, Output, Reasoning int64

	CacheRead    int64 `json:"cache_read"`
	CacheWrite5m int64 `json:"cache_write_5m"`
	CacheWrite1h int64 `json:"cache_write_1h"`
}

func (t tokens) plus(u transcript.Usage) tokens {
	return tokens{
		t.Input + u.Input, t.Output + u.Output, t.Reasoning + u.Reasoning,
		t.CacheRead + u.CacheRead, t.CacheWrite5m + u.CacheWrite5m, t.CacheWrite1h + u.CacheWrite1h,
	}
}

type totals struct {
	Sessions, Turns, Compactions int

	ToolCalls  int              `json:"tool_calls"`
	ToolErrors int              `json:"tool_errors"`
	Cost       transcript.Money `json:"cost_usd"`
}

func TestCasesAgreeWithTheirLedgers(t *testing.T) {
	for _, name := range []string{"pi-tools", "pi-fork"} {
		seen := map[string]bool{}
		isNew := func(kind string, key transcript.Key) bool {
			name := fmt.Sprint(kind, key)
			defer func() { seen[name] = true }()
			return !seen[name]
		}
		var got totals
		byModel := map[string]tokens{}
		for _, thread := range readCase(t, name) {
			got.Sessions++
			got.Compactions += len(thread.Compactions)
			for _, turn := range thread.Turns {
				if isNew("turn", turn.Key) {
					got.Turns++
				}
			}
			for _, call := range thread.Calls {
				if model := thread.Settings[call.Setting].Model; isNew("call", call.Key) {
					byModel[model], got.Cost = byModel[model].plus(call.Usage), got.Cost+call.Stated
				}
			}
			for _, use := range thread.Tools {
				if isNew("tool", use.Key) {
					got.ToolCalls++
					got.ToolErrors += int(use.Flags & transcript.Failed / transcript.Failed)
				}
			}
		}
		want := formattest.Expect[struct {
			Totals  totals
			ByModel map[string]tokens `json:"by_model"`
		}](t, name)
		equal(t, name, got, want.Totals)
		equal(t, name+" by model", byModel, want.ByModel)
	}
}

func TestAFileResumesAtEveryLine(t *testing.T) {
	// Joined files also put a header in the middle.
	data := bytes.Join(append(caseFiles(t, "pi-fork"), caseFiles(t, "pi-tools")...), nil)
	want := read(t, data)
	equal(t, "threads", len(want.Threads), 3)
	var cuts []int
	for i, b := range data {
		if b == '\n' {
			cuts = append(cuts, i+1)
			equal(t, fmt.Sprint("cut at line ", len(cuts)), read(t, data, i+1), want)
		}
	}
	equal(t, "cut at all", read(t, data, cuts...), want)
}

func outcomes(t *transcript.Thread) (names []string) {
	for _, turn := range t.Turns {
		names = append(names, turn.Outcome.String())
	}
	return names
}

func TestABranchRewindsAndAForkNamesItsSource(t *testing.T) {
	threads := readCase(t, "pi-fork")
	source, fork := threads[0], threads[1]
	equal(t, "outcomes", outcomes(source), []string{"completed", "reverted", "completed", "completed"})
	equal(t, "rewound to", source.Rewinds[0].To, source.Turns[1].At)
	equal(t, "the call before the rewind", source.Calls[source.Rewinds[0].At.Calls-1].Purpose, transcript.PurposeOther)
	equal(t, "the fork's source", fork.ForkedFrom, source.ID)
	equal(t, "the fork's rewinds", fork.Rewinds, nil)
	equal(t, "the fork begins after its source ends", fork.Start > source.End, true)
}

func TestRetriesShellsAndCompactions(t *testing.T) {
	thread := readCase(t, "pi-tools")[0]
	failure, compaction := thread.Errors[0], thread.Compactions[0]
	equal(t, "error", fmt.Sprint(failure.Kind, failure.Retried, failure.Turn), "overloaded true 0")
	equal(t, "outcomes", outcomes(thread), []string{"completed", "completed", "completed"})
	equal(t, "reply", thread.Texts.Get(thread.Turns[0].Reply), "The parameter is in.")
	equal(t, "tokens before", compaction.Before, 2029)
	// The last answer survives, and the compaction's own call follows it.
	equal(t, "calls kept", compaction.At.Calls-compaction.Keep.Calls, 2)
	equal(t, "labels", thread.Labels, []string{"shell"})
	equal(t, "durations", []transcript.Elapsed{thread.Calls[0].Duration, thread.Tools[0].Duration}, []transcript.Elapsed{transcript.Millis(42), transcript.Millis(7)})
}

const header = `{"type":"session","version":3,"id":"s","timestamp":"2026-12-25T10:00:00Z","cwd":"/w"}` + "\n"

// session writes entries, each given as its id, its parent's and its other fields.
func session(entries ...string) []byte {
	data := []byte(header)
	for _, entry := range entries {
		words := strings.SplitN(entry, " ", 3)
		parent := strings.Replace(`"`+words[1]+`"`, `"-"`, "null", 1)
		data = fmt.Appendf(data, `{"id":%q,"parentId":%s,"timestamp":"2026-12-25T10:00:01Z",%s}`+"\n", words[0], parent, words[2])
	}
	return data
}

const (
	someUsage = `"usage":{"input":10,"output":2}`
	prompt    = `"type":"message","message":{"role":"user","content":"Go."}`
	answer    = `"type":"message","message":{"role":"assistant","model":"m","stopReason":"stop",` + someUsage + `}`
)

func readEntries(t *testing.T, entries ...string) *transcript.Thread {
	t.Helper()
	return formattest.Threads(t, pi.Agent(), session(entries...))[0]
}

func TestGoingBackToABranchRevivesIt(t *testing.T) {
	thread := readEntries(t, "1 - "+prompt, "2 1 "+answer, "3 - "+`"type":"label"`, "4 3 "+prompt, "5 4 "+answer, "6 2 "+prompt)
	equal(t, "outcomes", outcomes(thread), []string{"completed", "reverted", "open"})
	first, second := transcript.Mark{Calls: 1, Arrivals: 1}, transcript.Mark{Calls: 2, Arrivals: 2}
	equal(t, "rewinds", thread.Rewinds, []transcript.Rewind{{At: first}, {At: second, To: first}})
}

func TestUsageOutsideTheConversation(t *testing.T) {
	thread := readEntries(t,
		`1 - "type":"model_change","modelId":"first"`, `2 1 "type":"model_change","modelId":"left"`,
		`3 1 "type":"branch_summary","fromId":"2",`+someUsage,
		`4 3 "type":"compaction",`+someUsage,
		`5 4 "type":"usage","kind":"cache_warm","model":"warm",`+someUsage,
		`6 5 "type":"message","message":{"role":"toolResult",`+someUsage+`}`,
		`7 6 "type":"compaction"`)
	var calls []string
	for _, call := range thread.Calls {
		calls = append(calls, call.Purpose.String()+" "+thread.Settings[call.Setting].Model)
	}
	equal(t, "calls", calls, []string{"other left", "compaction first", "other warm", "other "})
	equal(t, "compactions", len(thread.Compactions), 2)
}

func TestTheSystemPromptIsItemisedAndPatched(t *testing.T) {
	const file = `<project_instructions path=\"/w/AGENTS.md\">Be brief.`
	thread := readEntries(t,
		`1 - "type":"message","message":{"role":"system","toolsAdded":[{"name":"mcp__git__log"}],`+
			`"sections":{"preamble":"Hello","skills":"abc","project_context":"Files:`+file+`"}}`,
		`2 1 "type":"message","message":{"role":"system","sections":{"preamble":"Hello you","skills":null}}`)
	var got []string
	for _, a := range thread.Arrivals {
		label := "-"
		if a.Ref != transcript.None {
			label = thread.Labels[a.Ref]
		}
		got = append(got, fmt.Sprint(a.Part, " ", label, " ", a.Bytes, a.Flags&transcript.Changed != 0))
	}
	equal(t, "arrivals", got, []string{
		"tool_definitions git 24 false", "system - 5 false", "system - 6 false",
		fmt.Sprint("instructions AGENTS.md ", len(file)-len(`\\`), false), "skills - 3 false",
		"system - 4 true", "skills - 0 true",
	})
}

func TestATypedSkillReadsAsItsCommand(t *testing.T) {
	thread := readEntries(t,
		`1 - "type":"message","message":{"role":"user","content":"<skill name=\"review\" location=\"/s\">\nLook.\n</skill>\n\nthe cart"}`,
		"2 1 "+answer, `3 2 "type":"session_info","name":"Carts"`)
	equal(t, "prompt", thread.Texts.Get(thread.Turns[0].Prompt), "/review the cart")
	equal(t, "skill", thread.Settings[0].Skill, "review")
	equal(t, "parts", []transcript.Part{thread.Arrivals[0].Part, thread.Arrivals[1].Part}, []transcript.Part{transcript.PartSkills, transcript.PartPrompts})
	equal(t, "title", fmt.Sprint(thread.Texts.Get(thread.Title), thread.Named), "Cartstrue")
}

func TestVersionOneIsAPlainList(t *testing.T) {
	data := strings.Replace(header, `"version":3`, `"modelId":"old"`, 1)
	for i, entry := range []string{prompt, answer, prompt, answer, `"type":"compaction","firstKeptEntryIndex":3,` + someUsage} {
		data += fmt.Sprintf(`{"timestamp":"2026-12-25T10:00:0%dZ",%s}`+"\n", i, entry)
	}
	thread := formattest.Threads(t, pi.Agent(), []byte(data))[0]
	equal(t, "outcomes", outcomes(thread), []string{"completed", "completed"})
	// Histories and exports hold this key.
	equal(t, "key", thread.Calls[0].Key, transcript.KeyOf([]byte("messageassistant0 {10 2 0 0 0 0 {0}}@2026-12-25T10:00:01Z")))
	equal(t, "distinct keys", thread.Calls[0].Key != thread.Calls[1].Key, true)
	equal(t, "kept from", thread.Compactions[0].Keep, thread.Turns[1].At)
}

func TestAFinishedReplyIsACallEvenWithoutUsage(t *testing.T) {
	reply := `"type":"message","message":{"role":"assistant","model":"m","content":"Hi.","stopReason":%q}`
	thread := readEntries(t, "1 - "+prompt, "2 1 "+fmt.Sprintf(reply, "error"), "3 2 "+fmt.Sprintf(reply, "stop"))
	equal(t, "calls", len(thread.Calls), 1)
}

func toolResult(details string) string {
	return `"type":"message","message":{"role":"toolResult","toolName":"subagent",` + someUsage + `,"details":` + details + `}`
}

func TestEachRunOfASubagentToolIsAThread(t *testing.T) {
	const messages = `"messages":[{"role":"user","content":"Task: Look."},{"role":"assistant","model":"m","stopReason":"stop","content":"Fine.",` + someUsage + `}]`
	data := session("1 - "+prompt, "2 1 "+toolResult(`{"results":[`+
		`{"agent":"scout",`+messages+`},{"agent":"scout","exitCode":1,`+messages+`},`+
		`{"agent":"filed","sessionFile":"C:\\s\\2026-12-25T10-00-00-000Z_kid.jsonl",`+someUsage+`,`+messages+`},`+
		`{"agent":"summed","model":"openai/m",`+someUsage+`},{"agent":"unknown","exitCode":1}]}`), "3 2 "+answer)
	threads := formattest.Threads(t, pi.Agent(), data)
	var got []string
	for i, child := range threads[1:] {
		equal(t, "the spawn's thread", threads[0].Spawns[i].Thread, child.ID)
		got = append(got, fmt.Sprint(child.Type, " ", child.State, len(child.Calls), len(child.Totals), len(child.Replies)))
	}
	equal(t, "children", got, []string{"scout finished 1 0 1", "scout failed 1 0 1", "filed finished 0 1 0", "summed finished 0 1 0"})
	equal(t, "the parent's calls", len(threads[0].Calls), 1)
	equal(t, "equal runs are two calls", threads[1].Calls[0].Key != threads[2].Calls[0].Key, true)
	equal(t, "the id in a file's name", threads[3].ID, "kid")
	equal(t, "the model of a sum", threads[4].Totals[0].Models[0].Model, "m")
	equal(t, "resumed after the result", read(t, data, bytes.LastIndex(data, []byte(`{"id":"3"`))), read(t, data))
}

func TestDetailsOfAnotherShapeLoseNothing(t *testing.T) {
	for details, problems := range map[string]int{`{"results":[{"title":"A page"}]}`: 0, `"text"`: 0, `{"results":3}`: 1} {
		got := read(t, session("1 - "+toolResult(details)))
		equal(t, details, []int{len(got.Threads), len(got.Threads[0].Calls), len(got.Problems)}, []int{1, 1, problems})
	}
}

func TestAJoinedSubagentIsKnownByItsTaskAndTime(t *testing.T) {
	files := caseFiles(t, "pi-pitfall-child-rollup")
	threads := read(t, bytes.Join(files, nil)).Threads
	summary := threads[slices.IndexFunc(threads, func(t *transcript.Thread) bool { return t.Log })]
	child := threads[slices.IndexFunc(threads, func(t *transcript.Thread) bool { return !t.Log && !t.Task.IsZero() })]
	equal(t, "task", child.Task, summary.Task)
	equal(t, "began during the run", summary.Start <= child.Start && child.Start <= summary.End, true)
}

func TestDamageLosesOnlyItsLine(t *testing.T) {
	data := session("1 - "+prompt, "2 1 "+strings.Replace(answer, ":2", ":-2", 1), "3 2 "+answer, "3 2 "+answer)
	got := read(t, data[len(header)/2:])
	thread := got.Threads[0]
	equal(t, "id from the file's name", thread.ID, "lost")
	equal(t, "calls and rewinds", []int{len(thread.Calls), len(thread.Rewinds)}, []int{1, 0})
	negative := transcript.Problem{Kind: "bad_line", Message: "a token count is negative", Line: 3, Count: 1}
	equal(t, fmt.Sprint("problems ", got.Problems), slices.Contains(got.Problems, negative), true)
}

func TestAnEventStreamIsNotTakenForAFreeSession(t *testing.T) {
	got := read(t, []byte(header+`{"type":"message_end","message":{"role":"assistant",`+someUsage+"}}\n"))
	equal(t, "problems", len(got.Problems), 1)
}

func FuzzSession(f *testing.F) {
	formattest.Fuzz(f, pi.Agent(), append(caseFiles(f, "pi-tools"),
		session("1 - "+prompt, "2 1 "+answer, `3 1 "type":"compaction","firstKeptEntryId":"2"`, `4 4 "type":"branch_summary"`))...)
}
