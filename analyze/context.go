package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A ContextShare is a row of the split by what the calls paid to send.
type ContextShare struct {
	Part, Label string
	// CarriedTokens sums a segment's tokens over every picked call that sent it.
	CarriedTokens int64
	// OutputTokens is 0 in every part but the output, which is not carried.
	OutputTokens int64
	Cost         transcript.Money
	Priced       bool
	// Estimated says that some size comes from bytes alone, and not from the growth of a prompt.
	Estimated bool
}

// carry is the outcome of replaying a view.
type carry struct {
	balances map[account]*balance
	// results has, for each family, one for each use.
	results [][]result
}

func (v *View) replayAll() *carry {
	type worker struct {
		*replayer
		totals []balance
	}
	all := &carry{balances: map[account]*balance{}, results: make([][]result, len(v.families))}
	workers := eachFamily(v.families, func() *worker {
		w := &worker{replayer: newReplayer(v)}
		w.pass = func(_ *conversation, number int32, amount *balance) {
			w.totals = append(w.totals, make([]balance, len(w.books.accounts)-len(w.totals))...)
			w.totals[number].add(amount)
		}
		return w
	}, func(w *worker, i int) { all.results[i] = w.replay(v.families[i]) })

	for _, w := range workers {
		for number := range w.totals {
			if a, amount := w.books.accounts[number], &w.totals[number]; all.balances[a] != nil {
				all.balances[a].add(amount)
			} else if *amount != (balance{}) {
				all.balances[a] = amount
			}
		}
	}
	return all
}

// Context splits the bill by part and label, dearest first.
func (v *View) Context() []ContextShare { return v.contextShares(func(a account) account { return a }) }

// Parts splits the bill by part alone, dearest first.
func (v *View) Parts() []ContextShare {
	return v.contextShares(func(a account) account { return account{part: a.part} })
}

func (v *View) contextShares(coarsen func(account) account) []ContextShare {
	sums := map[account]balance{}
	for a, amount := range v.carry().balances {
		sum := sums[coarsen(a)]
		sum.add(amount)
		sums[coarsen(a)] = sum
	}
	rows := make([]ContextShare, 0, len(sums))
	for a, sum := range sums {
		rows = append(rows, sum.row(a))
	}
	slices.SortFunc(rows, func(a, b ContextShare) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.CarriedTokens, a.CarriedTokens), cmp.Compare(a.Part, b.Part), cmp.Compare(a.Label, b.Label))
	})
	return rows
}

func (b *balance) row(a account) ContextShare {
	row := ContextShare{Part: a.part.String(), Label: a.label, CarriedTokens: b.tokens, Cost: b.cost, Priced: b.priced, Estimated: b.estimated}
	if a.part == transcript.PartOutput {
		row.CarriedTokens, row.OutputTokens = 0, b.tokens
	}
	return row
}
