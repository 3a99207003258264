package hits

import (
	"cmp"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A familySearch gives the matches in one family to the turns that own them, so a copy counts once.
type familySearch struct {
	*Search
	best      map[*ledger.Turn]Hit
	excerpted map[*ledger.Turn]bool

	family *ledger.Family
	// prompts and calls give the turn that owns a key. calls is nil until it is needed.
	prompts, calls map[transcript.Key]*ledger.Turn
}

func (search *Search) inFamily(p *analyze.Picked) *familySearch {
	f := &familySearch{
		Search: search, family: p.Family,
		best: map[*ledger.Turn]Hit{}, excerpted: map[*ledger.Turn]bool{}, prompts: map[transcript.Key]*ledger.Turn{},
	}
	for _, t := range p.Family.Turns {
		if t.Logged != nil && !t.Logged.Key.IsZero() {
			f.prompts[t.Logged.Key] = t
		}
	}
	var unread []*ledger.Thread
	read := map[transcript.Key]bool{}
	for _, s := range searchedThreads(p) {
		matches, whole := search.matchesIn(s)
		if !whole {
			unread = append(unread, s)
			continue
		}
		for i := range s.Turns {
			read[s.Turns[i].Key] = true
		}
		f.place(s, matches, false)
	}
	for _, s := range unread {
		f.searchExcerpts(s, read)
	}
	return f
}

// searchExcerpts passes over the turns that were read whole in another copy of the thread.
func (f *familySearch) searchExcerpts(s *ledger.Thread, read map[transcript.Key]bool) {
	excerpts := *s.Thread
	excerpts.Messages = nil
	add := func(kind transcript.MessageKind, text transcript.Text, at transcript.Time, turn, tool int32) {
		if f.Kinds.Has(kind) && text != 0 && (turn == transcript.None || !read[s.Turns[turn].Key]) {
			m := transcript.Message{Time: at, Kind: kind, Text: s.Texts.Get(text), Turn: turn, Call: transcript.None, Tool: tool}
			m.Text = f.Snippet(m)
			excerpts.Messages = append(excerpts.Messages, m)
		}
	}
	tasks := tasksOf(s)
	for i, t := range s.Turns {
		if !read[t.Key] && s.TurnsCount {
			f.excerpted[f.turnOf(s, tasks, &match{kind: transcript.MessagePrompt, time: t.Start, turn: t.Key})] = true
		}
		add(transcript.MessagePrompt, t.Prompt, t.Start, int32(i), transcript.None)
		add(transcript.MessageText, t.Reply, t.End, int32(i), transcript.None)
	}
	for _, reply := range s.Replies {
		add(transcript.MessageText, reply, s.End, transcript.None, transcript.None)
	}
	for i := range s.Tools {
		add(transcript.MessageToolCall, s.Tools[i].Summary, s.Tools[i].Time, s.Tools[i].Turn, int32(i))
	}
	f.place(s, f.matchesOf(&excerpts), true)
}

// place keeps the best match of each turn: one in a prompt before one in a reply or a tool, and the
// session's own before a subagent's.
func (f *familySearch) place(s *ledger.Thread, matches []match, fromExcerpts bool) {
	if len(matches) == 0 {
		return
	}
	tasks := tasksOf(s)
	for i := range matches {
		m := &matches[i]
		t, hit := f.turnOf(s, tasks, m), Hit{Kind: m.kind, Snippet: m.snippet, Subagent: s.Conversation.SubagentID(), FromExcerpt: fromExcerpts}
		if held, found := f.best[t]; t != nil && (!found || hit.Kind < held.Kind || hit.Kind == held.Kind && hit.Subagent == "" && held.Subagent != "") {
			f.best[t] = hit
		}
	}
}

// tasksOf gives the session's turn for each of a thread's own prompts, by key.
func tasksOf(s *ledger.Thread) map[transcript.Key]*ledger.Turn {
	tasks := map[transcript.Key]*ledger.Turn{}
	for i, t := range s.TurnOf {
		tasks[s.Turns[i].Key] = cmp.Or(t, tasks[s.Turns[i].Key])
	}
	return tasks
}

// turnOf returns the turn that a match belongs to, or nil where another thread tells of it better. It goes
// by keys and not by indexes, since a source may have grown since it was loaded.
func (f *familySearch) turnOf(s *ledger.Thread, tasks map[transcript.Key]*ledger.Turn, m *match) *ledger.Turn {
	c := s.Conversation
	if t := cmp.Or(f.turnOfCall(m.call), tasks[m.turn], f.prompts[m.turn]); t != nil {
		return t
	}
	switch {
	case m.kind == transcript.MessagePrompt && !s.TurnsCount, m.kind != transcript.MessagePrompt && !s.CallsCount:
		return nil
	case c.Parent != nil:
		return c.Turn
	case s.TurnsCount && !c.Delegated && !m.turn.IsZero():
		return nil
	}
	return cmp.Or(c.Session.PromptedAt(m.time), c.Session.Prelude)
}

func (f *familySearch) turnOfCall(key transcript.Key) *ledger.Turn {
	if f.calls == nil && !key.IsZero() {
		f.calls = make(map[transcript.Key]*ledger.Turn, len(f.family.Entries))
		for i := range f.family.Entries {
			if e := &f.family.Entries[i]; !e.Call.Key.IsZero() {
				f.calls[e.Call.Key] = e.Turn
			}
		}
	}
	return f.calls[key]
}
