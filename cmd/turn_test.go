package cmd

import (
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
