package report

import (
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestAmountsInACurrency(t *testing.T) {
	const dollar = transcript.Dollar
	for _, c := range []struct {
		code   string
		perUSD float64
		cell   Cell
		want   string
	}{
		{"EUR", 0.8, Money(1830 * dollar), "€1,464.00"},
		{"eur", 0.92, FineMoney(-dollar / 100), "-€0.0092"},
		{"GBP", 0.29, Money(dollar / 2), "£0.15"}, // Exactly 14.5 pence, but less in binary.
		{"EUR", 0.5, Money(dollar / 200), "<€0.01"},
		{"EUR", 0.5, Money(dollar/200).Marked(true, true), "~≥€0.00"},
		{"CAD", 1.5, Money(2 * dollar), "CA$3.00"},
		{"CHF", 0.5, Money(0), "CHF 0.00"},
		{"VES", 1e6, Money(1e6 * dollar), "VES 1,000,000,000,000.00"},
		{"EUR", 0.92, Money(5 * dollar).WithDollars(), "€4.60 ($5.00)"},
		{"USD", 1, Money(5 * dollar).WithDollars(), "$5.00"},
		{"EUR", 2, Phrase("%s, or 5% of %s", Text("$1 %s"), Phrase("+%s", Money(dollar))), "$1 %s, or 5% of +€2.00"},
		{"EUR", 2, Int(3).ShownAs(Money(dollar)), "€2.00"},
	} {
		currency, err := NewCurrency(c.code, c.perUSD)
		if got := currency.Words(c.cell); err != nil || got != c.want {
			t.Errorf("%s at %v: got %q and %v, want %q", c.code, c.perUSD, got, err, c.want)
		}
	}
}
