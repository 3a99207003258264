package cmd

import (
	"regexp"
	"strings"
	"testing"

	"github.com/convo/convo/cmd/internal/query"
)

const inEuros = "[currency]\ncode = 'EUR'\nper_usd = 0.92\n"

// This test fails for any report that puts an amount into words by itself, and so misses the currency.
func TestEveryReportFollowsTheCurrency(t *testing.T) {
	t.Parallel()
	commands := [][]string{
		{"stats", "--format", "html"}, {"stats", "--compare", "2026-12-18", "--until", "2026-12-23", "--format", "markdown"},
		{"show", "last", "--format", "html"}, {"whatif", "--compact-at", "60000"}, {"watch"}, {"doctor"},
	}
	for _, r := range query.Reports() {
		if r.Operand == "" {
			commands = append(commands, []string{r.Name})
		}
	}
	env, dollars := withConfig(t, inEuros), regexp.MustCompile(`.{0,40}\$[\d,]+\.\d\d.{0,40}`)
	for _, command := range commands {
		out := runConvo(t, env, append(command, "--demo")...).stdout
		if found := dollars.FindString(out); found != "" || !strings.Contains(out, "0.92 EUR per USD") {
			t.Errorf("%v shows dollars in %q, or does not name the rate", command, found)
		}
	}
}

func TestProgramsGetDollars(t *testing.T) {
	type answer struct {
		Totals struct {
			Cost float64 `json:"cost_usd"`
		}
		Currency *struct {
			Code   string
			PerUSD float64 `json:"per_usd"`
		}
	}
	env, bill := withConfig(t, inEuros), writeBill(t)
	if got := decodeAnswer[answer](t, env, "stats", bill); got.Totals.Cost != 15 || got.Currency.Code != "EUR" || got.Currency.PerUSD != 0.92 {
		t.Errorf("got %v and %+v, want 15 dollars and the currency", got.Totals, got.Currency)
	}
	if got := decodeAnswer[answer](t, Env{}, "stats", bill); got.Currency != nil {
		t.Errorf("without the setting, the currency is %+v", got.Currency)
	}
	if out := succeed(t, env, "daily", "--format", "csv", bill); out != succeed(t, Env{}, "daily", "--format", "csv", bill) {
		t.Errorf("the currency changed the CSV:\n%s", out)
	}
}

func TestWhatIsGivenInDollarsStaysSo(t *testing.T) {
	env := withConfig(t, inEuros)
	// The bill of $15 is €13.80, which is below the limit's number.
	got := runConvo(t, env, "check", "--max-cost", "14", writeBill(t))
	if got.code != exitNotMet || !strings.Contains(got.stdout, "€12.8800 ($14.0000)") || !strings.Contains(got.stdout, "€13.8000 ($15.0000)") {
		t.Errorf("the check exited %d:\n%s", got.code, got.stdout)
	}
	if out := succeed(t, env, "prices", "claude-opus-4-6"); out != succeed(t, Env{}, "prices", "claude-opus-4-6") {
		t.Errorf("the currency changed the list of prices:\n%s", out)
	}
}

func TestTheStatusLineAndTheHookFollowTheCurrency(t *testing.T) {
	bill := writeExchanges(t, exchange{session: "a", time: "2026-12-01T10:00:00Z", prompt: "Hello", cents: 1000})
	env := withConfig(t, "roots = ['"+bill+"']\n"+inEuros+"[guard]\nsession_budget = 5")
	for command, want := range map[string]string{"statusline": "session €9.20", "hook": "cost €9.20, which is over the budget of €4.60 ($5.00)"} {
		env.Stdin = strings.NewReader(`{"session_id":"a","hook_event_name":"UserPromptSubmit","prompt":"Go on"}`)
		if out := succeed(t, env, command); !strings.Contains(out, want) || !strings.Contains(out, "0.92 EUR per USD") {
			t.Errorf("%s printed %q, want %q and the rate", command, out, want)
		}
	}
}

func TestWrongMoneySettingsAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"[currency]\ncode = 'EURO'\nper_usd = 1":    `:2: "EURO" is not the code of a currency`,
		"[currency]\nper_usd = 1\ncode = 'ABC'":     `:3: "ABC" is not the code of a currency`,
		"[currency]\ncode = 978":                    `:2: "currency.code" has the wrong kind of value`,
		"\n[currency]\ncode = 'EUR'":                ":3: currency.per_usd is missing",
		"\ncurrency = {per_usd = 0.9}":              ":2: currency.per_usd needs a code",
		"[currency]\ncode = 'USD'\nper_usd = 0.9":   ":3: currency.per_usd must be 1",
		"[currency]\ncode = 'EUR'\nper_usd = 0":     `:3: "0" is not a number above 0`,
		"[currency]\ncode = 'EUR'\nper_usd = nan":   `:3: "nan" is not a number above 0`,
		"[currency]\ncode = 'EUR'\nper_usd = '0,9'": `:3: "0,9" is not a number above 0`,
		"[currency]\ncode = 'EUR'\nper_usd = 1e99":  ":3: currency.per_usd is the rate of no currency",
		"[budget]\nmonthly = -5":                    `:2: "-5" is not a number above 0`,
		"\nbudget.monthly = 1e30":                   ":2: budget.monthly is more than",
		"[budget]\nweekly = 5":                      `:2: unknown key "budget.weekly"`,
		"budget = 500":                              `:1: "budget" has the wrong kind of value`,
		"[plans]\nclaude = 200\nchatgpt = 20":       `:3: there is no agent "chatgpt"`,
		"[plans]\nclaude = 'max'":                   `:2: "max" is not a number above 0`,
	} {
		if got := runConvo(t, withConfig(t, text), "stats"); got.code != exitFailed || !strings.Contains(got.stderr, "config.toml"+want) {
			t.Errorf("%q: exited %d with %q, want %q", text, got.code, got.stderr, want)
		}
	}
}
