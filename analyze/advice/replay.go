// Package advice replays the picked calls under other settings. [WhatIf] tries the levers that it is
// given, and [Advise] searches for those worth pulling. Both go through the same replay, so a piece
// of advice saves exactly what its what-if does.
//
// A replay yields changes to the bill and never a bill of its own. With no lever there is no change.
package advice

import (
	"math"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/analyze/timeline/lever"
	"github.com/convo/convo/parse/transcript"
)

// Clients holds what is known of each agent's program, by the agent's name.
type Clients map[string]transcript.Client

// Costs are a bill by what was paid for.
type Costs struct {
	Input, CacheWrite, CacheRead, Output transcript.Money
	// Summaries is the whole cost of the calls that compact a conversation.
	Summaries transcript.Money
	// Other is fees, and costs that an agent stated without saying what for.
	Other transcript.Money
}

// Total returns the sum of the kinds.
func (c *Costs) Total() transcript.Money {
	return c.Input + c.CacheWrite + c.CacheRead + c.Output + c.Summaries + c.Other
}

func (c *Costs) add(other *Costs, sign transcript.Money) {
	c.Input += sign * other.Input
	c.CacheWrite += sign * other.CacheWrite
	c.CacheRead += sign * other.CacheRead
	c.Output += sign * other.Output
	c.Summaries += sign * other.Summaries
	c.Other += sign * other.Other
}

// Figures are sums over the picked steps of timelines, or the differences between two such sums.
type Figures struct {
	Costs                      Costs
	Tokens                     transcript.Usage
	Calls, Compactions, Misses int
	// Restarts counts the new conversations that a lever began.
	Restarts int
	// Coarse is the cost of usage that is too coarse to replay, and that no lever changed.
	Coarse transcript.Money
	// Touched counts the real calls whose cost a lever changed, and TouchedCost is what they were billed.
	Touched     int
	TouchedCost transcript.Money
}

func (f *Figures) add(other *Figures, sign int) {
	f.Costs.add(&other.Costs, transcript.Money(sign))
	if sign > 0 {
		f.Tokens.Add(&other.Tokens)
	} else {
		f.Tokens.Subtract(&other.Tokens)
	}
	f.Calls += sign * other.Calls
	f.Compactions += sign * other.Compactions
	f.Misses += sign * other.Misses
	f.Restarts += sign * other.Restarts
	f.Coarse += transcript.Money(sign) * other.Coarse
	f.Touched += sign * other.Touched
	f.TouchedCost += transcript.Money(sign) * other.TouchedCost
}

// addStep takes in the picked share of a step, and returns the cost of that share.
func (f *Figures) addStep(step *timeline.Step, share analyze.Share, billed transcript.Money) transcript.Money {
	itemised := step.Itemised()
	whole := itemised.Total()
	if step.Tariff == nil {
		whole = step.Billed
	}
	cost := f.Costs.addShare(step, &itemised, whole, share.Cost, billed)
	coarse := step.Tariff == nil || step.Logged.Grain != transcript.GrainCall || !step.Sent && step.Logged.Purpose <= transcript.PurposeCompaction
	if whole == step.Billed && coarse {
		f.Coarse += cost
	} else if whole != step.Billed && step.Billed > 0 {
		f.Touched, f.TouchedCost = f.Touched+1, f.TouchedCost+share.Cost
	}
	if !share.Counts {
		return cost
	}
	if step.Logged.Flags&transcript.Undivided == 0 {
		f.Tokens.Add(&step.Usage)
	}
	f.Calls += count(step.Logged.Grain == transcript.GrainCall)
	f.Compactions += count(step.Compaction != nil)
	f.Misses += count(step.Reuse.Cause != "")
	f.Restarts += count(step.Fresh)
	return cost
}

// addShare books a step that costs whole. Where a filter picked only a part of what the call was
// billed, the same part of its new cost is taken.
func (c *Costs) addShare(step *timeline.Step, itemised *price.Cost, whole, picked, billed transcript.Money) transcript.Money {
	share := func(amount transcript.Money) transcript.Money {
		switch {
		case picked == billed:
			return amount
		case amount == billed:
			return picked
		}
		return transcript.Money(math.Round(float64(amount) * float64(picked) / float64(billed)))
	}
	cost := share(whole)
	if step.Logged.Purpose == transcript.PurposeCompaction {
		c.Summaries += cost
		return cost
	}
	part := Costs{
		Input: share(itemised.Input), CacheWrite: share(itemised.CacheWrite5m + itemised.CacheWrite1h),
		CacheRead: share(itemised.CacheRead), Output: share(itemised.Output),
	}
	part.Other = cost - part.Total()
	c.add(&part, 1)
	return cost
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// A Saving is by how much a bill would have been lower. It is negative for a loss. Low and High are
// its least and most over the guesses that the replay had to make.
type Saving struct{ Likely, Low, High transcript.Money }

// An outcome is what one set of levers changes.
type outcome struct {
	change Figures
	// ends are the changes in cost under the two other guesses.
	ends [2]transcript.Money
}

func (o *outcome) saving() Saving {
	likely := -o.change.Costs.Total()
	return Saving{Likely: likely, Low: min(likely, -o.ends[0], -o.ends[1]), High: max(likely, -o.ends[0], -o.ends[1])}
}

// replays is the fold that replays every picked conversation under each of some sets of levers.
type replays struct {
	clients Clients
	prices  *price.Table
	sets    []lever.Set
	// ranged asks for the replays at the ends of the range too.
	ranged bool
	// visit, if set, is shown each conversation that has a picked call, with its real figures.
	visit func(*lever.Conversation, *Figures)
	// changes, unless it is nil, has the change in cost of each entry of the last family, under the first set.
	changes []transcript.Money

	actual       Figures
	outcomes     []outcome
	conversation *lever.Conversation
}

func newReplays(v *analyze.View, clients Clients, sets []lever.Set) *replays {
	return &replays{clients: clients, prices: v.Ledger().Options.Prices, sets: sets, outcomes: make([]outcome, len(sets))}
}

func (r *replays) Add(p *analyze.Picked) {
	if r.conversation == nil {
		r.conversation = lever.NewConversation(r.prices, p.Accounts())
	}
	if r.changes != nil {
		r.changes = append(r.changes[:0], make([]transcript.Money, len(p.Family.Entries))...)
	}
	c := r.conversation
	for owner, steps := range p.Timelines() {
		c.Load(r.subjectOf(p.Family, owner), steps)
		actual, picked := sum(p, c.Real, nil, 0)
		if !picked {
			continue
		}
		if r.actual.add(&actual, 1); r.visit != nil {
			r.visit(c, &actual)
		}
		for i := range r.sets {
			r.replay(p, i, &actual)
		}
	}
}

func (r *replays) subjectOf(f *ledger.Family, c *ledger.Conversation) lever.Subject {
	return lever.Subject{
		Agent: c.Agent, Subagent: c.Delegated, Client: new(r.clients[c.Agent]),
		Window: ledger.FirstStated(c, func(t *ledger.Thread) int64 { return t.Window }),
		KindOf: func(use int32) *transcript.ToolKind { return f.Uses[use].Kind() },
	}
}

// replay adds what one set changes in the conversation in hand.
func (r *replays) replay(p *analyze.Picked, set int, actual *Figures) {
	c, o := r.conversation, &r.outcomes[set]
	c.Guess, c.Guessed = lever.Likely(), false
	steps := r.sets[set].Apply(c)
	if steps == nil {
		return
	}
	if r.changes != nil {
		sum(p, c.Real, r.changes, -1)
	}
	change, _ := sum(p, steps, r.changes, 1)
	change.add(actual, -1)
	o.change.add(&change, 1)
	for i, guess := range lever.Ends() {
		if c.Guess = guess; r.ranged && c.Guessed {
			end, _ := sum(p, r.sets[set].Apply(c), nil, 0)
			o.ends[i] += end.Costs.Total() - actual.Costs.Total()
		} else {
			o.ends[i] += change.Costs.Total()
		}
	}
}

// sum adds up the picked steps of a timeline, and reports whether there are any. It also adds each
// step's cost, times sign, to its entry in byEntry, unless that is nil.
func sum(p *analyze.Picked, steps timeline.Timeline, byEntry []transcript.Money, sign transcript.Money) (figures Figures, picked bool) {
	for step := range steps {
		if !step.Own {
			continue
		}
		share := p.Share(step.Entry)
		if !share.Picked {
			continue
		}
		picked = true
		if cost := figures.addStep(step, share, p.Family.Entries[step.Entry].Cost); byEntry != nil {
			byEntry[step.Entry] += sign * cost
		}
	}
	return figures, picked
}

func (r *replays) Merge(other *replays) {
	r.actual.add(&other.actual, 1)
	for i := range r.outcomes {
		o, more := &r.outcomes[i], &other.outcomes[i]
		o.change.add(&more.change, 1)
		o.ends[0], o.ends[1] = o.ends[0]+more.ends[0], o.ends[1]+more.ends[1]
	}
}
