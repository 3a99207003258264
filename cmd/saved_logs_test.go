package cmd

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
)

// The logs of recorded runs, and the transcript of the first. The figures are from their ledgers.
const (
	claudeLog        = casesFolder + "/claude-stdout-tools/home/run.jsonl"
	claudeTranscript = casesFolder + "/claude-tools/home"
	claudeLogCost    = "0.1188754"
	claudeLogTokens  = 18 + 737 + 83517 + 17472
	subagentsLog     = casesFolder + "/claude-stdout-subagents/home/run.jsonl"
	codexLog         = casesFolder + "/codex-exec-json/home/run.jsonl"
	codexLogTokens   = 9641 + 216 + 56695
)

// logShapes are the ways in which one run of Claude Code is saved, whole and cut short.
type logShapes struct{ stream, result, array, cutStream, cutArray string }

func shapesOfLog(t *testing.T, path string) logShapes {
	t.Helper()
	array := func(events []string) string {
		var indented bytes.Buffer
		if err := json.Indent(&indented, []byte("["+strings.Join(events, ",")+"]"), "", "  "); err != nil {
			t.Fatal(err)
		}
		return indented.String()
	}
	stream := readText(t, path)
	events := strings.Split(strings.TrimSpace(stream), "\n")
	var result string
	cut := slices.DeleteFunc(slices.Clone(events), func(event string) bool {
		isResult := strings.Contains(event, `"type":"result"`)
		if isResult {
			result = event
		}
		return isResult
	})
	return logShapes{stream, result, array(events), strings.Join(cut, "\n") + "\n", array(cut)}
}

type logAnswer struct {
	Totals struct {
		Sessions, Calls int
		Tokens          struct{ Total int64 }
		Cost            json.Number `json:"cost_usd"`
		Unlogged        json.Number `json:"unlogged_usd"`
		LowerBound      bool        `json:"lower_bound"`
	}
	Warnings []struct{ Kind string }
}

func (a *logAnswer) wantWhole(t *testing.T, tokens int64, cost json.Number) {
	t.Helper()
	if got := a.Totals; got.Sessions != 1 || got.Tokens.Total != tokens || got.Cost != cost || got.Unlogged != "0" || got.LowerBound || len(a.Warnings) > 0 {
		t.Errorf("got %+v, want one whole session of %d tokens and $%s", *a, tokens, cost)
	}
}

// readBothWays returns the stats of a log, as a file and on stdin.
func readBothWays(t *testing.T, log string, args ...string) []logAnswer {
	t.Helper()
	return []logAnswer{
		decodeAnswer[logAnswer](t, Env{}, append([]string{"stats", saveAs(t, "log.txt", log)}, args...)...),
		decodeAnswer[logAnswer](t, Env{Stdin: strings.NewReader(log)}, append([]string{"stats", "-"}, args...)...),
	}
}

func TestSavedLogsInEveryShape(t *testing.T) {
	tools, subagents := shapesOfLog(t, claudeLog), shapesOfLog(t, subagentsLog)
	for shape, logs := range map[string][2]string{
		"stream": {tools.stream, subagents.stream}, "result": {tools.result, subagents.result}, "array": {tools.array, subagents.array},
	} {
		t.Run(shape, func(t *testing.T) {
			for _, answer := range readBothWays(t, logs[0]) {
				answer.wantWhole(t, claudeLogTokens, claudeLogCost)
			}
			for _, answer := range readBothWays(t, logs[1]) {
				answer.wantWhole(t, 36+399+77013+48527, "0.224977435")
			}
		})
	}
	t.Run("codex", func(t *testing.T) {
		prices := saveAs(t, "prices.toml", "[prices.\"flat\"]\ninput = 1\noutput = 1\ncache_read = 1\n")
		for _, answer := range readBothWays(t, readText(t, codexLog), "--prices", prices, "--assume-model", "flat") {
			answer.wantWhole(t, codexLogTokens, "0.066552")
		}
	})
}

func TestSavedLogsOfOneRunCountOnce(t *testing.T) {
	shapes := shapesOfLog(t, claudeLog)
	result, array, cut := saveAs(t, "result.json", shapes.result), saveAs(t, "array.json", shapes.array), saveAs(t, "cut.jsonl", shapes.cutStream)
	for name, paths := range map[string][]string{
		"stream and result":      {claudeLog, result},
		"array and stream":       {array, claudeLog},
		"stdin and array":        {"-", array},
		"stream and transcript":  {claudeLog, claudeTranscript},
		"result and transcript":  {result, claudeTranscript},
		"cut log and result":     {cut, result},
		"cut log and transcript": {cut, claudeTranscript},
		"all":                    {cut, result, array, claudeLog, claudeTranscript},
	} {
		t.Run(name, func(t *testing.T) {
			answer := decodeAnswer[logAnswer](t, Env{Stdin: strings.NewReader(shapes.stream)}, append([]string{"check", "--max-cost", claudeLogCost}, paths...)...)
			answer.wantWhole(t, claudeLogTokens, claudeLogCost)
			if answer.Totals.Calls != 6 {
				t.Errorf("%d calls, want the 6 of the fuller source", answer.Totals.Calls)
			}
		})
	}
}

func TestSavedLogsWithoutTheirResult(t *testing.T) {
	shapes, codex := shapesOfLog(t, claudeLog), readText(t, codexLog)
	for name, log := range map[string]string{
		"stream": shapes.cutStream, "array": shapes.cutArray, "codex": codex[:strings.LastIndex(codex, `{"type":"turn.completed"`)],
	} {
		for _, got := range readBothWays(t, log, "--assume-model", "gpt-5.5") {
			if tokens := got.Totals.Tokens.Total; !got.Totals.LowerBound || tokens == 0 || tokens >= claudeLogTokens ||
				len(got.Warnings) != 1 || got.Warnings[0].Kind != "no_result" {
				t.Errorf("%s: got %+v, want a lower bound with a no_result warning", name, got)
			}
		}
	}
}
