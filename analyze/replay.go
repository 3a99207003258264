package analyze

import (
	"iter"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A replayer charges the picked calls of one family after another to what they sent, with no policy.
// It serves one core.
type replayer struct {
	measurer *timeline.Measurer
	split    *timeline.Split
	// balances and results are room for those of the family in hand.
	balances []accountBalance
	results  []result
}

func newReplayer() *replayer { return &replayer{} }

// ready makes the measurer when it is first needed, as most passes replay nothing.
func (r *replayer) ready() *replayer {
	if r.measurer == nil {
		r.measurer = timeline.NewMeasurer()
		r.split = timeline.NewSplit(r.measurer.Accounts)
	}
	return r
}

// carry is what the replay of a family shows. Its balances and results are good only until the next
// family is replayed.
type carry struct {
	balances []accountBalance
	// results has one for each use.
	results []result
	misses  []miss
}

// An accountBalance is what one thread spent on one row of the context split.
type accountBalance struct {
	conversation *ledger.Conversation
	// account is a number in the measurer's Accounts.
	account int32
	timeline.Balance
}

// A result is the measured size of one tool result, and its carry.
type result struct {
	tokens  int64
	carried int64
	cost    transcript.Money
	// sized is false for a result that no call sent.
	sized, estimated bool
}

// Timelines yields the timeline of each of the family's threads, as [ledger.Family.Timelines] does,
// with a measurer that is shared by the folds of one core. A step is picked if it is Own and the
// [Picked.Share] of its Entry is.
func (p *Picked) Timelines() iter.Seq2[*ledger.Conversation, timeline.Timeline] {
	return p.Family.Timelines(p.replayer.ready().measurer)
}

// Accounts names the accounts that the pieces of the timelines belong to.
func (p *Picked) Accounts() *timeline.Accounts { return p.replayer.ready().measurer.Accounts }

// carry replays the family, once.
func (p *Picked) carry() *carry {
	if p.carried == nil {
		p.replay(nil)
	}
	return p.carried
}

// replay gives onStep, if it is set, each picked step once that has been charged.
func (p *Picked) replay(onStep func(*timeline.Step, Share)) {
	r, uses := p.replayer.ready(), len(p.Family.Uses)
	r.split.Results = append(r.split.Results[:0], make([]timeline.Carry, uses)...)
	clear(r.balances)
	r.balances, r.results = r.balances[:0], slices.Grow(r.results[:0], uses)[:uses]
	p.carried = &carry{results: r.results}
	for c, steps := range p.Timelines() {
		for step := range steps {
			var picked Share
			if step.Own {
				picked = p.Share(step.Entry)
			}
			r.split.Charge(step, timeline.Share{Picked: picked.Picked, Cost: picked.Cost, Counts: picked.Counts})
			// A miss goes with the share under which its call counts.
			if picked.Counts && step.Reuse.Cause != "" {
				p.carried.misses = append(p.carried.misses, miss{&p.Family.Entries[step.Entry], step.Reuse, step.MissCost()})
			}
			if picked.Picked && onStep != nil {
				onStep(step, picked)
			}
		}
		r.split.Close(func(account int32, amount *timeline.Balance) {
			r.balances = append(r.balances, accountBalance{c, account, *amount})
		})
	}
	p.carried.balances = r.balances
	for i, size := range r.measurer.Results() {
		sent := r.split.Results[i]
		p.carried.results[i] = result{tokens: size.Tokens, carried: sent.Tokens, cost: sent.Cost, sized: size.Known, estimated: size.Estimated}
	}
}
