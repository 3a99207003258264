package price_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

func file(text string) price.File { return price.File{Name: "mine", Data: []byte(text)} }

func overriding(text string) price.Options { return price.Options{Overrides: []price.File{file(text)}} }

var shapes = map[string]string{
	"TOML":        "[prices.\"my-1.5\"]\ninput = 3\noutput = 15\ncache_read = 0.3\ncache_write = 3.75\n",
	"bare TOML":   "[\"my-1.5\"]\ninput = 3\noutput = 15\ncache_read = 0.3\ncache_write_5m = 3.75\n",
	"JSON":        "{\"prices\": {\n\"my-1.5\": {\"input\": 3, \"output\": 15, \"cache_read\": 0.3, \"cache_write\": 3.75}}}\n",
	"bare JSON":   `{"my-1.5": {"input": 3, "output": 15, "cache_read": 0.3, "cache_write": 3.75}}`,
	"listing":     `{"schema": 1, "rows": [{"model": "my-1.5", "from": null, "input": 1.5, "output": 7.5, "cache_read": 0.15, "cache_write_5m": 1.875, "discount": 0.5}]}`,
	"genai array": `[{"id": "acme", "models": [{"id": "my", "match": {"equals": "my-1.5"}, "prices": {"input_mtok": 3, "output_mtok": 15, "cache_read_mtok": 0.3, "cache_write_mtok": 3.75}}]}]`,
	"genai map":   `{"_meta": {}, "my-1.5": {"provider": "openai", "prices": {"input_mtok": 3, "output_mtok": 15, "cache_read_mtok": 0.3, "cache_write_mtok": 3.75}}}`,
	"LiteLLM":     `{"my-1.5": {"input_cost_per_token": 3e-6, "output_cost_per_token": 1.5e-5, "cache_read_input_token_cost": 3e-7, "cache_creation_input_token_cost": 3.75e-6}}`,
	"pi-ai":       `{"my-1.5": {"cost": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}}}`,
}

func TestEveryShapeInEveryEncoding(t *testing.T) {
	for name, text := range shapes {
		t.Run(name, func(t *testing.T) {
			crlf := strings.ReplaceAll(text, "\n", "\r\n")
			little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
			big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
			for _, saved := range []string{text, "\ufeff" + crlf, little, big} {
				expectRates(t, load(t, overriding(saved)), request{model: "my-1.5"}, rates{3, 15, 0.3, 3.75, 3.75})
			}
		})
	}
}

func TestWhatAnOverrideLeavesOut(t *testing.T) {
	table := load(t, overriding(`
[prices]
plain = { input = 2, output = 8 }
free = { input = 0, output = 0 }
claude-opus-9 = { input = 4, output = 20 }
claude-opus-4-8 = { input = 10 }
claude-sonnet-4-5 = { input = 6, output = 30 }
"us.anthropic.claude-opus-4-7" = { output = 30 }
"gpt-5.5" = { from = 2026-11-01, output = 20 }
"gpt-5.6-luna" = { input = 2, output = 12 }
gpt-4o = { input = 1 }
house = { alias = "claude-opus-5", fast = 3 }

[prices.stepped]
input = 1
output = 2
cards = [{ above = 1000, input = 3 }, { from = "2026-06-01", output = 4 }]
`))
	for r, want := range map[request]rates{
		{model: "plain"}:         {2, 8, 2, 2, 2},
		{model: "free"}:          {},
		{model: "claude-opus-9"}: {4, 20, 4, 5, 8},
		{model: "claude-opus-4-8@default", tier: "fast"}:              {20, 50, 2, 25, 40},
		{model: "claude-sonnet-4-5", prompt: 300_000}:                 longSonnet.times(2),
		{model: "us.anthropic.claude-opus-4-7"}:                       {5, 30, 0.5, 6.25, 10},
		{model: "claude-opus-4-7"}:                                    opus,
		{model: "gpt-5.5", time: "2026-10-31 23:59:59"}:               gpt55,
		{model: "gpt-5.5", time: "2026-11-01 00:00:00"}:               {5, 20, 0.5, 5, 5},
		{model: "gpt-5.6-luna", time: "2026-07-01 00:00:00"}:          oldLuna.times(2),
		{model: "gpt-5.6-luna"}:                                       oldLuna.times(2),
		{model: "gpt-4o-2024-05-13"}:                                  {5, 15, 5, 5, 5},
		{model: "house", tier: "fast"}:                                opus.times(3),
		{model: "stepped", time: "2026-05-01 00:00:00", prompt: 1001}: {3, 2, 3, 3, 3},
		{model: "stepped"}:                                            {1, 4, 1, 1, 1},
	} {
		expectRates(t, table, r, want)
	}
}

func TestLaterLayersWinAndTheDiscountCoversAll(t *testing.T) {
	table := load(t, price.Options{
		Config:    file("roots = ['x']\n[history]\nexcerpts = false\n[prices.m]\ninput = 2\noutput = 4"),
		Overrides: []price.File{file("prices.m.output = 6"), file("prices.m.output = 8")},
		Discount:  0.25,
	})
	expectRates(t, table, request{model: "m"}, rates{2, 8, 2, 2, 2}.times(0.75))
	expectRates(t, table, request{model: "claude-opus-5"}, opus.times(0.75))
	if got := table.Tariff("m", "", "").Cost(0, &transcript.Usage{}, 0, 4).Fees; got != dollars(0.03) {
		t.Errorf("four searches cost %v", got)
	}
	for _, discount := range []float64{-0.1, 1, 15} {
		if _, err := price.Load(price.Options{Discount: discount}); err == nil {
			t.Errorf("a discount of %v is accepted", discount)
		}
	}
}

func TestFaultsNameFileLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"[prices.m]\ninput = 1\nreply = 2":                               `mine:3: unknown key "reply"`,
		"[prices]\n\nm = { input = 1, output = 2, cached = 1 }":          `mine:3: unknown key "cached"`,
		"[prices.m]\ncards = [\n{ input = 1, abov = 2 }]":                `mine:3: unknown key "abov"`,
		"colour = 1\n[prices.m]\ninput = 1\noutput = 2":                  `mine:1: unknown key "colour"`,
		"[prices.gpt-5.5]\ninput = 1":                                    `mine:1: unknown key "5"; an id with a dot needs quotes`,
		"# m = 1\n[prices.m]\ninput = 1\noutput = -2":                    `mine:4: "m": output is -2`,
		"[prices.a]\ninput = 1\n[prices.m]\ninput = 3e-6":                `mine:4: "m": input is 3e-06; a rate is in dollars per million`,
		"[prices.m]\ninput = 1e9":                                        `mine:2: "m": input is 1e+09`,
		"[prices.m]\ninput = nan":                                        `mine:2: "m": input is NaN`,
		"[prices.m]\nfast = 0":                                           `mine:2: "m": fast is 0`,
		"[prices.m]\nsearch = 10":                                        `mine:2: "m": search is 10; the fee is in dollars per search`,
		"[prices.m]\ninput = \"$3\"":                                     `mine:2: "input" has the wrong kind of value`,
		"[prices.m]\nfrom = 2026-13-01":                                  `mine:2: `,
		"[prices.m]\ninput = = 1":                                        `mine:2: `,
		"\n[prices.m]\ninput = 1":                                        `mine:2: "m": a model that is not in the table needs both input and output`,
		"[prices.m]\ninput = 1\ncards = [{ input = 2 }]":                 `mine:3: "m": cards has two entries`,
		"[prices.M]\ninput = 1\n[prices.m]\ninput = 2":                   `mine:3: "m": is the same model as "M"`,
		"{\"m\": {\n\"input\": 1,\n\"reply\": 2}}":                       `mine:3: unknown key "reply"`,
		"{\"m\": {\n\"input\": 1,\n\"output\": -2}}":                     `mine:3: "m": output is -2`,
		"{\n\"m\": {\"input\": \"3\"}}":                                  `mine:2: "m": expected an object`,
		"{\"m\": {\n\"input\": 1,\n\"output\": 2,,}\n}":                  `mine:3: not valid JSON`,
		"{\"m\": {\n\"input\": 1":                                        `mine:2: not valid JSON`,
		"{\"m\": {\"input\": 1, \"output\": 2}}\n{}":                     `mine:2: not valid JSON`,
		`{"m": {"input": 1, "output": null}}`:                            `needs both input and output`,
		`{"m": {"input_cost_per_token": 1, "output_cost_per_token": 1}}`: `input is 1e+06`,
		"":   "mine: holds no prices",
		"{}": "mine: holds no prices",
		"[]": "mine: holds no prices",
	} {
		if _, err := price.Load(overriding(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestConfigPricesAreCheckedToo(t *testing.T) {
	for _, text := range []string{
		"roots = []\n[prices.m]\nreply = 1",
		"roots = []\n[prices]\nm = { reply = 1 }",
		"roots = []\n[prices.m]\ncards = [{ reply = 1 }]",
		"roots = []\n\nprices = { m = { reply = 1 } }",
	} {
		if _, err := price.Load(price.Options{Config: file(text)}); err == nil || !strings.Contains(err.Error(), `mine:3: unknown key "reply"`) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzPriceFile(f *testing.F) {
	for _, text := range shapes {
		f.Add(text)
	}
	f.Add(published)
	f.Fuzz(func(t *testing.T, text string) {
		options := overriding(text)
		if stored, _, err := price.Update(file(text), nil, today); err == nil {
			options.Update.Data = stored
			load(t, price.Options{Update: options.Update})
		}
		table, err := price.Load(options)
		if err != nil {
			return
		}
		for _, id := range []string{"my-1.5", "my", "claude-opus-4-8", "gpt-7"} {
			if tariff := table.Tariff(id, "fast", "us"); tariff != nil && tariff.Cost(0, &transcript.Usage{Input: 1e11}, 1e6, 1).Total() < 0 {
				t.Errorf("%s has a negative cost", id)
			}
		}
	})
}
