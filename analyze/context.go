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

// contextSums are the balances of the context split.
type contextSums struct {
	balances map[timeline.Account]*timeline.Balance
	// numbered are those that are still known by their numbers in accounts, which spares hashing labels.
	numbered []timeline.Balance
	accounts *timeline.Accounts
}

func newContextSums() contextSums {
	return contextSums{balances: map[timeline.Account]*timeline.Balance{}}
}

func (s *contextSums) add(p *Picked) {
	s.accounts = p.Accounts()
	balances := p.carry().balances
	for i := range balances {
		b := &balances[i]
		s.numbered = append(s.numbered, make([]timeline.Balance, max(0, int(b.account)+1-len(s.numbered)))...)
		s.numbered[b.account].Add(&b.Balance)
	}
}

// name moves the numbered balances to their accounts.
func (s *contextSums) name() {
	for number := range s.numbered {
		s.post(s.accounts.At(int32(number)), &s.numbered[number])
	}
	s.numbered, s.accounts = nil, nil
}

func (s *contextSums) post(account timeline.Account, amount *timeline.Balance) {
	if sum := s.balances[account]; sum != nil {
		sum.Add(amount)
	} else if *amount != (timeline.Balance{}) {
		s.balances[account] = amount
	}
}

func (s *contextSums) merge(other *contextSums) {
	other.name()
	for account, amount := range other.balances {
		s.post(account, amount)
	}
}

// Context splits the bill by part and label, most expensive first.
func (v *View) Context() []ContextShare {
	return v.contextShares(func(a timeline.Account) timeline.Account { return a })
}

// Parts splits the bill by part alone, most expensive first.
func (v *View) Parts() []ContextShare {
	return v.contextShares(func(a timeline.Account) timeline.Account { return timeline.Account{Part: a.Part} })
}

func (v *View) contextShares(coarsen func(timeline.Account) timeline.Account) []ContextShare {
	sums := map[timeline.Account]timeline.Balance{}
	for a, amount := range v.split().context.balances {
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
