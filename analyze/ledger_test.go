package analyze_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/narrative"
	"github.com/convo/convo/parse/transcript"
)

func TestActivitySharesACallEquallyAmongItsTools(t *testing.T) {
	// The first call costs 1,000 x 1,250 + 10 x 5,000, of which 900 x 1,250 was injected.
	s := script.Session("s").Prompt("p").Call("a", 1000, 10).Bash("x", 10).Bash("y", 10).Tool("z", transcript.BucketRead, ".go", 10)
	l := ledgerOf(t, s)
	costs := map[string]transcript.Money{}
	for _, row := range pick(t, l, analyze.Filter{}).Buckets() {
		costs[row.Bucket] = row.Cost
	}
	equal(t, "costs", fmt.Sprint(costs), fmt.Sprint(map[string]transcript.Money{"context": 1_125_000, "bash": 58_334 + 58_333, "read": 58_333}))

	read := pick(t, l, where("bucket", "read")).Totals()
	equal(t, "cost of read", read.Cost, 58_333)
	equal(t, "calls of read", read.Calls, 0)
	equal(t, "calls of bash", pick(t, l, where("bucket", "bash")).Totals().Calls, 1)
}

func TestCopiesCountOnceWithTheFullestUsage(t *testing.T) {
	original, copied := script.Session("z").Prompt("p").Call("a", 1000, 1), script.Session("a").Prompt("p").Call("a", 1000, 70).Prompt("q").Call("b", 1170, 1)
	original.Last().Flags = transcript.Unfinished
	v := viewOf(t, copied, original, copied)
	first := v.Calls(analyze.All).Top[0]
	equal(t, "owner", first.Session, "z")
	equal(t, "output", first.Tokens.Output, 70)
	equal(t, "calls", v.Totals().Calls, 2)
	equal(t, "lower bound", v.Totals().LowerBound, false)
}

func TestSubagentCostGoesToTheTurnThatStartedIt(t *testing.T) {
	parent := script.Session("s").Prompt("start").Call("a", 1000, 0).Tool("spawn", transcript.BucketAgent, "helper", 10)
	child := parent.Spawn("child").Prompt("task").Wait(hour).Call("b", 2000, 0).Tool("nest", transcript.BucketAgent, "helper", 10)
	grandchild := child.Spawn("grandchild").Prompt("subtask").Call("c", 4000, 0)
	v := viewOf(t, grandchild, child, parent.Prompt("meanwhile").Call("d", 1110, 0))

	turn := v.Turns(analyze.All).Top[0]
	equal(t, "prompt", turn.Prompt, "start")
	equal(t, "subagent cost", turn.SubagentCost, 6000*write5mRate)
	tree := v.Subagents(analyze.All).List()
	equal(t, "subtree", tree[0].Cost, 6000*write5mRate)
	equal(t, "own", tree[0].Own.Cost, 2000*write5mRate)
	equal(t, "nesting", fmt.Sprint(tree[1].Parent, tree[1].Depth), "child2")
	equal(t, "turns", v.Totals().Turns, 2)
}

func TestMissingSubagentIsALowerBoundUnlessATotalCoversIt(t *testing.T) {
	s := script.Session("s").Prompt("p").Call("a", 1000, 0).Tool("spawn", transcript.BucketAgent, "helper", 10)
	s.Spawn("lost")
	v := viewOf(t, s)
	row := v.Subagents(analyze.All).Top[0]
	equal(t, "row", [3]bool{row.Missing, row.Priced, v.Totals().LowerBound}, [3]bool{true, false, true})
	equal(t, "subagents", v.Totals().Subagents, 0)
	equal(t, "warning", v.Warnings()[0].Kind, "missing_subagent")

	s.Totals = []transcript.Total{{Calls: 1, Subagents: true, Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{CacheWrite5m: 1500}}}}}
	v = viewOf(t, s)
	equal(t, "lower bound", v.Totals().LowerBound, false)
	equal(t, "unlogged", v.Totals().Unlogged, 500*write5mRate)
	equal(t, "warnings", len(v.Warnings()), 0)
	equal(t, "missing from the bill", v.Subagents(analyze.All).Top[0].Missing, true)

	s.Totals[0].Billed = true
	row = viewOf(t, s).Subagents(analyze.All).Top[0]
	equal(t, "in a billed total", [3]bool{row.Missing, row.NoUsage, row.Priced}, [3]bool{false, true, false})

	s.Totals[0].Since = s.Now + hour
	equal(t, "lower bound under a count that began later", viewOf(t, s).Totals().LowerBound, true)
}

func TestTotalWithoutModelOrCostIsPricedLikeTheLastCall(t *testing.T) {
	s := script.Session("s").Prompt("p").Billed("a", transcript.Usage{Input: 1000})
	s.Totals = []transcript.Total{{Calls: 1, Models: []transcript.ModelTotal{{Usage: transcript.Usage{Input: 1400}}}}}
	equal(t, "unlogged", viewOf(t, s).Totals().Unlogged, 400*inputRate)
}

func TestEmptySessionPicksNothing(t *testing.T) {
	l := ledgerOf(t, script.Session("s").Prompt("p").Call("a", 1000, 0))
	equal(t, "calls", pick(t, l, where("session", "")).Totals().Calls, 0)
}

func TestForkCountsOnFromItsParentsTotal(t *testing.T) {
	total := func(calls int32, input int64) transcript.Total {
		return transcript.Total{Since: noon, Calls: calls, Subagents: true, Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{Input: input}}}}
	}
	begin := func(id string) *script.Script {
		return script.Session(id).Prompt("p").Billed("a", transcript.Usage{Input: 1000})
	}
	parent, fork := begin("s").Prompt("q").Billed("b", transcript.Usage{Input: 1100}), begin("fork").Prompt("r").Billed("c", transcript.Usage{Input: 1100})
	fork.Forked, fork.ForkedFrom = true, "s"
	parent.Totals = []transcript.Total{total(1, 1000+30), total(2, 2100+30)}
	fork.Totals = []transcript.Total{total(2, 2100+30+7)}
	equal(t, "unlogged", viewOf(t, parent, fork).Totals().Unlogged, (30+7)*inputRate)

	log := script.Session("fork")
	log.Log, log.Totals = true, []transcript.Total{{Billed: true, Grain: transcript.GrainSession, Turn: transcript.None, Subagents: true, Models: fork.Totals[0].Models}}
	totals := viewOf(t, parent, fork, log).Totals()
	equal(t, "cost beside the fork's log", totals.Cost, (1000+1100+1100+7)*inputRate)
	equal(t, "unlogged beside the fork's log", totals.Unlogged, 30*inputRate)
}

func TestBilledTotalFillsWhatCallsLeaveOut(t *testing.T) {
	log := script.Session("s").Call("a", 1000, 1)
	log.Log = true
	log.Totals = []transcript.Total{{
		Billed: true, Grain: transcript.GrainSession, Turn: transcript.None, Subagents: true,
		Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{CacheWrite5m: 1000, Output: 300}}},
	}}
	const bill = 1000*write5mRate + 300*outputRate
	alone := viewOf(t, log)
	equal(t, "cost", alone.Totals().Cost, bill)
	equal(t, "calls", alone.Totals().Calls, 1)
	equal(t, "unexplained", partOf(alone, "unexplained").Cost, 299*outputRate)

	both := viewOf(t, log, script.Session("s").Prompt("p").Call("a", 1000, 300))
	equal(t, "cost beside the transcript", both.Totals().Cost, bill)
	equal(t, "rows beside the transcript", both.Calls(analyze.All).Count, 1)
}

func TestUnknownModelIsUnpricedUnlessItsCostIsStated(t *testing.T) {
	s := script.Session("s")
	s.Setting.Model = "mystery"
	s.Prompt("p").Call("a", 1000, 10)
	v := viewOf(t, s)
	equal(t, "totals", fmt.Sprint(v.Totals().Priced, v.Totals().UnpricedTokens), "false 1010")
	equal(t, "named", strings.Contains(v.Warnings()[0].Message, `"mystery"`), true)
	equal(t, "context is priced", partOf(v, "startup").Priced, false)

	s.Last().Stated = 777
	equal(t, "stated", viewOf(t, s).Totals().Cost, 777)
}

func TestAssumedModelPricesOnlyUsageThatNamesNone(t *testing.T) {
	s := script.Session("s")
	s.Setting.Model = ""
	s.Prompt("p").Call("a", 1000, 0)
	s.Setting.Model = "mystery"
	o := script.Options(t)
	o.AssumeModel = "one"
	totals := pick(t, ledger.New(script.Sources(s.Call("b", 1100, 0)), o), analyze.Filter{}).Totals()
	equal(t, "totals", fmt.Sprint(int64(totals.Cost), totals.UnpricedTokens, totals.Estimated), fmt.Sprint(1000*write5mRate, 1100, true))
}

func TestDriverAndDrivenAreOneSession(t *testing.T) {
	driver, duplicate := script.Session("driver").Prompt("typed").Call("stated", 1, 1), script.Session("duplicate").Wait(hour).Prompt("other")
	driver.Agent, driver.Incomplete = "front", "it keeps no usage"
	driver.Drives = transcript.Conversation{Agent: "test", ID: "engine"}
	duplicate.Agent, duplicate.Drives = driver.Agent, driver.Drives
	v := viewOf(t, duplicate, driver, script.Session("engine").Prompt("wrapped").Call("a", 1000, 0))
	row := v.Sessions(analyze.All).Top[0]
	equal(t, "session", fmt.Sprint(row.ID, row.Turns, row.Calls, row.LowerBound), "driver1 1 false")
	equal(t, "cost", v.Totals().Cost, 1000*write5mRate)
	equal(t, "sessions", v.Totals().Sessions, 2)
}

func TestParentsThatNameEachOtherStillCount(t *testing.T) {
	a, b := script.Session("a").Prompt("p").Call("x", 1000, 0), script.Session("b").Prompt("q").Call("y", 1000, 0)
	a.Subagent, a.Parent, a.ForkedFrom, b.Subagent, b.Parent, b.ForkedFrom = true, "b", "b", true, "a", "a"
	l := ledgerOf(t, a, b)
	totals := pick(t, l, analyze.Filter{}).Totals()
	equal(t, "counts", [3]int{totals.Sessions, totals.Subagents, totals.Calls}, [3]int{1, 1, 2})
	if _, err := pick(t, l, analyze.Filter{}).Detail("a"); err != nil {
		t.Error(err)
	}
}

func TestDaysAreCutInTheChosenZone(t *testing.T) {
	zone, err := time.LoadLocation("America/Los_Angeles")
	if err != nil {
		t.Skip(err)
	}
	// 8 March 2026 is 23 hours long there, from 08:00Z to 07:00Z.
	s := script.Session("s")
	s.Now = transcript.Time(time.Date(2026, 3, 8, 7, 59, 0, 0, time.UTC).UnixMilli())
	s.Call("before", 10, 0).Wait(2*minute).Call("first", 10, 0).Wait(23*hour-2*minute).Call("last", 10, 0).Wait(2*minute).Call("after", 10, 0)
	o := script.Options(t)
	o.Location = zone
	v := pick(t, ledger.New(script.Sources(s), o), analyze.Filter{})
	for dimension, want := range map[string]string{"day": "2026-03-07:1 2026-03-08:2 2026-03-09:1", "week": "2026-03-02:3 2026-03-09:1", "month": "2026-03:4"} {
		groups, _ := v.Group(dimension)
		var got []string
		for _, g := range groups {
			got = append(got, fmt.Sprintf("%s:%d", g.Values[0], g.Calls))
		}
		equal(t, dimension, strings.Join(got, " "), want)
	}
}

func TestFilters(t *testing.T) {
	one, other := script.Session("abc1").Prompt("p").Call("a", 1000, 0).Prompt("no calls"), script.Session("abc2").Wait(hour)
	other.Setting = transcript.Setting{Model: "two", Branch: "feat/x"}
	other.PullRequests = []transcript.PullRequest{{Number: 7, Branch: "feat/x"}}
	other.Prompt("q").Call("b", 1000, 0).Call("undated", 1100, 0).Last().Time = 0
	l := ledgerOf(t, one, other)
	for _, c := range []struct {
		filter       analyze.Filter
		calls, turns int
	}{
		{analyze.Filter{}, 3, 3},
		{where("model", "ONE"), 1, 1},
		{where("branch", "feat*"), 2, 1},
		{where("branch", ""), 1, 1},
		{where("pr", "7"), 2, 1},
		{where("session", "last"), 2, 1},
		{where("session", "zzz"), 0, 0},
		{analyze.Filter{Since: noon + minute}, 1, 1},
	} {
		totals := pick(t, l, c.filter).Totals()
		equal(t, fmt.Sprint(c.filter), [2]int{totals.Calls, totals.Turns}, [2]int{c.calls, c.turns})
	}
	equal(t, "warning", pick(t, l, analyze.Filter{Since: noon}).Warnings()[0].Kind, "undated")
	for filter, mentions := range map[*analyze.Filter]string{new(where("session", "abc")): "abc2", new(where("colour", "x")): "project", new(where("bucket", "x")): "bash"} {
		if _, err := analyze.Select(l, *filter); err == nil || !strings.Contains(err.Error(), mentions) {
			t.Errorf("%v gave %v, which should mention %s", *filter, err, mentions)
		}
	}
}

func TestCompareListsTheLargestChangeFirst(t *testing.T) {
	s := script.Session("s").Prompt("p").Billed("a", transcript.Usage{Input: 5000}).Wait(hour)
	s.Setting.Model = "two"
	l := ledgerOf(t, s.Billed("b", transcript.Usage{Input: 1000}))
	changes, err := pick(t, l, analyze.Filter{Since: noon + minute}).Compare(pick(t, l, analyze.Filter{Until: noon + minute}), "model")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "deltas", [2]transcript.Money{changes[0].Delta, changes[1].Delta}, [2]transcript.Money{-5000 * inputRate, 1000 * inputRate})
}

func TestThreadHoldsEachCostOnce(t *testing.T) {
	s := opening("s").Tool("spawn", transcript.BucketAgent, "helper", 10)
	child := s.Spawn("child").Prompt("task").Call("c", 2000, 0)
	s.Messages = []transcript.Message{
		{Kind: transcript.MessagePrompt, Text: "first", Call: transcript.None, Tool: transcript.None},
		{Kind: transcript.MessageThinking, Call: 0, Tool: transcript.None},
		{Kind: transcript.MessageToolCall, Call: 0, Tool: 0},
		{Kind: transcript.MessageToolResult, Call: transcript.None, Tool: 0},
	}
	l := ledgerOf(t, s, child)
	d, err := pick(t, l, analyze.Filter{}).Detail("s")
	if err != nil {
		t.Fatal(err)
	}
	for want, detailed := range map[string][]*transcript.Transcript{
		"prompt thinking tool_call tool_result call subagent": d.Sources, "prompt call call subagent": nil,
	} {
		steps := narrative.Tell(d, detailed)
		var kinds []string
		var cost transcript.Money
		for _, step := range steps {
			if kinds = append(kinds, step.Kind); step.Spend != nil {
				cost += step.Spend.Cost
			}
		}
		equal(t, "kinds", strings.Join(kinds, " "), want)
		equal(t, "cost", cost, d.Session.Cost)
	}
	if d, _ = pick(t, l, analyze.Filter{}).Detail("chi"); !slices.Equal(d.Parents, []analyze.Parent{{ID: "s", Relation: "spawned", Title: "first"}}) || d.Subagent.Cost != 2000*write5mRate {
		t.Errorf("the subagent's detail is %+v", d)
	}
}

func TestMissingSubagentLeavesEachLoggedCallExact(t *testing.T) {
	s := opening("s").Tool("spawn", transcript.BucketAgent, "helper", 100)
	s.Spawn("lost")
	v := viewOf(t, s)
	equal(t, "the turn is a lower bound", v.Turns(analyze.All).Top[0].LowerBound, true)
	for _, call := range v.Calls(analyze.All).Top {
		equal(t, call.ID+" is a lower bound", call.LowerBound, false)
	}
}

func TestStoppedSubagentsLastCallWasInterrupted(t *testing.T) {
	s := opening("s").Tool("spawn", transcript.BucketAgent, "helper", 100)
	child := s.Spawn("child").Prompt("task").Call("c", 500, 1)
	child.Last().Flags = transcript.Unfinished
	equal(t, "lower bound while it runs", viewOf(t, s, child).Totals().LowerBound, true)
	s.Spawns[0].State = transcript.StateStopped
	equal(t, "lower bound once stopped", viewOf(t, s, child).Totals().LowerBound, false)
}

func TestBillThatWouldOverflowIsLeftOutWithAWarning(t *testing.T) {
	damaged := script.Session("damaged").Prompt("p")
	for i := range 20_000 {
		// Half a million dollars each.
		damaged.Billed(fmt.Sprint("huge", i), transcript.Usage{Output: 100_000_000_000})
	}
	v := viewOf(t, damaged, script.Session("s").Prompt("q").Call("a", 1000, 0))
	equal(t, "cost", v.Totals().Cost, 1000*write5mRate)
	equal(t, "warning", v.Warnings()[0].Kind+" "+v.Warnings()[0].Path, "excessive_cost damaged-0.jsonl")
}

func TestASumOfRepliesWithoutInputIsALowerBound(t *testing.T) {
	for input, want := range map[int64]bool{0: true, 5: false} {
		s := script.Session("s").Prompt("p").Billed("sum", transcript.Usage{Input: input, Output: 10})
		s.Last().Grain = transcript.GrainTurn
		equal(t, "lower bound", viewOf(t, s).Totals().LowerBound, want)
	}
}
