package claude

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

const (
	toolStop = "TaskStop"
	toolSend = "SendMessage"
)

// An order is a tool use that resumes or stops a subagent.
type order struct {
	Tool   int32  `json:"tool"`
	Thread string `json:"thread"`
	// Before is the subagent's state, which stands if the order fails.
	Before transcript.State `json:"before,omitempty"`
}

func (c *conversation) giveOrder(use *block, tool int32) {
	const mostAtOnce = 64
	spawn := c.findSpawn(func(s *transcript.Spawn) bool { return transcript.KeyOf([]byte(s.Thread)) == use.task })
	if spawn == nil {
		return
	}
	c.Orders = keepLast(c.Orders, order{Tool: tool, Thread: spawn.Thread, Before: spawn.State}, mostAtOnce)
	if string(use.name) != toolStop {
		// In the foreground the result comes only when the work is done.
		spawn.State = transcript.StateRunning
	}
}

func (c *conversation) answerOrder(r *record, result *block, tool int32) {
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
	case startsSubagent(name) && result.text.HasPrefix(interruptMark):
		spawn.State = transcript.StateStopped
	case result.failed:
		// A notification may have come meanwhile.
		if spawn.State == transcript.StateRunning {
			spawn.State = given.Before
		}
	case name == toolStop:
		spawn.State = transcript.StateStopped
	case startsSubagent(name):
		spawn.State = r.outcome.state()
	}
}

// state is that of a subagent whose tool succeeded. Older clients log no status.
func (o *toolOutcome) state() transcript.State {
	if len(o.status) == 0 {
		return transcript.StateFinished
	}
	return stateOf(o.status)
}
