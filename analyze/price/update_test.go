package price_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/analyze/price/internal/sheet"
)

var today = time.Date(2040, 1, 2, 0, 0, 0, 0, time.UTC)

// published has the shape of genai-prices' data, with invented prices.
const published = `[
{"id": "aws", "models": [
  {"id": "regional.anthropic.claude-opus-4-7", "prices": {"input_mtok": 9, "output_mtok": 9}},
  {"id": "gpt-6.2-sol", "prices": {"input_mtok": 9, "output_mtok": 9}},
  {"id": "open-weights", "prices": {"input_mtok": 1, "output_mtok": 1}},
  {"id": "nova-9", "prices": {"input_mtok": 1, "output_mtok": 3}}]},
{"id": "groq", "models": [{"id": "open-weights", "prices": {"input_mtok": 2, "output_mtok": 2}}]},
{"id": "anthropic", "name": "Anthropic", "models": [
  {"id": "claude-opus-4-8", "match": {"starts_with": "claude-opus-4-8"}, "prices": {"input_mtok": 10, "output_mtok": 50}},
  {"id": "claude-sonnet-4-0", "prices": {"input_mtok": 3, "output_mtok": 15}},
  {"id": "claude-opus-5", "prices": {"input_mtok": 0, "output_mtok": 0}},
  {"id": "claude-sonnet-4-5", "prices": [
    {"prices": {"input_mtok": {"base": 3, "tiers": [{"start": 200000, "price": 6}]}, "output_mtok": {"base": 15, "tiers": [{"start": 200000, "price": 22.5}]}}},
    {"constraint": {"start_date": "2027-01-01"}, "prices": {"input_mtok": 3, "output_mtok": 15}}]}]},
{"id": "openai", "models": [
  {"id": "gpt-5.6-luna", "prices": {"input_mtok": 0.1, "output_mtok": 0.6}},
  {"id": "text-embedding-9", "prices": {"input_mtok": 0.1}},
  {"id": "gpt-7", "match": {"or": [{"equals": "gpt-7-codex"}, {"regex": "^(?!x)gpt-7"}]},
   "prices": {"input_mtok": 2, "output_mtok": 8, "cache_read_mtok": 0.2, "web_searches_kcount": 20},
   "price_variants": [{"when": {"service_tier": "priority"}, "constraint": {"start_date": "2039-01-01"}, "prices": {"input_mtok": 6}}]}]},
{"id": "deepseek", "models": [{"id": "deepseek-v9", "prices": [
  {"prices": {"input_mtok": 1, "output_mtok": 2}},
  {"constraint": {"start_time": "01:00:00Z", "end_time": "04:00:00Z"}, "prices": {"input_mtok": 2, "output_mtok": 4}}]}]}
]`

func update(t *testing.T, text string, previous []byte) price.File {
	t.Helper()
	stored, _, err := price.Update(file(text), previous, today)
	if err != nil {
		t.Fatal(err)
	}
	return price.File{Name: "stored", Data: stored}
}

func TestUpdateIsLaidOverTheTable(t *testing.T) {
	table := load(t, price.Options{Update: update(t, published, nil)})
	for r, want := range map[request]rates{
		{model: "claude-opus-4-8", tier: "fast", region: "us"}:                     opus.times(2 * 2.2),
		{model: "claude-sonnet-4", prompt: 300_000}:                                longSonnet,
		{model: "claude-sonnet-4-5", prompt: 300_000, time: "2026-12-31 00:00:00"}: longSonnet,
		{model: "claude-sonnet-4-5", prompt: 300_000, time: "2027-01-01 00:00:00"}: sonnet,
		{model: "claude-opus-5"}:                                                   opus,
		{model: "us.anthropic.claude-opus-4-7"}:                                    opus.times(1.1),
		{model: "gpt-5.6-luna", time: "2026-07-01 00:00:00"}:                       oldLuna,
		{model: "gpt-5.6-luna"}:                                                    oldLuna.times(0.1),
		{model: "gpt-6.2-sol"}:                                                     {2, 10, 0.1, 2.5, 2.5},
		{model: "gpt-7-codex", tier: "fast", time: "2027-01-01 00:00:00"}:          {6, 24, 0.6, 7.5, 7.5},
		{model: "nova-9"}: {1, 3, 1, 1, 1},
	} {
		expectRates(t, table, r, want)
	}
	for _, id := range []string{"open-weights", "text-embedding-9", "gpt-7-mini", "claude-opus-4-8-mini"} {
		if table.Tariff(id, "", "") != nil {
			t.Errorf("%s has a price", id)
		}
	}
	listed := table.Models()
	for _, id := range load(t, price.Options{}).Models() {
		if !slices.Contains(listed, id) {
			t.Errorf("%s is gone", id)
		}
	}
	if doubtOf(t, table, request{model: "deepseek-v9"}) == "" {
		t.Error("a price that varies with the hour is not an estimate")
	}
	if got := table.Cards("gpt-7")[0].Search; got != dollars(0.02) || !table.Date().Equal(today) {
		t.Errorf("a search costs %v as of %v", got, table.Date())
	}
}

func TestUpdateKeepsModelsOfTheOneBefore(t *testing.T) {
	second := update(t, `{"nova-9": {"input": 2, "output": 2}}`, update(t, published, nil).Data)
	table := load(t, price.Options{Update: second})
	expectRates(t, table, request{model: "nova-9"}, rates{2, 2, 2, 2, 2})
	expectRates(t, table, request{model: "gpt-7"}, rates{2, 8, 0.2, 2.5, 2.5})
}

func TestAnOldUpdateYieldsToANewerRelease(t *testing.T) {
	past := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	model := sheet.Model{Card: sheet.Card{Input: new(1.0), Output: new(1.0)}}
	stored, err := sheet.Sheet{"claude-opus-5": model, "rare": model}.Write(sheet.Edition{Date: past, Over: past})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range []price.File{{Data: stored}, update(t, shapes["JSON"], stored)} {
		table := load(t, price.Options{Update: f})
		expectRates(t, table, request{model: "claude-opus-5"}, opus)
		expectRates(t, table, request{model: "rare"}, rates{1, 1, 1, 1, 1})
	}
}

func TestAnUpdateInFormat1Opens(t *testing.T) {
	const stored = "# convo prices, format 1, checksum b8f8db39\n# date 2026-12-25 over 2026-12-11\n" +
		`"nova-9" = {cards = [{input = 1.0, output = 3.0}], fast = 2.0}` + "\n"
	for _, text := range []string{stored, strings.ReplaceAll(stored, "\n", "\r\n")} {
		expectRates(t, load(t, price.Options{Update: file(text)}), request{model: "nova-9", tier: "fast"}, rates{2, 6, 2, 2, 2})
	}
}

func TestBadDownloadsAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "null", "[]", "{}", "[{}]", "[1]", "<html>Not found</html>", `{"error": "rate limit"}`,
		published[:len(published)/2],
		strings.Replace(published, `"input_mtok": 10`, `"input_mtok": -10`, 1),
		strings.Replace(published, `"input_mtok": 10`, `"input_mtok": "ten"`, 1),
		strings.Replace(published, `"input_mtok": 10`, `"input_mtok": 1e300`, 1),
		strings.Replace(published, "2027-01-01", "soon", 1),
	} {
		if _, _, err := price.Update(file(text), nil, today); err == nil {
			t.Errorf("%.60q is accepted", text)
		}
	}
}

func TestADamagedUpdateIsNoticed(t *testing.T) {
	whole := update(t, published, nil).Data
	for name, data := range map[string][]byte{
		"empty":   {},
		"cut":     whole[:bytes.LastIndex(whole, []byte("\n\""))+1],
		"changed": bytes.Replace(whole, []byte("10.0"), []byte("19.0"), 1),
		"newer":   bytes.Replace(whole, []byte("format 1"), []byte("format 2"), 1),
	} {
		_, err := price.Load(price.Options{Update: price.File{Name: "stored", Data: data}})
		if err == nil || !strings.HasPrefix(err.Error(), "stored: ") || !strings.Contains(err.Error(), "convo prices update") {
			t.Errorf("%s: got %v", name, err)
		}
		load(t, price.Options{Update: update(t, published, data)})
	}
}
