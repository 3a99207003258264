package ledger

import (
	"cmp"
	"fmt"

	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// untitled is the title of a session whose source logs neither a prompt nor a reply.
const untitled = "Untitled session"

// Title names a session by its logged title or, without one, by the first text that says what it was
// for. It is empty only where prompts were logged and their text was not kept.
func (s *Session) Title() string {
	if title := s.LoggedTitle(); title != "" {
		return title
	}
	for _, t := range s.Turns {
		if prompt := t.Prompt(); prompt != "" {
			return prompt
		}
	}
	// A subagent whose parent is not found is all that there is of its session.
	for _, c := range append([]*Conversation{s.Conversation}, s.Subagents...) {
		if text := cmp.Or(c.Description(), c.LoggedTitle(), FirstStated(c, (*Thread).firstText)); text != "" {
			return text
		}
	}
	if len(s.Turns) > 0 {
		return ""
	}
	return untitled
}

// firstText returns the thread's first task or, where that is not logged, its first reply.
func (s *Thread) firstText() string {
	switch {
	case len(s.Turns) > 0:
		return s.Texts.Get(cmp.Or(s.Turns[0].Prompt, s.Turns[0].Reply))
	case len(s.Replies) > 0:
		return s.Texts.Get(s.Replies[0])
	}
	return ""
}

// LoggedTitle prefers one that a person chose.
func (c *Conversation) LoggedTitle() string {
	var best *Thread
	for _, s := range c.Threads {
		if s.Title != 0 && (best == nil || s.Named && !best.Named) {
			best = s
		}
	}
	if best == nil {
		return ""
	}
	return best.Texts.Get(best.Title)
}

// Description says what a subagent was asked to do.
func (c *Conversation) Description() string {
	own := FirstStated(c, func(s *Thread) string { return s.Texts.Get(s.Description) })
	if c.Spawn != nil {
		return cmp.Or(c.Spawn.Holder.Texts.Get(c.Spawn.Description), own)
	}
	return own
}

// SubagentID is empty for a session.
func (c *Conversation) SubagentID() string {
	if c.Parent == nil {
		return ""
	}
	return c.ID
}

// ID returns the call's id as logged. Usage taken from a total gets one made of its session, turn and model.
func (e *Entry) ID() string {
	s := e.Terms.Thread
	if e.Index != transcript.None {
		return s.IDs.Get(e.Call.ID) + e.idSuffix()
	}
	if e.Call.Grain == transcript.GrainTurn {
		return fmt.Sprintf("%s:total:%d:%s", s.ID, e.Turn.Number, mask.WithoutFolders(e.Terms.Model))
	}
	return fmt.Sprintf("%s:total:%s", s.ID, mask.WithoutFolders(e.Terms.Model))
}
