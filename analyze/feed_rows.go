package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// compare returns the rows of a view that differ from what the feed remembers.
func (feed *Feed) compare(v *View) News {
	news := News{Turns: feed.changedTurns(v), Warnings: feed.newWarnings(v)}
	for _, f := range v.families {
		news.Calls = append(news.Calls, feed.changedCalls(v, f)...)
		news.Subagents = append(news.Subagents, feed.changedSubagents(v, f)...)
		news.Compactions = append(news.Compactions, feed.changedCompactions(v, f)...)
		news.Misses = append(news.Misses, feed.changedMisses(v, f)...)
	}
	return news
}

// keyOr returns key or, if there is none, one made of a conversation and a place in it.
func keyOr(key transcript.Key, c *conversation, place int64) transcript.Key {
	if !key.IsZero() {
		return key
	}
	return transcript.KeyOf(fmt.Append(nil, c.Agent, "\x00", c.ID, "\x00", place))
}

func (e *entry) identity() transcript.Key {
	if e.index == transcript.None {
		return transcript.KeyOf([]byte(e.id()))
	}
	return keyOr(e.call.Key, e.conversation(), int64(e.index))
}

func (t *turn) identity() transcript.Key {
	var key transcript.Key
	if t.said != nil {
		key = t.said.Key
	}
	return keyOr(key, t.session.conversation, int64(t.number))
}

// A place is where in the ledger a row stands.
type place struct {
	session, conversation string
	turn                  int32
}

func placeOf(c *conversation, t *turn) place { return place{t.session.ID, c.ID, t.number} }

func (feed *Feed) changedCalls(v *View, f *family) (rows []Call) {
	type figures struct {
		transcript.Usage
		cost transcript.Money
	}
	type detail struct {
		place
		activity
		model    string
		time     transcript.Time
		duration transcript.Elapsed
		purpose  transcript.Purpose
		injected transcript.Money
		short    bool
	}
	for e, s := range v.picked(f) {
		m := feed.calls.markOf(e.identity())
		if isNews(feed, m, figures{e.call.Usage, s.cost}, func() detail {
			return detail{
				placeOf(e.conversation(), e.turn), f.activityOf(e), e.plan.model, e.call.Time, e.call.Duration,
				e.call.Purpose, e.injected, e.is(entryShort) || e.turn.short,
			}
		}) {
			rows, feed.spent = append(rows, v.callRow(f, e)), feed.spent+s.cost-m.cost
		}
		m.cost = s.cost
	}
	return rows
}

// withdrawnCalls takes back what a dissolved family billed and no other does: usage that calls have
// since explained, or that has left the filter. A call that is merely forgotten was still paid for.
func (feed *Feed) withdrawnCalls(v *View, old *family) (rows []Call) {
	for i := range old.entries {
		e := &old.entries[i]
		if !v.filtered && e.call.Grain == transcript.GrainCall {
			continue
		}
		if m := feed.calls.markOf(e.identity()); m.substance != 0 && m.round != feed.round {
			row := v.callRow(old, e)
			row.Spend, row.CacheReadCost, row.ContextCost = Spend{Priced: row.Priced}, 0, new(transcript.Money)
			rows, feed.spent = append(rows, row), feed.spent-m.cost
			*m = mark{key: m.key}
		}
	}
	return rows
}

func (feed *Feed) changedTurns(v *View) []Turn {
	type figures struct {
		turnSums
		outcome  transcript.Outcome
		duration transcript.Elapsed
		answered bool
	}
	changed := make([]familySums, len(v.families))
	for index, sums := range v.sums() {
		changed[index] = slices.Clone(sums)
		for i, t := range v.families[index].turns {
			if !sums[i].shown {
				continue
			}
			m, answered := feed.turns.markOf(t.identity()), t.said != nil && t.said.Reply != 0
			at := placeOf(t.session.conversation, t)
			changed[index][i].shown = isNews(feed, m, figures{sums[i], t.outcome, t.duration(), answered}, func() place { return at })
			if m.told {
				feed.toldTurns[at] = feed.round
			}
		}
	}
	narrow := *v
	narrow.sums = func() []familySums { return changed }
	list := narrow.Turns()
	rows := make([]Turn, list.Len)
	for i := range rows {
		rows[i] = list.At(i)
	}
	slices.SortFunc(rows, func(a, b Turn) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Session, b.Session), a.Number-b.Number)
	})
	return rows
}

// withdrawnTurns empties the turns that were told and whose work has since found another place,
// as when a subagent's file turns up before its parent's.
func (feed *Feed) withdrawnTurns(old *family) (rows []Turn) {
	for _, t := range old.turns {
		s, at := t.session, placeOf(t.session.conversation, t)
		if round, told := feed.toldTurns[at]; told && round != feed.round {
			rows = append(rows, Turn{Spend: Spend{Priced: true}, Session: s.ID, Agent: s.Agent, Project: s.project, Number: int(t.number)})
			delete(feed.toldTurns, at)
			m := feed.turns.markOf(t.identity())
			if m.round != feed.round {
				*m = mark{key: m.key}
			}
		}
	}
	return rows
}

func (feed *Feed) changedSubagents(v *View, f *family) (rows []Subagent) {
	type figures struct {
		own, tree Spend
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
	for pending := v.subagentTrees(f); len(pending) > 0; {
		n := pending[0]
		// One that has no id yet will be told when it has.
		if pending = append(pending[1:], n.children...); n.ID == "" {
			continue
		}
		m := feed.subagents.markOf(keyOr(transcript.Key{}, n.conversation, 0))
		if isNews(feed, m, figures{n.own, n.tree, n.state(), n.end}, func() detail {
			description := stated(n.conversation, func(s *strand) transcript.Text { return s.Description })
			return detail{placeOf(n.conversation, n.turn), n.subagentType, n.parent.ID, n.depth, n.forked, description}
		}) {
			rows = append(rows, n.row())
		}
	}
	return rows
}

func (feed *Feed) changedCompactions(v *View, f *family) (rows []NamedCompaction) {
	type figures struct {
		Spend
		trigger       string
		place         transcript.Place
		before, after int64
	}
	for i := range f.compactions {
		c := &f.compactions[i]
		if !v.hasCompaction(f, c) {
			continue
		}
		// The row holds no text, and costs no more than finding out whether it has changed.
		row, none := v.compactionRow(f, c), new(int64)
		key := keyOr(c.Key, c.strand.conversation, int64(c.At.Calls))
		now := figures{row.Spend, row.Trigger, c.Place, *cmp.Or(row.TokensBefore, none), *cmp.Or(row.TokensAfter, none)}
		if isNews(feed, feed.compactions.markOf(key), now, func() place { return placeOf(c.strand.conversation, c.turn) }) {
			rows = append(rows, NamedCompaction{fmt.Sprintf("%016x%016x", key.Hi, key.Lo), row})
		}
	}
	return rows
}

func (feed *Feed) changedMisses(v *View, f *family) (rows []Miss) {
	type figures struct {
		transcript.Usage
		cause timeline.Cause
		extra transcript.Money
	}
	v.eachStep(f, timeline.NewMeasurer(), func(step *timeline.Step, picked share) {
		m, missed := missOf(f, step, picked)
		if e := m.entry; missed && isNews(feed, feed.misses.markOf(e.identity()), figures{e.call.Usage, m.Cause, m.extra}, func() place {
			return placeOf(e.conversation(), e.turn)
		}) {
			rows = append(rows, v.missRow(m))
		}
	})
	return rows
}

// newWarnings tells a warning about a source again when its count has grown, and any other once.
func (feed *Feed) newWarnings(v *View) []Warning {
	awaited := v.sourcesAwaitingSubagents()
	return slices.DeleteFunc(v.Warnings(), func(w Warning) bool {
		cause := Warning{Kind: w.Kind, Message: w.Message, Path: w.Path}
		told := feed.warned[cause]
		if told >= w.Count || told > 0 && w.Path == "" || w.Kind == "missing_subagent" && awaited[w.Path] {
			return true
		}
		feed.warned[cause] = w.Count
		return false
	})
}

// sourcesAwaitingSubagents names the sources with a subagent whose first call may be yet to come.
func (v *View) sourcesAwaitingSubagents() map[string]bool {
	paths := map[string]bool{}
	for _, f := range v.families {
		for _, c := range f.conversations {
			if !c.missing || c.session == nil || c.state() != transcript.StateRunning && c.turn.outcome != transcript.OutcomeOpen {
				continue
			}
			for _, s := range c.strands {
				paths[s.source.Path] = true
			}
			if c.spawn != nil {
				paths[c.spawn.strand.source.Path] = true
			}
		}
	}
	return paths
}
