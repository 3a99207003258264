package cmd

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

type projection struct {
	Project, User string
	Status        string
	Cost          *float64 `json:"cost_usd"`
	End           *float64 `json:"projected_usd"`
	Low           *float64 `json:"projected_low_usd"`
	High          *float64 `json:"projected_high_usd"`
}

type forecastAnswer struct {
	Totals, Forecast projection
	Rows             []projection
	Budget           struct {
		Status  string
		RunsOut string `json:"runs_out"`
	}
	Plans []struct {
		Agent string
		Fee   float64 `json:"fee_usd"`
		Value float64 `json:"value_usd"`
		End   float64 `json:"projected_value_usd"`
	}
}

// writeHabit returns a folder in which each weekday from Monday, Nov 16 to Dec 14, 2026 cost $10 in the
// project shop, and each weekend day $2 in the project site. December has 23 weekdays and 8 others.
func writeHabit(t *testing.T) string {
	t.Helper()
	var exchanges []exchange
	for offset := range 29 {
		at := time.Date(2026, time.November, 16+offset, 10, 0, 0, 0, time.UTC)
		e := exchange{session: fmt.Sprint("a", offset), project: "shop", time: at.Format(time.RFC3339), prompt: "Work", cents: 1000}
		if offset%7 >= 5 {
			e.project, e.cents = "site", 200
		}
		exchanges = append(exchanges, e)
	}
	return writeExchanges(t, exchanges...)
}

func onDecember(day, hour int, env Env) Env {
	env.Now, env.Zone = func() time.Time { return time.Date(2026, time.December, day, hour, 0, 0, 0, time.UTC) }, time.UTC
	return env
}

func TestForecastKeepsWeekendsApart(t *testing.T) {
	habit := writeHabit(t)
	for _, c := range []struct {
		args       string
		day, hour  int
		status     string
		cost, ends float64
	}{
		{"", 15, 0, "projected", 108, 246},
		{"", 14, 12, "projected", 108, 251},                  // Half of a Monday is still to come.
		{"--until 2026-12-01", 31, 0, "projected", 10, 246},  // November gives the pace.
		{"--until 2026-11", 31, 0, "month_over", 118, 118},   // 11 weekdays and 4 others
		{"--until 2027-03", 15, 0, "projected", 108, 246},    // Nothing is known after now.
		{"--project site", 15, 0, "projected", 8, 16},        // Only weekends have a cost.
		{"--until 2026-11-22", 31, 0, "projected", 54, 118},  // One week is enough.
		{"--until 2026-11-21", 31, 0, "too_few_days", 52, 0}, // Six days are not.
	} {
		got := decodeAnswer[forecastAnswer](t, onDecember(c.day, c.hour, Env{}), append(strings.Fields("forecast "+c.args), habit)...)
		f := got.Forecast
		if f.Status != c.status || *f.Cost != c.cost || *got.Totals.Cost != c.cost || (f.End == nil) != (c.ends == 0) {
			t.Errorf("%+v: the status is %s, the cost %v and the end %v", c, f.Status, *f.Cost, f.End)
		} else if f.End != nil && (*f.End != c.ends || *f.Low < c.cost || *f.Low > c.ends || *f.High < c.ends || *f.High > 1.5*c.ends) {
			t.Errorf("%+v: it ends at %v, from %v to %v", c, *f.End, *f.Low, *f.High)
		}
	}
}

func TestForecastSaysWhatItLacks(t *testing.T) {
	habit := writeHabit(t)
	unpriced := writeExchanges(t, exchange{session: "a", model: "no-such-model", time: "2026-12-20T10:00:00Z", cents: 100})
	for want, args := range map[string][]string{
		"too few days":              {habit, "--until", "2026-11-18"},
		"begin on Nov 16":           {habit, "--until", "2026-11"},
		"use --until 2026-12-14":    {habit},
		"none of its usage has":     {unpriced},
		"the records have 0":        {t.TempDir()},
		"so far, as of Dec 23. The": {"--demo"},
	} {
		if out := succeed(t, onDecember(28, 0, Env{}), append([]string{"forecast"}, args...)...); !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
			t.Errorf("%v: want %q in:\n%s", args, want, out)
		}
	}
	if got := runConvo(t, Env{}, "forecast", "--by", "week", habit); got.code != exitUsage {
		t.Errorf("a forecast by week exited %d", got.code)
	}
}

func TestForecastRowsAddUp(t *testing.T) {
	for _, by := range []string{"project", "bucket,model", "session", "agent"} {
		got := decodeAnswer[forecastAnswer](t, Env{}, "forecast", "--demo", "--by", by)
		var cost, end int64
		for _, row := range got.Rows {
			if row.End != nil {
				cost, end = cost+int64(math.Round(*row.Cost*1e9)), end+int64(math.Round(*row.End*1e9))
			}
		}
		if f := got.Forecast; float64(cost)/1e9 != *got.Totals.Cost || float64(end)/1e9 != *f.End || *f.Low < *f.Cost || *f.Low >= *f.End || *f.End >= *f.High {
			t.Errorf("by %s, the rows add up to %d and %d; the whole is %v and %v, from %v to %v", by, cost, end, *f.Cost, *f.End, *f.Low, *f.High)
		}
	}
}

func TestForecastOfATeamsExports(t *testing.T) {
	exports, habit := t.TempDir(), writeHabit(t)
	for user, project := range map[string]string{"one": "shop", "two": "site"} {
		succeed(t, Env{}, "export", habit, "--project", project, "--user", user, "-o", filepath.Join(exports, user+".ndjson"))
	}
	rows := decodeAnswer[forecastAnswer](t, onDecember(15, 0, Env{}), "forecast", "--by", "user", exports).Rows
	if len(rows) != 2 || rows[0].User != "one" || *rows[0].End != 23*10 || *rows[1].End != 8*2 {
		t.Errorf("the rows are %+v", rows)
	}
}

func TestBudgetAndPlansAreInTheCurrency(t *testing.T) {
	habit := writeHabit(t)
	// Half price, at two to the dollar, leaves every figure as it is in dollars at list prices.
	const settings = "discount = 0.5\n[currency]\ncode = 'NZD'\nper_usd = 2\n[plans]\nclaude = 200\ncodex = 40\n[budget]\nmonthly = "
	for monthly, want := range map[string]string{"50": "spent 2026-12-07", "108": "spent 2026-12-14", "150": "runs_out 2026-12-19", "247": "lasts "} {
		got := decodeAnswer[forecastAnswer](t, onDecember(15, 0, withConfig(t, settings+monthly)), "forecast", habit)
		if got.Budget.Status+" "+got.Budget.RunsOut != want {
			t.Errorf("a budget of %s is %+v, want %s", monthly, got.Budget, want)
		}
		if plans := fmt.Sprint(got.Plans); plans != "[{claude 100 108 246} {codex 20 0 0}]" {
			t.Errorf("the plans are %s", plans)
		}
	}
	env := onDecember(15, 0, withConfig(t, settings+"150"))
	if out := succeed(t, env, "forecast", habit); !strings.Contains(out, "budget of NZ$150.00 runs out on Dec 19") {
		t.Errorf("the budget is not as it was given:\n%s", out)
	}
	compileSchema(t, true).hold(t, "forecast", env, "forecast", "--by", "project", habit)
}
