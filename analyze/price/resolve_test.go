package price_test

import (
	"strings"
	"testing"

	"github.com/convo/convo/analyze/price"
)

func TestSpellings(t *testing.T) {
	table := load(t, price.Options{})
	for want, ids := range map[string][]string{
		"claude-opus-4-5": {
			"claude-opus-4-5-20251101", "anthropic.claude-opus-4-5-20251101-v1:0", "claude-opus-4-5@20251101",
			"anthropic/claude-opus-4.5", "openrouter/anthropic/claude-opus-4.5", "au.anthropic.claude-opus-4-5-20251101-v1:0[1m]",
			"arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-opus-4-5-20251101-v1:0",
		},
		"claude-opus-4-6":    {"anthropic--claude-4.6-opus", "anthropic.claude-opus-4-6-v1", "Claude-Opus-4-6"},
		"claude-opus-4-8":    {"claude-opus-4-8@default", "anthropic.claude-opus-4-8"},
		"claude-opus-4":      {"claude-opus-4-0", "claude-4-opus-20250514", "claude-opus-4-20250514"},
		"claude-3-7-sonnet":  {"claude-3-7-sonnet-20250219", "claude-3-7-sonnet-latest", "claude-sonnet-3.7"},
		"claude-haiku-4-5":   {"claude-haiku-4.5"},
		"claude-fable-5":     {"claude-fable-5[1m]"},
		"gpt-5.5":            {"gpt-5.5-2026-04-23", "gpt-5-5"},
		"gpt-6.1-sol":        {"openai/gpt-6.1-sol"},
		"gpt-5.6-sol":        {"gpt-5.6", "openai/gpt-5.6"},
		"gpt-5.1-codex":      {"gpt-5.1-codex"},
		"gpt-5.1-codex-mini": {"gpt-5.1-codex-mini"},
		"gpt-4o-2024-05-13":  {"openai/gpt-4o-2024-05-13"},
		"codex-auto-review":  {"codex-auto-review"},
		"claude-opus-4-7":    {"claude-opus-4-7-thinking-medium", "claude-4.7-opus-high-thinking"},
		"gpt-5.1-codex-max":  {"gpt-5.1-codex-max-xhigh", "gpt-5.1-codex-max-extra-high"},
	} {
		for _, id := range ids {
			if got := table.Canonical(id); got != want || table.Tariff(id, "", "") == nil {
				t.Errorf("%s is taken for %s, want %s with a price", id, got, want)
			}
		}
	}
}

func TestUnknownModelsHaveNoPrice(t *testing.T) {
	table := load(t, price.Options{})
	for _, id := range []string{
		"", "claude-", "<synthetic>", "sonnet", "claude-opus-4-9", "claude-opus-4-10", "claude-opus-5-6-turbo",
		"claude-mythos-preview", "gpt-5.5-nano", "gpt-5.1-codex-ultra", "ollama/deepseek-r1",
		"arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3",
	} {
		if table.Tariff(id, "", "") != nil || table.Canonical(id) != id {
			t.Errorf("%q is taken for %q", id, table.Canonical(id))
		}
	}
}

func TestEveryListedModelIsFoundAndCostsSomething(t *testing.T) {
	table := load(t, price.Options{})
	if len(table.Models()) < 300 {
		t.Fatalf("only %d models", len(table.Models()))
	}
	for _, id := range table.Models() {
		for _, c := range table.Cards(id) {
			if min(c.Input, c.Output, c.CacheRead, c.CacheWrite5m, c.CacheWrite1h, c.Search) <= 0 {
				t.Errorf("%s has a free rate: %+v", id, c)
			}
		}
	}
}

func TestAliases(t *testing.T) {
	const arn = "arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/a1b2c3"
	table := load(t, price.Options{Aliases: map[string]string{
		arn: "eu.anthropic.claude-opus-4-8", "work": "smart", "smart": "gpt-5.6",
		"codex-auto-review": "gpt-5.5", "claude-opus-4-5": "us.anthropic.claude-opus-4-5",
	}})
	expectRates(t, table, request{model: arn}, opus.times(1.1))
	expectRates(t, table, request{model: "work"}, sol)
	expectRates(t, table, request{model: "codex-auto-review"}, gpt55)
	expectRates(t, table, request{model: "claude-opus-4-5-20251101"}, opus.times(1.1))
	if got := table.Canonical("work"); got != "gpt-5.6-sol" {
		t.Errorf("work is taken for %s", got)
	}
	for _, loop := range []map[string]string{{"a": "b", "b": "a"}, {"gpt-5.6-sol": "gpt-5.6"}} {
		if _, err := price.Load(price.Options{Aliases: loop}); err == nil || !strings.Contains(err.Error(), "leads back") {
			t.Errorf("%v: got %v", loop, err)
		}
	}
}

func TestDecoratedIDs(t *testing.T) {
	table := load(t, price.Options{})
	k26 := rates{0.95, 4, 0.16, 0.95, 0.95}
	for r, want := range map[request]rates{
		{model: "gpt-5.5-fast"}:                              gpt55.times(2.5),
		{model: "openai/gpt-5.5-fast", tier: "priority"}:     gpt55.times(2.5),
		{model: "gpt-5.5-flex"}:                              gpt55.times(0.5),
		{model: "openai/gpt-5.5:batch"}:                      gpt55.times(0.5),
		{model: "gpt-5.6-fast"}:                              sol.times(2),
		{model: "gpt-5.6-sol-pro"}:                           sol,
		{model: "gpt-5.6-fast", time: "2026-08-01 00:00:00"}: {10, 60, 1, 12.5, 12.5},
		{model: "anthropic/claude-opus-4.6-fast"}:            opus.times(6),
		{model: "claude-opus-4-8-fast", tier: "standard"}:    opus.times(2),
		{model: "openai.gpt-5.5"}:                            gpt55.times(1.1),
		{model: "us.openai.gpt-5.5", region: "us"}:           gpt55.times(1.1),
		{model: "global.openai.gpt-5.5"}:                     gpt55,
		{model: "openai-gpt-5.5"}:                            gpt55,
		{model: "ca.anthropic.claude-opus-4-8"}:              opus.times(1.1),
		{model: "in.anthropic.claude-opus-5"}:                opus.times(1.1),
		{model: "us-gov.anthropic.claude-opus-4-8"}:          opus.times(1.2),
		{model: "us-gov.anthropic.claude-3-7-sonnet-v1:0"}:   sonnet.times(1.2),
		{model: "k2p6"}:                                      k26,
		{model: "kimi-for-coding/k2p6"}:                      k26,
		{model: "glm-4.5-air"}:                               {0.2, 1.1, 0.03, 0.2, 0.2},

		{model: "claude-sonnet-5-5", time: "2026-09-29 10:00:00"}: {2, 10, 0.2, 2.5, 4},
	} {
		expectRates(t, table, r, want)
	}
	for _, id := range []string{"grok-4.7-fast", "gpt-5.1-pro", "gpt-9-fast"} {
		if table.Tariff(id, "", "") != nil {
			t.Errorf("%s has a price", id)
		}
	}
}

func TestRatesGivenForADecoratedIDHoldItsPremium(t *testing.T) {
	own := file(`{"gpt-5.5-fast": {"input": 10, "output": 60}, "openai.gpt-5.5": {"input": 10, "output": 60}}`)
	table := load(t, price.Options{Overrides: []price.File{own}})
	for _, r := range []request{{model: "gpt-5.5-fast"}, {model: "gpt-5.5-fast", tier: "priority"}, {model: "openai.gpt-5.5"}} {
		expectRates(t, table, r, gpt55.times(2))
	}
	expectRates(t, table, request{model: "gpt-5.5"}, gpt55)
}
