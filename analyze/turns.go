package analyze

import (
	"iter"

	"github.com/convo/convo/analyze/ledger"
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

// TurnSums are what a view picked of one turn.
type TurnSums struct {
	Spend
	subagents, background transcript.Money
	toolCalls, toolErrors int32
	// shown is true if the turn has a picked call, or nothing is filtered.
	shown bool
}

// InRow returns the sums without what a turn's row leaves out, so that equal rows have equal sums.
func (s *TurnSums) InRow() TurnSums {
	row := *s
	row.toolErrors, row.uncounted = 0, !s.Counted()
	return row
}

// Turns lists the top turns, most expensive first.
func (v *View) Turns(top int) Rows[Turn] { return joinList(new(Pass), v, top, offerTurns)() }

func offerTurns(p *Picked, rows *ranking[Turn]) {
	for t, sums := range p.Turns() {
		if r := p.rankOfTurn(t, mostExpensive(&sums.Spend)); rows.admits(&r) {
			rows.put(&r, func() Turn { return p.Turn(t) })
		}
	}
}

// TopTurns keeps a row for each of the most expensive turns that a fold offers it.
type TopTurns[R any] struct{ rows ranking[R] }

// NewTopTurns returns one that keeps so many rows, or [All].
func NewTopTurns[R any](top int) *TopTurns[R] { return &TopTurns[R]{ranking[R]{top: top}} }

// Add offers some turns of one family. row is called only for those that may be among the top ones.
func (l *TopTurns[R]) Add(p *Picked, turns []*ledger.Turn, row func(*ledger.Turn) R) {
	for _, t := range turns {
		if r := p.rankOfTurn(t, mostExpensive(&p.SumsOf(t).Spend)); l.rows.admits(&r) {
			l.rows.put(&r, func() R { return row(t) })
		}
	}
	l.rows.endFamily()
}

// Merge takes in the rows of another.
func (l *TopTurns[R]) Merge(other *TopTurns[R]) { l.rows.merge(&other.rows) }

// Rows returns the rows, most expensive first. It may be called only once.
func (l *TopTurns[R]) Rows() Rows[R] { return l.rows.result() }

func (p *Picked) rankOfTurn(t *ledger.Turn, figures [4]int64) rank {
	r := p.rankOf(t.Session.Conversation, int(t.Index), figures)
	r.number = int64(t.Number)
	return r
}

// Turns yields the turns that are in view.
func (p *Picked) Turns() iter.Seq2[*ledger.Turn, *TurnSums] {
	return func(yield func(*ledger.Turn, *TurnSums) bool) {
		sums := p.turnSums()
		for i, t := range p.Family.Turns {
			if sums[i].shown && !yield(t, &sums[i]) {
				return
			}
		}
	}
}

// SumsOf returns the sums of a turn, whether or not it is in view.
func (p *Picked) SumsOf(t *ledger.Turn) *TurnSums { return &p.turnSums()[t.Index] }

// turnSums returns the sums of all the family's turns, in their order.
func (p *Picked) turnSums() []TurnSums {
	if p.turns != nil {
		return p.turns
	}
	f := p.Family
	p.turns = make([]TurnSums, len(f.Turns))
	for i, t := range f.Turns {
		sums := &p.turns[i]
		sums.shown, sums.LowerBound = p.keeps(t.Session), t.Undercounted
		sums.uncounted = t.FirstEntry == transcript.None && (t.Undercounted || t.Logged != nil && t.Logged.Reply != 0)
	}
	for e, s := range p.Calls() {
		sums, c := &p.turns[e.Turn.Index], e.Conversation()
		sums.shown = true
		sums.Add(e, s)
		if c.Parent != nil {
			sums.subagents += s.Cost
		}
		if c.Background || e.Call.Flags&transcript.Background != 0 {
			sums.background += s.Cost
		}
	}
	for i := range f.Uses {
		if u := &f.Uses[i]; p.hasUse(u) {
			sums := &p.turns[u.Turn.Index]
			sums.toolCalls++
			sums.uncounted = sums.uncounted || u.Turn.FirstEntry == transcript.None
			if u.Tool.Flags&transcript.Failed != 0 {
				sums.toolErrors++
			}
		}
	}
	return p.turns
}

// Turn returns the row of a turn.
func (p *Picked) Turn(t *ledger.Turn) Turn {
	sums := p.SumsOf(t)
	row := Turn{
		Spend: sums.Spend, Session: t.Session.ID, Agent: t.Session.Agent, Project: t.Session.Project,
		Number: int(t.Number), Start: t.Start, Outcome: t.Outcome.String(), ToolCalls: int(sums.toolCalls),
		Duration: t.Duration(), CacheReadCost: p.cacheReadCostOf(t),
		SubagentCost: sums.subagents, BackgroundCost: sums.background,
	}
	if t.Logged != nil {
		row.Prompt, row.Reply = t.Prompt(), t.Thread.Texts.Get(t.Logged.Reply)
	}
	return row
}

func (p *Picked) cacheReadCostOf(t *ledger.Turn) transcript.Money {
	if p.reads == nil {
		p.reads = make([]transcript.Money, len(p.Family.Turns))
		for e, s := range p.Calls() {
			p.reads[e.Turn.Index] += cacheReadCost(e, s)
		}
	}
	return p.reads[t.Index]
}
