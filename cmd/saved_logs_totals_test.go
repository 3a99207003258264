package cmd

import (
	"fmt"
	"strings"
	"testing"

	"github.com/goccy/go-json"
)

// flatPrices make a token cost a micro-dollar.
const flatPrices = "[prices.flat]\ninput = 1\noutput = 1\ncache_read = 1\n"

// resultOf is a result whose running total and last turn hold so many input tokens.
func resultOf(total, lastTurn int) string {
	return fmt.Sprintf(`{"type":"result","subtype":"success","session_id":"s","uuid":"r%d","usage":{"input_tokens":%d},"modelUsage":{"flat":{"inputTokens":%d}}}`+"\n",
		total, lastTurn, total)
}

func statsOfLogs(t *testing.T, logs []string, args ...string) logAnswer {
	t.Helper()
	args = append([]string{"stats", "--prices", saveAs(t, "prices.toml", flatPrices)}, args...)
	for _, log := range logs {
		args = append(args, saveAs(t, "run.jsonl", log))
	}
	return decodeAnswer[logAnswer](t, Env{}, args...)
}

func TestResultsOfOneSessionInSeveralFiles(t *testing.T) {
	first, resumed, restarted := resultOf(100, 100), resultOf(130, 30), resultOf(120, 120)
	for name, test := range map[string]struct {
		logs   []string
		tokens int64
	}{
		"a total that runs on":               {[]string{first, resumed}, 130},
		"one that begins anew":               {[]string{first, restarted}, 100 + 120},
		"copies":                             {[]string{first, restarted, first, restarted}, 100 + 120},
		"beside the two in one":              {[]string{first, restarted, first + restarted}, 100 + 120},
		"a longer run beside the two in one": {[]string{restarted + resultOf(150, 30), first + restarted + resultOf(150, 30)}, 100 + 150},
		"beside a longer stream":             {[]string{first, resumed, first + resumed + resultOf(135, 5)}, 135},
	} {
		t.Run(name, func(t *testing.T) {
			got := statsOfLogs(t, test.logs)
			got.wantWhole(t, test.tokens, json.Number(strings.TrimRight(fmt.Sprintf("0.%06d", test.tokens), "0")))
		})
	}
}

func TestResultUnderAnAliasOfItsModel(t *testing.T) {
	log := readText(t, claudeLog)
	aliased := strings.Replace(log, `"modelUsage":{"claude-opus-5-6"`, `"modelUsage":{"team-default"`, 1)
	if aliased == log {
		t.Fatal("the log names another model")
	}
	for _, beside := range [][]string{nil, {claudeTranscript}} {
		got := statsOfLogs(t, []string{aliased}, beside...)
		got.wantWhole(t, claudeLogTokens, claudeLogCost)
	}
}

func TestResultOfAnotherPricedModelIsNoAlias(t *testing.T) {
	earlier := callLine("s", "a", 1)
	before := statsOfLogs(t, []string{earlier}).Totals.Tokens.Total
	if got := statsOfLogs(t, []string{earlier, resultOf(9_000_000, 9_000_000)}).Totals.Tokens.Total; before == 0 || got != before+9_000_000 {
		t.Errorf("%d tokens, want 9,000,000 more than %d", got, before)
	}
}

func TestFilteredExportHidesNothingOfAWholeResult(t *testing.T) {
	for _, source := range []string{claudeTranscript, claudeLog} {
		part := succeed(t, Env{}, "export", source, "--until", firstCallTime(t))
		got := statsOfLogs(t, []string{part, shapesOfLog(t, claudeLog).result})
		got.wantWhole(t, claudeLogTokens, claudeLogCost)
	}
}

func firstCallTime(t *testing.T) string {
	t.Helper()
	return decodeAnswer[struct{ Rows []struct{ Time string } }](t, Env{}, "calls", claudeTranscript).Rows[0].Time
}

func TestResultAloneIsPricedAtItsSpeedAndRegion(t *testing.T) {
	result := shapesOfLog(t, claudeLog).result
	// Fast mode doubles this model's rates, and a pinned region adds a tenth.
	for cost, change := range map[json.Number][2]string{
		"0.2377508":  {`"speed":"standard"`, `"speed":"fast"`},
		"0.13076294": {`"inference_geo":""`, `"inference_geo":"us"`},
	} {
		log := strings.Replace(result, change[0], change[1], 1)
		for _, source := range []string{log, succeed(t, Env{Stdin: strings.NewReader(log)}, "export", "-")} {
			got := statsOfLogs(t, []string{source})
			got.wantWhole(t, claudeLogTokens, cost)
		}
	}
}

func TestResultThatStatesOnlyItsCost(t *testing.T) {
	got := statsOfLogs(t, []string{`{"type":"result","subtype":"success","session_id":"s","total_cost_usd":7.5}`}, "--assume-model", "flat")
	got.wantWhole(t, 0, "7.5")
}

func TestCodexRunsThatLeaveNoUsage(t *testing.T) {
	const (
		start  = `{"type":"thread.started","thread_id":"t"}` + "\n" + `{"type":"turn.started"}` + "\n"
		end    = `{"type":"turn.completed","usage":{"input_tokens":100,"cached_input_tokens":0}}` + "\n"
		failed = `{"type":"turn.failed","error":{"message":"status 500"}}` + "\n"
	)
	ran := func(command string) string {
		return `{"type":"item.completed","item":{"id":"item_0","type":"command_execution","command":"` + command + `"}}` + "\n"
	}
	whole := start + ran("ls") + ran("make") + end
	for name, test := range map[string]struct {
		logs  []string
		short bool
	}{
		"a cut copy":                 {[]string{whole, start + ran("ls")}, false},
		"a later run that is cut":    {[]string{whole, start + ran("go")}, true},
		"a failure after some work":  {[]string{whole + start + ran("go") + failed}, true},
		"a failure before any":       {[]string{whole + start + failed}, false},
		"a failure that was resumed": {[]string{start + ran("go") + failed + whole}, false},
	} {
		got := statsOfLogs(t, test.logs, "--assume-model", "flat")
		if got.Totals.Tokens.Total != 100 || got.Totals.LowerBound != test.short || (len(got.Warnings) > 0) != test.short {
			t.Errorf("%s: got %+v, want 100 tokens with lower_bound %t", name, got, test.short)
		}
	}
}

func TestFilterKeepsTheToolsOfALoggedTurn(t *testing.T) {
	count := func(filter ...string) int {
		return len(decodeAnswer[struct{ Rows []json.RawMessage }](t, Env{}, append([]string{"results", codexLog}, filter...)...).Rows)
	}
	if all := count(); all == 0 || count("--agent", "codex") != all || count("--agent", "pi") != 0 {
		t.Errorf("%d tools, %d of Codex and %d of pi", all, count("--agent", "codex"), count("--agent", "pi"))
	}
}

func TestExportNamesALocalModelWithoutItsFolder(t *testing.T) {
	log := strings.ReplaceAll(readText(t, claudeLog), "claude-opus-5-6", "/home/dev/models/small.gguf")
	got := succeed(t, Env{Stdin: strings.NewReader(log)}, "export", "-")
	if strings.Contains(got, "/home/dev") || !strings.Contains(got, `"model":"small.gguf"`) {
		t.Error("the export has the model's folder, or lacks its name")
	}
}
