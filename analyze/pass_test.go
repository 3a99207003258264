package analyze_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/current"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A shelf is stored families, one for each script, that count how often they are read.
type shelf struct {
	*ledger.Ledger
	reads []atomic.Int32
}

func shelve(t *testing.T, scripts ...*script.Script) *shelf {
	s := &shelf{reads: make([]atomic.Int32, len(scripts))}
	var families []transcript.Family
	for i, source := range script.Sources(scripts...) {
		families = append(families, transcript.Family{Outline: transcript.OutlineOf(source.Threads), Read: func() []*transcript.Transcript {
			s.reads[i].Add(1)
			return []*transcript.Transcript{source}
		}})
	}
	s.Ledger = ledger.Open(families, func() []transcript.Source { return nil }, script.Options(t))
	return s
}

// takeReads returns how often each family has been read since it was last called.
func (s *shelf) takeReads() string {
	var counts []int32
	for i := range s.reads {
		counts = append(counts, s.reads[i].Swap(0))
	}
	return fmt.Sprint(counts)
}

func (s *shelf) view(t *testing.T, filter analyze.Filter) *analyze.View {
	t.Helper()
	v, err := analyze.Select(s.Ledger, filter)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func onDay(id string, day transcript.Time, input int64) *script.Script {
	return script.Session(id).Wait(day*24*hour).Prompt(id).Billed(id, transcript.Usage{Input: input})
}

func TestOnlyTheFamiliesThatAQuestionTouchesAreRead(t *testing.T) {
	s := shelve(t, onDay("aa", 0, 100), onDay("bb", 1, 20), onDay("cc", 2, 3))
	all := s.view(t, analyze.Filter{})
	all.Overview(20)
	all.Warnings()
	equal(t, "the bill", all.Totals().Cost, 123*inputRate)
	equal(t, "reads for a whole screen", s.takeReads(), "[1 1 1]")

	now, before := s.view(t, analyze.Filter{Since: noon + 36*hour}), s.view(t, analyze.Filter{Since: noon + 12*hour, Until: noon + 36*hour})
	changes, _ := now.Compare(before, "project")
	equal(t, "the change", changes[0].Delta, now.Totals().Cost-before.Totals().Cost)
	equal(t, "reads for two periods", s.takeReads(), "[0 1 1]")

	equal(t, "the latest session", s.view(t, where("session", "last")).Totals().Cost, 3*inputRate)
	equal(t, "reads to find it and sum it", s.takeReads(), "[0 0 2]")

	equal(t, "another agent", s.view(t, where("agent", "other")).Totals().Sessions, 0)
	equal(t, "today", current.Today(s.Ledger, noon+24*hour).Cost, 20*inputRate)
	equal(t, "one session", current.StandingOf(s.Ledger, "aa").Cost, 100*inputRate)
	equal(t, "reads for a status line", s.takeReads(), "[1 1 0]")
}

func TestAServerThatWasUsedOnAnotherDayIsNotUnused(t *testing.T) {
	used := onDay("old", 0, 10).Tool("t", transcript.BucketMCP, "review", 10)
	used.Kinds[0].Name, used.Kinds[0].Subject = "mcp__review__start", ""
	carrier := script.Session("new").Wait(48*hour).Arrive(transcript.PartToolDefinitions, "review", 180_000, 0).
		Arrive(transcript.PartToolDefinitions, "deploy", 180_000, 0).Prompt("go").Call("a", 100_100, 1)
	s := shelve(t, used, onDay("other", 1, 10), carrier)
	findings := s.view(t, analyze.Filter{Since: noon + 36*hour}).Findings()
	if len(findings) != 1 || len(findings[0].Labels) != 1 || findings[0].Labels[0].Name != "deploy" {
		t.Errorf("the findings are %+v, want only the server deploy", findings)
	}
	equal(t, "reads", s.takeReads(), "[1 0 1]")
}

func TestTheMostExpensiveFamiliesAreLeftOutUntilTheBillCanBeSummed(t *testing.T) {
	// A million tokens cost a dollar, so these sessions cost $600, $500 and $2,000 million.
	v := shelve(t, onDay("a", 0, 6e14), onDay("b", 0, 5e14), onDay("c", 0, 2e15), onDay("d", 0, 1e6)).view(t, analyze.Filter{})
	equal(t, "sessions", v.Sessions(analyze.All).Count, 2)
	equal(t, "the bill", v.Totals().Cost, (5e8+1)*transcript.Dollar)
	warnings := v.Warnings()
	if len(warnings) != 2 || warnings[0].Path != "a-0.jsonl" || warnings[1].Path != "c-2.jsonl" || warnings[0].Kind != "excessive_cost" {
		t.Errorf("the warnings are %+v", warnings)
	}
}
