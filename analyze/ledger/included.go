package ledger

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// deductSubagents takes each subagent's usage out of a sum that its parent logged for them both, so
// that it counts once, as the subagent's. A subagent whose usage was not found stays in the sum.
func (b *builder) deductSubagents() {
	if !slices.ContainsFunc(b.Conversations, (*Conversation).isIncluded) {
		return
	}
	type deduction struct {
		from int32
		// logged is the subagent's usage with that of its own subagents, just as its parent's sum has it.
		logged *transcript.Call
	}
	var deductions []deduction
	for i := range b.Entries {
		if e := &b.Entries[i]; e.Conversation().isIncluded() {
			if from := e.Conversation().Spawn.sumWith(e); from != transcript.None {
				deductions = append(deductions, deduction{from, e.Call})
			}
		}
	}
	for _, d := range deductions {
		b.Entries[d.from].deduct(d.logged)
	}
}

func (c *Conversation) isIncluded() bool { return c.Spawn != nil && c.Spawn.Included }

// sumWith returns the entry of the parent's sum that includes an entry of the subagent, or None. That
// is the sum for the same model among the first that the parent logged after the spawn.
func (sp *Spawn) sumWith(e *Entry) int32 {
	parent := sp.Holder
	first := slices.IndexFunc(parent.Calls, func(call transcript.Call) bool { return call.Time >= sp.Time })
	if first < 0 || parent.EntryOf == nil {
		return transcript.None
	}
	for i := first; i < len(parent.Calls) && parent.Calls[i].Time == parent.Calls[first].Time; i++ {
		if sum := &parent.Calls[i]; sum.Time >= e.Call.Time && parent.Settings[sum.Setting].Model == e.Terms.Model {
			return parent.EntryOf[i]
		}
	}
	return transcript.None
}

func (e *Entry) deduct(part *transcript.Call) {
	rest := *e.Call
	rest.Usage.Subtract(&part.Usage)
	rest.Usage, rest.Stated = rest.Usage.Floored(), max(0, rest.Stated-part.Stated)
	// If the part has no stated cost, the sum's cannot be split, and its tokens are priced instead.
	if part.Stated == 0 {
		rest.Stated, rest.Flags = 0, rest.Flags&^transcript.Charged
	}
	e.Call = &rest
}
