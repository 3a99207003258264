package analyze

import (
	"cmp"
	"slices"
	"sort"

	"github.com/convo/convo/parse/transcript"
)

// A turn is one typed prompt of a session, or the work before any.
type turn struct {
	session *session
	// said is nil for turn 0.
	said   *transcript.Turn
	strand *strand
	// number counts from 1 in the session, and index is the place in family.turns.
	number, index int32
	// firstEntry is its first call, or None.
	firstEntry int32
	// lump is an entry for usage that is known only for the whole turn, if there is one.
	lump    *int32
	start   transcript.Time
	outcome transcript.Outcome
	// delegatedTime is how long its longest-running subagent worked, where the session's own records
	// would take the wait for that subagent for a pause.
	delegatedTime transcript.Time
	// short marks a turn that started a subagent whose usage is missing, or whose source loses usage.
	short bool
}

// settleTurns gives each prompt to one session, and each call and tool use to a turn.
func (b *builder) settleTurns() {
	count := 0
	for _, m := range b.members {
		count += len(m.thread.Turns)
	}
	b.turnKeys.reset(count)
	b.turns = make([]*turn, 0, count)
	room := make([]turn, 0, count)
	for _, c := range b.conversations {
		if c.session == nil || c.delegated {
			continue
		}
		for _, s := range c.strands {
			if s.narrated {
				room = b.takeTurns(s, room)
			}
		}
		c.numberTurns()
	}
	for _, s := range b.sessions {
		for _, c := range s.subagents {
			b.assignSubagent(c)
			c.creditLongTask()
		}
	}
	b.markReverted()
	b.assignWork()
}

// takeTurns adds the strand's prompts that nobody owns yet, in room, and returns what room remains.
func (b *builder) takeTurns(s *strand, room []turn) []turn {
	owner := s.conversation.session
	s.turnOf = make([]*turn, len(s.Turns))
	for i := range s.Turns {
		said := &s.Turns[i]
		index, taken := b.turnKeys.claim(said.Key, len(b.turns), b.keyOfTurn)
		if !taken {
			room = append(room, turn{session: owner, index: int32(len(b.turns)), start: said.Start, firstEntry: transcript.None})
			b.turns, owner.turns = append(b.turns, &room[len(room)-1]), append(owner.turns, &room[len(room)-1])
		}
		t := b.turns[index]
		if t.session != owner {
			continue
		}
		s.turnOf[i] = t
		if t.said == nil || said.End > t.said.End && !s.source.Gone {
			t.said, t.strand, t.outcome = said, s, said.Outcome
		}
	}
	return room
}

func (b *builder) keyOfTurn(index int32) transcript.Key { return b.turns[index].said.Key }

func (c *conversation) numberTurns() {
	turns := c.session.turns
	// One source has its turns in order, even where its clock ran backwards.
	mixed := slices.ContainsFunc(turns, func(t *turn) bool { return t.strand != turns[0].strand })
	if mixed && !slices.ContainsFunc(turns, func(t *turn) bool { return t.start == 0 }) {
		slices.SortStableFunc(turns, func(x, y *turn) int { return cmp.Compare(x.start, y.start) })
	}
	for i, t := range turns {
		t.number = int32(i + 1)
	}
}

// promptedAt returns the last turn to begin by a time, or nil.
func (s *session) promptedAt(at transcript.Time) *turn {
	if later := sort.Search(len(s.turns), func(i int) bool { return s.turns[i].start > at }); later > 0 {
		return s.turns[later-1]
	}
	return nil
}

// turnAt returns the turn that was under way at a time, adding turn 0 if none was.
func (b *builder) turnAt(s *session, at transcript.Time) *turn {
	if t := s.promptedAt(at); t != nil {
		return t
	}
	return b.preludeOf(s, at)
}

func (b *builder) preludeOf(s *session, at transcript.Time) *turn {
	if s.prelude == nil {
		s.prelude = &turn{session: s, index: int32(len(b.turns)), start: at, firstEntry: transcript.None}
		b.turns = append(b.turns, s.prelude)
	}
	if at != 0 && at < s.prelude.start {
		s.prelude.start = at
	}
	return s.prelude
}

// turnOf returns the turn of something that a strand places in its own turn number index.
func (b *builder) turnOf(s *strand, index int32, at transcript.Time) *turn {
	if index != transcript.None && s.turnOf != nil && s.turnOf[index] != nil {
		return s.turnOf[index]
	}
	if c := s.conversation; c.parent != nil {
		return c.turn
	}
	return b.turnAt(s.conversation.session, at)
}

// turnOfCall puts usage that is known only for a session of several turns in none of them.
func (b *builder) turnOfCall(s *strand, call *transcript.Call) *turn {
	if c := s.conversation; call.Grain == transcript.GrainSession && c.parent == nil && len(c.session.turns) > 1 {
		return b.preludeOf(c.session, c.start)
	}
	return b.turnOf(s, call.Turn, call.Time)
}

// assignSubagent ties a subagent to the turn that started it, and each later task to the turn that gave it.
func (b *builder) assignSubagent(c *conversation) {
	served := func(task *transcript.Turn) *turn {
		if root := b.turnKeys.find(task.Root, b.keyOfTurn); root != transcript.None && b.turns[root].session == c.session {
			return b.turns[root]
		}
		return b.turnAt(c.session, task.Start)
	}
	c.background = c.parent.background
	switch sp := c.spawn; {
	case sp != nil:
		c.turn = b.turnOf(sp.strand, sp.Turn, sp.Time)
		if sp.use != transcript.None && b.uses[sp.use].entry != transcript.None {
			c.background = c.background || b.entries[b.uses[sp.use].entry].call.Flags&transcript.Background != 0
		}
	case len(c.strands) > 0 && len(c.strands[0].Turns) > 0:
		c.turn = served(&c.strands[0].Turns[0])
	default:
		c.turn = b.turnAt(c.session, c.start)
	}
	for _, s := range c.strands {
		if !s.narrated || len(s.Turns) < 2 {
			continue
		}
		s.turnOf = make([]*turn, len(s.Turns))
		for i := 1; i < len(s.Turns); i++ {
			s.turnOf[i] = served(&s.Turns[i])
		}
	}
}

// creditLongTask tells a subagent's turn how long the subagent worked, if that was longer than a tool may take.
func (c *conversation) creditLongTask() {
	for _, s := range c.strands {
		if len(s.Turns) == 0 {
			continue
		}
		if task := &s.Turns[0]; task.Start != 0 && task.End-task.Start > transcript.LongestToolWait {
			c.turn.delegatedTime = max(c.turn.delegatedTime, task.End-task.Start-transcript.Time(task.Paused))
		}
	}
}

func (b *builder) assignWork() {
	var previous *entry
	for i := range b.entries {
		e := &b.entries[i]
		e.turn = b.turnOfCall(e.plan.strand, e.call)
		if e.turn.firstEntry == transcript.None {
			e.turn.firstEntry = int32(i)
		}
		if e.call.Purpose != transcript.PurposeWork {
			continue
		}
		if previous == nil || previous.plan.strand != e.plan.strand || previous.call.Turn != e.call.Turn {
			e.flags |= entryPrompted
		}
		previous = e
	}
	for i := range b.uses {
		switch u := &b.uses[i]; {
		case u.entry != transcript.None:
			u.turn = b.entries[u.entry].turn
		case u.strand.conversation.session != nil:
			u.turn = b.turnOf(u.strand, u.tool.Turn, u.tool.Time)
		}
	}
}
