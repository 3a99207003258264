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
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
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
		"sessions":         sum(v.Sessions(analyze.All).List(), func(r analyze.Session) transcript.Money { return r.Cost }),
		"turns":            sum(v.Turns(analyze.All).List(), func(r analyze.Turn) transcript.Money { return r.Cost }),
		"calls":            sum(v.Calls(analyze.All).List(), func(r analyze.Call) transcript.Money { return r.Cost }),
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

func TestEverySplitAddsUpToTheBill(t *testing.T) {
	o := script.Options(t)
	rapid.Check(t, func(t *rapid.T) {
		l := ledger.New(script.DrawSources(t), o)
		for _, filter := range []analyze.Filter{{}, {Since: noon + 20*hour}, where("model", "one"), where("bucket", "bash"), where("bucket", "context")} {
			v, err := analyze.Select(l, filter)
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

func reportsOf(l *ledger.Ledger) reports {
	v, _ := analyze.Select(l, analyze.Filter{})
	return reports{
		v.Totals(), v.Sessions(analyze.All).List(), v.Turns(analyze.All).List(), v.Calls(analyze.All).List(), v.Tools(), v.Context(), v.Results(analyze.All, "").List(), v.Subagents(analyze.All).List(),
		v.Cache(analyze.All).Misses.List(), v.Findings(),
	}
}

// stored returns a ledger that reads its transcripts anew for each pass, as one from a history does.
func stored(transcripts []*transcript.Transcript, o ledger.Options) *ledger.Ledger {
	all := transcript.Family{Read: func() []*transcript.Transcript { return transcripts }}
	for _, t := range transcripts {
		all.Add(new(transcript.OutlineOf(t.Threads)))
	}
	return ledger.Open([]transcript.Family{all}, func() []transcript.Source { return nil }, o)
}

func TestTopRowsAreTheFirstOfAllRows(t *testing.T) {
	o := script.Options(t)
	rapid.Check(t, func(t *rapid.T) {
		v, _ := analyze.Select(ledger.New(script.DrawSources(t), o), analyze.Filter{})
		top := rapid.IntRange(1, 60).Draw(t, "top")
		checkTop(t, top, v.Sessions)
		checkTop(t, top, v.Turns)
		checkTop(t, top, v.Calls)
		checkTop(t, top, v.CallsByCost)
		checkTop(t, top, func(top int) analyze.Rows[analyze.Result] { return v.Results(top, "") })
		checkTop(t, top, func(top int) analyze.Rows[analyze.Miss] { return v.Cache(top).Misses })
		checkTop(t, top, func(top int) analyze.Rows[analyze.Subagent] { return v.Subagents(top).Rows })
	})
}

func checkTop[R any](t *rapid.T, top int, list func(top int) analyze.Rows[R]) {
	got, all := list(top), list(analyze.All)
	if want := all.Top[:min(top, len(all.Top))]; got.Count != len(all.Top) || !reflect.DeepEqual(got.Top, want) {
		t.Fatalf("the top %d of %d are\n%+v\nwant those of %d:\n%+v", top, got.Count, got.Top, len(all.Top), want)
	}
}

func TestTimelinesWithNoPolicyAreTheBill(t *testing.T) {
	o := script.Options(t)
	rapid.Check(t, func(t *rapid.T) {
		v, _ := analyze.Select(ledger.New(script.DrawSources(t), o), analyze.Filter{})
		var sum transcript.Money
		for p := range v.Families() {
			steps := make([]int, len(p.Family.Entries))
			for _, line := range p.Timelines() {
				for step := range line {
					if step.Own {
						sum, steps[step.Entry] = sum+step.Cost(), steps[step.Entry]+1
					}
				}
			}
			if slices.ContainsFunc(steps, func(count int) bool { return count != 1 }) {
				t.Fatalf("the entries have %v steps, want one each", steps)
			}
		}
		if bill := v.Totals().Cost; sum != bill {
			t.Fatalf("the steps cost %v, and the bill is %v", sum, bill)
		}
	})
}

func TestOrderCopiesWorkersAndUpdatesChangeNothing(t *testing.T) {
	o := script.Options(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rapid.Check(t, func(t *rapid.T) {
		originals := script.DrawSources(t)
		want := reportsOf(ledger.New(originals, o))

		again := slices.Clone(originals)
		for _, original := range originals {
			if rapid.Bool().Draw(t, "copied") {
				again = append(again, &transcript.Transcript{Path: "z/" + original.Path, Threads: original.Threads})
			}
		}
		again = rapid.Permutation(again).Draw(t, "order")
		runtime.GOMAXPROCS(rapid.IntRange(1, 4).Draw(t, "workers"))
		stepwise := ledger.NewLive(nil, o)
		for i := range again {
			stepwise.Update(again[i : i+1])
			stepwise.Update(again[i/2 : i/2+1])
		}
		for name, l := range map[string]*ledger.Ledger{"at once": ledger.New(again, o), "step by step": stepwise.Ledger(), "stored": stored(again, o)} {
			if got := reportsOf(l); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s:\n got %+v\nwant %+v", name, got, want)
			}
		}
	})
}

// BenchmarkOneSession shows that ten times the calls take about ten times as long.
func BenchmarkOneSession(b *testing.B) {
	for _, calls := range []int{10_000, 100_000} {
		s := script.Session("s")
		for i := range calls {
			if id := fmt.Sprint(i); i%8 == 0 {
				s.Prompt(id).Call(id, s.Cached+120, 20)
			} else {
				s.Bash(id, 400).Call(id, s.Cached+140, 20)
			}
		}
		input, o := script.Sources(s), script.Options(b)
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			for b.Loop() {
				v, _ := analyze.Select(ledger.New(input, o), analyze.Filter{})
				v.Totals()
				v.Tools()
				v.Findings()
			}
		})
	}
}
