package fold

import (
	"slices"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/transcript"
)

// An order is a tool use that resumes or stops a subagent.
type order struct {
	Tool   int32  `json:"tool"`
	Thread string `json:"thread"`
	// Before is the subagent's state, which stands if the order fails.
	Before transcript.State `json:"before,omitempty"`
}

func (c *conversation) giveOrder(use *record.Block, tool int32) {
	const mostAtOnce = 64
	spawn := c.findSpawn(func(s *transcript.Spawn) bool { return transcript.KeyOf([]byte(s.Thread)) == use.Task })
	if spawn == nil {
		return
	}
	c.Orders = keepLast(c.Orders, order{Tool: tool, Thread: spawn.Thread, Before: spawn.State}, mostAtOnce)
	if string(use.Name) != record.ToolStop {
		// In the foreground the result comes only when the work is done.
		spawn.State = transcript.StateRunning
	}
}

func (c *conversation) answerOrder(r *record.Record, result *record.Block, tool int32) {
	i := slices.IndexFunc(c.Orders, func(o order) bool { return o.Tool == tool })
	if i < 0 {
		return
	}
	t, given := c.thread, c.Orders[i]
	c.Orders = slices.Delete(c.Orders, i, i+1)
	spawn := c.findSpawn(func(s *transcript.Spawn) bool { return s.Thread == given.Thread })
	if spawn == nil {
		return
	}
	switch name := t.Kinds[t.Tools[tool].Kind].Name; {
	case record.StartsSubagent(name) && result.Text.HasPrefix(record.InterruptMark):
		spawn.State = transcript.StateStopped
	case result.Failed:
		// A notification may have come meanwhile.
		if spawn.State == transcript.StateRunning {
			spawn.State = given.Before
		}
	case name == record.ToolStop:
		spawn.State = transcript.StateStopped
	case record.StartsSubagent(name):
		spawn.State = r.Outcome.State()
	}
}

func (c *conversation) findSpawn(matches func(*transcript.Spawn) bool) *transcript.Spawn {
	spawns := c.thread.Spawns
	for i := len(spawns) - 1; i >= max(0, len(spawns)-searchReach); i-- {
		if matches(&spawns[i]) {
			return &spawns[i]
		}
	}
	return nil
}

func (p *parser) answerSpawn(c *conversation, r *record.Record, tool int32, interrupted bool) {
	t := c.thread
	spawn := c.findSpawn(func(s *transcript.Spawn) bool { return s.Tool == tool })
	if spawn == nil {
		return
	}
	if id := string(r.Outcome.Agent); id != "" {
		if first := c.findSpawn(func(s *transcript.Spawn) bool { return s.Thread == id && s.Tool < tool }); first != nil {
			// The tool resumed a subagent that was started before.
			first.State = r.Outcome.State()
			t.Spawns = slices.DeleteFunc(t.Spawns, func(s transcript.Spawn) bool { return s.Tool == tool })
			return
		}
		spawn.Thread, spawn.Started = id, true
	}
	switch flags := t.Tools[tool].Flags; {
	case flags&transcript.Denied != 0 || interrupted:
		spawn.State = transcript.StateStopped
	case flags&transcript.Failed != 0:
		spawn.State = transcript.StateFailed
	case len(r.Outcome.Status) == 0:
		spawn.Started, spawn.State = true, transcript.StateFinished
	case spawn.State <= transcript.StateRunning:
		spawn.Started, spawn.State = true, record.StateOf(r.Outcome.Status)
	}
	if child, ok := p.bySpawn[t.Tools[tool].Key]; ok {
		p.updateMirror(child, spawn)
	}
}

// updateMirror gives a partial copy of a subagent the state and the id that its parent was told.
func (p *parser) updateMirror(child *conversation, spawn *transcript.Spawn) {
	child.thread.State = spawn.State
	if child.Unnamed && spawn.Thread != "" {
		delete(p.byName, name{child.thread.ID, child.Role})
		child.thread.ID, child.Unnamed = spawn.Thread, false
		p.register(child)
	}
}

// noteTaskEnd takes a background task's end from the text of its notification.
func (c *conversation) noteTaskEnd(notification []byte) {
	id, status := record.Tagged(notification, "task-id"), record.Tagged(notification, "status")
	if len(id) == 0 || len(status) == 0 {
		return
	}
	if spawn := c.findSpawn(func(s *transcript.Spawn) bool { return s.Thread == string(id) }); spawn != nil {
		spawn.State = record.StateOf(status)
	}
}
