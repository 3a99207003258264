package analyze_test

import (
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

func TestSilentForADayIsStopped(t *testing.T) {
	main := script.Session("main").Prompt("go").Call("a", 1000, 10).Tool("t", transcript.BucketAgent, "helper", 0)
	child := main.Spawn("child").Prompt("task").Wait(10*hour).Call("b", 1000, 10)
	main.State, child.State, main.Turns[0].Outcome = transcript.StateRunning, transcript.StateRunning, transcript.OutcomeOpen
	for now, want := range map[transcript.Time][2]string{
		0: {"running", "open"}, child.End + 24*hour: {"running", "open"}, child.End + 25*hour: {"stopped", "interrupted"},
	} {
		clocked := script.Options(t)
		clocked.Now = now
		v := pick(t, ledger.New(script.Sources(main, child), clocked), analyze.Filter{})
		equal(t, "session", v.Sessions(analyze.All).Top[0].State, want[0])
		equal(t, "subagent", v.Subagents(analyze.All).Top[0].State, want[0])
		equal(t, "turn", v.Turns(analyze.All).Top[0].Outcome, want[1])
	}
}

func TestAForkWithNothingOfItsOwnIsStoppedToo(t *testing.T) {
	fork := script.Session("fork").Prompt("go").Call("a", 1000, 10)
	clocked := script.Options(t)
	clocked.Now = fork.End + 25*hour
	fork.Start, fork.End, fork.State = 0, 0, transcript.StateRunning
	v := pick(t, ledger.New(script.Sources(fork), clocked), analyze.Filter{})
	equal(t, "state", v.Sessions(analyze.All).Top[0].State, "stopped")
}

func TestALongWaitForAToolIsActiveOnlyIfASubagentWorked(t *testing.T) {
	active := func(wait transcript.Time, delegate bool) transcript.Time {
		main := script.Session("main").Prompt("go").Call("a", 1000, 10).Tool("t", transcript.BucketAgent, "helper", 0)
		scripts := []*script.Script{main}
		if delegate {
			child := main.Spawn("child").Prompt("task")
			for range wait / minute {
				child.Wait(minute).Tick()
			}
			scripts = append(scripts, child.Call("b", 1000, 10))
		}
		main.Turns[0].Extend(main.Now+wait, true)
		ms, _ := viewOf(t, scripts...).Sessions(analyze.All).Top[0].Active.Millis()
		return transcript.Time(ms) - 2*second
	}
	equal(t, "a build", active(40*minute, false), 40*minute)
	equal(t, "a night", active(9*hour, false), 0)
	equal(t, "a subagent", active(3*hour, true), 3*hour)
}

func TestEverySessionHasATitle(t *testing.T) {
	named := script.Session("named").Prompt("first").Call("a", 1000, 10)
	named.Title = named.Texts.Add([]byte("Chosen"))
	orphan := script.Session("absent").Spawn("orphan").Prompt("Review it").Call("b", 1000, 10)
	for want, s := range map[string]*script.Script{
		"Chosen": named, "Review it": orphan, "Untitled session": script.Session("log").Call("c", 1000, 10),
		"first": script.Session("plain").Prompt("first").Call("d", 1000, 10).Prompt("second"),
	} {
		equal(t, "title", viewOf(t, s).Sessions(analyze.All).Top[0].Title, want)
	}
}

func TestAReplyWithoutInputIsALowerBound(t *testing.T) {
	s := script.Session("s").Prompt("go").Billed("a", transcript.Usage{Output: 250})
	totals := viewOf(t, s).Totals()
	equal(t, "cost", totals.Cost, 250*outputRate)
	equal(t, "lower bound", totals.LowerBound, true)

	s.Last().Flags = transcript.Interrupted
	equal(t, "cut off", viewOf(t, s).Totals().LowerBound, false)
	equal(t, "all cached", viewOf(t, script.Session("s").Billed("a", transcript.Usage{CacheRead: 9, Output: 1})).Totals().LowerBound, false)
}

func TestAForksLogLeavesOutItsParentsCost(t *testing.T) {
	log := func(id string, lastTurn, input, side int64) *script.Script {
		s := script.Session(id)
		s.Log, s.Totals = true, []transcript.Total{{
			Billed: true, Grain: transcript.GrainSession, Subagents: true, Turn: transcript.None, LastTurn: lastTurn,
			Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{Input: input}}, {Model: "two", Usage: transcript.Usage{Input: side}}},
		}}
		return s
	}
	parent := log("parent", 5000, 5000, 300)
	transcribed := script.Session("parent").Billed("a", transcript.Usage{Input: 5000})
	transcribed.Totals = []transcript.Total{{Grain: transcript.GrainSession, Calls: 1, Turn: transcript.None, Models: parent.Totals[0].Models}}
	for name, c := range map[string]struct {
		sources []*script.Script
		tokens  transcript.Money
	}{
		"beside the parent's log":        {[]*script.Script{parent, log("fork", 2000, 7000, 300)}, 7300},
		"with a side call":               {[]*script.Script{parent, log("fork", 2000, 7000, 400)}, 7400},
		"beside the parent's transcript": {[]*script.Script{transcribed, log("fork", 2000, 7000, 300)}, 7000},
		"a fork of a fork":               {[]*script.Script{parent, log("fork", 2000, 7000, 300), log("next", 10, 7010, 300)}, 7310},
		"a resumed session":              {[]*script.Script{parent, log("parent", 2000, 7000, 300)}, 7300},
		"an unrelated run":               {[]*script.Script{parent, log("other", 2001, 7000, 300)}, 12600},
		"the same work again":            {[]*script.Script{parent, log("again", 5000, 5000, 300)}, 10600},
	} {
		equal(t, name, viewOf(t, c.sources...).Totals().Cost, c.tokens*inputRate)
	}
}

func TestACopyNamesTheModelThatItsOwnerLacks(t *testing.T) {
	edited := script.Session("s").Prompt("go")
	edited.Setting.Model = ""
	edited.Billed("a", transcript.Usage{Input: 100}).Billed("b", transcript.Usage{Input: 50})
	kept := script.Session("s").Prompt("go").Billed("a", transcript.Usage{Input: 100})
	totals := viewOf(t, edited, kept).Totals()
	equal(t, "cost", totals.Cost, 100*inputRate)
	equal(t, "unpriced", totals.UnpricedTokens, 50)
}
