package config

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const (
	// Every real currency lies well between these rates.
	lowestRate, highestRate = 1e-6, 1e7
	// highestAmount is in dollars. No bill is summed beyond it.
	highestAmount = 1e9
)

// moneySettings is the shape of the tables [currency], [budget] and [plans].
type moneySettings struct {
	Currency struct {
		Code   *string `toml:"code"`
		PerUSD *figure `toml:"per_usd"`
	} `toml:"currency"`
	Budget struct {
		Monthly *figure `toml:"monthly"`
	} `toml:"budget"`
	Plans map[string]figure `toml:"plans"`
}

// A figure is a number above 0. It is a struct for the same reason as discount.
type figure struct{ value float64 }

// UnmarshalText reads 0.92 or "0.92".
func (f *figure) UnmarshalText(text []byte) (err error) {
	f.value, err = strconv.ParseFloat(strings.ReplaceAll(string(text), "_", ""), 64)
	if err != nil || !(f.value > 0) || math.IsInf(f.value, 0) {
		return unstable.NewParserError(text, "%q is not a number above 0; write one such as 200 or 0.92, with no symbol or comma", text)
	}
	return nil
}

// readMoney sets the currency, and turns the budget and the fees, which are given in it, into dollars.
func (c *Config) readMoney(s *moneySettings) error {
	perUSD, err := c.readCurrency(s.Currency.Code, s.Currency.PerUSD)
	if err != nil {
		return err
	}
	if monthly := s.Budget.Monthly; monthly != nil {
		if c.MonthlyBudget, err = c.inDollars(monthly.value/perUSD, "budget", "monthly"); err != nil {
			return err
		}
	}
	c.Plans = map[string]transcript.Money{}
	for agent, fee := range s.Plans {
		if !slices.Contains(parse.Agents(), agent) {
			return c.errorAt("plans", agent, "there is no agent %q; name a plan after one of %s", agent, strings.Join(parse.Agents(), ", "))
		}
		if c.Plans[agent], err = c.inDollars(fee.value/perUSD, "plans", agent); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) readCurrency(code *string, rate *figure) (perUSD float64, err error) {
	if perUSD = 1; rate != nil {
		perUSD = rate.value
	}
	if code == nil {
		if rate != nil {
			err = c.errorAt("currency", "per_usd", `currency.per_usd needs a code beside it, such as code = "EUR"`)
		}
		return perUSD, err
	}
	c.Currency, err = report.NewCurrency(*code, perUSD)
	switch isDollar := c.Currency == (report.Currency{}); {
	case err != nil:
		err = c.errorAt("currency", "code", `%v; write its three letters of ISO 4217, such as "EUR"`, err)
	case isDollar && perUSD != 1:
		err = c.errorAt("currency", "per_usd", "currency.per_usd must be 1 for USD; to take something off the prices, set discount")
	case !isDollar && rate == nil:
		err = c.errorAt("currency", "code", "currency.per_usd is missing, and convo never guesses a rate; write how many %s one US dollar buys", *code)
	case perUSD < lowestRate || perUSD > highestRate:
		err = c.errorAt("currency", "per_usd", "currency.per_usd is the rate of no currency; write how many %s one US dollar buys", *code)
	}
	return perUSD, err
}

func (c *Config) inDollars(dollars float64, table, key string) (transcript.Money, error) {
	if dollars > highestAmount {
		return 0, c.errorAt(table, key, "%s.%s is more than 1 billion US dollars", table, key)
	}
	return max(1, transcript.Money(math.Round(dollars*float64(transcript.Dollar)))), nil
}
