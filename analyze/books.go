package analyze

import (
	"math"

	"github.com/convo/convo/parse/transcript"
)

// An account is a row of the context split.
type account struct {
	part  transcript.Part
	label string
}

// plainAccount is the number of a part's account without a label.
func plainAccount(part transcript.Part) int32 { return int32(part) }

// A balance is what an account has run up.
type balance struct {
	// tokens are carried ones, or the output itself for that part.
	tokens int64
	cost   transcript.Money
	// priced says that some of it had a price, and estimated that some size came from bytes alone.
	priced, estimated bool
	// largest is the size of its largest segment.
	largest int64
}

func (b *balance) add(other *balance) {
	b.tokens, b.cost, b.largest = b.tokens+other.tokens, b.cost+other.cost, max(b.largest, other.largest)
	b.priced, b.estimated = b.priced || other.priced, b.estimated || other.estimated
}

// A result is the measured size of one tool result, and its carry.
type result struct {
	tokens  int64
	carried int64
	cost    transcript.Money
	// sized is false for a result that no call sent.
	sized, estimated bool
}

// books turn what segments have run up into whole nano-dollars that add up to the bill.
type books struct {
	accounts []account
	numbers  map[account]int32
	// ofBucket caches the accounts of tool results.
	ofBucket [transcript.BucketUnexplained + 1]int32

	// results run parallel to the uses of the family in hand.
	results []result
	// open holds the balances of the strand in hand, and touched lists those that are in use.
	open    []balance
	touched []int32
	// owed is what the strand's calls paid for their prompts. exact is how much of it has been
	// settled, and handed the same after rounding.
	owed, handed transcript.Money
	exact        float64
	anyUnpriced  bool
}

func newBooks() *books {
	b := &books{numbers: map[account]int32{}}
	for part := range transcript.PartFees + 1 {
		b.number(account{part: part})
	}
	for bucket := range b.ofBucket {
		b.ofBucket[bucket] = b.number(account{transcript.PartToolResults, transcript.Bucket(bucket).String()})
	}
	return b
}

func (b *books) number(a account) int32 {
	number, known := b.numbers[a]
	if !known {
		number = int32(len(b.accounts))
		b.numbers[a], b.accounts, b.open = number, append(b.accounts, a), append(b.open, balance{})
	}
	return number
}

// post adds to an account of the strand in hand.
func (b *books) post(number int32, amount balance) {
	if amount.tokens == 0 && amount.cost == 0 {
		return
	}
	if b.open[number] == (balance{}) {
		b.touched = append(b.touched, number)
	}
	b.open[number].add(&amount)
}

// settle books a segment that has left the stack. Rounding the running sum hands out the remainders.
func (b *books) settle(seg *segment) {
	b.exact += seg.cost
	cost := max(0, transcript.Money(math.Round(b.exact))-b.handed)
	b.handed += cost
	b.post(seg.account, balance{
		tokens: seg.carried, cost: cost, priced: cost > 0, estimated: seg.is(pieceEstimated), largest: seg.tokens,
	})
	if seg.use != transcript.None {
		b.results[seg.use].carried += seg.carried
		b.results[seg.use].cost += cost
	}
}

// close ends a strand and passes on its balances. The dearest account takes the last few
// nano-dollars that floating point lost or gained.
func (b *books) close(pass func(number int32, amount *balance)) {
	if left := b.owed - b.handed; left != 0 {
		dearest := plainAccount(transcript.PartUnexplained)
		for _, number := range b.touched {
			if part := b.accounts[number].part; part != transcript.PartToolResults && part < transcript.PartOutput &&
				b.open[number].cost > b.open[dearest].cost {
				dearest = number
			}
		}
		b.post(dearest, balance{cost: left, priced: true})
	}
	for _, number := range b.touched {
		amount := &b.open[number]
		amount.priced = amount.priced || !b.anyUnpriced
		pass(number, amount)
		*amount = balance{}
	}
	b.touched, b.owed, b.handed, b.exact, b.anyUnpriced = b.touched[:0], 0, 0, 0, false
}

// recall gives a result that was measured before, in an ancestor or on an abandoned branch, that size.
func (b *books) recall(pieces []piece) {
	for i := range pieces {
		if p := &pieces[i]; p.is(pieceResult) && b.results[p.use].sized {
			p.tokens = b.results[p.use].tokens
			p.flags |= pieceSized
		}
	}
}

func (b *books) remember(pieces []piece) {
	for i := range pieces {
		if p := &pieces[i]; p.is(pieceResult) && !p.is(pieceSized) {
			r := &b.results[p.use]
			r.tokens, r.sized, r.estimated = p.tokens, true, p.is(pieceEstimated)
		}
	}
}
