package analyze_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

// filed returns each script as the file that is named after it.
func filed(scripts ...*script) []*transcript.Transcript {
	files := sources(scripts...)
	for i, s := range scripts {
		files[i].Path = s.ID + ".jsonl"
	}
	return files
}

func follow(t testing.TB, filter analyze.Filter, scripts ...*script) *analyze.Feed {
	t.Helper()
	feed, _, err := analyze.New(filed(scripts...), options(t)).Follow(filter)
	if err != nil {
		t.Fatal(err)
	}
	return feed
}

func feedWith(t testing.TB, feed *analyze.Feed, scripts ...*script) analyze.News {
	t.Helper()
	news, err := feed.Update(filed(scripts...), noon+24*hour)
	if err != nil {
		t.Fatal(err)
	}
	return news
}

// outputs writes a session whose calls have so many tokens of output, and nothing else.
func outputs(id string, counts ...int64) *script {
	s := session(id).prompt("ask " + id)
	for i, count := range counts {
		s.billed(fmt.Sprint(id, "-", i), transcript.Usage{Output: count})
	}
	return s
}

func toldCalls(news analyze.News) string {
	var told []string
	for _, c := range news.Calls {
		told = append(told, fmt.Sprint(c.ID, "=", c.TotalTokens))
	}
	return fmt.Sprint(told)
}

func TestFeedTellsOnlyWhatChanged(t *testing.T) {
	feed := follow(t, analyze.Filter{}, outputs("a", 1, 2), outputs("b", 4))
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
		news := feedWith(t, feed, outputs("a", step.counts...))
		equal(t, "calls", toldCalls(news), step.calls)
		equal(t, "turns", len(news.Turns), step.turns)
		equal(t, "spent", feed.Spent(), step.spent*outputRate)
	}
}

func TestFeedIgnoresCopiesWhoeverOwnsThem(t *testing.T) {
	for _, id := range []string{"a", "z"} {
		feed, twin := follow(t, analyze.Filter{}, outputs("m", 1, 2)), outputs("m", 1, 2)
		twin.ID = id
		news := feedWith(t, feed, twin)
		equal(t, "rows for a copy called "+id, len(news.Calls)+len(news.Turns), 0)
		equal(t, "spent", feed.Spent(), 0)
	}
}

func TestFeedTakesBackATotalThatCallsExplain(t *testing.T) {
	log := session("a").prompt("ask a")
	log.Log = true
	log.Totals = []transcript.Total{{
		Time: noon + hour, Billed: true, Grain: transcript.GrainSession,
		Models: []transcript.ModelTotal{{Model: "one", Usage: transcript.Usage{Output: 30}}},
	}}
	feed := follow(t, analyze.Filter{})
	if _, err := feed.Update(sources(log), noon); err != nil {
		t.Fatal(err)
	}
	equal(t, "spent by the total", feed.Spent(), 30*outputRate)
	news := feedWith(t, feed, outputs("a", 10, 20))
	equal(t, "calls", toldCalls(news), "[a-0=10 a-1=20 a:total:one=0]")
	equal(t, "spent by the calls", feed.Spent(), 30*outputRate)
}

func TestFeedFollowsItsFilter(t *testing.T) {
	later := outputs("s10", 1)
	later.End += hour
	feed := follow(t, where("session", "last"), outputs("s1", 1))
	equal(t, "another session", toldCalls(feedWith(t, feed, later)), "[]")
	equal(t, "the session that was last", toldCalls(feedWith(t, feed, outputs("s1", 1, 2))), "[s1-1=2]")

	feed = follow(t, where("bucket", "msg"))
	equal(t, "before its tool", toldCalls(feedWith(t, feed, outputs("a", 5))), "[a-0=5]")
	equal(t, "after its tool", toldCalls(feedWith(t, feed, outputs("a", 5).bash("t", 10))), "[a-0=0]")
	equal(t, "spent", feed.Spent(), 0)
}

func TestFeedWaitsForASubagentBeforeItWarns(t *testing.T) {
	parent := func(outcome transcript.Outcome) *script {
		s := outputs("a", 1).tool("t", transcript.BucketAgent, "helper", 10)
		s.subagent("child")
		s.Turns[0].Outcome = outcome
		return s
	}
	feed := follow(t, analyze.Filter{})
	equal(t, "warnings while it may come", len(feedWith(t, feed, parent(transcript.OutcomeOpen)).Warnings), 0)
	equal(t, "warnings after the turn", len(feedWith(t, feed, parent(transcript.OutcomeCompleted)).Warnings), 1)
	equal(t, "warnings again", len(feedWith(t, feed, parent(transcript.OutcomeCompleted)).Warnings), 0)
}

func TestStatus(t *testing.T) {
	yesterday := session("old").wait(-13*hour).prompt("old").billed("old", transcript.Usage{Output: 1000})
	morning := session("morning").wait(-3*hour).prompt("morning").billed("morning", transcript.Usage{Output: 100})
	busy := outputs("busy", 1).prompt("more").call("big", 2000, 10).tool("t", transcript.BucketAgent, "helper", 10)
	child := busy.subagent("child").billed("child", transcript.Usage{Output: 20})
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

func TestTodayIsLocal(t *testing.T) {
	priced := options(t)
	priced.Location = time.FixedZone("east", 12*60*60)
	s := session("a").wait(-1).billed("before", transcript.Usage{Output: 1}).wait(1).billed("midnight", transcript.Usage{Output: 2})
	ledger := analyze.New(sources(s), priced)
	equal(t, "the day before", ledger.Today(noon-1).Cost, outputRate)
	equal(t, "the day", ledger.Today(noon).Cost, 2*outputRate)
}

func BenchmarkFeedAppend(b *testing.B) {
	counts := slices.Repeat([]int64{1}, 50_000)
	versions := [2]*script{outputs("a", counts...), outputs("a", append(counts, 2)...)}
	feed := follow(b, analyze.Filter{}, versions[0])
	for i := 1; b.Loop(); i++ {
		feedWith(b, feed, versions[i%2])
	}
}
