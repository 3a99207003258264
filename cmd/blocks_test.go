package cmd

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestBlocksAsCSV(t *testing.T) {
	env := Env{Now: func() time.Time { return time.Date(2026, 12, 2, 12, 0, 0, 0, time.UTC) }}
	lines := strings.Split(strings.TrimSpace(succeed(t, env, "blocks", "--format", "csv", writeBill(t))), "\n")
	if len(lines) != 5 || !strings.HasPrefix(lines[0], "start,end,active,") || !strings.HasSuffix(lines[0], ",usd_per_hour,projected_usd") {
		t.Fatalf("the blocks are %q", lines)
	}
	// $8 in the two hours so far.
	if active := lines[3]; !strings.HasPrefix(active, "2026-12-02T10:00:00") || !strings.Contains(active, ",true,") || !strings.HasSuffix(active, ",4,20") {
		t.Errorf("the active block is %q", active)
	}
	if over := lines[1]; !strings.HasPrefix(over, "2026-11-30T23:00:00") || !strings.HasSuffix(over, ",") {
		t.Errorf("the first block is %q", over)
	}
}

func TestBlocksSayWhenALimitIsStale(t *testing.T) {
	home := filepath.Join(casesFolder, "codex-multi-turn", "home")
	env := Env{Now: func() time.Time { return time.Date(2026, 12, 26, 0, 0, 0, 0, time.UTC) }}
	type limit struct {
		Used  float64 `json:"used_percent"`
		Stale bool
	}
	if got := decodeAnswer[struct{ Limits [2]limit }](t, env, "blocks", home).Limits; got != [2]limit{{20.5, true}, {43.5, false}} {
		t.Errorf("the limits are %v", got)
	}
	if out := succeed(t, env, "blocks", home); !strings.Contains(out, "21% (stale)") || strings.Contains(out, "44% (stale)") {
		t.Errorf("people read:\n%s", out)
	}
}
