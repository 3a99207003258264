package price_test

import (
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

func doubtOf(t *testing.T, table *price.Table, r request) string {
	t.Helper()
	tariff := table.Tariff(r.model, r.tier, r.region)
	if tariff == nil {
		t.Fatalf("%+v has no price", r)
	}
	return string(tariff.Doubt(r.at(t), &transcript.Usage{Input: 1, CacheRead: 1}, r.prompt))
}

// expectDoubts takes a part of each reason, or "" for an exact price.
func expectDoubts(t *testing.T, table *price.Table, cases map[request]string) {
	t.Helper()
	for r, want := range cases {
		if got := doubtOf(t, table, r); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%+v: the doubt is %q, want %q", r, got, want)
		}
	}
}

func TestAGuessedPriceIsAnEstimate(t *testing.T) {
	table := load(t, price.Options{})
	expectDoubts(t, table, map[request]string{
		{model: "codex-auto-review"}:                                    "no published price",
		{model: "kimi-for-coding"}:                                      "no published price",
		{model: "gpt-6.1-sol", tier: "ultrafast"}:                       "service tier",
		{model: "gpt-5.5", tier: "warp"}:                                "service tier",
		{model: "kimi-k3", tier: "priority"}:                            "service tier",
		{model: "gpt-6-astra", tier: "ultrafast"}:                       "",
		{model: "claude-sonnet-5", tier: "fast"}:                        "",
		{model: "gpt-5.5", tier: "priority", prompt: 272_000}:           "",
		{model: "gpt-5.5-fast", prompt: 272_001}:                        "long prompts",
		{model: "gpt-6-sol", tier: "fast", prompt: 272_001}:             "",
		{model: "qwen3-max"}:                                            "cache reads",
		{model: "glm-4.5"}:                                              "",
		{model: "claude-sonnet-5-5", time: "2026-09-29 23:59:59"}:       "",
		{model: "claude-sonnet-5-5", time: "2026-09-30 00:00:00"}:       "cache reads",
		{model: "claude-sonnet-5-5", time: "2026-10-14 00:00:00"}:       "",
		{model: "anthropic.claude-opus-4-8"}:                            "region",
		{model: "claude-opus-4-8@default"}:                              "region",
		{model: "claude-opus-4-8", region: "unlogged"}:                  "region",
		{model: "claude-opus-4-1", region: "unlogged"}:                  "",
		{model: "global.anthropic.claude-opus-4-8", region: "unlogged"}: "",
		{model: "eu.anthropic.claude-opus-4-8", region: "unlogged"}:     "",
		{model: "openai.gpt-5.5"}:                                       "",
		{model: "us.zai.glm-5.3"}:                                       "Bedrock",
	})
	if got := table.Tariff("qwen3-max", "", "").Doubt(0, &transcript.Usage{Input: 1}, 0); got != "" {
		t.Errorf("a call that read no cache has the doubt %q", got)
	}
}

func TestWhatAnUpdateLeavesOpenIsAnEstimate(t *testing.T) {
	const list = `{"claude-opus-9": {"input": 4, "output": 20, "cache_read": 0.2}, "nova-9": {"input": 1, "output": 3},
		"gpt-5.6-luna": {"input": 0.1, "output": 0.6}, "claude-opus-5": {"input": 5, "output": 25}}`
	stored := update(t, list, nil)
	table := load(t, price.Options{Update: stored})
	expectRates(t, table, request{model: "claude-opus-9", tier: "fast"}, rates{8, 40, 0.4, 10, 16})
	expectDoubts(t, table, map[request]string{
		{model: "claude-opus-9"}:                              "",
		{model: "claude-opus-9", tier: "fast"}:                "service tier",
		{model: "claude-opus-9-fast"}:                         "service tier",
		{model: "nova-9"}:                                     "cache reads",
		{model: "claude-opus-5", time: "2026-09-01 00:00:00"}: "",
		{model: "gpt-5.6-luna", time: "2026-07-01 00:00:00"}:  "",
		{model: "gpt-5.6-luna", time: "2026-09-01 00:00:00"}:  "",
		{model: "gpt-5.6-luna", time: "2039-09-01 00:00:00"}:  "changed its price",
		{model: "gpt-5.6-luna", time: "2041-01-01 00:00:00"}:  "",
	})
	own := file(`{"nova-9": {"cache_read": 1}, "gpt-5.6-luna": {"input": 0.1}, "claude-opus-9": {"fast": 3}}`)
	expectDoubts(t, load(t, price.Options{Update: stored, Overrides: []price.File{own}}), map[request]string{
		{model: "nova-9"}: "", {model: "gpt-5.6-luna", time: "2039-09-01 00:00:00"}: "", {model: "claude-opus-9", tier: "fast"}: "",
	})
}

func TestAnUndatedChangeLeavesKnownPricesAlone(t *testing.T) {
	table := load(t, price.Options{Update: update(t, `{"claude-opus-4-8": {"input": 10, "output": 50}}`, nil)})
	known := load(t, price.Options{}).Date()
	for at, want := range map[time.Time]rates{
		known.AddDate(0, -3, 0):               opus,
		known.Add(24*time.Hour - time.Second): opus,
		known.Add(24 * time.Hour):             opus.times(2),
	} {
		expectRates(t, table, request{model: "claude-opus-4-8", time: at.Format(time.DateTime)}, want)
	}
}
