package cmd

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/convo/convo/cmd/internal/query"
)

func TestTurnNarrowsEveryReport(t *testing.T) {
	t.Parallel()
	bill := writeBill(t)
	for _, r := range query.Reports() {
		if r.Operand != "" {
			continue
		}
		got := decodeAnswer[struct{ Totals shownSession }](t, Env{}, r.Name, "--session", "aaaaaaaa-1", "--turn", "2", bill)
		if got.Totals.Cost != 4 {
			t.Errorf("%s: turn 2 cost $%v, want $4", r.Name, got.Totals.Cost)
		}
		if alone := runConvo(t, Env{}, r.Name, "--turn", "2", bill); alone.code != exitUsage || !strings.Contains(alone.stderr, "needs --session") {
			t.Errorf("%s without a session: %+v", r.Name, alone)
		}
	}
}

func TestATurnThatDoesNotExistIsExplained(t *testing.T) {
	t.Parallel()
	got := runConvo(t, Env{}, "calls", "--session", "b", "--turn", "7", writeBill(t))
	if got.code != exitDone || !strings.Contains(got.stderr, "in turn 7") || !strings.Contains(got.stderr, "convo turns --session b ") {
		t.Errorf("got %+v", got)
	}
}

// writeLongTurn returns a session whose one turn reads 100 files and then runs 100 commands, at a cent a call.
func writeLongTurn(t *testing.T) string {
	t.Helper()
	var lines strings.Builder
	record := func(kind, message string) {
		n := strings.Count(lines.String(), "\n")
		fmt.Fprintf(&lines, `{"type":%q,"uuid":"r%d","parentUuid":"r%d","sessionId":"s","timestamp":"2026-12-01T10:%02d:%02dZ","message":{"role":%[1]q,%[6]s}}`+"\n",
			kind, n+1, n, n/60, n%60, message)
	}
	record("user", `"content":"Tidy the shop`+strings.Repeat(`\nand do it well, whatever it takes`, 80)+`"`)
	for i := range 200 {
		tool := `"name":"Read","input":{"file_path":"/shop/cart.go"}`
		if i >= 100 {
			tool = `"name":"Bash","input":{"command":"make"}`
		}
		record("assistant", fmt.Sprintf(`"id":"msg_a%[1]d","model":"claude-opus-4-6","stop_reason":"tool_use","usage":{"input_tokens":5,"output_tokens":399},`+
			`"content":[{"type":"text","text":"Step %[1]d."},{"type":"tool_use","id":"t%[1]d",%[2]s}]`, i, tool))
		record("user", fmt.Sprintf(`"content":[{"type":"tool_result","tool_use_id":"t%d","content":"fine"}]`, i))
	}
	return saveAs(t, "s.jsonl", lines.String())
}

func TestALongTurnIsSummedUp(t *testing.T) {
	t.Parallel()
	path := writeLongTurn(t)
	args := []string{"show", "s", "--turn", "1", "--tz", "UTC", path}
	for _, width := range []string{"40", "80", "200"} {
		for _, format := range []string{"table", "markdown"} {
			out := succeed(t, Env{Getenv: variables("COLUMNS=" + width)}, append(args, "--format", format)...)
			if strings.Count(out, "\n") > 120 || !strings.Contains(out, "Tidy the shop") || !strings.Contains(out, "--turn 1 --full") {
				t.Errorf("%s at %s columns is too long, or lacks the prompt or the way to see it all:\n%s", format, width, out)
			}
		}
	}
	if out := succeed(t, Env{}, append(args, "--full")...); !strings.Contains(out, "Step 137.") {
		t.Error("--full leaves a step out")
	}
	if steps := len(decodeAnswer[shown](t, Env{}, args...).Thread); steps != 1+3*200 {
		t.Errorf("the JSON has %d steps", steps)
	}
}

func TestPhasesFollowTheWorkAndAddUp(t *testing.T) {
	t.Parallel()
	out := succeed(t, Env{}, "show", "s", "--turn", "1", "--format", "markdown", writeLongTurn(t))
	calls, cents := map[string]int{}, 0
	for _, phase := range regexp.MustCompile(`\$0\.(\d\d) *\| *(\d+) (read|bash) [^,|]*\|`).FindAllStringSubmatch(out, -1) {
		cost, _ := strconv.Atoi(phase[1])
		count, _ := strconv.Atoi(phase[2])
		calls[phase[3]], cents = calls[phase[3]]+count, cents+cost
	}
	if calls["read"] != 100 || calls["bash"] != 100 || cents != 200 {
		t.Errorf("the phases of one bucket have %v calls, for %d cents:\n%s", calls, cents, out)
	}
}
