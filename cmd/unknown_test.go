package cmd

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-json"
)

func TestUnknownIsNotZero(t *testing.T) {
	t.Parallel()
	const sumAlone = `{"input":null,"output":null,"reasoning":null,"cache_read":null,"cache_write_5m":null,"cache_write_1h":null,"total":8888}`
	for _, test := range []struct{ source, command, fields, want string }{
		{"openswarm-alone", "sessions", "tokens calls context_tokens", "null"},
		{"openswarm-alone", "turns", "tokens calls cache_read_usd", "null"},
		{"openswarm-alone", "calls", "tokens cache_read_usd context_usd", "null"},
		{"openswarm-alone", "daily", "tokens calls", "null"},
		{"openswarm-alone", "blocks", "tokens calls", "null"},
		{"openswarm-alone", "subagents", "tokens calls", "null"},
		{"openswarm-alone", "tools --bucket bash", "tokens calls errors cost_usd", "null"},
		{"openswarm-alone", "context", "carried_tokens output_tokens", "null"},
		{"codex-v0-29", "sessions", "tokens calls cost_usd active_ms", "null"},
		{"codex-v0-29", "turns", "tokens calls cost_usd duration_ms", "null"},
		{"codex-v0-29", "tools", "tokens calls cost_usd total_ms", "null"},
		{"codex-exec-json", "tools --bucket bash", "tokens calls cost_usd", "null"},
		{"gestura-legacy", "daily", "tokens", sumAlone},
		{"gestura-activity", "calls", "context_usd cache_read_usd", "null"},
		{"claude-stdout-tools", "sessions", "first_context_tokens first_message_tokens", "null"},
		// What is known to be nothing stays a number.
		{"codex-exec-json", "sessions", "calls", "0"},
		{"claude-tools", "tools --bucket context", "calls errors", "0"},
	} {
		args := append(strings.Fields(test.command), filepath.Join(casesFolder, test.source, "home"))
		rows := decodeAnswer[struct{ Rows []map[string]json.RawMessage }](t, Env{}, args...).Rows
		if len(rows) == 0 {
			t.Errorf("%s of %s has no rows", test.command, test.source)
		}
		for _, row := range rows {
			for field := range strings.FieldsSeq(test.fields) {
				if got := strings.Join(strings.Fields(string(row[field])), ""); got != test.want {
					t.Errorf("%s of %s: %s is %s, want %s", test.command, test.source, field, got, test.want)
				}
			}
		}
	}
}

func TestUnknownCacheUseIsNoHitRate(t *testing.T) {
	home := filepath.Join(casesFolder, "gestura-activity", "home")
	for _, command := range []string{"stats", "cache"} {
		if got := succeed(t, Env{}, command, home); strings.Contains(got, "% cached") || strings.Contains(got, "Hit rate") {
			t.Errorf("%s claims to know what was cached:\n%s", command, got)
		}
	}
}

func TestPeakContextIsAtLeastTheLast(t *testing.T) {
	t.Parallel()
	// One call with no prompt and a dollar of output, at $25 a million.
	folder := writeExchanges(t, exchange{session: "a", project: "shop", time: "2026-12-01T10:00:00Z", prompt: "Hi", cents: 100})
	row := decodeAnswer[struct {
		Rows []struct {
			Last int `json:"context_tokens"`
			Peak int `json:"peak_context_tokens"`
		}
	}](t, Env{}, "sessions", folder).Rows[0]
	if row.Last != 40_004 || row.Peak != 40_004 {
		t.Errorf("got %+v, want 40,004 tokens for both", row)
	}
}

func TestWhatCannotBeWorkedOutIsNotCalledNothing(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ source, command, want, unwanted string }{
		{"hermes-state", "advise", "cannot be replayed", "Nothing:"},
		{"codex-exec-json", "advise", "is unknown", "Nothing:"},
		{"copilot-shutdown-only", "advise", "$0.16 is known only as totals", "cannot tell"},
		{"grok-turns", "whatif --cap-results 4k", "cannot tell", "changes nothing"},
		{"codex-exec-json", "whatif --cap-results 4k", "is unknown, and so is any saving for the same work", "$0.00"},
		// These models have prices. It is the files that do not show what each call sent.
		{"grok-turns", "results", "read_file", "unpriced"},
	} {
		args := append(strings.Fields(test.command), "--format", "markdown", filepath.Join(casesFolder, test.source, "home"))
		if got := strings.ReplaceAll(succeed(t, Env{}, args...), `\`, ""); !strings.Contains(got, test.want) || strings.Contains(got, test.unwanted) {
			t.Errorf("%s of %s must say %q and not %q:\n%s", test.command, test.source, test.want, test.unwanted, got)
		}
	}
}
