package ledger

import (
	"cmp"
	"slices"
	"sort"

	"github.com/convo/convo/parse/transcript"
)

// A Turn is one typed prompt of a session, or the work before any.
type Turn struct {
	Session *Session
	// Logged is the record of the turn in Thread. Both are nil for turn 0.
	Logged *transcript.Turn
	Thread *Thread
	// Number counts from 1 in the session, and Index is the place in [Family.Turns].
	Number, Index int32
	// FirstEntry is its first call, or None.
	FirstEntry int32
	// Remainder is an entry for usage that is known only for the whole turn, if there is one.
	Remainder *int32
	Start     transcript.Time
	Outcome   transcript.Outcome
	// delegatedTime is how long its longest-running subagent worked, where the session's own records
	// would take the wait for that subagent for a pause.
	delegatedTime transcript.Time
	// Undercounted marks a turn that started a subagent whose usage is missing, or whose source loses usage.
	Undercounted bool
}

// assignTurns gives each prompt to one session, and each call and tool use to a turn.
func (b *builder) assignTurns() {
	count := 0
	for _, m := range b.members {
		count += len(m.thread.Turns)
	}
	b.turnKeys.reset(count)
	b.Turns = make([]*Turn, 0, count)
	room := make([]Turn, 0, count)
	for _, c := range b.Conversations {
		if c.Session == nil || c.Delegated {
			continue
		}
		for _, s := range c.Threads {
			if s.TurnsCount {
				room = b.takeTurns(s, room)
			}
		}
		c.numberTurns()
	}
	for _, s := range b.Sessions {
		for _, c := range s.Subagents {
			b.assignSubagent(c)
			c.creditLongTask()
		}
	}
	b.markReverted()
	b.assignWork()
}

// takeTurns adds the thread's prompts that nobody owns yet. It stores them in room, one allocation for all
// the family's turns, and returns room with them in it.
func (b *builder) takeTurns(s *Thread, room []Turn) []Turn {
	owner := s.Conversation.Session
	s.TurnOf = make([]*Turn, len(s.Turns))
	for i := range s.Turns {
		said := &s.Turns[i]
		index, taken := b.turnKeys.claim(said.Key, len(b.Turns), b.keyOfTurn)
		if !taken {
			room = append(room, Turn{Session: owner, Index: int32(len(b.Turns)), Start: said.Start, FirstEntry: transcript.None})
			b.Turns, owner.Turns = append(b.Turns, &room[len(room)-1]), append(owner.Turns, &room[len(room)-1])
		}
		t := b.Turns[index]
		if t.Session != owner {
			continue
		}
		s.TurnOf[i] = t
		if t.Logged == nil || said.End > t.Logged.End && !s.Source.Gone {
			t.Logged, t.Thread, t.Outcome = said, s, said.Outcome
		}
	}
	return room
}

func (b *builder) keyOfTurn(index int32) transcript.Key { return b.Turns[index].Logged.Key }

func (c *Conversation) numberTurns() {
	turns := c.Session.Turns
	// One source has its turns in order, even where its clock ran backwards.
	mixed := slices.ContainsFunc(turns, func(t *Turn) bool { return t.Thread != turns[0].Thread })
	if mixed && !slices.ContainsFunc(turns, func(t *Turn) bool { return t.Start == 0 }) {
		slices.SortStableFunc(turns, func(x, y *Turn) int { return cmp.Compare(x.Start, y.Start) })
	}
	for i, t := range turns {
		t.Number = int32(i + 1)
	}
}

// PromptedAt returns the last turn to begin by a time, or nil.
func (s *Session) PromptedAt(at transcript.Time) *Turn {
	if later := sort.Search(len(s.Turns), func(i int) bool { return s.Turns[i].Start > at }); later > 0 {
		return s.Turns[later-1]
	}
	return nil
}

// turnAt returns the turn that was under way at a time, adding turn 0 if none was.
func (b *builder) turnAt(s *Session, at transcript.Time) *Turn {
	if t := s.PromptedAt(at); t != nil {
		return t
	}
	return b.preludeOf(s, at)
}

func (b *builder) preludeOf(s *Session, at transcript.Time) *Turn {
	if s.Prelude == nil {
		s.Prelude = &Turn{Session: s, Index: int32(len(b.Turns)), Start: at, FirstEntry: transcript.None}
		b.Turns = append(b.Turns, s.Prelude)
	}
	if at != 0 && at < s.Prelude.Start {
		s.Prelude.Start = at
	}
	return s.Prelude
}

// turnOf returns the session's turn for something that a thread logged at a time, in the thread's own turn
// with that index.
func (b *builder) turnOf(s *Thread, index int32, at transcript.Time) *Turn {
	if index != transcript.None && s.TurnOf != nil && s.TurnOf[index] != nil {
		return s.TurnOf[index]
	}
	if c := s.Conversation; c.Parent != nil {
		return c.Turn
	}
	return b.turnAt(s.Conversation.Session, at)
}

// turnOfCall is turnOf for a call. Usage that is known only for a whole session of several turns goes to
// turn 0.
func (b *builder) turnOfCall(s *Thread, call *transcript.Call) *Turn {
	if c := s.Conversation; call.Grain == transcript.GrainSession && c.Parent == nil && len(c.Session.Turns) > 1 {
		return b.preludeOf(c.Session, c.Start)
	}
	return b.turnOf(s, call.Turn, call.Time)
}

// assignSubagent ties a subagent to the turn that started it, and each later task to the turn that gave it.
func (b *builder) assignSubagent(c *Conversation) {
	served := func(task *transcript.Turn) *Turn {
		if root := b.turnKeys.find(task.Root, b.keyOfTurn); root != transcript.None && b.Turns[root].Session == c.Session {
			return b.Turns[root]
		}
		return b.turnAt(c.Session, task.Start)
	}
	c.Background = c.Parent.Background
	switch sp := c.Spawn; {
	case sp != nil:
		c.Turn = b.turnOf(sp.Holder, sp.Turn, sp.Time)
		if sp.Use != transcript.None && b.Uses[sp.Use].Entry != transcript.None {
			c.Background = c.Background || b.Entries[b.Uses[sp.Use].Entry].Call.Flags&transcript.Background != 0
		}
	case len(c.Threads) > 0 && len(c.Threads[0].Turns) > 0:
		c.Turn = served(&c.Threads[0].Turns[0])
	default:
		c.Turn = b.turnAt(c.Session, c.Start)
	}
	for _, s := range c.Threads {
		if !s.TurnsCount || len(s.Turns) < 2 {
			continue
		}
		s.TurnOf = make([]*Turn, len(s.Turns))
		for i := 1; i < len(s.Turns); i++ {
			s.TurnOf[i] = served(&s.Turns[i])
		}
	}
}

// creditLongTask tells a subagent's turn how long the subagent worked, if that was longer than a tool may take.
func (c *Conversation) creditLongTask() {
	for _, s := range c.Threads {
		if len(s.Turns) == 0 {
			continue
		}
		if task := &s.Turns[0]; task.Start != 0 && task.End-task.Start > transcript.LongestToolWait {
			c.Turn.delegatedTime = max(c.Turn.delegatedTime, task.End-task.Start-transcript.Time(task.Paused))
		}
	}
}

func (b *builder) assignWork() {
	var previous *Entry
	for i := range b.Entries {
		e := &b.Entries[i]
		e.Turn = b.turnOfCall(e.Terms.Thread, e.Call)
		if e.Turn.FirstEntry == transcript.None {
			e.Turn.FirstEntry = int32(i)
		}
		if e.Call.Purpose != transcript.PurposeWork {
			continue
		}
		if previous == nil || previous.Terms.Thread != e.Terms.Thread || previous.Call.Turn != e.Call.Turn {
			e.flags |= Prompted
		}
		previous = e
	}
	for i := range b.Uses {
		switch u := &b.Uses[i]; {
		case u.Entry != transcript.None:
			u.Turn = b.Entries[u.Entry].Turn
		case u.Thread.Conversation.Session != nil:
			u.Turn = b.turnOf(u.Thread, u.Tool.Turn, u.Tool.Time)
		}
	}
}

// Prompt returns an excerpt of what was typed. The turn must not be turn 0.
func (t *Turn) Prompt() string { return t.Thread.Texts.Get(t.Logged.Prompt) }

// Duration runs from the prompt to the turn's last record, less its long pauses.
func (t *Turn) Duration() transcript.Elapsed {
	if t.Logged == nil || t.Logged.End == 0 {
		return 0
	}
	return transcript.Between(t.Logged.Start, t.Logged.End-max(0, transcript.Time(t.Logged.Paused)-t.delegatedTime))
}
