package fold

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/transcript"
)

// A role is the way in which a source holds a conversation.
type role uint8

const (
	roleTranscript role = iota
	// roleInline is a subagent whose records lie among its session's and have no id.
	roleInline
	// roleLog is a saved log, or a subagent that is mirrored in its parent's file.
	roleLog
	// roleSideCalls holds requests made beside a conversation, such as those that compact it.
	roleSideCalls
)

type name struct {
	id   string
	role role
}

// searchReach bounds the searches that go back through a list for each record.
const searchReach = 1024

func (p *parser) register(c *conversation) {
	p.byName[name{c.thread.ID, c.Role}] = c
	if !c.thread.SpawnedBy.IsZero() {
		p.bySpawn[c.thread.SpawnedBy] = c
	}
}

// open returns the conversation of that id and role, which it starts if need be.
func (p *parser) open(id []byte, as role) (c *conversation, isNew bool) {
	if c := p.current(); c != nil && c.Role == as && c.thread.ID == string(id) {
		return c, false // nearly always, which saves hashing the id
	}
	if c, ok := p.byName[name{string(id), as}]; ok {
		return c, false
	}
	// The client leaves files that hold only a title, so a thread is a sidecar until it has a prompt or a reply.
	t := &transcript.Thread{ID: string(id), Log: as == roleLog, Sidecar: as != roleLog}
	c = &conversation{Role: as, thread: build.New(p.src, t), index: len(p.Conversations)}
	p.Conversations, p.out.Threads = append(p.Conversations, c), append(p.out.Threads, t)
	p.register(c)
	return c, true
}

// current returns the conversation of the last record, or nil.
func (p *parser) current() *conversation {
	if len(p.Conversations) == 0 {
		return nil
	}
	return p.Conversations[p.Current]
}

func (p *parser) conversationOf(r *record.Record) *conversation {
	var c *conversation
	switch {
	case r.Mirrored || r.Event && len(r.SpawnedBy) > 0:
		return p.mirrorOf(r)
	case r.Event && len(r.Session) == 0 && p.current() != nil:
		return p.current() // a prompt that is echoed as it was sent in, without the session's id
	case r.Event:
		c, _ = p.open(r.Session, roleLog)
	case len(r.Agent) > 0:
		c = p.subagentOf(r)
	case r.Sidechain:
		c = p.inlineOf(r)
	default:
		c = p.sessionOf(r)
	}
	p.Current = c.index
	return c
}

func (p *parser) sessionOf(r *record.Record) *conversation {
	last := p.current()
	if last != nil && last.Role == roleTranscript {
		t := last.thread
		// The request log in a subagent's file names only the session.
		if len(r.Session) == 0 || string(r.Session) == t.ID || r.Kind == record.KindShape && string(r.Session) == t.Session {
			return last
		}
	}
	id := r.Session
	if len(id) == 0 {
		id = []byte(strings.TrimSuffix(path.Base(p.src.Path), ".jsonl"))
	}
	c, isNew := p.open(id, roleTranscript)
	if !isNew {
		return c
	}
	// Early clients resumed under a new id, below a copy of the history under the old one.
	if last != nil && r.Parent != 0 && r.Parent == last.Last && len(last.thread.Calls) > 0 {
		calls := last.thread.Calls
		c.thread.Base = transcript.Base{Thread: last.thread.ID, Call: calls[len(calls)-1].Key}
	}
	if last == nil {
		c.Headline, c.HeadlineLeaf = c.thread.Texts.Add(p.headline), p.headlineLeaf
	}
	return c
}

func (p *parser) subagentOf(r *record.Record) *conversation {
	if bytes.HasPrefix(r.Agent, []byte("acompact-")) && len(r.Session) > 0 {
		// Some clients log the request for a summary as if it were a subagent.
		c, _ := p.open(r.Session, roleSideCalls)
		return c
	}
	c, isNew := p.open(r.Agent, roleTranscript)
	t := c.thread
	if isNew {
		t.Subagent = true
		if strings.HasPrefix(t.ID, "aside_question") {
			t.Type = "aside_question"
		}
	}
	// After a resume, some clients put a throw-away session id on a subagent's first line.
	if len(r.Session) > 0 && len(t.Calls) == 0 && string(r.Session) != t.Session {
		t.Session = string(r.Session)
	}
	return c
}

// inlineOf follows a record's parent to its chain. Subagents that run at once are interleaved.
func (p *parser) inlineOf(r *record.Record) *conversation {
	var latest *conversation
	if !r.Root {
		for _, c := range slices.Backward(p.Conversations[max(0, len(p.Conversations)-searchReach):]) {
			if c.Role != roleInline {
				continue
			}
			if slices.Contains(c.Chain, r.Parent) {
				return c
			}
			latest = cmp.Or(latest, c)
		}
	}
	if latest != nil {
		return latest
	}
	c, _ := p.open(r.UUID, roleInline)
	c.thread.Subagent, c.thread.Session = true, string(r.Session)
	return c
}

// mirrorOf returns the subagent whose record its parent's file or a saved log repeats.
func (p *parser) mirrorOf(r *record.Record) *conversation {
	c := p.loggedSubagent(r.Agent, r.SpawnedBy, r.Session)
	if r.Rare != nil {
		c.describeSubagent(&r.Rare.Task)
	}
	return c
}

// loggedSubagent finds a subagent by its id or by the tool use that started it. Older clients
// give the id only with the result; until then the tool use's id stands in.
func (p *parser) loggedSubagent(id, tool, session []byte) *conversation {
	key := transcript.KeyOf(tool)
	if c, ok := p.bySpawn[key]; ok && (len(id) == 0 || string(id) == c.thread.ID) {
		return c
	}
	unnamed := len(id) == 0
	if unnamed {
		id = tool
	}
	c, isNew := p.open(id, roleLog)
	if !isNew {
		return c
	}
	t := c.thread
	t.Subagent, t.Session, t.State, c.Unnamed = true, string(session), transcript.StateRunning, unnamed
	p.logged[t.Session] = append(p.logged[t.Session], c)
	if len(tool) > 0 {
		t.SpawnedBy = key
		p.register(c)
		p.adopt(c)
	}
	return c
}

// adopt links a new subagent to the spawn that started it. Its records prove that it ran.
func (p *parser) adopt(child *conversation) {
	for _, c := range slices.Backward(p.Conversations[max(0, len(p.Conversations)-searchReach):]) {
		spawn := c.findSpawn(func(s *transcript.Spawn) bool { return c.thread.Tools[s.Tool].Key == child.thread.SpawnedBy })
		if spawn == nil {
			continue
		}
		child.thread.Parent, child.thread.Type, child.Version = c.thread.ID, spawn.Type, c.Version
		spawn.Started, spawn.State = true, cmp.Or(spawn.State, transcript.StateRunning)
		if !child.Unnamed {
			spawn.Thread = child.thread.ID
		}
		return
	}
}
