package cmd

import (
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"golang.org/x/text/encoding/unicode"
)

// checkInputs returns a replacer for the names that stand for files in a check's arguments.
func checkInputs(t *testing.T) *strings.Replacer {
	t.Helper()
	bill, shapes := writeBill(t), shapesOfLog(t, claudeLog)
	cut := saveAs(t, "cut.jsonl", shapes.cutStream)
	session := readText(t, filepath.Join(bill, "aaaaaaaa-2222.jsonl"))
	// The session's one call cost $8, and its client counted $1 more.
	unlogged := saveAs(t, "unlogged.jsonl", session+
		`{"type":"cost-state","sessionId":"aaaaaaaa-2222","totalCostUSD":9,"modelUsage":{"claude-opus-4-6":{"inputTokens":5,"outputTokens":359999,"costUSD":9}}}`+"\n")
	baseline := func(args ...string) string {
		return saveAs(t, "base.json", succeed(t, Env{}, append(args, "--json")...))
	}
	return strings.NewReplacer(
		"BILL", bill, "EIGHT", filepath.Join(bill, "aaaaaaaa-2222.jsonl"), "UNLOGGED", unlogged, "CODEX", codexLog, "CUT", cut,
		"FOLDER", t.TempDir(), "EMPTY", saveAs(t, "empty.jsonl", ""), "FOREIGN", saveAs(t, "other.json", `{"name":"x"}`),
		"DAMAGED", saveAs(t, "damaged.jsonl", `{"type":"assistant","message":{"usa`+"\n"+session),
		"NOISY", saveAs(t, "noisy.jsonl", strings.Replace(shapes.stream, "\n", "\nnpm warn deprecated\n", 1)),
		"TORN", saveAs(t, "torn.jsonl", shapes.result+"\n"+shapes.result[:200]+"\n"),
		"MEAN5", baseline("stats", bill, "--by", "project,day"), "MEAN9", baseline("check", unlogged, "--max-cost", "9"),
		"SHORT", baseline("stats", cut), "NOTHING", baseline("stats", t.TempDir()), "NOPRICE", baseline("stats", codexLog),
	)
}

func TestCheckExitCodes(t *testing.T) {
	inputs := checkInputs(t)
	for _, c := range []struct {
		args string
		code int
		says string
	}{
		{"BILL", 2, "no limit"},
		{"BILL --allow-incomplete", 2, "no limit"},
		{"BILL --max-cost five", 2, "such as 5"},
		{"BILL --max-tokens 1.5", 2, "2M"},
		{"BILL --max-increase 10", 2, "needs --baseline"},
		{"BILL --max-cost 20 --baseline MEAN5", 2, "--max-increase"},
		{"BILL --max-cost 20 --metric tokens", 2, "--max-tokens"},
		{"BILL --baseline MEAN5 --max-increase 1 --metric calls", 2, "cost or tokens"},
		{"FOLDER/absent --max-cost 20", 1, "absent"},

		{"BILL --max-cost $15.00", 0, ""},
		{"BILL --max-cost 14.999999999", 3, "by $0.000000001"},
		{"BILL --max-cost 0", 3, "by $15"},
		{"BILL --max-cost 7 --project shop", 0, ""},
		{"BILL --max-session-cost 8", 0, ""},
		{"BILL --max-cost 15 --max-session-cost 7.99", 3, "max_session_cost"},
		{"BILL --max-tokens 0.600016M", 0, ""},
		{"BILL --max-tokens 600_015", 3, "by 1 token"},
		{"UNLOGGED --max-cost 9 --max-session-cost 9", 0, ""},
		{"UNLOGGED --max-cost 8.5", 3, "by $0.5"},
		{"UNLOGGED --max-session-cost 8.5", 3, "by $0.5"},

		{"--max-cost 5", 4, "no usage"},
		{"FOLDER --max-tokens 0", 4, "no usage"},
		{"EMPTY --max-cost 5 --allow-incomplete", 4, "no usage"},
		{"- --max-cost 5", 4, "no usage"},
		{"BILL --max-cost 5 --project none", 4, "filter"},
		{"CODEX --max-cost 5", 4, "--assume-model"},
		{"CODEX --max-session-cost 5", 4, "--assume-model"},
		{"CODEX --max-cost 5 --assume-model gpt-5.5", 0, ""},
		{"CODEX --max-cost 5 --assume-model unheard-of", 4, "--prices"},
		{"CODEX --max-cost 5 --allow-incomplete", 0, ""},
		{"CODEX --max-tokens 1M", 0, ""},
		{"CODEX --max-cost 5 --max-tokens 1k", 3, "max_tokens"},
		{"CODEX BILL --max-cost 5", 3, "at least $10"},
		{"CUT --max-tokens 1M", 4, "whole log"},
		{"CUT --max-cost 0.01", 3, "at least"},
		{"CUT --max-cost 5 --allow-incomplete", 0, ""},
		{"DAMAGED --max-cost 20", 4, "damaged"},
		{"DAMAGED --max-cost 20 --allow-incomplete", 0, "damaged.jsonl:1"},
		{"TORN --max-cost 20", 4, "damaged"},
		{"BILL FOREIGN --max-cost 20", 4, "no transcript"},
		{"BILL EMPTY --max-cost 20", 4, "empty"},
		{"NOISY --max-cost 5", 0, "noisy.jsonl:2"},
		{"NOISY --max-cost 5 --strict", 1, "--strict"},
		{"CUT --max-cost 5 --strict", 1, "--strict"},
		{"NOISY --max-cost 0 --strict", 3, "max_cost"},

		{"BILL --baseline MEAN5 --max-increase 0", 0, ""},
		{"EIGHT --baseline MEAN5 --max-increase 60%", 0, ""},
		{"EIGHT --baseline MEAN5 --max-increase 59.99", 3, "by $0.0005"},
		{"UNLOGGED --baseline MEAN5 --max-increase 60%", 3, "by $1"},
		{"UNLOGGED --baseline MEAN5 --max-increase 60% --metric tokens", 0, ""},
		{"UNLOGGED --baseline MEAN9 --max-increase 0", 0, ""},
		{"BILL --baseline FOLDER/absent.json --max-increase 10 --allow-incomplete", 4, "absent.json"},
		{"BILL --baseline FOLDER/absent.json --max-increase 10 --max-cost 1", 3, "max_cost"},
		{"BILL --baseline= --max-increase 10", 4, "convo check --json"},
		{"BILL --baseline FOLDER --max-increase 10", 4, "convo check --json"},
		{"BILL --baseline CUT --max-increase 10", 4, "not the JSON"},
		{"BILL --baseline SHORT --max-increase 10", 4, "lower bound"},
		{"BILL --baseline NOTHING --max-increase 10", 4, "no usage"},
		{"BILL --baseline NOPRICE --max-increase 10", 4, "unpriced"},
		{"CODEX --baseline NOPRICE --max-increase 0 --metric tokens", 0, ""},
	} {
		args := []string{"check"}
		for word := range strings.FieldsSeq(c.args) {
			args = append(args, inputs.Replace(word))
		}
		if got := runConvo(t, Env{}, args...); got.code != c.code || !strings.Contains(got.stderr, c.says) {
			t.Errorf("check %s exited %d, want %d and %q:\n%s", c.args, got.code, c.code, c.says, got.stderr)
		}
	}
}

func TestCheckAnswer(t *testing.T) {
	bill := writeBill(t)
	baseline := saveAs(t, "base.json", `{"schema":1,"totals":{"sessions":2,"cost_usd":7,"unlogged_usd":1,"tokens":{"total":500000}}}`)
	got := runConvo(t, Env{}, "check", bill, "--max-cost", "15", "--max-session-cost", "7", "--max-tokens", "1M",
		"--baseline", baseline, "--max-increase", "25%", "--json")
	type check struct {
		Name                    string
		Limit, Actual, Baseline float64
		Status, Reason          string
	}
	type change struct {
		Name             string
		Baseline, Actual float64
		Percent          float64 `json:"change_percent"`
	}
	var answer struct {
		Status                 string
		Checks                 []check
		Changes                []change
		Models, Tools, Context []struct {
			Cost float64 `json:"cost_usd"`
		}
	}
	if err := json.Unmarshal([]byte(got.stdout), &answer); err != nil || got.code != exitNotMet || answer.Status != "fail" {
		t.Fatalf("%v in %+v", err, got)
	}
	if want := []check{
		{"max_cost", 15, 15, 0, "pass", ""}, {"max_session_cost", 7, 8, 0, "fail", "over the limit by $1.0000"},
		{"max_tokens", 1e6, 600_016, 0, "pass", ""}, {"max_increase", 5, 5, 4, "pass", ""},
	}; !reflect.DeepEqual(answer.Checks, want) {
		t.Errorf("checks = %+v, want %+v", answer.Checks, want)
	}
	if want := []change{{"cost_usd", 4, 5, 25}, {"tokens", 250000, 200_005.33, -20}, {Name: "cached_share"}}; !reflect.DeepEqual(answer.Changes, want) {
		t.Errorf("changes = %+v, want %+v", answer.Changes, want)
	}
	var sum float64
	for _, row := range slices.Concat(answer.Models, answer.Tools, answer.Context) {
		sum += row.Cost
	}
	if sum != 3*15 {
		t.Errorf("the models and both splits add up to %v, want $15 each", sum)
	}
}

func TestCheckTellsAColdCache(t *testing.T) {
	// The same tokens as the log's, all read from the cache, for half its cost.
	baseline := saveAs(t, "base.json", `{"schema":1,"totals":{"sessions":1,"cost_usd":0.0594377,"tokens":{"cache_read":101007,"total":101744}}}`)
	args := []string{"check", claudeLog, "--baseline", baseline, "--max-increase", "10", "--format", "markdown"}
	got := runConvo(t, Env{}, args...)
	if !strings.HasPrefix(got.stdout, "### Budget check failed") {
		t.Errorf("the verdict is not first:\n%s", got.stdout)
	}
	for _, want := range []string{"$0.0594 | $0.1189 | +100.0%", "101,744 | 101,744 | 0%", "100% | 83% | -17.3 points", "### Models", "### Activity", "### Context"} {
		if !strings.Contains(got.stdout, want) {
			t.Errorf("no %q in:\n%s", want, got.stdout)
		}
	}
	succeed(t, Env{}, append(args, "--metric", "tokens")...)
}

func TestCheckReadsBaselinesAsPeopleSaveThem(t *testing.T) {
	text := strings.ReplaceAll(succeed(t, Env{}, "stats", claudeLog, "--json"), "\n", "\r\n")
	forms := []string{text, "\ufeff" + text}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		forms = append(forms, wide)
	}
	for _, form := range forms {
		succeed(t, Env{}, "check", claudeLog, "--baseline", saveAs(t, "base.json", form), "--max-increase", "0")
	}
}

func TestCheckKeepsItsExitCodeOnAClosedPipe(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	for path, want := range map[string]int{claudeLog: exitNotMet, codexLog: exitUndecided} {
		if got := Run(t.Context(), []string{"check", path, "--max-cost", "0"}, Env{Stdout: writer, Home: t.TempDir()}); got != want {
			t.Errorf("%s: exited %d, want %d", path, got, want)
		}
	}
}

func TestCheckPrintsNothingPrivate(t *testing.T) {
	folder := writeExchanges(t, exchange{
		session: "secret-session", project: "secret-project", branch: "secret-branch", model: "/home/secret/local.gguf",
		time: "2026-12-01T10:00:00Z", prompt: "A secret prompt", cents: 1,
	})
	tools := strings.NewReplacer("go test", "secret-program test", ".go", ".secret").Replace(readText(t, claudeLog))
	paths := []string{folder, saveAs(t, "secret.jsonl", tools+"secret noise\n"), saveAs(t, "secret.txt", "secret"), codexLog}
	if labels := succeed(t, Env{}, append([]string{"tools", "--json"}, paths[1])...); !strings.Contains(labels, `"label":"secret-program"`) {
		t.Fatalf("the log has no label to keep private:\n%s", labels)
	}
	for _, format := range strings.Fields("table json ndjson csv markdown") {
		got := runConvo(t, Env{}, append([]string{"check", "--max-cost", "5", "--baseline", filepath.Join(folder, "secret.json"),
			"--max-increase", "5", "--format", format}, paths...)...)
		if got.code != exitUndecided || !strings.Contains(got.stdout, "undecided") || !strings.Contains(got.stderr, paths[2]) {
			t.Errorf("%s: want an undecided check, and paths on stderr: %+v", format, got)
		}
		for _, private := range []string{"secret", "cart", "shop", "/home", "run.jsonl", `"label"`, "get_ticket"} {
			if strings.Contains(got.stdout, private) {
				t.Errorf("%s holds %q:\n%s", format, private, got.stdout)
			}
		}
	}
}

func TestCheckMarkdownStaysShortAndInert(t *testing.T) {
	exchanges := make([]exchange, 2000)
	for i := range exchanges {
		model := fmt.Sprintf("%d @octocat #1 <img> [a](https://example.com) | `x`\n# **b** %s", i, strings.Repeat("&", 200+4000*(i%100/99)))
		exchanges[i] = exchange{session: "one", model: model, time: "2026-12-01T10:00:00Z", prompt: "Go", cents: 1 + i%100}
	}
	got := runConvo(t, Env{}, "check", writeExchanges(t, exchanges...), "--max-cost", "5", "--format", "markdown").stdout
	if len(got) >= 60_000 || !strings.Contains(got, "octocat") || !strings.Contains(got, "1,980 more") {
		t.Fatalf("want under 60,000 characters, with 20 models and a line for the rest; got %d:\n%.3000s", len(got), got)
	}
	for _, active := range []string{"@octocat", "#1", "<img", "](", "://", " `x", "\n# ", "**b**"} {
		if strings.Contains(got, active) {
			t.Errorf("%q is still active in:\n%.3000s", active, got)
		}
	}
}
