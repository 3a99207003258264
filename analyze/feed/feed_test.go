package feed

import (
	"fmt"
	"slices"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/parse/transcript"
)

const (
	write5mRate, outputRate = script.Write5mRate, script.OutputRate
	minute, hour, noon      = script.Minute, script.Hour, script.Noon
)

// filed returns each script as the file that is named after it.
func filed(scripts ...*script.Script) []*transcript.Transcript {
	files := script.Sources(scripts...)
	for i, s := range scripts {
		files[i].Path = s.ID + ".jsonl"
	}
	return files
}

func follow(t testing.TB, filter analyze.Filter, scripts ...*script.Script) *Feed {
	t.Helper()
	feed, _, err := Follow(filed(scripts...), script.Options(t), filter)
	if err != nil {
		t.Fatal(err)
	}
	return feed
}

func feedWith(t testing.TB, feed *Feed, scripts ...*script.Script) News {
	t.Helper()
	news, err := feed.Update(filed(scripts...), noon+24*hour)
	if err != nil {
		t.Fatal(err)
	}
	return news
}

func toldCalls(news News) string {
	var told []string
	for _, c := range news.Calls {
		told = append(told, fmt.Sprint(c.ID, "=", c.TotalTokens))
	}
	return fmt.Sprint(told)
}

func TestFeedTellsOnlyWhatChanged(t *testing.T) {
	feed := follow(t, analyze.Filter{}, script.Outputs("a", 1, 2), script.Outputs("b", 4))
	for _, step := range []struct {
		counts []int64
		calls  string
		turns  int
		spent  transcript.Money
	}{
		{[]int64{1, 2}, "[]", 0, 0},
		{[]int64{1, 2, 10}, "[a-2=10]", 1, 10},
		{[]int64{1, 2, 10}, "[]", 0, 10},
		{[]int64{1, 2, 30}, "[a-2=30]", 1, 30},
		{[]int64{1, 102, 30}, "[a-1=102]", 1, 130},
	} {
		news := feedWith(t, feed, script.Outputs("a", step.counts...))
		equal(t, "calls", toldCalls(news), step.calls)
		equal(t, "turns", len(news.Turns), step.turns)
		equal(t, "spent", feed.Spent(), step.spent*outputRate)
	}
}

func TestFeedDoesNotRepeatARowForWhatItDoesNotShow(t *testing.T) {
	work := func() *script.Script {
		return script.Session("a").Prompt("go").Call("c", 1000, 10).Tool("t", transcript.BucketAgent, "helper", 10)
	}
	feed := follow(t, analyze.Filter{})
	feedWith(t, feed, work())

	failed := work()
	failed.Tools[0].Flags |= transcript.Failed
	equal(t, "turns after a tool failed", len(feedWith(t, feed, failed).Turns), 0)

	missing := work()
	missing.Spawn("child")
	news := feedWith(t, feed, missing)
	equal(t, "the turn is a lower bound", news.Turns[0].LowerBound, true)
	equal(t, "calls after a subagent went missing", toldCalls(news), "[]")
}

func TestFeedIgnoresCopiesWhoeverOwnsThem(t *testing.T) {
	for _, id := range []string{"a", "z"} {
		feed, twin := follow(t, analyze.Filter{}, script.Outputs("m", 1, 2)), script.Outputs("m", 1, 2)
		twin.ID = id
		news := feedWith(t, feed, twin)
		equal(t, "rows for a copy called "+id, len(news.Calls)+len(news.Turns), 0)
		equal(t, "spent", feed.Spent(), 0)
	}
}

func TestFeedTakesBackATotalThatCallsExplain(t *testing.T) {
	log := script.Session("a").Prompt("ask a")
	log.Log = true
	log.Totals = []transcript.Total{{
		Time: noon + hour, Billed: true, Grain: transcript.GrainSession,
		Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{Output: 30}}},
	}}
	feed := follow(t, analyze.Filter{})
	if _, err := feed.Update(script.Sources(log), noon); err != nil {
		t.Fatal(err)
	}
	equal(t, "spent by the total", feed.Spent(), 30*outputRate)
	news := feedWith(t, feed, script.Outputs("a", 10, 20))
	equal(t, "calls", toldCalls(news), "[a-0=10 a-1=20 a:total:one=0]")
	equal(t, "spent by the calls", feed.Spent(), 30*outputRate)
}

func TestFeedFollowsItsFilter(t *testing.T) {
	later := script.Outputs("s10", 1)
	later.End += hour
	feed := follow(t, analyze.Filter{Where: []analyze.Condition{{Dimension: "session", Value: "last"}}}, script.Outputs("s1", 1))
	equal(t, "another session", toldCalls(feedWith(t, feed, later)), "[]")
	equal(t, "the session that was last", toldCalls(feedWith(t, feed, script.Outputs("s1", 1, 2))), "[s1-1=2]")

	feed = follow(t, analyze.Filter{Where: []analyze.Condition{{Dimension: "bucket", Value: "msg"}}})
	equal(t, "before its tool", toldCalls(feedWith(t, feed, script.Outputs("a", 5))), "[a-0=5]")
	equal(t, "after its tool", toldCalls(feedWith(t, feed, script.Outputs("a", 5).Bash("t", 10))), "[a-0=0]")
	equal(t, "spent", feed.Spent(), 0)
}

func TestFeedWaitsForASubagentBeforeItWarns(t *testing.T) {
	parent := func(outcome transcript.Outcome) *script.Script {
		s := script.Outputs("a", 1).Tool("t", transcript.BucketAgent, "helper", 10)
		s.Spawn("child")
		s.Turns[0].Outcome = outcome
		return s
	}
	feed := follow(t, analyze.Filter{})
	equal(t, "warnings while it may come", len(feedWith(t, feed, parent(transcript.OutcomeOpen)).Warnings), 0)
	equal(t, "warnings after the turn", len(feedWith(t, feed, parent(transcript.OutcomeCompleted)).Warnings), 1)
	equal(t, "warnings again", len(feedWith(t, feed, parent(transcript.OutcomeCompleted)).Warnings), 0)
}

func TestStatus(t *testing.T) {
	yesterday := script.Session("old").Wait(-13*hour).Prompt("old").Billed("old", transcript.Usage{Output: 1000})
	morning := script.Session("morning").Wait(-3*hour).Prompt("morning").Billed("morning", transcript.Usage{Output: 100})
	busy := script.Outputs("busy", 1).Prompt("more").Call("big", 2000, 10).Tool("t", transcript.BucketAgent, "helper", 10)
	child := busy.Spawn("child").Billed("child", transcript.Usage{Output: 20})
	child.State = transcript.StateRunning
	const turn = 2000*write5mRate + 30*outputRate

	status, err := follow(t, analyze.Filter{}, yesterday, morning, busy, child).Status(noon + minute)
	if err != nil || len(status.Sessions) != 1 {
		t.Fatalf("the active sessions are %+v, with %v", status.Sessions, err)
	}
	equal(t, "today", status.Today.Cost, turn+101*outputRate)
	equal(t, "the last hour", status.LastHour.Cost, turn+outputRate)
	s := status.Sessions[0]
	equal(t, "the turn", s.Turn.Cost, turn)
	equal(t, "the context", *s.ContextTokens, 2010)
	equal(t, "the cache's end", s.CacheExpires, busy.Calls[1].Time+5*minute)
	equal(t, "the running", fmt.Sprint(s.Running), "[helper]")
}

func BenchmarkFeedAppend(b *testing.B) {
	counts := slices.Repeat([]int64{1}, 50_000)
	versions := [2]*script.Script{script.Outputs("a", counts...), script.Outputs("a", append(counts, 2)...)}
	feed := follow(b, analyze.Filter{}, versions[0])
	for i := 1; b.Loop(); i++ {
		feedWith(b, feed, versions[i%2])
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
