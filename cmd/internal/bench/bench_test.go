package main

import (
	"strings"
	"testing"

	"github.com/convo/convo/cmd/internal/sample"
)

func TestWrongTotalsEndTheBenchmark(t *testing.T) {
	trial := trial{want: &sample.Totals{Calls: 2, Cost: 1_500_000_000}}
	if err := trial.check([]byte(`{"totals": {"calls": 2, "cost_usd": 1.5}}`)); err != nil {
		t.Errorf("the right totals were refused: %v", err)
	}
	for _, wrong := range []string{`{"totals": {"calls": 2, "cost_usd": 1.500000001}}`, `{}`, `usage: convo`} {
		if trial.check([]byte(wrong)) == nil {
			t.Errorf("%s was accepted", wrong)
		}
	}
}

func TestAWrongDayEndsTheBenchmark(t *testing.T) {
	trial := trial{wantDay: &sample.Day{Calls: 2, Cost: 1_500_000_000}}
	if err := trial.check([]byte(`{"totals": {"sessions": 1, "calls": 2, "cost_usd": 1.5}}`)); err != nil {
		t.Errorf("the right totals were refused: %v", err)
	}
	if trial.check([]byte(`{"totals": {"calls": 3, "cost_usd": 1.5}}`)) == nil {
		t.Error("a call too many was accepted")
	}
}

func TestMedianIsTakenOfEachFigure(t *testing.T) {
	trial := trial{runs: []measure{{9, 1, 20}, {1, 2, 40}, {2, 9, 10}, {4, 4, 30}}}
	if got, want := trial.median(), (measure{3, 3, 25}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnknownScenarioListsTheChoices(t *testing.T) {
	err := new(bench).run(t.Context(), []string{"huge"})
	if err == nil || !strings.Contains(err.Error(), "many, single") {
		t.Errorf("got %v", err)
	}
}
