package analyze

import (
	"cmp"
	"slices"
	"sync"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A Turn is one typed prompt and the work until the next. Its Spend includes its subagents'.
type Turn struct {
	Spend
	Session, Agent, Project string
	// Number counts from 1. Turn 0 holds work before any prompt.
	Number                 int
	Start                  transcript.Time
	Prompt, Reply, Outcome string
	ToolCalls              int
	Duration               transcript.Elapsed
	// BackgroundCost is the part that a notification or schedule set off after the prompt had been answered.
	CacheReadCost, SubagentCost, BackgroundCost transcript.Money
}

// Turns lists the turns, dearest first.
func (v *View) Turns() Rows[Turn] {
	type item struct {
		cost transcript.Money
		turn *turn
		sums *turnSums
		// cacheReads is that cost for each turn of the family, when a row first needs it.
		cacheReads func() []transcript.Money
	}
	var items []item
	for index, sums := range v.sums() {
		f := v.families[index]
		cacheReads := sync.OnceValue(func() []transcript.Money { return v.cacheReadsByTurn(f) })
		for i, t := range f.turns {
			if sums[i].shown {
				items = append(items, item{sums[i].Cost, t, &sums[i], cacheReads})
			}
		}
	}
	slices.SortFunc(items, func(a, b item) int {
		if a.cost != b.cost {
			return cmp.Compare(b.cost, a.cost)
		}
		return cmp.Or(compareSpend(&a.sums.Spend, &b.sums.Spend), compareTurns(a.turn, b.turn))
	})
	return rowsOf(items, func(it item) Turn {
		t := it.turn
		row := Turn{
			Spend: it.sums.Spend, Session: t.session.ID, Agent: t.session.Agent, Project: t.session.project,
			Number: int(t.number), Start: t.start, Outcome: t.outcome.String(), ToolCalls: int(it.sums.toolCalls),
			Duration: t.duration(), CacheReadCost: it.cacheReads()[t.index],
			SubagentCost: it.sums.subagents, BackgroundCost: it.sums.background,
		}
		if t.said != nil {
			row.Prompt, row.Reply = t.prompt(), t.strand.Texts.Get(t.said.Reply)
		}
		return row
	})
}

func compareTurns(a, b *turn) int {
	return cmp.Or(compareConversations(a.session.conversation, b.session.conversation), cmp.Compare(a.number, b.number))
}

func (v *View) cacheReadsByTurn(f *family) []transcript.Money {
	costs := make([]transcript.Money, len(f.turns))
	for e, picked := range v.picked(f) {
		costs[e.turn.index] += timeline.Portion(picked.cost, e.itemised().CacheRead, e.cost)
	}
	return costs
}

func (t *turn) prompt() string { return t.strand.Texts.Get(t.said.Prompt) }

// duration runs from the prompt to the turn's last record, less its long pauses.
func (t *turn) duration() transcript.Elapsed {
	if t.said == nil || t.said.End == 0 {
		return 0
	}
	return transcript.Between(t.said.Start, t.said.End-max(0, transcript.Time(t.said.Paused)-t.delegatedTime))
}
