package opencode

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A bill is the usage of a call or of a session, as opencode logs it.
type bill struct {
	Tokens tokens  `json:"tokens"`
	Cost   float64 `json:"cost"`
}

type tokens struct {
	Input     int64 `json:"input"`
	Output    int64 `json:"output"`
	Reasoning int64 `json:"reasoning"`
	Cache     struct {
		Read  int64 `json:"read"`
		Write int64 `json:"write"`
	} `json:"cache"`
	Total int64 `json:"total"`
}

// logged returns the counts as they stand, so Output may or may not include Reasoning. Cache writes
// are not split by lifetime, and five minutes is the default.
func (b *bill) logged() transcript.Usage {
	t := &b.Tokens
	return transcript.Usage{
		Input: t.Input, CacheRead: t.Cache.Read, CacheWrite5m: t.Cache.Write, Output: t.Output, Reasoning: t.Reasoning,
	}
}

// floored returns the logged counts with no negative input or output. opencode gets those two by
// subtraction, so a provider that reports more cached than prompt tokens leaves a negative input.
func (b *bill) floored() transcript.Usage {
	usage := b.logged()
	usage.Input, usage.Output = max(0, usage.Input), max(0, usage.Output)
	return usage
}

// usage adds reasoning to output, unless the record's own total shows that it is there already.
// That differs between releases, and one session may have been written by several.
func (b *bill) usage() transcript.Usage {
	logged, usage := b.logged(), b.floored()
	inside := b.Tokens.Total == logged.Total() || b.Tokens.Total == usage.Total()
	if !inside || usage.Reasoning > usage.Output {
		usage.Output += usage.Reasoning
	}
	return usage
}

func (b *bill) isZero() bool { return b.logged() == transcript.Usage{} }

func (b *bill) check() error {
	usage := b.floored()
	return format.CheckUsage(&usage)
}

// add adds other to b. The sum has no total, so its reasoning is taken to lie outside its output.
func (b *bill) add(other *bill) {
	b.Cost += other.Cost
	b.Tokens.Input += other.Tokens.Input
	b.Tokens.Output += other.Tokens.Output
	b.Tokens.Reasoning += other.Tokens.Reasoning
	b.Tokens.Cache.Read += other.Tokens.Cache.Read
	b.Tokens.Cache.Write += other.Tokens.Cache.Write
	b.Tokens.Total = 0
}

// beyond returns what b holds over and above part.
func (b *bill) beyond(part *bill) bill {
	var rest bill
	rest.Tokens.Input = max(0, b.Tokens.Input-part.Tokens.Input)
	rest.Tokens.Output = max(0, b.Tokens.Output-part.Tokens.Output)
	rest.Tokens.Reasoning = max(0, b.Tokens.Reasoning-part.Tokens.Reasoning)
	rest.Tokens.Cache.Read = max(0, b.Tokens.Cache.Read-part.Tokens.Cache.Read)
	rest.Tokens.Cache.Write = max(0, b.Tokens.Cache.Write-part.Tokens.Cache.Write)
	// Without tokens a difference in cost is only rounding.
	if !rest.isZero() {
		rest.Cost = b.Cost - part.Cost
	}
	return rest
}

// runningTotal restates a session's running total as the thread's calls and what they leave
// unexplained. The figure as logged will not do: for a session that 1.x began, it includes a fork's
// copies and may count reasoning twice.
func runningTotal(t *transcript.Thread, unexplained bill) transcript.Total {
	sum := transcript.ModelTotal{Usage: unexplained.usage(), Stated: format.Dollars(unexplained.Cost)}
	for i := range t.Calls {
		call := &t.Calls[i]
		sum.Stated += call.Stated
		sum.Usage.Add(&call.Usage)
	}
	return transcript.Total{
		Since:  t.Start,
		Time:   t.End,
		Grain:  transcript.GrainSession,
		Models: []transcript.ModelTotal{sum},
	}
}
