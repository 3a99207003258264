package feed

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// compare returns the rows of a view that differ from what the feed remembers.
func (feed *Feed) compare(v *analyze.View) News {
	var news News
	awaited := map[string]bool{}
	for p := range v.Families() {
		news.Calls = append(news.Calls, feed.changedCalls(p)...)
		news.Turns = append(news.Turns, feed.changedTurns(p)...)
		news.Subagents = append(news.Subagents, feed.changedSubagents(p)...)
		news.Compactions = append(news.Compactions, feed.changedCompactions(p)...)
		news.Misses = append(news.Misses, feed.changedMisses(p)...)
		markAwaited(awaited, p.Family)
	}
	slices.SortFunc(news.Turns, func(a, b analyze.Turn) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Session, b.Session), a.Number-b.Number)
	})
	news.Warnings = feed.newWarnings(v.Warnings(), awaited)
	return news
}

// keyOr returns key or, if there is none, one made of a conversation and a place in it.
func keyOr(key transcript.Key, c *ledger.Conversation, place int64) transcript.Key {
	if !key.IsZero() {
		return key
	}
	return transcript.KeyOf(fmt.Append(nil, c.Agent, "\x00", c.ID, "\x00", place))
}

func keyOfEntry(e *ledger.Entry) transcript.Key {
	if e.Index == transcript.None {
		return transcript.KeyOf([]byte(e.ID()))
	}
	return keyOr(e.Call.Key, e.Conversation(), int64(e.Index))
}

func keyOfTurn(t *ledger.Turn) transcript.Key {
	var key transcript.Key
	if t.Logged != nil {
		key = t.Logged.Key
	}
	return keyOr(key, t.Session.Conversation, int64(t.Number))
}

// A place is where in the ledger a row stands.
type place struct {
	session, conversation string
	turn                  int32
}

func placeOf(c *ledger.Conversation, t *ledger.Turn) place {
	return place{t.Session.ID, c.ID, t.Number}
}

func (feed *Feed) changedCalls(p *analyze.Picked) (rows []analyze.Call) {
	type figures struct {
		transcript.Usage
		cost transcript.Money
	}
	type detail struct {
		place
		bucket       transcript.Bucket
		label, model string
		time         transcript.Time
		duration     transcript.Elapsed
		purpose      transcript.Purpose
		injected     transcript.Money
		lowerBound   bool
	}
	for e, s := range p.Calls() {
		m := feed.calls.markOf(keyOfEntry(e))
		if isNews(feed, m, figures{e.Call.Usage, s.Cost}, func() detail {
			bucket, label := p.Activity(e)
			return detail{
				placeOf(e.Conversation(), e.Turn), bucket, label, e.Terms.ModelID, e.Call.Time, e.Call.Duration,
				e.Call.Purpose, e.Injected, analyze.IsLowerBound(e),
			}
		}) {
			rows, feed.spent = append(rows, p.Call(e)), feed.spent+s.Cost-m.cost
		}
		m.cost = s.Cost
	}
	return rows
}

// withdrawnCalls returns, without usage, the rows of a replaced family that are no longer billed:
// a saved log's total whose calls have since been found, or a call that no longer fits the filter.
// A call that "history forget" removed is not withdrawn, since it was still paid for.
func (feed *Feed) withdrawnCalls(old *ledger.Family) (rows []analyze.Call) {
	for i := range old.Entries {
		e := &old.Entries[i]
		if feed.filter.PicksAll() && e.Call.Grain == transcript.GrainCall {
			continue
		}
		if m := feed.calls.markOf(keyOfEntry(e)); m.substance != 0 && m.round != feed.round {
			row := analyze.Whole(old).Call(e)
			row.Spend, row.CacheReadCost, row.ContextCost = analyze.Spend{Priced: row.Priced}, 0, new(transcript.Money)
			rows, feed.spent = append(rows, row), feed.spent-m.cost
			*m = mark{key: m.key}
		}
	}
	return rows
}

func (feed *Feed) changedTurns(p *analyze.Picked) (rows []analyze.Turn) {
	type figures struct {
		analyze.TurnSums
		outcome  transcript.Outcome
		duration transcript.Elapsed
		answered bool
	}
	for t, sums := range p.Turns() {
		m, answered := feed.turns.markOf(keyOfTurn(t)), t.Logged != nil && t.Logged.Reply != 0
		at := placeOf(t.Session.Conversation, t)
		if isNews(feed, m, figures{sums.InRow(), t.Outcome, t.Duration(), answered}, func() place { return at }) {
			rows = append(rows, p.Turn(t))
		}
		if m.told {
			feed.toldTurns[at] = feed.round
		}
	}
	return rows
}

// withdrawnTurns empties the turns that were told and whose work has since found another place,
// as when a subagent's file turns up before its parent's.
func (feed *Feed) withdrawnTurns(old *ledger.Family) (rows []analyze.Turn) {
	for _, t := range old.Turns {
		s, at := t.Session, placeOf(t.Session.Conversation, t)
		if round, told := feed.toldTurns[at]; told && round != feed.round {
			rows = append(rows, analyze.Turn{Spend: analyze.Spend{Priced: true}, Session: s.ID, Agent: s.Agent, Project: s.Project, Number: int(t.Number)})
			delete(feed.toldTurns, at)
			if m := feed.turns.markOf(keyOfTurn(t)); m.round != feed.round {
				*m = mark{key: m.key}
			}
		}
	}
	return rows
}

func (feed *Feed) changedSubagents(p *analyze.Picked) (rows []analyze.Subagent) {
	type figures struct {
		own, tree analyze.Spend
		state     transcript.State
		end       transcript.Time
	}
	type detail struct {
		place
		kind, parent string
		depth        int
		forked       bool
		description  transcript.Text
	}
	for _, n := range p.Subagents() {
		// One that has no id yet will be told when it has.
		if n.ID == "" {
			continue
		}
		m := feed.subagents.markOf(keyOr(transcript.Key{}, n.Conversation, 0))
		if isNews(feed, m, figures{n.Own, n.Tree, n.State(), n.End}, func() detail {
			description := ledger.FirstStated(n.Conversation, func(t *ledger.Thread) transcript.Text { return t.Description })
			return detail{placeOf(n.Conversation, n.Turn), n.SubagentType, n.Parent.ID, n.Depth, n.Forked, description}
		}) {
			rows = append(rows, n.Row())
		}
	}
	return rows
}

func (feed *Feed) changedCompactions(p *analyze.Picked) (rows []NamedCompaction) {
	type figures struct {
		analyze.Spend
		trigger       string
		place         transcript.Place
		before, after int64
	}
	for c := range p.Compactions() {
		// This row is cheap to build, so it is built before it is known to have changed.
		row, none := p.Compaction(c), new(int64)
		key := keyOr(c.Key, c.Thread.Conversation, int64(c.At.Calls))
		now := figures{row.Spend, row.Trigger, c.Place, *cmp.Or(row.TokensBefore, none), *cmp.Or(row.TokensAfter, none)}
		if isNews(feed, feed.compactions.markOf(key), now, func() place { return placeOf(c.Thread.Conversation, c.Turn) }) {
			rows = append(rows, NamedCompaction{fmt.Sprintf("%016x%016x", key.Hi, key.Lo), row})
		}
	}
	return rows
}

func (feed *Feed) changedMisses(p *analyze.Picked) (rows []analyze.Miss) {
	type figures struct {
		transcript.Usage
		cause string
		extra transcript.Money
	}
	for e, row := range p.Misses() {
		m := feed.misses.markOf(keyOfEntry(e))
		if isNews(feed, m, figures{e.Call.Usage, row.Cause, row.Extra}, func() place { return placeOf(e.Conversation(), e.Turn) }) {
			rows = append(rows, row)
		}
	}
	return rows
}

// newWarnings tells a warning about a source again when its count has grown, and any other once.
// It does not warn of a missing subagent in an awaited source, whose file may still be coming.
func (feed *Feed) newWarnings(standing []analyze.Warning, awaited map[string]bool) []analyze.Warning {
	return slices.DeleteFunc(standing, func(w analyze.Warning) bool {
		cause := analyze.Warning{Kind: w.Kind, Message: w.Message, Path: w.Path}
		told := feed.warned[cause]
		if told >= w.Count || told > 0 && w.Path == "" || w.Kind == analyze.MissingSubagent && awaited[w.Path] {
			return true
		}
		feed.warned[cause] = w.Count
		return false
	})
}

// markAwaited marks the path of each source with a subagent whose first call may be yet to come.
func markAwaited(paths map[string]bool, f *ledger.Family) {
	for _, c := range f.Conversations {
		if !c.Missing || c.Session == nil || c.State() != transcript.StateRunning && c.Turn.Outcome != transcript.OutcomeOpen {
			continue
		}
		for _, t := range c.Threads {
			paths[t.Source.Path] = true
		}
		if c.Spawn != nil {
			paths[c.Spawn.Holder.Source.Path] = true
		}
	}
}
