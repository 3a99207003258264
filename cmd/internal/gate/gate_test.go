package gate

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

func TestFormsOfLimits(t *testing.T) {
	const padded = " 5.00 "
	never := []string{"", " ", "-1", "NaN", "Inf", "1e3", "0x10", "1/2", "5,00", "0,500", "1.2.3", "1__000", "five", "null", strings.Repeat("9", 30)}
	for name, kind := range map[string]struct {
		parse   func(string) (*big.Rat, error)
		want    map[string]string
		refused []string
	}{
		"dollars": {ParseDollars, map[string]string{
			"5": "5000000000", "$5": "5000000000", padded: "5000000000", ".5": "500000000", "0": "0", "010": "10000000000",
			"$1,000.25": "1000250000000", "0.0000000015": "3/2",
		}, []string{"$", "5%", "5k", "€5"}},
		"tokens": {ParseTokens, map[string]string{
			"2M": "2000000", "2_000_000": "2000000", "2,000,000": "2000000", "1.5k": "1500", "1b": "1000000000", "0": "0",
		}, []string{"1.5", "M", "2MM", "$5", "2.000.000"}},
		"percent": {ParsePercent, map[string]string{"10": "1/10", "10%": "1/10", "+12.5 %": "1/8", "0%": "0"}, []string{"%", "10%%", "-5%"}},
	} {
		for text, want := range kind.want {
			if got, err := kind.parse(text); err != nil || got.RatString() != want {
				t.Errorf("%s %q = %v, %v; want %s", name, text, got, err, want)
			}
		}
		for _, text := range append(kind.refused, never...) {
			if got, err := kind.parse(text); err == nil || !strings.Contains(err.Error(), "such as") {
				t.Errorf("%s %q = %v, %v; want the accepted forms", name, text, got, err)
			}
		}
	}
}

func billOf(sessions int, cost transcript.Money, changes ...func(*Bill)) *Bill {
	b := &Bill{Totals: analyze.Totals{Sessions: sessions, Spend: analyze.Spend{Cost: cost, Priced: true, TotalTokens: 100}}}
	for _, change := range changes {
		change(b)
	}
	return b
}

func TestIncrease(t *testing.T) {
	short := func(b *Bill) { b.LowerBound = true }
	unpriced := func(b *Bill) { b.UnpricedTokens = 1 }
	unlogged := func(b *Bill) { b.Unlogged = 1 }
	warned := func(kind string) func(*Bill) { return func(b *Bill) { b.Warnings = []string{kind} } }
	for name, c := range map[string]struct {
		now, before   *Bill
		want, allowed Status
	}{
		"equal in thirds":              {billOf(3, 110), billOf(3, 100), Pass, Pass},
		"over by less than a unit":     {billOf(30, 1101), billOf(3, 100), Fail, Fail},
		"more sessions of equal cost":  {billOf(10, 1000), billOf(1, 100), Pass, Pass},
		"unlogged now":                 {billOf(1, 110, unlogged), billOf(1, 100), Fail, Fail},
		"unlogged before":              {billOf(1, 111), billOf(1, 100, unlogged), Pass, Pass},
		"free before":                  {billOf(1, 1), billOf(1, 0), Fail, Fail},
		"free both times":              {billOf(1, 0), billOf(1, 0), Pass, Pass},
		"beyond an integer":            {billOf(1, math.MaxInt64), billOf(1, math.MaxInt64, unlogged), Pass, Pass},
		"a lower bound under":          {billOf(1, 100, short), billOf(1, 100), Undecided, Pass},
		"a lower bound over":           {billOf(1, 200, short), billOf(1, 100), Fail, Fail},
		"unpriced over":                {billOf(1, 200, unpriced), billOf(1, 100), Fail, Fail},
		"over with a bad line":         {billOf(1, 200, warned(badLine)), billOf(1, 100), Fail, Fail},
		"over with sessions unread":    {billOf(1, 200, warned("unreadable")), billOf(1, 100), Undecided, Fail},
		"a warning of a new kind":      {billOf(1, 100, warned("novel")), billOf(1, 100), Undecided, Pass},
		"over a lower bound":           {billOf(1, 200), billOf(1, 100, short), Undecided, Fail},
		"under a lower bound":          {billOf(1, 50), billOf(1, 100, short), Undecided, Pass},
		"over a partly unpriced one":   {billOf(1, 200), billOf(1, 100, unpriced), Undecided, Fail},
		"over a damaged one":           {billOf(1, 200), billOf(1, 100, warned(badLine)), Undecided, Fail},
		"under a damaged one":          {billOf(1, 50), billOf(1, 100, warned(badLine)), Pass, Pass},
		"a wholly unpriced baseline":   {billOf(1, 1), billOf(1, 0, unpriced, func(b *Bill) { b.Priced = false }), Undecided, Undecided},
		"a baseline without a session": {billOf(1, 1), billOf(0, 0), Undecided, Undecided},
		"nothing now":                  {billOf(0, 0), billOf(1, 100), Undecided, Undecided},
	} {
		for allow, want := range map[bool]Status{false: c.want, true: c.allowed} {
			v := Judge(c.now, Baseline{Bill: c.before}, Limits{Increase: big.NewRat(1, 10), Metric: Cost, AllowIncomplete: allow})
			if got := v.Checks[0]; v.Status() != want || want != Pass && got.Reason == "" {
				t.Errorf("%s, allowing incomplete data %t: %s (%s), want %s", name, allow, got.Status, got.Reason, want)
			}
		}
	}
}

func TestUnusableBaselines(t *testing.T) {
	for text, want := range map[string]string{
		``:                              "not the JSON",
		`[]`:                            "not the JSON",
		`null`:                          "not the JSON",
		`{"totals":{"cost_usd":1}}`:     "not the JSON",
		`{"schema":1}`:                  "not the JSON",
		`{"schema":1,"totals":{}}`:      "not the JSON",
		`{"schema":1,"totals":{"cost_u`: "not the JSON",
		"warning: x\n{\"schema\":1}":    "line 1 is not valid JSON",
		"{\n\"schema\":1,\n<<<<<<< HEAD\n\"rows\":[]\n}":            "line 3 is not valid JSON",
		"{\n\"schema\":1,\n\"totals\":{\n\"calls\":1,\n=======\n}}": "line 5 is not valid JSON",
		"{\"schema\":1}\n{\"schema\":1}\n":                          "line 2 is not valid JSON",
		`{"schema":2,"totals":[]}`:                                  "schema",
		`{"schema":1,"totals":{"sessions":1,"cost_usd":1e99}}`:      "not the JSON",
		`{"schema":1,"totals":{"sessions":1,"cost_usd":-1}}`:        "negative",
		`{"schema":1,"totals":{"sessions":1,"cost_usd":0}}`:         "no usage",
	} {
		if fault, partial := decodeBaseline([]byte(text)).fault(Cost); partial || !strings.Contains(fault, want) {
			t.Errorf("%s: %q, partial %t; want %q", text, fault, partial, want)
		}
	}
}

func TestPublicWarningsHoldNoPlace(t *testing.T) {
	got := Public([]analyze.Warning{
		{Kind: "unreadable", Message: "secret/a.json: denied", Path: "secret", Line: 3, Count: 2},
		{Kind: "unreadable", Message: "secret/b.json: denied", Path: "secret", Count: 1},
	})
	want := analyze.Warning{Kind: "unreadable", Message: "a source could not be read whole", Count: 3}
	if len(got) != 1 || got[0] != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
