package ledger_test

import (
	"testing"

	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

func TestWhatAStatedCostCountsFor(t *testing.T) {
	const listed = 100*script.InputRate + 10*script.OutputRate
	for name, c := range map[string]struct {
		flags                  transcript.CallFlags
		stated, cost, unlogged transcript.Money
		short                  bool
	}{
		"a price wins":                   {stated: 7 * listed, cost: listed},
		"a charge wins":                  {flags: transcript.Charged, stated: 7 * listed, cost: 7 * listed},
		"a charge of nothing is a cost":  {flags: transcript.Charged},
		"partial usage is a lower bound": {flags: transcript.Partial, cost: listed, short: true},
		"the excess is unlogged":         {flags: transcript.StatesMore, stated: 3 * listed, cost: listed, unlogged: 2 * listed},
		"a shortfall is not":             {flags: transcript.StatesMore, stated: listed / 2, cost: listed},
	} {
		s := script.Session("a").Prompt("go").Billed("call", transcript.Usage{Input: 100, Output: 10})
		s.Last().Flags, s.Last().Stated = c.flags, c.stated
		for f := range ledger.New(script.Sources(s), script.Options(t)).InOrder(nil) {
			e := &f.Entries[0]
			if !e.Is(ledger.Priced) || e.Cost != c.cost || f.Sessions[0].Unlogged != c.unlogged || e.Is(ledger.Undercounted) != c.short {
				t.Errorf("%s: the cost is %v, with %v unlogged; lower bound: %v", name, e.Cost, f.Sessions[0].Unlogged, e.Is(ledger.Undercounted))
			}
		}
	}
}
