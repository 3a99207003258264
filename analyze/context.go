package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/timeline"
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
	balances map[timeline.Account]*timeline.Balance
	// results has, for each family, one for each use.
	results [][]result
	misses  []miss
}

func (v *View) replayAll() *carry {
	type worker struct {
		*replayer
		// totals are by the number of the account.
		totals []timeline.Balance
		misses []miss
	}
	all := &carry{balances: map[timeline.Account]*timeline.Balance{}, results: make([][]result, len(v.families))}
	workers := eachFamily(v.families, func() *worker {
		w := &worker{replayer: newReplayer(v)}
		w.onBalance = func(_ *conversation, account int32, amount *timeline.Balance) {
			w.totals = append(w.totals, make([]timeline.Balance, max(0, int(account)+1-len(w.totals)))...)
			w.totals[account].Add(amount)
		}
		w.onStep = func(f *family, step *timeline.Step, picked share) {
			if m, missed := missOf(f, step, picked); missed {
				w.misses = append(w.misses, m)
			}
		}
		return w
	}, func(w *worker, i int) { all.results[i] = w.replay(v.families[i]) })

	for _, w := range workers {
		all.misses = append(all.misses, w.misses...)
		for number := range w.totals {
			if a, amount := w.measurer.Accounts.At(int32(number)), &w.totals[number]; all.balances[a] != nil {
				all.balances[a].Add(amount)
			} else if *amount != (timeline.Balance{}) {
				all.balances[a] = amount
			}
		}
	}
	return all
}

// Context splits the bill by part and label, dearest first.
func (v *View) Context() []ContextShare {
	return v.contextShares(func(a timeline.Account) timeline.Account { return a })
}

// Parts splits the bill by part alone, dearest first.
func (v *View) Parts() []ContextShare {
	return v.contextShares(func(a timeline.Account) timeline.Account { return timeline.Account{Part: a.Part} })
}

func (v *View) contextShares(coarsen func(timeline.Account) timeline.Account) []ContextShare {
	sums := map[timeline.Account]timeline.Balance{}
	for a, amount := range v.carry().balances {
		sum := sums[coarsen(a)]
		sum.Add(amount)
		sums[coarsen(a)] = sum
	}
	rows := make([]ContextShare, 0, len(sums))
	for a, sum := range sums {
		rows = append(rows, contextShare(a, sum))
	}
	slices.SortFunc(rows, func(a, b ContextShare) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.CarriedTokens, a.CarriedTokens), cmp.Compare(a.Part, b.Part), cmp.Compare(a.Label, b.Label))
	})
	return rows
}

func contextShare(a timeline.Account, b timeline.Balance) ContextShare {
	row := ContextShare{Part: a.Part.String(), Label: a.Label, CarriedTokens: b.Tokens, Cost: b.Cost, Priced: b.Priced, Estimated: b.Estimated}
	if a.Part == transcript.PartOutput {
		row.CarriedTokens, row.OutputTokens = 0, b.Tokens
	}
	return row
}
