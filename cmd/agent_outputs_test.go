package cmd

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-json"
)

// Each of these agents can log a call in several places, which have no id in common.
func TestSessionsAndTheirSavedOutputCountOnce(t *testing.T) {
	for _, test := range []struct {
		name, agent string
		folders     []string
	}{
		{"gemini-tools", "gemini", []string{"stdout"}},
		{"gemini-tools", "gemini", []string{"stdout", "home"}},
		{"qwen-tools", "qwen", []string{"stdout"}},
		{"qwen-v0-15", "qwen", []string{"stdout", "home"}},
		{"copilot-shutdown-only", "copilot", []string{"stdout", "home"}},
		{"copilot-store-fork", "copilot", []string{"stdout", "home"}},
		{"copilot-store-fork", "copilot", []string{"home/.copilot/session-state"}},
		{"copilot-tools", "copilot", []string{"home/.copilot/session-store.db"}},
		{"copilot-tools", "copilot", []string{"otel", "home"}},
	} {
		t.Run(test.name+"/"+strings.Join(test.folders, "+"), func(t *testing.T) {
			t.Parallel()
			var expect struct {
				Facts struct{ Billed map[string]any }
			}
			if err := json.Unmarshal([]byte(readText(t, filepath.Join(casesFolder, test.name, "expect.json"))), &expect); err != nil {
				t.Fatal(err)
			}
			args := []string{"stats", "--by", "agent"}
			for _, folder := range test.folders {
				args = append(args, filepath.Join(casesFolder, test.name, folder))
			}
			rows := decodeAnswer[struct{ Rows []map[string]any }](t, Env{}, args...).Rows
			if len(rows) != 1 || rows[0]["agent"] != test.agent {
				t.Fatalf("rows: %v", rows)
			}
			checkStated(t, "tokens", expect.Facts.Billed["tokens"], rows[0]["tokens"])
		})
	}
}

func TestRunsKnownOnlyByTheirTotalsKeepTheirDays(t *testing.T) {
	events := filesEndingIn(t, filepath.Join(casesFolder, "copilot-shutdown-only", "home"), ".jsonl")[0]
	// The second run, which used another model, began at 09:33:51.
	moved := strings.NewReplacer("2026-12-26T09:33:51", "2026-12-27T09:33:51", "2026-12-26T09:34", "2026-12-27T09:34").Replace(readText(t, events))
	file := filepath.Join(t.TempDir(), "events.jsonl")
	if err := os.WriteFile(file, []byte(moved), 0o600); err != nil {
		t.Fatal(err)
	}
	rows := decodeAnswer[struct{ Rows []share }](t, Env{Getenv: variables("TZ=UTC")}, "stats", "--by", "day", "--sort", "day:asc", file).Rows
	const first, second = 18 + 179 + 57447 + 23907, 32375 + 356 + 48624
	if len(rows) != 2 || rows[0].Tokens.Total != first || rows[1].Tokens.Total != second {
		t.Errorf("got %+v, want %d and %d tokens", rows, first, second)
	}
}

func TestSessionsInGeminisFormatAreToldApartByContent(t *testing.T) {
	document := filesEndingIn(t, filepath.Join(casesFolder, "gemini-json-upgraded", "home", ".gemini", "tmp"), ".json")[0]
	for _, agent := range []string{"gemini", "qwen"} {
		text := strings.ReplaceAll(readText(t, document), `"gemini"`, `"`+agent+`"`)
		rows := decodeAnswer[struct{ Rows []share }](t, Env{Stdin: strings.NewReader(text)}, "stats", "--by", "agent", "-").Rows
		if len(rows) != 1 || rows[0].Agent != agent || rows[0].Calls != 1 {
			t.Errorf("%s: got %+v", agent, rows)
		}
	}
}

func TestAQwenStreamAddsNothingToASessionThatSwitchedModels(t *testing.T) {
	// The stream of the second run states the tokens of both runs, and names only its own model.
	const session = `"session_id":"450da83d-36b8-4cf6-af6b-4550b6dcaf75"`
	const stream = `{"type":"system","subtype":"init","uuid":"a",` + session + `,"model":"qwen3.7-max","qwen_code_version":"0.24.4"}
{"type":"result","subtype":"success","uuid":"b",` + session + `,"usage":{"input_tokens":203362,"output_tokens":332,"cache_read_input_tokens":119569,"total_tokens":203694}}
`
	got := briefTotals(t, filepath.Join(casesFolder, "qwen-tools", "home"), saveAs(t, "stream.jsonl", stream))
	if !strings.Contains(got, "$0.13341062,") {
		t.Errorf("got %s, want the session's $0.13341062", got)
	}
}

func TestACheckIsUndecidedOnAFileThatLostItsSecondHalf(t *testing.T) {
	for name, file := range map[string]string{"cline-tasks": ".cline/data/tasks/1798277102385/ui_messages.json", "copilot-tools": ".copilot/session-store.db"} {
		home := homeOfCases(t, name)
		succeed(t, Env{}, "check", "--max-cost", "50", home)
		path := filepath.Join(home, file)
		whole := readText(t, path)
		rewrite(t, path, whole[:len(whole)/2])
		if got := runConvo(t, Env{}, "check", "--max-cost", "50", home); got.code != exitUndecided {
			t.Errorf("half of %s: %+v", file, got)
		}
	}
}
