package advice_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/advice"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline/lever"
	"github.com/convo/convo/parse/transcript"
)

const (
	input   = script.InputRate
	read    = script.ReadRate
	write   = script.Write5mRate
	write1h = script.Write1hRate
	output  = script.OutputRate
)

// parseSet reads flags such as "compact-at 120k", one to a string.
func parseSet(flags ...string) (lever.Set, error) {
	var levers []lever.Lever
	for _, text := range flags {
		name, value, _ := strings.Cut(text, " ")
		all := lever.Flags()
		l, err := all[slices.IndexFunc(all, func(f lever.Flag) bool { return f.Name == name })].Parse(value, []string{"test", "other"})
		if err != nil {
			return lever.Set{}, err
		}
		levers = append(levers, l)
	}
	return lever.NewSet(levers...)
}

func viewOf(t testing.TB, scripts ...*script.Script) *analyze.View {
	t.Helper()
	v, err := analyze.Select(ledger.New(script.Sources(scripts...), script.Options(t)), analyze.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func whatIf(v *analyze.View, client transcript.Client, flags ...string) (advice.Replay, error) {
	set, err := parseSet(flags...)
	if err != nil {
		return advice.Replay{}, err
	}
	return advice.WhatIf(v, advice.Clients{"test": client}, set, "session")
}

// growing has a first prompt of 10,000 tokens, of which 100 were typed. Each later call adds a result of 10,000.
func growing(calls int) *script.Script {
	s := script.Session("s").Prompt("go").Call("c0", 10_000, 0)
	for i := 1; i < calls; i++ {
		s.Bash(fmt.Sprint("t", i), 36_000).Call(fmt.Sprint("c", i), s.Cached+10_000, 0)
	}
	return s
}

func TestEachLeverSavesWhatArithmeticSays(t *testing.T) {
	summarises := transcript.Client{Compaction: transcript.CompactionRule{SummaryTokens: 1000, KeepsPrompts: true}}
	keepsLast := transcript.Client{Compaction: transcript.CompactionRule{SummaryTokens: 1000, KeepsLastExchange: true, InstructionTokens: 500}}
	previews := transcript.Client{Caps: []transcript.ResultCap{{Buckets: []transcript.Bucket{transcript.BucketBash}, BytesPerToken: 4, Replaces: true, NoticeBytes: 360}}}
	paused := func(pause transcript.Time, second transcript.Usage) *script.Script {
		return growing(2).Wait(pause).Prompt("again").Billed("c2", second)
	}
	hit, miss := transcript.Usage{CacheRead: 20_000, CacheWrite5m: 100}, transcript.Usage{CacheWrite5m: 20_100}
	carrying := func(part transcript.Part, label string) *script.Script {
		return script.Session("s").Arrive(part, label, 4320, transcript.Fixed).Prompt("go").Call("c0", 10_000, 0).Prompt("again").Call("c1", 10_100, 0)
	}
	longLived := script.Session("s").Prompt("go").Billed("c0", transcript.Usage{CacheWrite1h: 10_000}).
		Wait(10*script.Minute).Prompt("again").Billed("c1", transcript.Usage{CacheRead: 10_000, CacheWrite1h: 100})

	for name, c := range map[string]struct {
		script *script.Script
		client transcript.Client
		flags  []string
		saving transcript.Money
	}{
		"a plain cap, written once and read once": {growing(2).Prompt("again").Call("c2", 20_100, 0), transcript.Client{}, []string{"cap-results 1k"}, 9000 * (write + read)},
		"a cap that leaves a preview":             {growing(2), previews, []string{"cap-results 1k"}, 9900 * write},
		"a cap in bytes that is not reached":      {growing(2), previews, []string{"cap-results 9k"}, 0},
		"a miss stays a miss at the new size":     {paused(script.Hour, miss), transcript.Client{}, []string{"cap-results 1k"}, 9000 * 2 * write},
		"the agent's own value wins":              {growing(2), transcript.Client{}, []string{"cap-results 1k", "cap-results 4k@test"}, 6000 * write},

		"an hour outlives a pause":          {paused(10*script.Minute, miss), transcript.Client{}, []string{"cache-ttl 1h"}, 40_100*write - 20_100*write1h - 20_000*read},
		"an hour does not outlive two":      {paused(2*script.Hour, miss), transcript.Client{}, []string{"cache-ttl 1h"}, 40_100 * (write - write1h)},
		"five minutes make a hit a miss":    {longLived, transcript.Client{}, []string{"cache-ttl 5m"}, 10_100*write1h + 10_000*read - 20_100*write},
		"a server of 1,200 tokens":          {carrying(transcript.PartToolDefinitions, "crm"), transcript.Client{}, []string{"drop mcp:crm"}, 1200 * (write + read)},
		"a hook's prose is a sixth less":    {carrying(transcript.PartInjected, "hook:Start"), transcript.Client{}, []string{"drop hook:Start"}, 1000 * (write + read)},
		"a file of which a quarter stays":   {carrying(transcript.PartInstructions, "docs/RULES.md"), transcript.Client{}, []string{"trim RULES.md=25"}, 750 * (write + read)},
		"a fresh start reads only the head": {paused(script.Minute, hit), transcript.Client{}, []string{"fresh-turns"}, 10_100 * read},
		"a fresh start after a miss":        {paused(2*script.Hour, miss), transcript.Client{}, []string{"fresh-after 1h"}, 10_100 * write},
		"a pause that is too short":         {paused(script.Minute, hit), transcript.Client{}, []string{"fresh-after 1h"}, 0},

		// The fourth call, of 40,000 tokens, becomes the one that writes the summary. The work then goes
		// on from 11,000 tokens, of which the 9,900 of the head are cached, and the fifth call reads those 11,000.
		"a compaction of everything": {growing(5), summarises, []string{"compact-at 35k"}, 29_000*read - 1000*output - 9900*read - 1100*write},
		// The third prompt is sent again, with its newest 10,000 tokens and 500 more uncached. The fourth
		// call then has the head, the summary and the last result, 20,900 tokens, which the fifth reads.
		"a compaction that keeps the last exchange": {growing(5), keepsLast, []string{"compact-at 35k"},
			(30_000+40_000-20_000-9900-20_900)*read - 1000*write - 10_500*input - 1000*output},
		"a limit that is never reached": {growing(5), summarises, []string{"compact-at 50k"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := whatIf(viewOf(t, c.script), c.client, c.flags...)
			if err != nil || got.Saving.Likely != c.saving {
				t.Errorf("saving %d, error %v; want %d", got.Saving.Likely, err, c.saving)
			}
		})
	}
}

// compacted grows to 40,000 tokens, is summarised in 1,000 by a logged call, and makes two more calls.
func compacted(trigger transcript.Trigger) *script.Script {
	s := growing(4).Call("summary", 40_000, 1000)
	s.Last().Purpose = transcript.PurposeCompaction
	s.Compact(s.Here(), 3600).Compactions[0].Trigger = trigger
	s.Billed("c4", transcript.Usage{CacheRead: 9900, CacheWrite5m: 1000})
	return s.Bash("t5", 3600).Call("c5", 11_900, 0)
}

func TestARealCompactionGoesOnlyIfItWouldNotHaveFired(t *testing.T) {
	for _, c := range []struct {
		trigger     transcript.Trigger
		flag        string
		compactions int
		saving      transcript.Money
	}{
		// The summary's call goes, and the two calls after it each read 40,000 tokens.
		{transcript.TriggerAuto, "compact-at 100k", 0, 1000*output + 1000*write + (40_000+9900+10_900-80_000)*read},
		{transcript.TriggerManual, "compact-at 100k", 1, 0},
		// Three results shrink by 9,000 each, and the two calls after the summary each read 13,000 tokens.
		{transcript.TriggerAuto, "cap-results 1k", 0, 27_000*(write+read) + 1000*output + 1000*write + (40_000+9900+10_900-26_000)*read},
		// Each shrinks by 100, which leaves the prompt about as full.
		{transcript.TriggerAuto, "cap-results 9900", 1, 300*write + 600*read},
	} {
		got, err := whatIf(viewOf(t, compacted(c.trigger)), transcript.Client{}, c.flag)
		if err != nil || got.Compactions != c.compactions || got.Saving.Likely != c.saving {
			t.Errorf("%v, %s: %d compactions and a saving of %d, error %v; want %d and %d", c.trigger, c.flag, got.Compactions, got.Saving.Likely, err, c.compactions, c.saving)
		}
	}
}

func TestALimitBeyondTheWindowChangesNothing(t *testing.T) {
	// The conversation was compacted at 40,000 tokens. That is the client's ceiling only in a window of 45,000.
	for window, compactions := range map[int64]int{45_000: 1, 200_000: 0} {
		client := transcript.Client{Compaction: transcript.CompactionRule{UsualWindow: window, Reserve: 6000}}
		got, err := whatIf(viewOf(t, compacted(transcript.TriggerAuto)), client, "compact-at 100k")
		if err != nil || got.Compactions != compactions || (got.Saving.Likely == 0) != (compactions == 1) {
			t.Errorf("window %d: %d compactions and a saving of %d, error %v", window, got.Compactions, got.Saving.Likely, err)
		}
	}
}

func TestTheRangeHalvesAndDoublesTheSummary(t *testing.T) {
	got, err := whatIf(viewOf(t, growing(5)), transcript.Client{Compaction: transcript.CompactionRule{SummaryTokens: 1000}}, "compact-at 35k")
	// A token of the summary is written out, written to the cache, and read once.
	const perToken = output + write + read
	if s := got.Saving; err != nil || s.Likely-s.Low != 1000*perToken || s.High-s.Likely != 500*perToken {
		t.Errorf("got %+v, error %v", s, err)
	}
}

func TestModelsAndTiersArePricedAnew(t *testing.T) {
	// A million tokens of output cost $20 on Opus 5.6, twice that in fast mode, and $10 on Sonnet 5.6, which has none.
	const opus, sonnet, million = "claude-opus-5-6", "claude-sonnet-5-6", 1_000_000
	s := script.Session("s")
	s.Setting = transcript.Setting{Model: opus, Tier: "fast"}
	s.Prompt("go").Billed("c0", transcript.Usage{Output: million}).Tool("t", transcript.BucketAgent, "helper", 0)
	child := s.Spawn("child")
	child.Setting = s.Setting
	child.Billed("c1", transcript.Usage{Output: million})
	v := viewOf(t, s, child)
	for want, flags := range map[transcript.Money][]string{
		40: {"standard-tier"},
		20: {"swap-model " + opus + "=" + sonnet},
		50: {"subagent-model " + sonnet},
		30: {"subagent-model " + sonnet, "standard-tier @test"},
	} {
		if got, err := whatIf(v, transcript.Client{}, flags...); err != nil || got.Spend.Cost != want*transcript.Dollar {
			t.Errorf("%v: $%v, error %v; want $%d", flags, got.Spend.Cost, err, want)
		}
	}
}

func TestCoarseUsageIsCarriedOver(t *testing.T) {
	s := growing(2).Billed("sum", transcript.Usage{Input: 500_000})
	s.Last().Grain = transcript.GrainTurn
	got, err := whatIf(viewOf(t, s), transcript.Client{}, "cap-results 1k")
	if err != nil || got.NotReplayed != 500_000*input || got.Saving.Likely != 9000*write {
		t.Errorf("not replayed %d, saving %d, error %v", got.NotReplayed, got.Saving.Likely, err)
	}
}

func TestAMistakeListsWhatWouldWork(t *testing.T) {
	s := script.Session("s").Arrive(transcript.PartToolDefinitions, "crm", 360, transcript.Fixed).
		Arrive(transcript.PartInstructions, "RULES.md", 360, 0).Prompt("go").Call("c0", 10_000, 0)
	v := viewOf(t, s)
	for flags, want := range map[string]string{
		"compact-at 120":                  "120k",
		"compact-at 1,5k":                 "120k",
		"cap-results 4k@nobody":           "test, other",
		"cap-results 4k@other":            "they have test",
		"cap-results 4k|cap-results 5k":   "contradict",
		"cache-ttl 2h":                    "5m or 1h",
		"drop crm":                        "mcp:NAME",
		"drop mcp:cmr":                    "they have mcp:crm",
		"trim RULES.md=120":               "0 to 100",
		"trim CLAUDE.md=50":               "they have RULES.md",
		"swap-model two=one":              "they have one",
		"swap-model one=sonnet":           "claude-sonnet-5-6",
		"subagent-model no-such-model-99": "convo prices",
		"fresh-after soon":                "30m",
	} {
		if _, err := whatIf(v, transcript.Client{}, strings.Split(flags, "|")...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v; want one with %q", flags, err, want)
		}
	}
}

func drawView(t *rapid.T, options ledger.Options) *analyze.View {
	filter := rapid.SampledFrom([]analyze.Filter{
		{}, {Since: script.Noon + 20*script.Hour}, {Where: []analyze.Condition{{Dimension: "bucket", Value: "bash"}}},
	}).Draw(t, "filter")
	v, err := analyze.Select(ledger.New(script.DrawSources(t), options), filter)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestAReplayWithoutLeversIsTheBill(t *testing.T) {
	options := script.Options(t)
	rapid.Check(t, func(t *rapid.T) {
		v := drawView(t, options)
		got, err := whatIf(v, transcript.Client{})
		if bill := v.Totals(); err != nil || got.Spend != bill.Spend || got.Before.Total() != bill.Cost || got.Saving != (advice.Saving{}) {
			t.Fatalf("got %+v, error %v; the bill is %+v", got, err, bill.Spend)
		}
	})
}

func TestRowsAddUpWhateverTheOrderOfFlags(t *testing.T) {
	options := script.Options(t)
	flags := []string{
		"compact-at 6k", "cap-results 300", "cache-ttl 1h", "standard-tier", "subagent-model gpt-5.5", "fresh-turns", "fresh-after 10h",
		"swap-model one=claude-haiku-5-5", "swap-model claude-haiku-5-5=one", "trim label=30", "drop mcp:label", "drop skill:label",
	}
	rapid.Check(t, func(t *rapid.T) {
		v := drawView(t, options)
		client := transcript.Client{Compaction: transcript.CompactionRule{SummaryTokens: 200, KeepsLastExchange: rapid.Bool().Draw(t, "keeps")}}
		chosen := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
			_, err := whatIf(v, client, flag)
			return err != nil || rapid.Bool().Draw(t, "left out")
		})
		want, _ := whatIf(v, client, chosen...)
		set, _ := parseSet(rapid.Permutation(chosen).Draw(t, "order")...)
		by := rapid.SampledFrom([]string{"session", "bucket", "model", "day"}).Draw(t, "by")
		got, err := advice.WhatIf(v, advice.Clients{"test": client}, set, by)
		if err != nil || got.Spend != want.Spend || got.Saving != want.Saving {
			t.Fatalf("%v: got %+v, error %v; in another order %+v", set.Args(), got.Saving, err, want.Saving)
		}
		var before, after transcript.Money
		for _, row := range got.Rows {
			before, after = before+row.Cost, after+row.WhatIf
		}
		u := got.Spend.Tokens
		if before != got.Bill.Cost || after != got.Spend.Cost || got.After.Total() != after || min(u.Input, u.CacheRead, u.CacheWrite5m, u.CacheWrite1h) < 0 {
			t.Fatalf("%v: rows add up to %v and %v, in %+v", set.Args(), before, after, got)
		}
	})
}
