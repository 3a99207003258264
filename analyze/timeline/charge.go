package timeline

import (
	"math"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

// Itemised prices the step by kind of token. It is all zero where the tokens have no price.
func (s *Step) Itemised() price.Cost { return s.costWith(&s.Usage) }

func (s *Step) costWith(u *transcript.Usage) price.Cost {
	if s.Tariff == nil {
		return price.Cost{}
	}
	return s.Tariff.Cost(s.Logged.Time, u, s.Size, int64(s.Logged.Searches))
}

// Cost prices the step. Where its tokens have no price, it costs what it was billed.
func (s *Step) Cost() transcript.Money {
	if s.Tariff == nil {
		return s.Billed
	}
	return s.Itemised().Total()
}

// A Share is the part of a call that a filter picked. Its zero value picks nothing.
type Share struct {
	Picked bool
	Cost   transcript.Money
	// Counts is false where the call's tokens are counted with another share of it.
	Counts bool
}

// A Balance is what an account has cost.
type Balance struct {
	// Tokens are the carried ones, or the output itself for that part.
	Tokens int64
	Cost   transcript.Money
	// Priced says that some of it had a price, and Estimated that some size came from bytes alone.
	Priced, Estimated bool
	// Largest is the size of its largest piece.
	Largest int64
}

// Add takes in another balance.
func (b *Balance) Add(other *Balance) {
	b.Tokens, b.Cost, b.Largest = b.Tokens+other.Tokens, b.Cost+other.Cost, max(b.Largest, other.Largest)
	b.Priced, b.Estimated = b.Priced || other.Priced, b.Estimated || other.Estimated
}

// Carry is what one tool result cost by being sent again and again.
type Carry struct {
	// Tokens sums its size over every picked call that sent it.
	Tokens int64
	Cost   transcript.Money
}

// A Split shares the cost of a timeline among accounts, in whole nano-dollars that add up to it.
// It serves one timeline after another, and is for one goroutine.
type Split struct {
	// Results takes the carry of each tool result, by the number of its use. It may be nil.
	Results []Carry
	// Parts, if set, is filled with each picked step's own split when it is charged.
	Parts *PartSums

	accounts *Accounts
	stack
	// balances are by account, and touched lists those that are in use.
	balances []Balance
	touched  []int32
	// owed is what the calls paid for their prompts. exact is how much of it has been booked, and
	// booked the same after rounding.
	owed, booked transcript.Money
	exact        float64
	anyUnpriced  bool
}

// NewSplit returns a split into the accounts of a [Measurer].
func NewSplit(accounts *Accounts) *Split { return &Split{accounts: accounts} }

// Charge books a share of a step. It must be given every step of a timeline, picked or not.
func (s *Split) Charge(step *Step, share Share) {
	if step.Sent {
		s.popTo(step.Kept)
		for i := range step.Added {
			s.push(&step.Added[i])
		}
	}
	if !share.Picked {
		return
	}
	if s.Parts != nil {
		*s.Parts = PartSums{}
	}
	s.anyUnpriced = s.anyUnpriced || !step.Priced
	if step.Logged.Grain != transcript.GrainCall {
		s.postPlain(step, share, transcript.PartUnexplained, step.Usage.Prompt(), share.Cost)
		s.postPlain(step, share, transcript.PartOutput, step.Usage.Output, 0)
		return
	}
	cost := step.Itemised()
	output, fees := Portion(share.Cost, cost.Output, step.Billed), Portion(share.Cost, cost.Fees, step.Billed)
	s.postPlain(step, share, transcript.PartOutput, step.Usage.Output, output)
	s.postPlain(step, share, transcript.PartFees, 0, fees)
	if rest := share.Cost - output - fees; step.Sent {
		s.chargePrompt(step, share, &cost, rest)
	} else {
		s.postPlain(step, share, transcript.PartUnexplained, step.Usage.Prompt(), rest)
	}
}

// chargePrompt charges owed, the picked share of a call's prompt, to the stack.
func (s *Split) chargePrompt(step *Step, share Share, cost *price.Cost, owed transcript.Money) {
	bands, whole := bandsOf(&step.Usage, *cost, step.Size), cost.Total()-cost.Output-cost.Fees
	var unitemised transcript.Money
	switch {
	case whole == 0:
		// A cost that the agent stated does not say what it was for.
		unitemised, owed = owed, 0
	case owed != whole:
		for i := range bands {
			bands[i].rate *= float64(owed) / float64(whole)
		}
	}
	s.postPlain(step, share, transcript.PartUnexplained, step.Usage.Prompt()-step.Size, unitemised)
	s.owed += owed
	s.charge(&bands, share.sends())
	if s.Parts != nil {
		s.Parts.addPrompt(&s.stack, &bands, owed, share.sends())
	}
}

func (s Share) sends() int64 {
	if s.Counts {
		return 1
	}
	return 0
}

// postPlain books what lies outside the stack.
func (s *Split) postPlain(step *Step, share Share, part transcript.Part, tokens int64, cost transcript.Money) {
	tokens *= share.sends()
	s.post(plainAccount(part), Balance{Tokens: tokens, Cost: cost, Priced: step.Priced})
	if s.Parts != nil {
		s.Parts[part].Tokens += tokens
		s.Parts[part].Cost += cost
	}
}

func (s *Split) post(account int32, amount Balance) {
	if amount.Tokens == 0 && amount.Cost == 0 {
		return
	}
	if int(account) >= len(s.balances) {
		s.balances = append(s.balances, make([]Balance, len(s.accounts.list)-len(s.balances))...)
	}
	if s.balances[account] == (Balance{}) {
		s.touched = append(s.touched, account)
	}
	s.balances[account].Add(&amount)
}

// popTo books the segments that leave the stack. It rounds the running sum and not each cost, so
// that the rounding errors do not add up.
func (s *Split) popTo(depth int) {
	for len(s.segments) > depth {
		seg := s.pop()
		s.exact += seg.cost
		cost := max(0, transcript.Money(math.Round(s.exact))-s.booked)
		s.booked += cost
		amount := Balance{Tokens: seg.carried, Cost: cost, Priced: cost > 0, Estimated: seg.is(pieceEstimated), Largest: seg.Tokens}
		if seg.is(pieceReply) {
			s.postReply(&seg.Piece, amount)
			continue
		}
		s.post(seg.Account, amount)
		if seg.Use != transcript.None && s.Results != nil {
			s.Results[seg.Use].Tokens += seg.carried
			s.Results[seg.Use].Cost += cost
		}
	}
}

// Close ends a timeline, and passes on the balance of each account that it used.
func (s *Split) Close(pass func(account int32, amount *Balance)) {
	s.popTo(0)
	if left := s.owed - s.booked; left != 0 {
		s.post(s.topAccount(), Balance{Cost: left, Priced: true})
	}
	for _, account := range s.touched {
		amount := &s.balances[account]
		amount.Priced = amount.Priced || !s.anyUnpriced
		pass(account, amount)
		*amount = Balance{}
	}
	s.touched, s.owed, s.booked, s.exact, s.anyUnpriced = s.touched[:0], 0, 0, 0, false
}

// topAccount returns the account that takes the last few nano-dollars that floating point lost or
// gained. It is never that of tool results, which must stay the sum of their carry.
func (s *Split) topAccount() int32 {
	top, most := plainAccount(transcript.PartUnexplained), transcript.Money(0)
	if int(top) < len(s.balances) {
		most = s.balances[top].Cost
	}
	for _, account := range s.touched {
		part := s.accounts.At(account).Part
		if cost := s.balances[account].Cost; part != transcript.PartToolResults && part < transcript.PartOutput && cost > most {
			top, most = account, cost
		}
	}
	return top
}
