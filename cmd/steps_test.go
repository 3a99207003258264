package cmd

import (
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestStepsAddUpAndCarryWhatResultsDo(t *testing.T) {
	t.Parallel()
	type answer struct {
		Totals struct {
			Cost float64 `json:"cost_usd"`
		}
		Rows []struct {
			ID, Session, Subagent string
			Turn                  int
			Cost                  float64 `json:"cost_usd"`
			Carry                 float64 `json:"carry_usd"`
		}
	}
	for _, name := range []string{"claude-subagents", "codex-subagents-nested"} {
		home := filepath.Join(casesFolder, name, "home")
		steps := decodeAnswer[answer](t, Env{}, "steps", "last", home)
		sum := 0.0
		for _, step := range steps.Rows {
			sum += step.Cost
		}
		if sum == 0 || math.Abs(sum-steps.Totals.Cost) > 1e-9 {
			t.Errorf("%s: the steps add up to %v of %v", name, sum, steps.Totals.Cost)
		}
		for _, result := range decodeAnswer[answer](t, Env{}, "results", home, "--top", "5").Rows {
			owner := result.Session
			if result.Subagent != "" {
				owner = result.Subagent
			}
			got := decodeAnswer[answer](t, Env{}, "steps", owner, home, "--turn", strconv.Itoa(result.Turn), "--call", result.ID).Rows
			if len(got) != 1 || got[0].ID != result.ID || got[0].Carry != result.Carry {
				t.Errorf("%s: the result %+v has the steps %+v", name, result, got)
			}
		}
	}
}

func TestAStepThatDoesNotExistIsWrongUsage(t *testing.T) {
	t.Parallel()
	bill := writeBill(t)
	for flags, words := range map[string]string{
		"--step 1": "need --turn", "--turn 1 --step 3": "turn 1 has 2 steps", "--turn 9": "there is no turn 9",
		"--turn 1 --call x": `with the id "x"`, "--turn 1 --step 1 --call x": "only one", "--turn 1 --step 0": "such as 1",
	} {
		if got := runConvo(t, Env{}, append([]string{"steps", "last", bill}, strings.Fields(flags)...)...); got.code != exitUsage || !strings.Contains(got.stderr, words) {
			t.Errorf("steps %s: %+v", flags, got)
		}
	}
}
