package analyze_test

import (
	"flag"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

// TestMain fixes the seed, so that every run tries the same cases. -rapid.seed=0 tries new ones.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func sum[T any](rows []T, cost func(T) transcript.Money) (total transcript.Money) {
	for _, row := range rows {
		if cost(row) < 0 {
			return -1
		}
		total += cost(row)
	}
	return total
}

// sumFaults names each split of a view that has a negative row or does not add up to its bill.
func sumFaults(v *analyze.View) []string {
	totals := v.Totals()
	byDay, _ := v.Group("day", "model")
	byBucket, _ := v.Group("bucket", "project")
	var activityLines, contextLines []analyze.Line
	_ = v.Itemise(nil, func(item *analyze.Item) error {
		activityLines, contextLines = append(activityLines, item.Activity...), append(contextLines, item.Context...)
		return nil
	})
	groupCost := func(g analyze.Group) transcript.Money { return g.Cost }
	sampleCost := func(s analyze.Sample) transcript.Money { return s.Cost }
	lineCost := func(l analyze.Line) transcript.Money { return l.Cost }
	sums := map[string]transcript.Money{
		"days":             sum(byDay, groupCost),
		"buckets":          sum(byBucket, groupCost),
		"sessions":         sum(all(v.Sessions()), func(r analyze.Session) transcript.Money { return r.Cost }),
		"turns":            sum(all(v.Turns()), func(r analyze.Turn) transcript.Money { return r.Cost }),
		"calls":            sum(all(v.Calls()), func(r analyze.Call) transcript.Money { return r.Cost }),
		"tools":            sum(v.Tools(), func(r analyze.Activity) transcript.Money { return r.Cost }),
		"context":          sum(v.Context(), func(r analyze.ContextShare) transcript.Money { return r.Cost }),
		"activity samples": sum(v.ActivitySamples(), sampleCost),
		"context samples":  sum(v.ContextSamples(), sampleCost),
		"activity lines":   sum(activityLines, lineCost),
		"context lines":    sum(contextLines, lineCost),
	}
	var faults []string
	for split, got := range sums {
		if got != totals.Cost {
			faults = append(faults, fmt.Sprintf("%s add up to %v, and the bill is %v", split, got, totals.Cost))
		}
	}
	var tokens int64
	for _, row := range v.Context() {
		tokens += row.CarriedTokens + row.OutputTokens
	}
	if tokens != totals.TotalTokens {
		faults = append(faults, fmt.Sprintf("the context holds %d tokens of %d", tokens, totals.TotalTokens))
	}
	return faults
}

// drawWork adds random steps to a script, with usage that need not fit the bytes at all.
func drawWork(t *rapid.T, s *script, others *[]*script) {
	count := func(most int64) int64 { return rapid.Int64Range(0, most).Draw(t, "count") }
	for step := range rapid.IntRange(1, 25).Draw(t, "steps") {
		id := fmt.Sprint(s.ID, "-", step)
		switch kind := count(11); {
		case kind == 0:
			s.wait(transcript.Time(count(30)+1) * hour).prompt(id)
		case kind == 1:
			s.arrive(transcript.Part(count(int64(transcript.PartReplies))), "label", int32(count(9000)), transcript.ArrivalFlags(count(7)))
		case kind == 2:
			s.compact(transcript.Mark{Calls: int32(count(int64(len(s.Calls)))), Arrivals: int32(count(int64(len(s.Arrivals))))}, 500)
		case kind == 3 && len(s.Turns) > 0:
			s.Rewinds = append(s.Rewinds, transcript.Rewind{At: s.Here(), To: s.Turns[count(int64(s.turn()))].At})
		case kind == 4 && len(*others) < 4:
			child := s.tool(id, transcript.BucketAgent, "helper", 50).subagent(id + "-child")
			*others = append(*others, child)
			drawWork(t, child, others)
		case kind == 5 && len(s.Tools) > 0 && count(1) == 0:
			s.clearResults(s.IDs.Get(s.Tools[count(int64(len(s.Tools)-1))].ID))
		case kind <= 6:
			s.tool(id, transcript.Bucket(count(int64(transcript.BucketWait))), "x", int32(count(20_000)))
		default:
			s.setting.Model = rapid.SampledFrom([]string{"one", "claude-haiku-5-5", "gpt-5.5", "mystery"}).Draw(t, "model")
			output := count(900)
			s.billed(id, transcript.Usage{Input: count(900), CacheRead: count(s.cached), CacheWrite5m: count(9000), CacheWrite1h: count(50), Output: output, Reasoning: count(output)})
			call := s.last()
			call.Searches, call.Stated, call.ReplyBytes, call.Flags = int32(count(1)), transcript.Money(count(1)*999), int32(count(3000)), transcript.CallFlags(count(15))
			call.Purpose, call.Grain = transcript.Purpose(max(0, count(12)-8)), transcript.Grain(max(0, count(20)-18))
			call.Context = int32(count(1) * count(call.Usage.Prompt()))
		}
	}
}

func drawSources(t *rapid.T) []*transcript.Transcript {
	var scripts []*script
	for i := range rapid.IntRange(1, 3).Draw(t, "sessions") {
		s := session(fmt.Sprint("s", i))
		if i > 0 && rapid.Bool().Draw(t, "forked") {
			s.wait(1000 * hour)
			s.Forked, s.ForkedFrom, s.Base = true, "s0", transcript.Base{Thread: "s0", Position: 10}
		}
		scripts = append(scripts, s)
		drawWork(t, s, &scripts)
	}
	return sources(scripts...)
}

func TestEverySplitAddsUpToTheBill(t *testing.T) {
	o := options(t)
	rapid.Check(t, func(t *rapid.T) {
		l := analyze.New(drawSources(t), o)
		for _, filter := range []analyze.Filter{{}, {Since: noon + 20*hour}, where("model", "one"), where("bucket", "bash"), where("bucket", "context")} {
			v, err := l.Select(filter)
			if faults := sumFaults(v); err != nil || faults != nil {
				t.Fatal(filter, err, faults)
			}
		}
	})
}

type reports struct {
	Totals    analyze.Totals
	Sessions  []analyze.Session
	Turns     []analyze.Turn
	Calls     []analyze.Call
	Tools     []analyze.Activity
	Context   []analyze.ContextShare
	Results   []analyze.Result
	Subagents []analyze.Subagent
	Misses    []analyze.Miss
	Findings  []analyze.Finding
}

func reportsOf(l *analyze.Ledger) reports {
	v, _ := l.Select(analyze.Filter{})
	return reports{
		v.Totals(), all(v.Sessions()), all(v.Turns()), all(v.Calls()), v.Tools(), v.Context(), all(v.Results()), all(v.Subagents()),
		all(v.Cache().Misses), v.Findings(),
	}
}

func TestOrderCopiesWorkersAndUpdatesChangeNothing(t *testing.T) {
	o := options(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rapid.Check(t, func(t *rapid.T) {
		originals := drawSources(t)
		want := reportsOf(analyze.New(originals, o))

		again := slices.Clone(originals)
		for _, original := range originals {
			if rapid.Bool().Draw(t, "copied") {
				again = append(again, &transcript.Transcript{Path: "z/" + original.Path, Threads: original.Threads})
			}
		}
		again = rapid.Permutation(again).Draw(t, "order")
		runtime.GOMAXPROCS(rapid.IntRange(1, 4).Draw(t, "workers"))
		stepwise := analyze.New(nil, o)
		for i := range again {
			stepwise.Update(again[i : i+1])
			stepwise.Update(again[i/2 : i/2+1])
		}
		for name, l := range map[string]*analyze.Ledger{"at once": analyze.New(again, o), "step by step": stepwise} {
			if got := reportsOf(l); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s:\n got %+v\nwant %+v", name, got, want)
			}
		}
	})
}

// BenchmarkOneSession shows that ten times the calls take about ten times as long.
func BenchmarkOneSession(b *testing.B) {
	for _, calls := range []int{10_000, 100_000} {
		s := session("s")
		for i := range calls {
			if id := fmt.Sprint(i); i%8 == 0 {
				s.prompt(id).call(id, s.cached+120, 20)
			} else {
				s.bash(id, 400).call(id, s.cached+140, 20)
			}
		}
		input, o := sources(s), options(b)
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			for b.Loop() {
				v, _ := analyze.New(input, o).Select(analyze.Filter{})
				v.Totals()
				v.Tools()
				v.Findings()
			}
		})
	}
}
