package live

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/feed"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A Budget is the most that may be spent while a watch runs.
type Budget struct {
	Limit transcript.Money
	// AllowIncomplete judges on what is known when usage is missing or unpriced.
	AllowIncomplete bool
}

// An overBudgetError ends a watch whose spend has passed its limit.
type overBudgetError struct {
	Spent, Limit transcript.Money
	currency     report.Currency
}

// Error gives figures that are exact enough to show the excess.
func (e *overBudgetError) Error() string {
	const words = "%s spent since the start is over the limit of %s"
	for _, round := range [...]func(transcript.Money) report.Cell{report.Money, report.FineMoney} {
		if over, under := round(e.Spent).WithDollars(), round(e.Limit).WithDollars(); over.String() != under.String() {
			return e.currency.Words(report.Phrase(words, over, under))
		}
	}
	return fmt.Sprintf(words, "$"+e.Spent.String(), "$"+e.Limit.String())
}

// An undecidedError ends a watch that cannot tell whether its budget holds.
type undecidedError struct{ Reason string }

func (e *undecidedError) Error() string { return "the budget could not be judged: " + e.Reason }

// withExitCode gives an error the exit code that it stands for, if it is a budget's verdict.
func withExitCode(err error) error {
	switch {
	case errors.As(err, new(*overBudgetError)):
		return &exit.Error{Code: exit.NotMet, Err: err}
	case errors.As(err, new(*undecidedError)):
		return &exit.Error{Code: exit.Undecided, Err: err}
	default:
		return err
	}
}

// A guard holds a watch to its budget, by the rules of convo check.
type guard struct {
	Budget
	currency report.Currency
	// sources has the latest reading of each path, and warned the kinds of warning since the start.
	sources map[string]*transcript.Transcript
	warned  []string
}

// judgeUpdate ends a watch as soon as it is over budget or meets unpriced usage. It would otherwise
// go on for ever with a sum that can never reach the limit.
func (g *guard) judgeUpdate(changed []*transcript.Transcript, news *feed.News, spent transcript.Money) error {
	for _, source := range changed {
		g.sources[source.Path] = source
	}
	for _, w := range news.Warnings {
		if !slices.Contains(g.warned, w.Kind) {
			g.warned = append(g.warned, w.Kind)
		}
	}
	var unpriced int64
	for i := range news.Calls {
		unpriced += news.Calls[i].UnpricedTokens
	}
	return g.judge(billSinceStart(spent, unpriced))
}

// judgeEnd judges a watch that ends for another reason. If its input has ended, then all of that was
// new and is judged as a finished run. Otherwise what counts is damage that came, and still stands.
func (g *guard) judgeEnd(picked *analyze.View, spent transcript.Money, inputEnded bool) error {
	var sources []*transcript.Transcript
	for _, source := range g.sources {
		sources = append(sources, source)
	}
	whole := gate.BillOf(picked, sources)
	if inputEnded {
		return g.judge(whole)
	}
	bill := billSinceStart(spent, 0)
	bill.Warnings = slices.DeleteFunc(whole.Warnings, func(kind string) bool { return !slices.Contains(g.warned, kind) })
	return g.judge(bill)
}

// billSinceStart always shows some usage, since a watch in which nothing happened has met its budget.
func billSinceStart(spent transcript.Money, unpriced int64) *gate.Bill {
	spend := analyze.Spend{Cost: spent, Priced: true, UnpricedTokens: unpriced, TotalTokens: max(1, unpriced)}
	return &gate.Bill{Totals: analyze.Totals{Spend: spend, Sessions: 1}}
}

func (g *guard) judge(bill *gate.Bill) error {
	limits := gate.Limits{Cost: big.NewRat(int64(g.Limit), 1), AllowIncomplete: g.AllowIncomplete}
	switch check := gate.Judge(bill, gate.Baseline{}, limits).Checks[0]; check.Status {
	case gate.Fail:
		return &overBudgetError{Spent: bill.Cost + bill.Unlogged, Limit: g.Limit, currency: g.currency}
	case gate.Undecided:
		return &undecidedError{check.Reason}
	default:
		return nil
	}
}
