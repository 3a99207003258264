package price_test

import (
	"math"
	"math/big"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

func load(t testing.TB, o price.Options) *price.Table {
	t.Helper()
	table, err := price.Load(o)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// A request names the circumstances of a call. An empty time is unknown.
type request struct {
	model, tier, region, time string
	prompt                    int64
}

func (r request) at(t *testing.T) transcript.Time {
	t.Helper()
	if r.time == "" {
		return 0
	}
	moment, err := time.Parse(time.DateTime, r.time)
	if err != nil {
		t.Fatal(err)
	}
	return transcript.Time(moment.UnixMilli())
}

// rates are dollars for a million tokens of input, output, cache read, 5-minute write and 1-hour write.
type rates [5]float64

func (r rates) times(by float64) rates {
	for i := range r {
		r[i] *= by
	}
	return r
}

func dollars(amount float64) transcript.Money { return transcript.Money(math.Round(amount * 1e9)) }

func expectRates(t *testing.T, table *price.Table, r request, want rates) {
	t.Helper()
	tariff := table.Tariff(r.model, r.tier, r.region)
	if tariff == nil {
		t.Errorf("%+v has no price", r)
		return
	}
	million := transcript.Usage{Input: 1e6, Output: 1e6, CacheRead: 1e6, CacheWrite5m: 1e6, CacheWrite1h: 1e6, Reasoning: 5e5}
	got := tariff.Cost(r.at(t), &million, r.prompt, 0)
	cost := price.Cost{
		Input: dollars(want[0]), Output: dollars(want[1]), CacheRead: dollars(want[2]),
		CacheWrite5m: dollars(want[3]), CacheWrite1h: dollars(want[4]),
	}
	if got != cost {
		t.Errorf("%+v costs %+v, want %+v", r, got, cost)
	}
}

var (
	opus       = rates{5, 25, 0.5, 6.25, 10}
	sonnet     = rates{3, 15, 0.3, 3.75, 6}
	longSonnet = rates{6, 22.5, 0.6, 7.5, 12}
	gpt55      = rates{5, 30, 0.5, 5, 5}
	oldLuna    = rates{1, 6, 0.1, 1.25, 1.25}
	sol        = rates{4, 20, 0.4, 5, 5}
)

func TestClaudeListPrices(t *testing.T) {
	table := load(t, price.Options{})
	for _, m := range []struct {
		id                string
		input, read, fast float64
	}{
		{"fable-5-2", 8, 0.2, 2}, {"fable-5-1", 10, 0.25, 1}, {"fable-5", 10, 1, 1},
		{"mythos-5-2", 8, 0.2, 2}, {"mythos-5-1", 10, 0.25, 1}, {"mythos-5", 10, 1, 1},
		{"opus-5-6", 4, 0.2, 2}, {"opus-5-5", 4, 0.2, 2}, {"opus-5", 5, 0.5, 2},
		{"opus-4-8", 5, 0.5, 2}, {"opus-4-7", 5, 0.5, 6}, {"opus-4-6", 5, 0.5, 6},
		{"opus-4-5-20251101", 5, 0.5, 1}, {"opus-4-1-20250805", 15, 1.5, 1}, {"opus-4-20250514", 15, 1.5, 1},
		{"sonnet-5-6", 2, 0.1, 1}, {"sonnet-5-5", 2, 0.1, 1}, {"sonnet-5", 2, 0.2, 1},
		{"sonnet-4-6", 3, 0.3, 1}, {"sonnet-4-5-20250929", 3, 0.3, 1}, {"sonnet-4-20250514", 3, 0.3, 1},
		{"3-7-sonnet-20250219", 3, 0.3, 1}, {"3-5-sonnet-20241022", 3, 0.3, 1},
		{"haiku-5-5", 0.1, 0.01, 1}, {"haiku-4-5-20251001", 1, 0.1, 1}, {"3-5-haiku-20241022", 0.8, 0.08, 1},
	} {
		want := rates{m.input, m.input * 5, m.read, m.input * 1.25, m.input * 2}
		expectRates(t, table, request{model: "claude-" + m.id}, want)
		expectRates(t, table, request{model: "claude-" + m.id, tier: "fast"}, want.times(m.fast))
	}
}

func TestPricingRules(t *testing.T) {
	table := load(t, price.Options{})
	haiku := rates{0.1, 0.5, 0.01, 0.125, 0.2}
	for name, cases := range map[string]map[request]rates{
		"long prompts": {
			{model: "claude-sonnet-4-5", prompt: 200_000}: sonnet,
			{model: "claude-sonnet-4-5", prompt: 200_001}: longSonnet,
			{model: "claude-sonnet-4", prompt: 200_001}:   longSonnet,
			{model: "claude-3-7-sonnet", prompt: 200_001}: sonnet,
			{model: "claude-opus-4-8", prompt: 900_000}:   opus,
			{model: "claude-haiku-5-5", prompt: 100_000}:  haiku,
			{model: "claude-haiku-5-5", prompt: 100_001}:  haiku.times(5),
			{model: "gpt-5.5", prompt: 272_000}:           gpt55,
			{model: "gpt-5.5", prompt: 272_001}:           {10, 45, 1, 10, 10},
			{model: "gpt-5.4-mini", prompt: 300_000}:      {0.75, 4.5, 0.075, 0.75, 0.75},
			{model: "qwen3-coder-plus", prompt: 130_000}:  {3, 15, 0.3, 3, 3},
		},
		"dated changes": {
			{model: "claude-sonnet-4-6", prompt: 300_000, time: "2026-03-12 23:59:59"}: longSonnet,
			{model: "claude-sonnet-4-6", prompt: 300_000, time: "2026-03-13 00:00:00"}: sonnet,
			{model: "claude-opus-4-6", prompt: 300_000, time: "2026-02-10 12:00:00"}:   {10, 37.5, 1, 12.5, 20},
			{model: "claude-opus-4-6", prompt: 300_000}:                                opus,
			{model: "gpt-5.6-luna", time: "2026-07-29 23:59:59"}:                       oldLuna,
			{model: "gpt-5.6-luna", time: "2026-07-30 00:00:00"}:                       oldLuna.times(0.2),
			{model: "gpt-5.6-luna"}:                                 oldLuna.times(0.2),
			{model: "gpt-5.6-terra", time: "2026-07-29 00:00:00"}:   oldLuna.times(2.5),
			{model: "gpt-5.6-terra", time: "2026-07-30 00:00:00"}:   oldLuna.times(2),
			{model: "gpt-5.6", time: "2026-08-20 00:00:00"}:         oldLuna.times(5),
			{model: "gpt-5.6", time: "2026-08-21 00:00:00"}:         sol,
			{model: "o3", time: "2025-06-09 00:00:00"}:              {10, 40, 0.5, 10, 10},
			{model: "o3", time: "2025-06-10 00:00:00"}:              {2, 8, 0.5, 2, 2},
			{model: "claude-sonnet-5", time: "2026-10-01 00:00:00"}: {2, 10, 0.2, 2.5, 4},
		},
		"tiers": {
			{model: "gpt-5.5", tier: "priority", time: "2026-05-01 00:00:00"}:      gpt55.times(2.5),
			{model: "gpt-5.5", tier: "fast"}:                                       gpt55.times(2.5),
			{model: "gpt-5.5", tier: "default"}:                                    gpt55,
			{model: "gpt-5.5", tier: "flex"}:                                       gpt55.times(0.5),
			{model: "gpt-5.6-luna", tier: "priority", time: "2026-07-01 00:00:00"}: oldLuna.times(2),
			{model: "gpt-6.2-sol", tier: "priority", prompt: 300_000}:              {8, 30, 0.4, 10, 10},
			{model: "gpt-6-astra", tier: "ultrafast"}:                              {60, 300, 6, 75, 75},
			{model: "gpt-5-mini", tier: "priority"}:                                {0.45, 3.6, 0.045, 0.45, 0.45},
			{model: "gpt-5-nano", tier: "priority"}:                                {0.1, 0.8, 0.01, 0.1, 0.1},
			{model: "o4-mini", tier: "priority"}:                                   {2, 8, 0.5, 2, 2},
			{model: "claude-opus-4-8", tier: "batch"}:                              opus.times(0.5),
			{model: "claude-opus-4-8", tier: "priority"}:                           opus,
		},
		"regions": {
			{model: "claude-opus-4-8", tier: "fast", region: "us"}:                opus.times(2.2),
			{model: "claude-opus-4-8", tier: "standard", region: "not_available"}: opus,
			{model: "claude-opus-4-5", region: "us"}:                              opus,
			{model: "global.anthropic.claude-opus-4-5-20251101-v1:0"}:             opus,
			{model: "eu.anthropic.claude-opus-4-5-20251101-v1:0"}:                 opus.times(1.1),
			{model: "bedrock/jp.anthropic.claude-opus-4-8", tier: "fast"}:         opus.times(2.2),
			{model: "us.anthropic.claude-opus-4-8", region: "us"}:                 opus.times(1.1),
			{model: "us.anthropic.claude-sonnet-4-20250514-v1:0"}:                 sonnet,
			{model: "gpt-5.5", region: "eu"}:                                      gpt55.times(1.1),
		},
		"other makers": {
			{model: "moonshotai/kimi-k3"}:                      {3, 15, 0.3, 3, 3},
			{model: "glm-5.4"}:                                 {1.4, 4.4, 0.26, 1.4, 1.4},
			{model: "MiniMax-M2.7"}:                            {0.3, 1.2, 0.06, 0.375, 0.375},
			{model: "gemini-3.1-pro-preview", prompt: 200_001}: {4, 18, 0.4, 4, 4},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for r, want := range cases {
				expectRates(t, table, r, want)
			}
		})
	}
}

func TestSearchFeeIgnoresMultipliers(t *testing.T) {
	table := load(t, price.Options{})
	for _, model := range []string{"claude-opus-5-6", "claude-opus-4-6", "gpt-5.5", "gpt-6.3-astra"} {
		got := table.Tariff(model, "fast", "us").Cost(0, &transcript.Usage{}, 0, 1000)
		if got != (price.Cost{Fees: 10 * transcript.Dollar}) {
			t.Errorf("1,000 searches on %s cost %+v, want $10 in fees", model, got)
		}
	}
}

func TestTotalIsTheExactSumRoundedOnce(t *testing.T) {
	tariff := load(t, price.Options{Discount: 0.125}).Tariff("claude-haiku-5-5", "batch", "us")
	// 0.5 × 1.1 × 0.875 of the list rates, which are here in billionths of a dollar a token.
	share, list := big.NewRat(48125, 100000), [5]int64{100, 500, 10, 125, 200}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SliceOfN(rapid.Int64Range(0, 1e11), 5, 5).Draw(t, "tokens")
		got := tariff.Cost(0, &transcript.Usage{Input: n[0], Output: n[1], CacheRead: n[2], CacheWrite5m: n[3], CacheWrite1h: n[4]}, 0, 0)
		sum := new(big.Rat)
		for i, part := range []transcript.Money{got.Input, got.Output, got.CacheRead, got.CacheWrite5m, got.CacheWrite1h} {
			exact := new(big.Rat).Mul(share, big.NewRat(n[i]*list[i], 1))
			sum.Add(sum, exact)
			if off, _ := exact.Sub(exact, big.NewRat(int64(part), 1)).Float64(); math.Abs(off) >= 1 {
				t.Fatalf("part %d is off by %v", i, off)
			}
		}
		if total := big.NewInt(int64(got.Total())).String(); total != sum.FloatString(0) {
			t.Fatalf("total is %s, want %s", total, sum.FloatString(0))
		}
	})
}

func TestHugeCountsDoNotOverflow(t *testing.T) {
	tariff := load(t, price.Options{}).Tariff("o1-pro", "", "")
	if got := tariff.Cost(0, &transcript.Usage{Input: 1e11, Output: 1e11}, 0, 1e11).Total(); got != (15e6+60e6+1e9)*transcript.Dollar {
		t.Errorf("total is %v", got)
	}
	const most = math.MaxInt64
	usage := transcript.Usage{Input: most, Output: most, CacheRead: most, CacheWrite5m: most, CacheWrite1h: most}
	if got := tariff.Cost(0, &usage, most, most).Total(); got < 1e9*transcript.Dollar {
		t.Errorf("total wrapped round to %v", got)
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		load(b, price.Options{})
	}
}

func BenchmarkTariff(b *testing.B) {
	table := load(b, price.Options{})
	for b.Loop() {
		table.Tariff("claude-sonnet-4-5-20250929", "standard", "")
	}
}

func BenchmarkCost(b *testing.B) {
	tariff := load(b, price.Options{}).Tariff("gpt-5.6-sol", "priority", "")
	usage := transcript.Usage{Input: 900, CacheRead: 120_000, CacheWrite5m: 4000, Output: 700}
	b.ReportAllocs()
	for b.Loop() {
		tariff.Cost(1_798_000_000_000, &usage, usage.Prompt(), 0)
	}
}
