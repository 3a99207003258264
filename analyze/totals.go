package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// Totals is the whole of a view.
type Totals struct {
	Spend
	Sessions, Subagents, Turns         int
	ToolCalls, ToolErrors, Compactions int
	// Unlogged stands beside Cost: what clients' own totals hold that no call explains.
	Unlogged transcript.Money
	// Discount is the fraction that has been taken off list prices.
	Discount float64
	// First and Last are the times of the earliest and the latest call.
	First, Last transcript.Time
	// Caveats give the causes of Estimated and LowerBound.
	Caveats []Caveat
}

// A Caveat is one reason why a figure is an estimate or a lower bound.
type Caveat struct {
	// LowerBound is false for an estimate.
	LowerBound bool
	Cause      string
	// Count is how many logged calls it touches or, if OfSubagents, how many subagents.
	Count       int
	OfSubagents bool
}

// Totals sums the view.
func (v *View) Totals() Totals {
	totals := Totals{Discount: v.ledger.options.Prices.Discount()}
	caveats := map[Caveat]int{}
	for index, sums := range v.sums() {
		f := v.families[index]
		for _, s := range f.sessions {
			v.totalSession(&totals, f, sums, s)
		}
		for i := range f.compactions {
			if v.hasCompaction(f, &f.compactions[i]) {
				totals.Compactions++
			}
		}
		v.totalConversations(&totals, f, caveats)
	}
	for caveat, calls := range caveats {
		caveat.Count = calls
		totals.Caveats = append(totals.Caveats, caveat)
		totals.LowerBound = totals.LowerBound || caveat.LowerBound
	}
	slices.SortFunc(totals.Caveats, func(a, b Caveat) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Cause, b.Cause)) })
	return totals
}

func (v *View) totalSession(totals *Totals, f *family, sums familySums, s *session) {
	sum := v.sumSession(sums, s)
	if !sum.shown {
		return
	}
	totals.merge(&sum.Spend)
	totals.Sessions++
	totals.Turns += sum.turns
	totals.ToolCalls += int(sum.toolCalls)
	totals.ToolErrors += int(sum.toolErrors)
	totals.Unlogged += v.unloggedOf(f, s)
}

func (v *View) unloggedOf(f *family, s *session) transcript.Money {
	if s.unlogged == 0 || !v.keeps(s) && (s.lastEntry == transcript.None || !v.pick(f, s.lastEntry).whole) {
		return 0
	}
	return s.unlogged
}

// totalConversations counts the subagents, and the calls that each caveat touches.
func (v *View) totalConversations(totals *Totals, f *family, caveats map[Caveat]int) {
	picked, calls := make([]bool, len(f.conversations)), make([]int, len(f.conversations))
	for e := range v.picked(f) {
		order := e.conversation().order
		if picked[order] = true; e.call.Grain == transcript.GrainCall {
			calls[order]++
		}
		if at := e.call.Time; at != 0 {
			totals.First, totals.Last = min(cmp.Or(totals.First, at), at), max(totals.Last, at)
		}
		if e.is(entryShort) && e.lacksInput() {
			caveats[Caveat{LowerBound: true, Cause: "a reply was logged with no input tokens"}]++
		} else if e.is(entryShort) {
			caveats[Caveat{LowerBound: true, Cause: "the final output count was never logged"}]++
		}
		if e.is(entryEstimated) && e.plan.Model == "" {
			caveats[Caveat{Cause: "the source names no model, so " + e.plan.model + " is assumed"}]++
		} else if e.is(entryEstimated) {
			caveats[Caveat{Cause: mask.WithoutFolders(e.plan.Model) + " " + string(e.doubt())}]++
		}
	}
	for _, c := range f.conversations {
		if !v.hasConversation(f, c, picked[c.order]) {
			continue
		}
		if c.incomplete != "" {
			caveats[Caveat{LowerBound: true, Cause: c.incomplete}] += calls[c.order]
		}
		if c.missing && !c.covered {
			caveats[Caveat{LowerBound: true, Cause: "a subagent was started and left no usage", OfSubagents: true}]++
		} else if c.parent != nil {
			totals.Subagents++
		}
	}
}

// hasConversation reports whether a conversation is in the view. A missing subagent goes with the call that started it.
func (v *View) hasConversation(f *family, c *conversation, hasPickedCall bool) bool {
	if !c.missing {
		return c.session != nil && (v.keeps(c.session) || hasPickedCall)
	}
	beside := int32(transcript.None)
	if c.spawn != nil && c.spawn.use != transcript.None {
		beside = f.uses[c.spawn.use].entry
	}
	return v.goesWith(f, c.turn, beside)
}

type sessionSums struct {
	turnSums
	turns int
}

func (v *View) sumSession(sums familySums, s *session) sessionSums {
	sum := sessionSums{turnSums: turnSums{shown: v.keeps(s)}}
	sum.LowerBound = s.incomplete != ""
	add := func(t *turn) {
		part := &sums[t.index]
		if !part.shown {
			return
		}
		sum.merge(&part.Spend)
		sum.shown, sum.subagents = true, sum.subagents+part.subagents
		sum.toolCalls, sum.toolErrors = sum.toolCalls+part.toolCalls, sum.toolErrors+part.toolErrors
		if t.number > 0 {
			sum.turns++
		}
	}
	if s.prelude != nil {
		add(s.prelude)
	}
	for _, t := range s.turns {
		add(t)
	}
	return sum
}
