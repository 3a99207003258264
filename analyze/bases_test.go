package analyze_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

// carriesOn starts a thread some hours after noon, from a position in another. Its turns will lie
// at that position plus 2, 12 and so on, once it is placed.
func carriesOn(id string, hours transcript.Time, base string, position int64) *script {
	s := session(id).wait(hours * hour)
	s.Base = transcript.Base{Thread: base, Position: position}
	s.tick()
	return s
}

func (s *script) placed() *script {
	for i := range s.Turns {
		s.Turns[i].Position += s.Base.Position + 2
	}
	return s
}

func (s *script) forkOf(id string) *script {
	s.Forked, s.ForkedFrom = true, id
	return s
}

func TestCarryingOnAfterARevert(t *testing.T) {
	for name, c := range map[string]struct {
		last          *script
		reverted      string
		big, redoneBy int64
	}{
		"a revert within the second thread": {carriesOn("s", 2, "second thread", 22).prompt("last").call("z", 4231, 0), "mistake slip", 6, 3},
		"a revert to before it":             {carriesOn("s", 2, "s", 10).prompt("last").call("z", 3130, 0), "better mistake slip", 6, 2},
		"a fork of it":                      {carriesOn("f", 2, "second thread", 30).forkOf("s").prompt("last").call("z", 4331, 0), "mistake", 6, 3},
	} {
		t.Run(name, func(t *testing.T) {
			first := opening("s").prompt("mistake").call("c", 3130, 10)
			second := carriesOn("s", 1, "s", 10).prompt("better").call("d", 3130, 1).bash("redone", 3000).call("e", 4131, 0).
				prompt("slip").call("f", 4231, 0)
			v := viewOf(t, first, second.placed(), c.last.placed())
			equal(t, "from the first thread", resultOf(t, v, "big").CarriedTokens, c.big*2000)
			equal(t, "from the second", resultOf(t, v, "redone").CarriedTokens, c.redoneBy*1000)
			var reverted []string
			for _, turn := range all(v.Turns()) {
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
	v := viewOf(t, opening("s"), carriesOn("idle", 1, "s", 10).forkOf("s"),
		carriesOn("f", 2, "idle", 12).forkOf("idle").prompt("on").call("c", 3130, 1).placed())
	equal(t, "carried", resultOf(t, v, "big").CarriedTokens, 2*2000)
}

func TestForkAfterACompactionCarriesWhatSurvived(t *testing.T) {
	parent := session("s").prompt("first").call("a", 1000, 10).bash("gone", 90_000).call("b", 31_010, 10).bash("kept", 5000).call("c", 33_020, 10)
	parent.compact(transcript.Mark{Calls: 1, Arrivals: 2}, 360).prompt("second").call("d", 3120, 10)

	// The fork opens with the compaction, and has the surviving messages after the summary.
	fork := session("f").forkOf("s")
	fork.Compactions = []transcript.Compaction{{Key: parent.Compactions[0].Key, Time: parent.Compactions[0].Time, Turn: transcript.None}}
	fork.arrive(transcript.PartSummary, "", 360, 0).call("b", 0, 0).bash("kept", 5000).call("c", 0, 0).wait(hour).
		prompt("second").call("d", 3120, 10).prompt("third").call("e", 3230, 1)

	v := viewOf(t, parent, fork)
	equal(t, "kept", resultOf(t, v, "kept").CarriedTokens, 3*2000)
	equal(t, "startup", partOf(v, "startup").CarriedTokens, 5*900)
}

func TestForkAfterACompactionStartsFromTheTotalThatHoldsIt(t *testing.T) {
	leave := func(s *script, input int64) {
		s.Totals = append(s.Totals, transcript.Total{
			Since: noon, Time: s.tick(), Calls: int32(len(s.Calls)), Subagents: true, Grain: transcript.GrainSession,
			Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{Input: input}}},
		})
	}
	for _, copiesACall := range []bool{true, false} {
		parent := session("s").prompt("first").billed("a", transcript.Usage{Input: 1000})
		leave(parent, 1000)
		leave(parent.compact(parent.Here(), 360), 1000+700)

		fork := session("f").wait(hour)
		fork.Compactions = []transcript.Compaction{{Key: parent.Compactions[0].Key, Time: parent.Compactions[0].Time, Turn: transcript.None}}
		if copiesACall {
			fork.billed("a", transcript.Usage{})
		}
		leave(fork.prompt("second").billed("b", transcript.Usage{Input: 500}), 1000+700+500+30)

		totals := viewOf(t, parent, fork).Totals()
		equal(t, "unlogged", totals.Unlogged, (700+30)*inputRate)
		equal(t, "compactions", totals.Compactions, 1)
	}
}
