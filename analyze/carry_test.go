package analyze_test

import (
	"fmt"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/parse/transcript"
)

// opening is a turn whose one result is 2,000 tokens: 3,010 - 1,000 - 10. It has been sent once.
func opening(id string) *script.Script {
	return script.Session(id).Prompt("first").Call("a", 1000, 10).Bash("big", 5000).Call("b", 3010, 20)
}

func TestResultIsSizedByGrowthAndPaidForInEveryLaterCall(t *testing.T) {
	v := viewOf(t, opening("s").Prompt("second").Call("c", 3130, 5).Prompt("third").Call("d", 3235, 5))
	r := resultOf(t, v, "big")
	equal(t, "tokens", *r.Tokens, 2000)
	equal(t, "carried", r.CarriedTokens, 3*2000)
	equal(t, "carry", r.Carry, 2000*(write5mRate+2*readRate))
	equal(t, "startup", partOf(v, "startup").CarriedTokens, 4*900)
	equal(t, "prompts", partOf(v, "prompts").CarriedTokens, (4+2+1)*100)
	equal(t, "output", partOf(v, "output").Cost, 40*outputRate)
}

func TestGrowthIsSharedByBytes(t *testing.T) {
	v := viewOf(t, script.Session("s").Prompt("p").Call("a", 1000, 10).Bash("x", 3000).Bash("y", 1000).Call("b", 3010, 1))
	equal(t, "x", *resultOf(t, v, "x").Tokens, 1500)
	equal(t, "y", *resultOf(t, v, "y").Tokens, 500)
}

func TestPromptIsChargedFromTheBottom(t *testing.T) {
	// The result lies from 1,010 to 3,010: 490 of it is read, 1,000 written and 510 uncached.
	s := script.Session("s").Prompt("p").Call("a", 1000, 10).Bash("big", 5000).
		Billed("b", transcript.Usage{CacheRead: 1500, CacheWrite1h: 1000, Input: 510})
	equal(t, "carry", resultOf(t, viewOf(t, s), "big").Carry, 490*readRate+1000*write1hRate+510*inputRate)
}

func TestGrowthThatBytesCannotExplainIsNotTrusted(t *testing.T) {
	for name, c := range map[string]struct{ prompt, unexplained int64 }{
		"too much":   {1010 + 5000, 5000 - 100},
		"too little": {1010 + 20, 0},
		"negative":   {950, 0},
	} {
		t.Run(name, func(t *testing.T) {
			v := viewOf(t, script.Session("s").Prompt("p").Call("a", 1000, 10).Bash("x", 360).Call("b", c.prompt, 1))
			r := resultOf(t, v, "x")
			equal(t, "carried", r.CarriedTokens, 100)
			equal(t, "estimated", r.Estimated, true)
			equal(t, "unexplained", partOf(v, "unexplained").CarriedTokens, c.unexplained)
		})
	}
}

func TestReasoningIsKeptOrDroppedAsTheBytesSuggest(t *testing.T) {
	for name, next := range map[string]int64{"kept": 1000 + 510 + 100, "dropped": 1000 + 10 + 100} {
		t.Run(name, func(t *testing.T) {
			s := script.Session("s").Prompt("p").Billed("a", transcript.Usage{Input: 1000, Output: 510, Reasoning: 500}).Bash("x", 360).Call("b", next, 1)
			equal(t, "tokens", *resultOf(t, viewOf(t, s), "x").Tokens, 100)
		})
	}
	t.Run("dropped at the next prompt", func(t *testing.T) {
		s := script.Session("s").Prompt("p").Billed("a", transcript.Usage{Input: 1000, Output: 510, Reasoning: 500}).Bash("x", 360).
			Call("b", 1610, 5).Prompt("q").Call("c", 1610-500+5+100, 1)
		v := viewOf(t, s)
		equal(t, "result", resultOf(t, v, "x").CarriedTokens, 2*100)
		equal(t, "replies", partOf(v, "replies").CarriedTokens, 510+10+5)
	})
}

func TestCompactionReadsTheOldStackAndKeepsRecentMessages(t *testing.T) {
	s := opening("s")
	keep := transcript.Mark{Calls: 1, Arrivals: s.Here().Arrivals}
	s.Bash("recent", 1000).Arrive(transcript.PartInjected, "", 1000, transcript.Transient).Call("summarise", 3030+400+400, 50)
	s.Last().Purpose = transcript.PurposeCompaction
	v := viewOf(t, s.Compact(keep, 300).Call("c", 900+20+400+80, 1).Prompt("q").Call("d", 1501, 1))

	equal(t, "old result", resultOf(t, v, "big").CarriedTokens, 2*2000)
	equal(t, "surviving result", resultOf(t, v, "recent").CarriedTokens, 3*400)
	equal(t, "instruction", partOf(v, "injected").CarriedTokens, 400)
	equal(t, "summary", partOf(v, "summary").CarriedTokens, 2*80)
	c := v.Compactions()[0]
	equal(t, "cost", c.Cost, 3010*readRate+820*write5mRate+50*outputRate)
	equal(t, "after", *c.TokensAfter, 1400)
}

func TestSummaryAskedForWithoutTheFixedContext(t *testing.T) {
	s := opening("s").Billed("summarise", transcript.Usage{Input: 3030 - 600})
	s.Last().Purpose = transcript.PurposeCompaction
	v := viewOf(t, s.Compact(s.Here(), 300).Call("c", 980, 1))
	equal(t, "result", resultOf(t, v, "big").CarriedTokens, 2*2000)
	equal(t, "startup", partOf(v, "startup").CarriedTokens, 3*900+300)
}

func TestCompactionCallInASidecarJoinsItsConversation(t *testing.T) {
	s, side := opening("s"), script.Session("s")
	side.Sidecar, side.Now = true, s.Now
	side.Arrive(transcript.PartInjected, "", 1000, transcript.Transient).Call("summarise", 3030+300, 50)
	side.Last().Purpose = transcript.PurposeCompaction
	s.Wait(minute)
	v := viewOf(t, s.Compact(s.Here(), 300).Call("c", 980, 1), side)

	equal(t, "carried", resultOf(t, v, "big").CarriedTokens, 2*2000)
	equal(t, "calls of the compaction", v.Compactions()[0].Calls, 1)
	equal(t, "turn 1", v.Turns(analyze.All).Top[0].Calls, 4)
}

func TestForkGoesOnCarryingWhatItInherited(t *testing.T) {
	forks := map[string]func() *script.Script{
		"a copy": func() *script.Script {
			fork := opening("fork")
			fork.Forked, fork.ForkedFrom = true, "s"
			return fork
		},
		"a pointer": func() *script.Script {
			fork := script.Session("fork").Wait(hour)
			fork.Forked, fork.Base = true, transcript.Base{Thread: "s", Position: 10}
			return fork
		},
		"inherited messages": func() *script.Script {
			fork := script.Session("fork").Wait(hour).Arrive(transcript.PartPrompts, "", 360, 0).Bash("big", 5000)
			fork.Forked, fork.ForkedFrom, fork.Tools[0].Flags = true, "s", transcript.Inherited
			return fork
		},
	}
	for name, fork := range forks {
		t.Run(name, func(t *testing.T) {
			parent := opening("s").Prompt("parent goes on").Call("c", 3130, 1).Bash("later", 900).Call("d", 3431, 1)
			v := viewOf(t, fork().Prompt("fork goes on").Call("e", 3130, 1).Prompt("again").Call("f", 3231, 1), parent)
			equal(t, "inherited", resultOf(t, v, "big").CarriedTokens, (3+2)*2000)
			equal(t, "not inherited", resultOf(t, v, "later").CarriedTokens, 300)
			totals := v.Totals()
			equal(t, "counts", [4]int{totals.Sessions, totals.Turns, totals.Calls, totals.ToolCalls}, [4]int{2, 4, 6, 2})
		})
	}
}

func TestForkedSubagentCarriesItsParentsContext(t *testing.T) {
	parent := opening("s").Tool("spawn", transcript.BucketAgent, "fork", 100)
	child := parent.Spawn("child")
	child.Forked, child.Base = true, transcript.Base{Thread: "s", Call: script.Key("b")}
	child.Call("b", 3010, 1).Prompt("task").Call("c", 3130, 1)
	v := viewOf(t, parent, child)
	equal(t, "carried", resultOf(t, v, "big").CarriedTokens, 2*2000)
	equal(t, "output", v.Totals().Tokens.Output, 10+20+1)
}

func TestRewindDropsTheTop(t *testing.T) {
	s := opening("s")
	to := s.Here()
	s.Prompt("mistake").Call("c", 3130, 10).Bash("undone", 3000).Call("d", 4140, 1)
	s.Rewinds = append(s.Rewinds, transcript.Rewind{At: s.Here(), To: to})
	v := viewOf(t, s.Prompt("better").Call("e", 3130, 1))
	equal(t, "undone", resultOf(t, v, "undone").CarriedTokens, 1000)
	equal(t, "kept", resultOf(t, v, "big").CarriedTokens, 4*2000)
	equal(t, "unexplained", partOf(v, "unexplained").CarriedTokens, 0)
}

func TestClearedResultIsCarriedNoFurther(t *testing.T) {
	s := opening("s").Bash("kept", 2500).Call("c", 3010+20+1000, 10).
		Prompt("next").ClearResults("big", "unknown").Call("d", 4030+10+100-2000, 5).Prompt("last").Call("e", 2140+5+100, 5)
	v := viewOf(t, s)
	equal(t, "cleared", resultOf(t, v, "big").CarriedTokens, 2*2000)
	equal(t, "its carry", resultOf(t, v, "big").Carry, 2000*(write5mRate+readRate))
	equal(t, "kept", resultOf(t, v, "kept").CarriedTokens, 3*1000)
	equal(t, "prompts", partOf(v, "prompts").CarriedTokens, (5+2+1)*100)
	equal(t, "unexplained", partOf(v, "unexplained").CarriedTokens, 0)
}

func TestForkClearsWhatItInheritedOnlyForItself(t *testing.T) {
	fork := script.Session("fork").Wait(hour)
	fork.Forked, fork.Base = true, transcript.Base{Thread: "s", Call: script.Key("b")}
	v := viewOf(t, opening("s").Prompt("on").Call("c", 3130, 1), fork.Prompt("aside").ClearResults("big").Call("d", 3130-2000, 1))
	equal(t, "carried", resultOf(t, v, "big").CarriedTokens, 2*2000)
}

func TestClearingBeforeEveryCallStaysExact(t *testing.T) {
	const calls, kept = 2000, 3
	s := script.Session("s").Prompt("go").Call("first", 1000, 10)
	for i := range calls {
		s.Bash(fmt.Sprint("t", i), 500)
		if i >= kept {
			s.ClearResults(fmt.Sprint("t", i-kept))
		}
		s.Call(fmt.Sprint("c", i), int64(1000+10*(i+1)+200*min(i+1, kept)), 10)
	}
	equal(t, "carried", resultOf(t, viewOf(t, s), fmt.Sprint("t", calls-kept-1)).CarriedTokens, kept*200)
}

func TestRevertInAnotherFileIsTheSameSession(t *testing.T) {
	redo := script.Session("s").Wait(hour)
	redo.Base = transcript.Base{Thread: "s", Position: 10}
	v := viewOf(t, opening("s").Prompt("mistake").Call("c", 3130, 10), redo.Prompt("better").Call("d", 3130, 1))
	equal(t, "sessions", v.Totals().Sessions, 1)
	equal(t, "carried", resultOf(t, v, "big").CarriedTokens, 3*2000)
	for _, turn := range v.Turns(analyze.All).Top {
		equal(t, turn.Prompt+" is reverted", turn.Outcome == "reverted", turn.Prompt == "mistake")
	}
}

func TestCarrySumsOnlyThePickedCalls(t *testing.T) {
	l := ledgerOf(t, opening("s").Wait(hour).Prompt("later").Call("c", 3130, 5))
	r := resultOf(t, pick(t, l, analyze.Filter{Since: noon + minute}), "big")
	equal(t, "carried", r.CarriedTokens, 2000)
	equal(t, "carry", r.Carry, 2000*readRate)
}
