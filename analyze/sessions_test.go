package analyze_test

import (
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

func TestSilentForADayIsStopped(t *testing.T) {
	main := session("main").prompt("go").call("a", 1000, 10).tool("t", transcript.BucketAgent, "helper", 0)
	child := main.subagent("child").prompt("task").wait(10*hour).call("b", 1000, 10)
	main.State, child.State, main.Turns[0].Outcome = transcript.StateRunning, transcript.StateRunning, transcript.OutcomeOpen
	for now, want := range map[transcript.Time][2]string{
		0: {"running", "open"}, child.End + 24*hour: {"running", "open"}, child.End + 25*hour: {"stopped", "interrupted"},
	} {
		clocked := options(t)
		clocked.Now = now
		v := pick(t, analyze.New(sources(main, child), clocked), analyze.Filter{})
		equal(t, "session", all(v.Sessions())[0].State, want[0])
		equal(t, "subagent", all(v.Subagents())[0].State, want[0])
		equal(t, "turn", all(v.Turns())[0].Outcome, want[1])
	}
}

func TestALongWaitForAToolIsActiveOnlyIfASubagentWorked(t *testing.T) {
	active := func(wait transcript.Time, delegate bool) transcript.Time {
		main := session("main").prompt("go").call("a", 1000, 10).tool("t", transcript.BucketAgent, "helper", 0)
		scripts := []*script{main}
		if delegate {
			child := main.subagent("child").prompt("task")
			for range wait / minute {
				child.wait(minute).tick()
			}
			scripts = append(scripts, child.call("b", 1000, 10))
		}
		main.Turns[0].Extend(main.now+wait, true)
		ms, _ := all(viewOf(t, scripts...).Sessions())[0].Active.Millis()
		return transcript.Time(ms) - 2*second
	}
	equal(t, "a build", active(40*minute, false), 40*minute)
	equal(t, "a night", active(9*hour, false), 0)
	equal(t, "a subagent", active(3*hour, true), 3*hour)
}

func TestEverySessionHasATitle(t *testing.T) {
	named := session("named").prompt("first").call("a", 1000, 10)
	named.Title = named.Texts.Add([]byte("Chosen"))
	orphan := session("absent").subagent("orphan").prompt("Review it").call("b", 1000, 10)
	for want, s := range map[string]*script{
		"Chosen": named, "Review it": orphan, "Untitled session": session("log").call("c", 1000, 10),
		"first": session("plain").prompt("first").call("d", 1000, 10).prompt("second"),
	} {
		equal(t, "title", all(viewOf(t, s).Sessions())[0].Title, want)
	}
}

func TestAReplyWithoutInputIsALowerBound(t *testing.T) {
	s := session("s").prompt("go").billed("a", transcript.Usage{Output: 250})
	totals := viewOf(t, s).Totals()
	equal(t, "cost", totals.Cost, 250*outputRate)
	equal(t, "lower bound", totals.LowerBound, true)

	s.last().Flags = transcript.Interrupted
	equal(t, "cut off", viewOf(t, s).Totals().LowerBound, false)
	equal(t, "all cached", viewOf(t, session("s").billed("a", transcript.Usage{CacheRead: 9, Output: 1})).Totals().LowerBound, false)
}

func TestAForksLogLeavesOutItsParentsCost(t *testing.T) {
	log := func(id string, lastTurn, input, side int64) *script {
		s := session(id)
		s.Log, s.Totals = true, []transcript.Total{{
			Billed: true, Grain: transcript.GrainSession, Subagents: true, Turn: transcript.None, LastTurn: lastTurn,
			Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{Input: input}}, {Model: "two", Usage: transcript.Usage{Input: side}}},
		}}
		return s
	}
	parent := log("parent", 5000, 5000, 300)
	transcribed := session("parent").billed("a", transcript.Usage{Input: 5000})
	transcribed.Totals = []transcript.Total{{Grain: transcript.GrainSession, Calls: 1, Turn: transcript.None, Models: parent.Totals[0].Models}}
	for name, c := range map[string]struct {
		sources []*script
		tokens  transcript.Money
	}{
		"beside the parent's log":        {[]*script{parent, log("fork", 2000, 7000, 300)}, 7300},
		"with a side call":               {[]*script{parent, log("fork", 2000, 7000, 400)}, 7400},
		"beside the parent's transcript": {[]*script{transcribed, log("fork", 2000, 7000, 300)}, 7000},
		"a fork of a fork":               {[]*script{parent, log("fork", 2000, 7000, 300), log("next", 10, 7010, 300)}, 7310},
		"a resumed session":              {[]*script{parent, log("parent", 2000, 7000, 300)}, 7300},
		"an unrelated run":               {[]*script{parent, log("other", 2001, 7000, 300)}, 12600},
		"the same work again":            {[]*script{parent, log("again", 5000, 5000, 300)}, 10600},
	} {
		equal(t, name, viewOf(t, c.sources...).Totals().Cost, c.tokens*inputRate)
	}
}

func TestACopyNamesTheModelThatItsOwnerLacks(t *testing.T) {
	edited := session("s").prompt("go")
	edited.setting.Model = ""
	edited.billed("a", transcript.Usage{Input: 100}).billed("b", transcript.Usage{Input: 50})
	kept := session("s").prompt("go").billed("a", transcript.Usage{Input: 100})
	totals := viewOf(t, edited, kept).Totals()
	equal(t, "cost", totals.Cost, 100*inputRate)
	equal(t, "unpriced", totals.UnpricedTokens, 50)
}
