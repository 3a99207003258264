package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// billOf returns the tokens of output that the sessions a and b are billed for.
func billOf(l *ledger.Ledger) string {
	costs := map[string]transcript.Money{}
	for f := range l.InOrder(nil) {
		for i := range f.Entries {
			costs[f.Entries[i].Conversation().ID] += f.Entries[i].Cost / script.OutputRate
		}
	}
	return fmt.Sprintf("%d", []transcript.Money{costs["a"], costs["b"]})
}

func TestAnUpdateWorksOutOnlyTheFamiliesThatChanged(t *testing.T) {
	before := script.Sources(script.Outputs("a", 1, 2), script.Outputs("b", 40))
	live := ledger.NewLive(before, script.Options(t))
	change := live.Update(script.Sources(script.Outputs("a", 1, 2, 4)))
	if got, whole := billOf(change.Ledger), billOf(live.Ledger()); got != "[7 0]" || whole != "[7 40]" || len(change.Replaced) != 1 {
		t.Errorf("the change holds %s in place of %d families, and the whole %s", got, len(change.Replaced), whole)
	}
	live.Update([]*transcript.Transcript{{Path: before[1].Path}})
	if got := billOf(live.Ledger()); got != "[7 0]" {
		t.Errorf("after a removal the bill is %s", got)
	}
}

func TestFind(t *testing.T) {
	parent := script.Outputs("ab", 1).Tool("t", transcript.BucketAgent, "helper", 1)
	child := parent.Spawn("child").Wait(2*script.Hour).Call("c", 10, 1)
	l := ledger.New(script.Sources(parent, child, script.Outputs("abc", 1), script.Session("z").Wait(script.Hour).Call("z", 10, 1)), script.Options(t))
	for prefix, want := range map[string]string{"ab": "ab", "abc": "abc", "ch": "child", ledger.Latest: "ab"} {
		if match, err := l.Find(prefix); err != nil || match.Conversation == nil || match.ID != want {
			t.Errorf("%q finds %+v and %v, want %s", prefix, match, err, want)
		}
	}
	if match, err := l.Find("q"); err != nil || match.Conversation != nil {
		t.Errorf("an unknown id finds %+v and %v", match, err)
	}
	if _, err := l.Find("a"); err == nil || !strings.Contains(err.Error(), "2 ids") {
		t.Errorf("an ambiguous prefix gives %v", err)
	}
}

func TestALogThatBreaksOffIsAProblemUnlessAllOfItIsToldElsewhere(t *testing.T) {
	cut := func(id string) *transcript.Thread {
		s := script.Outputs(id, 1)
		s.Log, s.Incomplete = true, "no result"
		return s.Thread
	}
	log := &transcript.Transcript{Path: "log", Threads: []*transcript.Thread{cut("a"), cut("b")}, Problems: []transcript.Problem{{Kind: transcript.NoResult}}}
	whole := script.Sources(script.Outputs("a", 1), script.Outputs("b", 1))
	for given, want := range []int{1, 1, 0} {
		if got := ledger.New(append([]*transcript.Transcript{log}, whole[:given]...), script.Options(t)).Problems(); len(got) != want {
			t.Errorf("beside %d transcripts the problems are %+v, want %d", given, got, want)
		}
	}
}
