package analyze_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/parse/transcript"
)

// carriesOn starts a thread some hours after noon, from a position in another. Its turns will lie
// at that position plus 2, 12 and so on, once it is placed.
func carriesOn(id string, hours transcript.Time, base string, position int64) *script.Script {
	s := script.Session(id).Wait(hours * hour)
	s.Base = transcript.Base{Thread: base, Position: position}
	s.Tick()
	return s
}

func placed(s *script.Script) *script.Script {
	for i := range s.Turns {
		s.Turns[i].Position += s.Base.Position + 2
	}
	return s
}

func forkOf(s *script.Script, id string) *script.Script {
	s.Forked, s.ForkedFrom = true, id
	return s
}

func TestCarryingOnAfterARevert(t *testing.T) {
	for name, c := range map[string]struct {
		last          *script.Script
		reverted      string
		big, redoneBy int64
	}{
		"a revert within the second thread": {carriesOn("s", 2, "second thread", 22).Prompt("last").Call("z", 4231, 0), "mistake slip", 6, 3},
		"a revert to before it":             {carriesOn("s", 2, "s", 10).Prompt("last").Call("z", 3130, 0), "better mistake slip", 6, 2},
		"a fork of it":                      {forkOf(carriesOn("f", 2, "second thread", 30), "s").Prompt("last").Call("z", 4331, 0), "mistake", 6, 3},
	} {
		t.Run(name, func(t *testing.T) {
			first := opening("s").Prompt("mistake").Call("c", 3130, 10)
			second := carriesOn("s", 1, "s", 10).Prompt("better").Call("d", 3130, 1).Bash("redone", 3000).Call("e", 4131, 0).
				Prompt("slip").Call("f", 4231, 0)
			v := viewOf(t, first, placed(second), placed(c.last))
			equal(t, "from the first thread", resultOf(t, v, "big").CarriedTokens, c.big*2000)
			equal(t, "from the second", resultOf(t, v, "redone").CarriedTokens, c.redoneBy*1000)
			var reverted []string
			for _, turn := range v.Turns(analyze.All).Top {
				if turn.Outcome == "reverted" {
					reverted = append(reverted, turn.Prompt)
				}
			}
			slices.Sort(reverted)
			equal(t, "reverted", strings.Join(reverted, " "), c.reverted)
		})
	}
}

func TestForkOfAForkWithNoTurns(t *testing.T) {
	v := viewOf(t, opening("s"), forkOf(carriesOn("idle", 1, "s", 10), "s"),
		placed(forkOf(carriesOn("f", 2, "idle", 12), "idle").Prompt("on").Call("c", 3130, 1)))
	equal(t, "carried", resultOf(t, v, "big").CarriedTokens, 2*2000)
}

func TestForkAfterACompactionCarriesWhatSurvived(t *testing.T) {
	parent := script.Session("s").Prompt("first").Call("a", 1000, 10).Bash("gone", 90_000).Call("b", 31_010, 10).Bash("kept", 5000).Call("c", 33_020, 10)
	parent.Compact(transcript.Mark{Calls: 1, Arrivals: 2}, 360).Prompt("second").Call("d", 3120, 10)

	// The fork opens with the compaction, and has the surviving messages after the summary.
	fork := forkOf(script.Session("f"), "s")
	fork.Compactions = []transcript.Compaction{{Key: parent.Compactions[0].Key, Time: parent.Compactions[0].Time, Turn: transcript.None}}
	fork.Arrive(transcript.PartSummary, "", 360, 0).Call("b", 0, 0).Bash("kept", 5000).Call("c", 0, 0).Wait(hour).
		Prompt("second").Call("d", 3120, 10).Prompt("third").Call("e", 3230, 1)

	v := viewOf(t, parent, fork)
	equal(t, "kept", resultOf(t, v, "kept").CarriedTokens, 3*2000)
	equal(t, "startup", partOf(v, "startup").CarriedTokens, 5*900)
}

func TestForkAfterACompactionStartsFromTheTotalThatHoldsIt(t *testing.T) {
	leave := func(s *script.Script, input int64) {
		s.Totals = append(s.Totals, transcript.Total{
			Since: noon, Time: s.Tick(), Calls: int32(len(s.Calls)), Subagents: true, Grain: transcript.GrainSession,
			Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{Input: input}}},
		})
	}
	for _, copiesACall := range []bool{true, false} {
		parent := script.Session("s").Prompt("first").Billed("a", transcript.Usage{Input: 1000})
		leave(parent, 1000)
		leave(parent.Compact(parent.Here(), 360), 1000+700)

		fork := script.Session("f").Wait(hour)
		fork.Compactions = []transcript.Compaction{{Key: parent.Compactions[0].Key, Time: parent.Compactions[0].Time, Turn: transcript.None}}
		if copiesACall {
			fork.Billed("a", transcript.Usage{})
		}
		leave(fork.Prompt("second").Billed("b", transcript.Usage{Input: 500}), 1000+700+500+30)

		totals := viewOf(t, parent, fork).Totals()
		equal(t, "unlogged", totals.Unlogged, (700+30)*inputRate)
		equal(t, "compactions", totals.Compactions, 1)
	}
}
