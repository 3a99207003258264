package analyze

import (
	"iter"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A Compaction is the replacing of a conversation by a summary. Its Spend is that of the call that
// wrote the summary, where that was logged.
type Compaction struct {
	Spend
	Session, Subagent string
	Turn              int
	Time              transcript.Time
	Trigger           string
	Remote            *bool
	// TokensBefore is the size of the context that was replaced, and TokensAfter of the next prompt.
	TokensBefore, TokensAfter *int64
}

func (p *Picked) hasCompaction(c *ledger.Compaction) bool {
	if len(c.Entries) == 0 {
		beside := int32(transcript.None)
		if calls := c.Thread.EntryOf; len(calls) > 0 {
			beside = calls[min(int(c.At.Calls), len(calls)-1)]
		}
		return p.wants(transcript.BucketCompaction) && p.goesWith(c.Turn, beside)
	}
	return slices.ContainsFunc(c.Entries, func(index int32) bool { return p.Share(index).Picked })
}

// Compactions lists the compactions in order of time.
func (v *View) Compactions() []Compaction {
	return joinList(new(Pass), v, All, func(p *Picked, rows *ranking[Compaction]) {
		for c := range p.Compactions() {
			if r := p.rankOf(c.Thread.Conversation, rows.count, [4]int64{int64(c.Time)}); rows.admits(&r) {
				rows.put(&r, func() Compaction { return p.Compaction(c) })
			}
		}
	})().List()
}

// Compactions yields the compactions that are in view.
func (p *Picked) Compactions() iter.Seq[*ledger.Compaction] {
	return func(yield func(*ledger.Compaction) bool) {
		for i := range p.Family.Compactions {
			if c := &p.Family.Compactions[i]; p.hasCompaction(c) && !yield(c) {
				return
			}
		}
	}
}

// Compaction returns the row of a compaction.
func (p *Picked) Compaction(c *ledger.Compaction) Compaction {
	row := Compaction{
		Session: c.Turn.Session.ID, Subagent: c.Thread.Conversation.SubagentID(), Turn: int(c.Turn.Number),
		Time: c.Time, Trigger: c.Trigger.String(),
	}
	for _, index := range c.Entries {
		if s := p.Share(index); s.Picked {
			row.AddCall(&p.Family.Entries[index], s)
		}
	}
	if c.Place != transcript.PlaceUnknown {
		row.Remote = new(c.Place == transcript.PlaceRemote)
	}

	calls := c.Thread.Calls
	at := min(int(c.At.Calls), len(calls))
	inContext := func(call transcript.Call) bool { return timeline.SendsConversation(c.Thread.Thread, &call) }
	if c.Before > 0 {
		row.TokensBefore = new(c.Before)
	} else if at > 0 && inContext(calls[at-1]) {
		row.TokensBefore = new(timeline.PromptSize(&calls[at-1]))
	}
	if next := slices.IndexFunc(calls[at:], inContext); next >= 0 {
		row.TokensAfter = new(timeline.PromptSize(&calls[at+next]))
	}
	return row
}
