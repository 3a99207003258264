package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/ledger"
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

// Totals sums the view. It reads nothing if any other report has been made of the view.
func (v *View) Totals() Totals {
	sum := v.summarised()
	totals := sum.totals
	totals.Discount = v.ledger.Options.Prices.Discount()
	for caveat, calls := range sum.caveats {
		caveat.Count = calls
		totals.Caveats = append(totals.Caveats, caveat)
		totals.LowerBound = totals.LowerBound || caveat.LowerBound
	}
	slices.SortFunc(totals.Caveats, func(a, b Caveat) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Cause, b.Cause)) })
	return totals
}

func (t *Totals) merge(other *Totals) {
	t.Merge(&other.Spend)
	t.Sessions, t.Subagents, t.Turns = t.Sessions+other.Sessions, t.Subagents+other.Subagents, t.Turns+other.Turns
	t.ToolCalls, t.ToolErrors = t.ToolCalls+other.ToolCalls, t.ToolErrors+other.ToolErrors
	t.Compactions, t.Unlogged = t.Compactions+other.Compactions, t.Unlogged+other.Unlogged
	t.include(other.First)
	t.include(other.Last)
}

func (t *Totals) include(at transcript.Time) {
	if at != 0 {
		t.First, t.Last = min(cmp.Or(t.First, at), at), max(t.Last, at)
	}
}

func (s *summary) addTotals(p *Picked) {
	for _, sum := range p.Sessions() {
		s.totals.merge(&Totals{
			Spend: sum.Spend, Sessions: 1, Turns: sum.Turns, ToolCalls: int(sum.toolCalls), ToolErrors: int(sum.toolErrors),
			Unlogged: sum.Unlogged,
		})
	}
	for range p.Compactions() {
		s.totals.Compactions++
	}
	s.addConversations(p)
}

// addConversations counts the subagents, and the calls that each caveat touches.
func (s *summary) addConversations(p *Picked) {
	f, totals, caveats := p.Family, &s.totals, s.caveats
	picked, calls := make([]bool, len(f.Conversations)), make([]int, len(f.Conversations))
	for e := range p.Calls() {
		order := e.Conversation().Order
		if picked[order] = true; e.Call.Grain == transcript.GrainCall {
			calls[order]++
		}
		totals.include(e.Call.Time)
		if e.Is(ledger.Undercounted) {
			caveats[Caveat{LowerBound: true, Cause: whyUndercounted(e)}]++
		}
		if e.Is(ledger.Estimated) && e.Terms.Model == "" {
			caveats[Caveat{Cause: "the source names no model, so " + e.Terms.ModelID + " is assumed"}]++
		} else if e.Is(ledger.Estimated) {
			caveats[Caveat{Cause: mask.WithoutFolders(e.Terms.Model) + " " + string(e.Doubt())}]++
		}
	}
	for _, c := range f.Conversations {
		if !p.hasConversation(c, picked[c.Order]) {
			continue
		}
		if c.Incomplete != "" {
			caveats[Caveat{LowerBound: true, Cause: c.Incomplete}] += calls[c.Order]
		}
		if c.Missing && !c.Covered {
			caveats[Caveat{LowerBound: true, Cause: "a subagent was started and left no usage", OfSubagents: true}]++
		} else if c.Parent != nil {
			totals.Subagents++
		}
	}
}

func whyUndercounted(e *ledger.Entry) string {
	switch {
	case e.Call.Flags&transcript.Partial != 0:
		return "only a part of the usage was logged"
	case e.LacksInput():
		return "a reply was logged with no input tokens"
	default:
		return "the final output count was never logged"
	}
}
