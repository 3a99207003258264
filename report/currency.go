package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"github.com/convo/convo/report/internal/doc"
)

// A Currency is the one in which people read amounts. The zero Currency is the US dollar.
//
// Cells always hold dollars. They are converted in one place, as they are put into words.
type Currency struct {
	code  string
	shown doc.Currency
}

// NewCurrency returns the currency of an ISO 4217 code, of which one US dollar buys perUSD.
// Its error is an unknown code.
func NewCurrency(code string, perUSD float64) (Currency, error) {
	// These were issued after the library's table was made.
	recent := []string{"MRU", "SLE", "VED", "VES", "XCG", "ZWG"}
	upper := strings.ToUpper(code)
	symbol := upper
	switch unit, err := currency.ParseISO(code); {
	case unit == currency.USD:
		return Currency{}, nil
	case err == nil && unit != currency.XXX:
		symbol = fmt.Sprint(currency.Symbol(unit))
	case !slices.Contains(recent, upper):
		return Currency{}, fmt.Errorf("%q is not the code of a currency", code)
	}
	if last, _ := utf8.DecodeLastRuneInString(symbol); unicode.IsLetter(last) {
		symbol += " "
	}
	return Currency{upper, doc.Currency{Symbol: symbol, PerUSD: perUSD}}, nil
}

// Words returns a cell as people read it in the currency, for output that is no [Document].
// A time is in UTC.
func (c Currency) Words(cell Cell) string {
	return doc.Words(&cell.value, doc.Locale{Zone: time.UTC, Currency: c.shown})
}

// Note names the currency and its rate in a sentence. It is empty for the dollar.
func (c Currency) Note() string {
	if c.code == "" {
		return ""
	}
	return "Amounts are converted at " + c.Rate() + "."
}

// Rate names the rate, as in "0.92 EUR per USD". It is empty for the dollar.
func (c Currency) Rate() string {
	if c.code == "" {
		return ""
	}
	return strconv.FormatFloat(c.shown.PerUSD, 'f', -1, 64) + " " + c.code + " per USD"
}

func (c Currency) cell() Cell {
	return Object(Field{"code", Text(c.code)}, Field{"per_usd", Decimal(c.shown.PerUSD)}).If(c.code != "")
}
