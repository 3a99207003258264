package analyze_test

import (
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
)

const (
	inputRate, readRate, outputRate = script.InputRate, script.ReadRate, script.OutputRate
	write5mRate, write1hRate        = script.Write5mRate, script.Write1hRate
	second, minute, hour, noon      = script.Second, script.Minute, script.Hour, script.Noon
)

func ledgerOf(t testing.TB, scripts ...*script.Script) *ledger.Ledger {
	t.Helper()
	return ledger.New(script.Sources(scripts...), script.Options(t))
}

// pick selects calls, and holds every view that a test makes to the rule that all splits add up.
func pick(t testing.TB, l *ledger.Ledger, filter analyze.Filter) *analyze.View {
	t.Helper()
	v, err := analyze.Select(l, filter)
	if err != nil {
		t.Fatal(err)
	}
	for _, fault := range sumFaults(v) {
		t.Error(fault)
	}
	return v
}

func viewOf(t testing.TB, scripts ...*script.Script) *analyze.View {
	t.Helper()
	return pick(t, ledgerOf(t, scripts...), analyze.Filter{})
}

func where(dimension, value string) analyze.Filter {
	return analyze.Filter{Where: []analyze.Condition{{Dimension: dimension, Value: value}}}
}

func resultOf(t testing.TB, v *analyze.View, id string) analyze.Result {
	t.Helper()
	for _, r := range v.Results(analyze.All, "").Top {
		if r.ID == id {
			return *r
		}
	}
	t.Fatalf("there is no result %s", id)
	return analyze.Result{}
}

func partOf(v *analyze.View, part string) analyze.ContextShare {
	for _, row := range v.Parts() {
		if row.Part == part {
			return row
		}
	}
	return analyze.ContextShare{}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
