package analyze_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

func TestActivitySharesACallEquallyAmongItsTools(t *testing.T) {
	// The first call costs 1,000 x 1,250 + 10 x 5,000, of which 900 x 1,250 was injected.
	s := session("s").prompt("p").call("a", 1000, 10).bash("x", 10).bash("y", 10).tool("z", transcript.BucketRead, ".go", 10)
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
	original, copied := session("z").prompt("p").call("a", 1000, 1), session("a").prompt("p").call("a", 1000, 70).prompt("q").call("b", 1170, 1)
	original.last().Flags = transcript.Unfinished
	v := viewOf(t, copied, original, copied)
	first := v.Calls().At(0)
	equal(t, "owner", first.Session, "z")
	equal(t, "output", first.Tokens.Output, 70)
	equal(t, "calls", v.Totals().Calls, 2)
	equal(t, "lower bound", v.Totals().LowerBound, false)
}

func TestSubagentCostGoesToTheTurnThatStartedIt(t *testing.T) {
	parent := session("s").prompt("start").call("a", 1000, 0).tool("spawn", transcript.BucketAgent, "helper", 10)
	child := parent.subagent("child").prompt("task").wait(hour).call("b", 2000, 0).tool("nest", transcript.BucketAgent, "helper", 10)
	grandchild := child.subagent("grandchild").prompt("subtask").call("c", 4000, 0)
	v := viewOf(t, grandchild, child, parent.prompt("meanwhile").call("d", 1110, 0))

	turn := v.Turns().At(0)
	equal(t, "prompt", turn.Prompt, "start")
	equal(t, "subagent cost", turn.SubagentCost, 6000*write5mRate)
	tree := all(v.Subagents())
	equal(t, "subtree", tree[0].Cost, 6000*write5mRate)
	equal(t, "own", tree[0].Own.Cost, 2000*write5mRate)
	equal(t, "nesting", fmt.Sprint(tree[1].Parent, tree[1].Depth), "child2")
	equal(t, "turns", v.Totals().Turns, 2)
}

func TestMissingSubagentIsALowerBoundUnlessATotalCoversIt(t *testing.T) {
	s := session("s").prompt("p").call("a", 1000, 0).tool("spawn", transcript.BucketAgent, "helper", 10)
	s.subagent("lost")
	v := viewOf(t, s)
	row := v.Subagents().At(0)
	equal(t, "row", [3]bool{row.Missing, row.Priced, v.Totals().LowerBound}, [3]bool{true, false, true})
	equal(t, "subagents", v.Totals().Subagents, 0)
	equal(t, "warning", v.Warnings()[0].Kind, "missing_subagent")

	s.Totals = []transcript.Total{{Calls: 1, Subagents: true, Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{CacheWrite5m: 1500}}}}}
	v = viewOf(t, s)
	equal(t, "lower bound", v.Totals().LowerBound, false)
	equal(t, "unlogged", v.Totals().Unlogged, 500*write5mRate)
	equal(t, "warnings", len(v.Warnings()), 0)

	s.Totals[0].Since = s.now + hour
	equal(t, "lower bound under a count that began later", viewOf(t, s).Totals().LowerBound, true)
}

func TestTotalWithoutModelOrCostIsPricedLikeTheLastCall(t *testing.T) {
	s := session("s").prompt("p").billed("a", transcript.Usage{Input: 1000})
	s.Totals = []transcript.Total{{Calls: 1, Models: []transcript.ModelTotal{{Usage: transcript.Usage{Input: 1400}}}}}
	equal(t, "unlogged", viewOf(t, s).Totals().Unlogged, 400*inputRate)
}

func TestEmptySessionPicksNothing(t *testing.T) {
	l := ledgerOf(t, session("s").prompt("p").call("a", 1000, 0))
	equal(t, "calls", pick(t, l, where("session", "")).Totals().Calls, 0)
}

func TestForkCountsOnFromItsParentsTotal(t *testing.T) {
	total := func(calls int32, input int64) transcript.Total {
		return transcript.Total{Since: noon, Calls: calls, Subagents: true, Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{Input: input}}}}
	}
	begin := func(id string) *script { return session(id).prompt("p").billed("a", transcript.Usage{Input: 1000}) }
	parent, fork := begin("s").prompt("q").billed("b", transcript.Usage{Input: 1100}), begin("fork").prompt("r").billed("c", transcript.Usage{Input: 1100})
	fork.Forked, fork.ForkedFrom = true, "s"
	parent.Totals = []transcript.Total{total(1, 1000+30), total(2, 2100+30)}
	fork.Totals = []transcript.Total{total(2, 2100+30+7)}
	equal(t, "unlogged", viewOf(t, parent, fork).Totals().Unlogged, (30+7)*inputRate)

	log := session("fork")
	log.Log, log.Totals = true, []transcript.Total{{Billed: true, Grain: transcript.GrainSession, Turn: transcript.None, Subagents: true, Models: fork.Totals[0].Models}}
	totals := viewOf(t, parent, fork, log).Totals()
	equal(t, "cost beside the fork's log", totals.Cost, (1000+1100+1100+7)*inputRate)
	equal(t, "unlogged beside the fork's log", totals.Unlogged, 30*inputRate)
}

func TestBilledTotalFillsWhatCallsLeaveOut(t *testing.T) {
	log := session("s").call("a", 1000, 1)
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

	both := viewOf(t, log, session("s").prompt("p").call("a", 1000, 300))
	equal(t, "cost beside the transcript", both.Totals().Cost, bill)
	equal(t, "rows beside the transcript", both.Calls().Len, 1)
}

func TestUnknownModelIsUnpricedUnlessItsCostIsStated(t *testing.T) {
	s := session("s")
	s.setting.Model = "mystery"
	s.prompt("p").call("a", 1000, 10)
	v := viewOf(t, s)
	equal(t, "totals", fmt.Sprint(v.Totals().Priced, v.Totals().UnpricedTokens), "false 1010")
	equal(t, "named", strings.Contains(v.Warnings()[0].Message, `"mystery"`), true)
	equal(t, "context is priced", partOf(v, "startup").Priced, false)

	s.last().Stated = 777
	equal(t, "stated", viewOf(t, s).Totals().Cost, 777)
}

func TestAssumedModelPricesOnlyUsageThatNamesNone(t *testing.T) {
	s := session("s")
	s.setting.Model = ""
	s.prompt("p").call("a", 1000, 0)
	s.setting.Model = "mystery"
	o := options(t)
	o.AssumeModel = "one"
	totals := pick(t, analyze.New(sources(s.call("b", 1100, 0)), o), analyze.Filter{}).Totals()
	equal(t, "totals", fmt.Sprint(int64(totals.Cost), totals.UnpricedTokens, totals.Estimated), fmt.Sprint(1000*write5mRate, 1100, true))
}

func TestDriverAndDrivenAreOneSession(t *testing.T) {
	driver, duplicate := session("driver").prompt("typed").call("stated", 1, 1), session("duplicate").wait(hour).prompt("other")
	driver.Agent, driver.Incomplete = "front", "it keeps no usage"
	driver.Drives = transcript.Conversation{Agent: "test", ID: "engine"}
	duplicate.Agent, duplicate.Drives = driver.Agent, driver.Drives
	v := viewOf(t, duplicate, driver, session("engine").prompt("wrapped").call("a", 1000, 0))
	row := v.Sessions().At(0)
	equal(t, "session", fmt.Sprint(row.ID, row.Turns, row.Calls, row.LowerBound), "driver1 1 false")
	equal(t, "cost", v.Totals().Cost, 1000*write5mRate)
	equal(t, "sessions", v.Totals().Sessions, 2)
}

func TestParentsThatNameEachOtherStillCount(t *testing.T) {
	a, b := session("a").prompt("p").call("x", 1000, 0), session("b").prompt("q").call("y", 1000, 0)
	a.Subagent, a.Parent, a.ForkedFrom, b.Subagent, b.Parent, b.ForkedFrom = true, "b", "b", true, "a", "a"
	l := ledgerOf(t, a, b)
	totals := pick(t, l, analyze.Filter{}).Totals()
	equal(t, "counts", [3]int{totals.Sessions, totals.Subagents, totals.Calls}, [3]int{1, 1, 2})
	if _, err := l.Detail("a"); err != nil {
		t.Error(err)
	}
}

func TestDaysAreCutInTheChosenZone(t *testing.T) {
	zone, err := time.LoadLocation("America/Los_Angeles")
	if err != nil {
		t.Skip(err)
	}
	// 8 March 2026 is 23 hours long there, from 08:00Z to 07:00Z.
	s := session("s")
	s.now = transcript.Time(time.Date(2026, 3, 8, 7, 59, 0, 0, time.UTC).UnixMilli())
	s.call("before", 10, 0).wait(2*minute).call("first", 10, 0).wait(23*hour-2*minute).call("last", 10, 0).wait(2*minute).call("after", 10, 0)
	o := options(t)
	o.Location = zone
	v := pick(t, analyze.New(sources(s), o), analyze.Filter{})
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
	one, other := session("abc1").prompt("p").call("a", 1000, 0).prompt("no calls"), session("abc2").wait(hour)
	other.setting = transcript.Setting{Model: "two", Branch: "feat/x"}
	other.PullRequests = []transcript.PullRequest{{Number: 7, Branch: "feat/x"}}
	other.prompt("q").call("b", 1000, 0).call("undated", 1100, 0).last().Time = 0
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
		if _, err := l.Select(*filter); err == nil || !strings.Contains(err.Error(), mentions) {
			t.Errorf("%v gave %v, which should mention %s", *filter, err, mentions)
		}
	}
}

func TestCompareListsTheLargestChangeFirst(t *testing.T) {
	s := session("s").prompt("p").billed("a", transcript.Usage{Input: 5000}).wait(hour)
	s.setting.Model = "two"
	l := ledgerOf(t, s.billed("b", transcript.Usage{Input: 1000}))
	changes, err := pick(t, l, analyze.Filter{Since: noon + minute}).Compare(pick(t, l, analyze.Filter{Until: noon + minute}), "model")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "deltas", [2]transcript.Money{changes[0].Delta, changes[1].Delta}, [2]transcript.Money{-5000 * inputRate, 1000 * inputRate})
}

func TestUpdateRedoesOnlyTheFamiliesThatChanged(t *testing.T) {
	before := sources(opening("s"), session("other").prompt("x").call("y", 500, 0))
	l := analyze.New(before, options(t))
	grown := sources(opening("s").prompt("more").call("c", 3130, 1))
	equal(t, "calls redone", l.Update(grown).Totals().Calls, 3)
	equal(t, "all calls", pick(t, l, analyze.Filter{}).Totals().Calls, 4)
	l.Update([]*transcript.Transcript{{Path: before[1].Path}})
	equal(t, "after a removal", pick(t, l, analyze.Filter{}).Totals().Calls, 3)
}

func TestThreadHoldsEachCostOnce(t *testing.T) {
	s := opening("s").tool("spawn", transcript.BucketAgent, "helper", 10)
	child := s.subagent("child").prompt("task").call("c", 2000, 0)
	s.Messages = []transcript.Message{
		{Kind: transcript.MessagePrompt, Text: "first", Call: transcript.None, Tool: transcript.None},
		{Kind: transcript.MessageThinking, Call: 0, Tool: transcript.None},
		{Kind: transcript.MessageToolCall, Call: 0, Tool: 0},
		{Kind: transcript.MessageToolResult, Call: transcript.None, Tool: 0},
	}
	l := ledgerOf(t, s, child)
	d, err := l.Detail("s")
	if err != nil {
		t.Fatal(err)
	}
	for want, detailed := range map[string][]*transcript.Transcript{
		"prompt thinking tool_call tool_result call subagent": d.Sources, "prompt call call subagent": nil,
	} {
		steps := d.Thread(detailed)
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
	if d, _ = l.Detail("chi"); !slices.Equal(d.Parents, []analyze.Parent{{ID: "s", Relation: "spawned", Title: "first"}}) || d.Subagent.Cost != 2000*write5mRate {
		t.Errorf("the subagent's detail is %+v", d)
	}
}

func TestMissingSubagentLeavesEachLoggedCallExact(t *testing.T) {
	s := opening("s").tool("spawn", transcript.BucketAgent, "helper", 100)
	s.subagent("lost")
	v := viewOf(t, s)
	equal(t, "the turn is a lower bound", v.Turns().At(0).LowerBound, true)
	for _, call := range all(v.Calls()) {
		equal(t, call.ID+" is a lower bound", call.LowerBound, false)
	}
}

func TestStoppedSubagentsLastCallWasInterrupted(t *testing.T) {
	s := opening("s").tool("spawn", transcript.BucketAgent, "helper", 100)
	child := s.subagent("child").prompt("task").call("c", 500, 1)
	child.last().Flags = transcript.Unfinished
	equal(t, "lower bound while it runs", viewOf(t, s, child).Totals().LowerBound, true)
	s.Spawns[0].State = transcript.StateStopped
	equal(t, "lower bound once stopped", viewOf(t, s, child).Totals().LowerBound, false)
}

func TestBillThatWouldOverflowIsLeftOutWithAWarning(t *testing.T) {
	damaged := session("damaged").prompt("p")
	for i := range 20_000 {
		// Half a million dollars each.
		damaged.billed(fmt.Sprint("huge", i), transcript.Usage{Output: 100_000_000_000})
	}
	v := viewOf(t, damaged, session("s").prompt("q").call("a", 1000, 0))
	equal(t, "cost", v.Totals().Cost, 1000*write5mRate)
	equal(t, "warning", v.Warnings()[0].Kind+" "+v.Warnings()[0].Path, "excessive_cost damaged-0.jsonl")
}
