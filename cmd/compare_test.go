package cmd

import (
	"math"
	"strings"
	"testing"
	"time"
)

type comparedAnswer struct {
	Summary string
	Drivers []struct {
		Driver            string
		Previous, Current *float64
		Delta             *float64 `json:"delta_usd"`
	}
	Rows []struct {
		Previous float64 `json:"previous_usd"`
		Delta    float64 `json:"delta_usd"`
	}
}

// onDecember10 is a Thursday.
func onDecember10() Env {
	return Env{Getenv: variables("TZ=UTC"), Now: func() time.Time { return time.Date(2026, 12, 10, 0, 0, 0, 0, time.UTC) }}
}

func TestEveryComparisonAddsUpToTheChange(t *testing.T) {
	bill := writeBill(t)
	// The eight days from December 2 cost $8 and $2, and the eight before them $1 and $4.
	for _, report := range []string{"stats", "tools", "context"} {
		answer := decodeAnswer[comparedAnswer](t, onDecember10(), report, "--compare", "2026-12-02", "--sort", "delta", bill)
		var previous, rows, drivers float64
		for _, row := range answer.Rows {
			previous, rows = previous+row.Previous, rows+row.Delta
		}
		for _, driver := range answer.Drivers {
			drivers += *driver.Delta
		}
		if math.Abs(previous-5)+math.Abs(rows-5)+math.Abs(drivers-5) > 1e-9 {
			t.Errorf("%s: $%v before, and the rows change by $%v and the drivers by $%v; want $5 each", report, previous, rows, drivers)
		}
		const want = "The bill rose 100%, from $5.00 to $10.00, mainly because of more tokens per call. The cost of a turn rose 100%, from $2.50 to $5.00."
		if !strings.HasPrefix(answer.Summary, want) {
			t.Errorf("%s says %q, want %q", report, answer.Summary, want)
		}
	}
}

func TestAComparisonSaysWhatItCannotKnow(t *testing.T) {
	folder := writeExchanges(t,
		exchange{session: "a", project: "shop", model: "mystery", time: "2026-12-01T10:00:00Z", prompt: "First", cents: 100},
		exchange{session: "b", project: "shop", time: "2026-12-08T10:00:00Z", prompt: "Second", cents: 400},
	)
	unpriced := decodeAnswer[comparedAnswer](t, onDecember10(), "stats", "--compare", "2026-12-05", folder)
	if turns := unpriced.Drivers[0]; turns.Delta != nil || turns.Previous != nil || !strings.Contains(unpriced.Summary, "unknown") {
		t.Errorf("a period without a price gives %+v and %q", turns, unpriced.Summary)
	}
	empty := decodeAnswer[comparedAnswer](t, onDecember10(), "stats", "--compare", "this-month", folder)
	if *empty.Drivers[0].Delta != 4 || empty.Drivers[1].Previous != nil || !strings.Contains(empty.Summary, "transcripts begin on Dec 1, 2026") {
		t.Errorf("an empty period gives %+v and %q", empty.Drivers, empty.Summary)
	}
}

func TestCompareRefusesDatesThatDoNotFit(t *testing.T) {
	for args, want := range map[string]string{
		"--compare soon":                        `or "previous" with --since`,
		"--compare 2027-01-01":                  "has not begun",
		"--compare 7d --since 2w":               "leave out --since",
		"--compare this-week --until last-week": "is after --until last-week",
	} {
		got := runConvo(t, onDecember10(), append([]string{"tools"}, strings.Fields(args)...)...)
		if got.code != exitUsage || !strings.Contains(got.stderr, want) {
			t.Errorf("%s exited %d with %q, want %q", args, got.code, got.stderr, want)
		}
	}
}

func TestDateWordsPickTheirPeriods(t *testing.T) {
	bill := writeBill(t)
	for args, want := range map[string]float64{
		"--since this-week": 2, "--since last-week --until last-week": 13, "--since this-month": 14,
		"--since last-month --until last-month": 1, "--since 1w": 2, "--since 2w --until this-month": 15,
	} {
		answer := decodeAnswer[struct {
			Totals struct {
				Cost float64 `json:"cost_usd"`
			}
		}](t, onDecember10(), append(strings.Fields("daily "+args), bill)...)
		if answer.Totals.Cost != want {
			t.Errorf("%s cost $%v, want $%v", args, answer.Totals.Cost, want)
		}
	}
}
