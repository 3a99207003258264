package opencode_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/agents/opencode"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

// The sessions that tests look into.
const (
	toolsV1     = "ses_d5326015fffeBZnoDfH1l6B7Fv"
	sourceV1    = "ses_d5325fe61ffewu3k2dhV6zy1Ri"
	forkV1      = "ses_d5325e371ffeDS7CGE0Q3g45PS"
	sourceV2    = "ses_d53266fccffeHA1gt28J85ErjR"
	forkV2      = "ses_d532617fcffeJoQVMYKhCQAXX2"
	sourceTree  = "ses_d5325c99dffeZsZoPT4amww0yw"
	forkTree    = "ses_d5325c1ceffe41ytJmMViXRa88"
	oldestOfAll = "ses_d5324a23affeImal49DXldg0AA"
)

type expectation struct {
	Totals totals
	Facts  struct {
		InExport           totals `json:"in_export"`
		OnlyInSessionTotal struct {
			Tokens tokens
			Cost   transcript.Money `json:"cost_usd"`
		} `json:"only_in_session_total"`
		SessionIDs map[string]string `json:"session_ids"`
		Turns      []struct{ Session, Prompt string }
	}
}

// readHome reads a case's database and then its tree.
func readHome(t *testing.T, name string) (threads []*transcript.Thread) {
	t.Helper()
	dir := dataFolder(t, name)
	for _, store := range []string{dir + "/opencode.db", dir + "/storage"} {
		if _, err := os.Stat(store); err == nil {
			threads = append(threads, readClean(t, store)...)
		}
	}
	return threads
}

// billed lists the ledger's recorded calls, and logged those of threads, in the same words.
func billed(name string) (calls []string) {
	for line := range bytes.Lines(must(os.ReadFile(formattest.CaseDir(name) + "/ledger.jsonl"))) {
		var call struct {
			tokens
			Model, Purpose string
			Recorded       bool
		}
		if err := json.Unmarshal(line, &call); err != nil || !call.Recorded {
			continue
		}
		if call.Purpose == "title" {
			call.Model = ""
		}
		calls = append(calls, fmt.Sprint(call.Model, " ", call.Purpose, call.tokens))
	}
	slices.Sort(calls)
	return calls
}

func logged(threads []*transcript.Thread) (calls []string) {
	seen := map[transcript.Key]bool{}
	for _, t := range threads {
		for _, call := range t.Calls {
			purpose := call.Purpose.String()
			if t.Subagent && call.Purpose == transcript.PurposeWork {
				purpose = "subagent"
			}
			var used tokens
			if used.add(call.Usage); !seen[call.Key] {
				calls = append(calls, fmt.Sprint(t.Settings[call.Setting].Model, " ", purpose, used))
			}
			seen[call.Key] = true
		}
	}
	slices.Sort(calls)
	return calls
}

func TestCasesAgreeWithTheirLedgers(t *testing.T) {
	for _, ledger := range must(filepath.Glob(formattest.CaseDir("opencode-*/ledger.jsonl"))) {
		name := filepath.Base(filepath.Dir(ledger))
		t.Run(name, func(t *testing.T) {
			want, threads := formattest.Expect[expectation](t, name), readHome(t, name)
			equal(t, "totals", totalsOf(threads), want.Totals)
			equal(t, "calls", logged(threads), billed(name))
			for _, turn := range want.Facts.Turns {
				thread := threadOf(t, threads, want.Facts.SessionIDs[turn.Session])
				if !slices.ContainsFunc(thread.Turns, func(got transcript.Turn) bool { return thread.Texts.Get(got.Prompt) == turn.Prompt }) {
					t.Errorf("session %s has no prompt %q", turn.Session, turn.Prompt)
				}
			}
		})
	}
}

func TestExportsHoldTheirSessionAndRepeatTheStore(t *testing.T) {
	for _, name := range []string{"opencode-json-tree", "opencode-v1-tools", "opencode-v2-mixed"} {
		t.Run(name, func(t *testing.T) {
			want := formattest.Expect[expectation](t, name)
			exported := formattest.Threads(t, opencode.Agent(), caseFile(name, "export"))
			got := totalsOf(exported)
			equal(t, "calls", got.Calls, want.Facts.InExport.Calls)
			equal(t, "tokens", got.Tokens, want.Facts.InExport.Tokens)
			equal(t, "totals with the home", totalsOf(append(exported, readHome(t, name)...)), want.Totals)
		})
	}
}

func TestStreamsRepeatTheStore(t *testing.T) {
	upgraded := formattest.Threads(t, opencode.Agent(), caseFile("opencode-upgraded", "stream"))
	equal(t, "the 2.x run", totalsOf(upgraded), totals{
		Sessions: 1, Turns: 1, Calls: 2, ToolCalls: 1, Tokens: tokens{Input: 3 + 3, Output: 12 + 2, CacheRead: 6913, CacheWrite: 6913 + 39},
	})
	equal(t, "with the home", totalsOf(append(upgraded, readHome(t, "opencode-upgraded")...)),
		formattest.Expect[expectation](t, "opencode-upgraded").Totals)

	// The stream has all that the event table has, but for the title.
	mixed := formattest.Threads(t, opencode.Agent(), caseFile("opencode-v2-mixed", "stream"))
	untitled := slices.DeleteFunc(billed("opencode-v2-event-table"), func(call string) bool { return strings.Contains(call, "title") })
	equal(t, "calls", logged(mixed), untitled)
	equal(t, "totals with the event table", totalsOf(append(mixed, readHome(t, "opencode-v2-event-table")...)),
		formattest.Expect[expectation](t, "opencode-v2-event-table").Totals)
}

func TestEventsAloneGiveWhatTheTablesDo(t *testing.T) {
	for name, emptied := range map[string]string{
		"opencode-v1-tools":       "DELETE FROM part; DELETE FROM message; DELETE FROM session",
		"opencode-v1-fork":        "DELETE FROM part; DELETE FROM message",
		"opencode-v1-next":        "DELETE FROM session_message",
		"opencode-v2-event-table": "DELETE FROM session_message; DELETE FROM session_v2",
	} {
		t.Run(name, func(t *testing.T) {
			threads := readClean(t, databaseOf(t, name, emptied))
			equal(t, "totals", totalsOf(threads), formattest.Expect[expectation](t, name).Totals)
			equal(t, "calls", logged(threads), billed(name))
		})
	}
}

// unexplained returns what the threads' running totals hold beyond their calls.
func unexplained(threads []*transcript.Thread) (gap tokens, cost transcript.Money) {
	for _, t := range threads {
		for _, total := range t.Totals {
			gap.add(total.Models[0].Usage)
			cost += total.Models[0].Stated
			for _, call := range t.Calls {
				u := call.Usage
				gap.add(transcript.Usage{Input: -u.Input, Output: -u.Output, Reasoning: -u.Reasoning, CacheRead: -u.CacheRead, CacheWrite5m: -u.CacheWrite5m})
				cost -= call.Stated
			}
		}
	}
	return gap, cost
}

func TestRunningTotalsAddOnlyWhatNoRecordHolds(t *testing.T) {
	for _, name := range []string{"opencode-v2-mixed", "opencode-v2-event-table", "opencode-upgraded", "opencode-v1-fork"} {
		want := formattest.Expect[expectation](t, name).Facts.OnlyInSessionTotal
		gap, cost := unexplained(readHome(t, name))
		equal(t, name+": tokens", gap, want.Tokens)
		equal(t, name+": cost", cost, want.Cost)
	}
}

func TestAnUpgradedForkHasNoUnloggedSpend(t *testing.T) {
	// 2.x starts from the figure of 1.x, which includes the fork's copies.
	path := databaseOf(t, "opencode-v1-fork", "DELETE FROM event", "CREATE TABLE session_v2 AS SELECT * FROM session")
	threads := readClean(t, path)
	equal(t, "running totals", len(threadOf(t, threads, forkV1).Totals), 1)
	gap, cost := unexplained(threads)
	equal(t, "tokens", gap, tokens{})
	equal(t, "cost", cost, 0)
}

func TestACopyWithoutItsTotalIsMarkedAmbiguous(t *testing.T) {
	for statement, want := range map[string]transcript.CallFlags{"SELECT 1": 0, "DELETE FROM message": transcript.Ambiguous} {
		first := threadOf(t, readClean(t, databaseOf(t, "opencode-upgraded", statement)), oldestOfAll).Calls[0]
		equal(t, statement, first.Flags&transcript.Ambiguous, want)
	}
}

func TestTurnsErrorsAndSubagents(t *testing.T) {
	threads := readHome(t, "opencode-v1-tools")
	parent := threadOf(t, threads, toolsV1)
	equal(t, "outcomes", outcomes(parent), []string{"completed", "completed", "failed", "completed"})
	equal(t, "reply", parent.Texts.Get(parent.Turns[0].Reply), "The parameter is in.")
	equal(t, "title and project", parent.Texts.Get(parent.Title)+" in "+parent.Project(), "Work on a in shop")
	equal(t, "the fatal error's turn", parent.Errors[0].Turn, 2)

	spawn := parent.Spawns[0]
	child := threadOf(t, threads, spawn.Thread)
	equal(t, "spawn", fmt.Sprint(spawn.Type, spawn.Turn, spawn.Started, spawn.State), fmt.Sprint("general", 1, true, transcript.StateFinished))
	equal(t, "child", []string{child.Parent, child.Type, child.Texts.Get(child.Description), child.State.String()},
		[]string{toolsV1, "general", "List rates", "finished"})
	equal(t, "replies", []string{child.Texts.Get(child.Replies[0])}, []string{"Forty rates."})

	var uses []string
	for _, use := range parent.Tools {
		bucket, label := opencode.Agent().Classify(parent.Kinds[use.Kind])
		uses = append(uses, bucket.String()+" "+label)
	}
	equal(t, "tools", uses, []string{"read .py", "search grep", "read .py", "edit .py", "agent general", "bash echo"})
	equal(t, "the first tool's time", parent.Tools[0].Duration, transcript.Millis(384-294))
}

func TestUndoneTurnsAreBilledAndRewound(t *testing.T) {
	for _, tc := range []struct {
		name, session string
		turn          int
	}{{"opencode-v1-fork", sourceV1, 3}, {"opencode-v2-event-table", sourceV2, 4}} {
		thread := threadOf(t, readHome(t, tc.name), tc.session)
		equal(t, "outcomes", outcomes(thread)[tc.turn-1:], []string{"completed", "reverted", "completed"})
		equal(t, "rewinds", thread.Rewinds, []transcript.Rewind{{At: thread.Turns[tc.turn+1].At, To: thread.Turns[tc.turn].At}})
	}
}

func TestACompactionKeepsItsRecentMessages(t *testing.T) {
	thread := threadOf(t, readHome(t, "opencode-v2-mixed"), sourceV2)
	compaction := thread.Compactions[0]
	equal(t, "trigger", compaction.Trigger, transcript.TriggerManual)
	equal(t, "kept from", compaction.Keep, thread.Turns[2].At)
	equal(t, "the call before", thread.Calls[compaction.At.Calls-1].Purpose, transcript.PurposeCompaction)
	equal(t, "the arrival after", thread.Arrivals[compaction.At.Arrivals].Part, transcript.PartSummary)
}

func TestAnOlderCompactionIsSizedByTheAnswerBeforeIt(t *testing.T) {
	thread := threadOf(t, readHome(t, "opencode-v1-fork"), sourceV1)
	equal(t, "tokens before", thread.Compactions[0].Before, 3+9527+41+7)
}

func TestForksCarryOnFromTheirSource(t *testing.T) {
	for _, tc := range []struct {
		threads             []*transcript.Thread
		fork, source, named string
		inheritedTurns      int
	}{
		{readHome(t, "opencode-v1-fork"), forkV1, sourceV1, "", 2},
		{readHome(t, "opencode-v2-mixed"), forkV2, sourceV2, sourceV2, 4},
		{formattest.Threads(t, opencode.Agent(), caseFile("opencode-v2-mixed", "stream")), forkV2, sourceV2, sourceV2, 4},
	} {
		fork, source := threadOf(t, tc.threads, tc.fork), threadOf(t, tc.threads, tc.source)
		equal(t, "links", fmt.Sprint(fork.Forked, fork.ForkedFrom, fork.Base.Thread), fmt.Sprint(true, tc.named, tc.source))
		inherited, _ := slices.BinarySearchFunc(source.Turns, fork.Base.Position, func(turn transcript.Turn, at int64) int {
			return cmp.Compare(turn.Position, at)
		})
		equal(t, "inherited turns", inherited, tc.inheritedTurns)
		equal(t, "first arrival", fork.Turns[0].At, transcript.Mark{})
	}
}

func TestAForkWithoutItsSourceCarriesItsCopies(t *testing.T) {
	path := databaseOf(t, "opencode-v1-fork", "DELETE FROM event", "DELETE FROM message WHERE session_id = '"+sourceV1+"'")
	fork := threadOf(t, readClean(t, path), forkV1)
	var parts []string
	for _, arrival := range fork.Arrivals {
		parts = append(parts, arrival.Part.String())
	}
	// What came before the copied compaction is not sent.
	equal(t, "arrivals", parts, []string{"summary", "prompts", "replies", "tool_results", "replies", "prompts"})
	equal(t, "calls, turns and compactions", []int{len(fork.Calls), len(fork.Turns), len(fork.Compactions)}, []int{1, 1, 0})
}
