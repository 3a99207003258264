package cmd

import (
	"path/filepath"
	"testing"
)

func TestASubagentInsideCopilotsShutdownTotalsIsNotMissing(t *testing.T) {
	t.Parallel()
	home := filepath.Join("..", "testdata", "cases", "copilot-shutdown-only", "home")
	rows := decodeAnswer[struct {
		Rows []struct {
			Missing bool
			Calls   *int
			Cost    *float64 `json:"cost_usd"`
		}
	}](t, Env{}, "subagents", home).Rows
	if len(rows) != 1 || rows[0].Missing || rows[0].Calls != nil || rows[0].Cost != nil {
		t.Errorf("got %+v, want one subagent that is not missing, and whose own calls and cost are unknown", rows)
	}
}
