package analyze

import (
	"cmp"
	"slices"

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

type compaction struct {
	*transcript.Compaction
	strand *strand
	turn   *turn
	// entries paid for it.
	entries []int32
}

// settleCompactions counts each compaction once, and gives it the calls that paid for it.
func (b *builder) settleCompactions() {
	seen := map[transcript.Key]bool{}
	for _, c := range b.conversations {
		var guests []*entry
		for _, s := range c.strands {
			if len(s.Compactions) == 0 || !s.worked || c.session == nil {
				continue
			}
			if guests == nil {
				_, guests = b.guestsOf(c)
			}
			var previous int32
			for i := range s.Compactions {
				said := &s.Compactions[i]
				if !seen[said.Key] && (!s.Log || s.narrated) {
					seen[said.Key] = !said.Key.IsZero()
					guests = b.addCompaction(s, said, previous, guests)
				}
				previous = said.At.Calls
			}
		}
	}
}

// addCompaction claims the compaction calls since the previous compaction, and returns the guests that are left.
func (b *builder) addCompaction(s *strand, said *transcript.Compaction, previous int32, guests []*entry) []*entry {
	c := compaction{Compaction: said, strand: s, turn: b.turnOf(s, said.Turn, said.Time)}
	claim := func(index int32) {
		if e := &b.entries[index]; e.call.Purpose == transcript.PurposeCompaction {
			e.trigger, c.entries = said.Trigger, append(c.entries, index)
		}
	}
	for call := min(said.At.Calls, int32(len(s.Calls))) - 1; call >= previous && s.Calls[call].Purpose != transcript.PurposeWork; call-- {
		claim(s.entryOf[call])
	}
	for ; len(guests) > 0 && guests[0].call.Time <= said.Time; guests = guests[1:] {
		claim(guests[0].plan.strand.entryOf[guests[0].index])
	}
	b.compactions = append(b.compactions, c)
	return guests
}

func (v *View) hasCompaction(f *family, c *compaction) bool {
	if len(c.entries) == 0 {
		beside := int32(transcript.None)
		if calls := c.strand.entryOf; len(calls) > 0 {
			beside = calls[min(int(c.At.Calls), len(calls)-1)]
		}
		return v.wants(transcript.BucketCompaction) && v.goesWith(f, c.turn, beside)
	}
	return slices.ContainsFunc(c.entries, func(index int32) bool { return v.pick(f, index).any })
}

// Compactions lists the compactions in order of time.
func (v *View) Compactions() Rows[Compaction] {
	type item struct {
		family *family
		*compaction
	}
	var items []item
	for _, f := range v.families {
		for i := range f.compactions {
			if v.hasCompaction(f, &f.compactions[i]) {
				items = append(items, item{f, &f.compactions[i]})
			}
		}
	}
	slices.SortStableFunc(items, func(a, b item) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), compareConversations(a.strand.conversation, b.strand.conversation))
	})
	return rowsOf(items, func(it item) Compaction { return v.compactionRow(it.family, it.compaction) })
}

func (v *View) compactionRow(f *family, c *compaction) Compaction {
	row := Compaction{
		Session: c.turn.session.ID, Subagent: c.strand.conversation.subagentID(), Turn: int(c.turn.number),
		Time: c.Time, Trigger: c.Trigger.String(),
	}
	for _, index := range c.entries {
		if s := v.pick(f, index); s.any {
			row.addCall(&f.entries[index], s)
		}
	}
	if c.Place != transcript.PlaceUnknown {
		row.Remote = new(c.Place == transcript.PlaceRemote)
	}

	calls := c.strand.Calls
	at := min(int(c.At.Calls), len(calls))
	inContext := func(call transcript.Call) bool { return timeline.SendsConversation(c.strand.Thread, &call) }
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
