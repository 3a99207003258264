package fold

import (
	"fmt"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/transcript"
)

// Each block of a reply is a line of its own, and the message id ties the lines together. A gateway
// may give every reply the same id, or count from 1 after each restart. The first call with an id
// keeps it, and a later one is told apart by the uuid of its first line, which copies keep too.

// lastReply is the reply that the latest assistant line belonged to.
type lastReply struct {
	Call    int32       `json:"call,omitempty"`
	Request record.Link `json:"request,omitempty"`
	// Followed is true once a prompt or a tool result has come after that line.
	Followed bool `json:"followed,omitempty"`
}

// callOfLine returns the call that an assistant line adds to, or [transcript.None] if it begins one.
// In that case the message has the id and the key that the new call must take.
func (c *conversation) callOfLine(r *record.Record) int32 {
	t, m, old := c.thread, &r.Message, c.mayRepeat(r)
	first := t.FindCall(m.Key, build.Reach(old || m.Reusable))
	if first == transcript.None {
		return first
	}
	latest, adjacent := first, false
	if last := c.Reply.Call; int(last) < len(t.Calls) && t.Calls[last].Key.Hi == m.Key.Hi {
		if c.Reply.Request != 0 && c.Reply.Request == r.RequestLink && !m.Reusable {
			return last
		}
		latest, adjacent = last, !c.Reply.Followed
	}
	ownKey := transcript.Key{Hi: m.Key.Hi, Lo: r.Key.Lo}
	if r.Key.IsZero() {
		ownKey.Lo = uint64(len(t.Calls))
	}
	if old || r.Time == t.End {
		if repeated := t.FindCall(ownKey, build.Reach(m.Reusable)); repeated != transcript.None {
			return repeated
		}
		if r.Time != 0 && r.Time == t.Calls[first].Time && (old || m.Usage.Tokens.Prompt() == t.Calls[first].Usage.Prompt()) {
			return first
		}
	}
	if adjacent || !c.isLaterRequest(r, &t.Calls[latest]) {
		return latest
	}
	m.Key, m.ID, m.Reusable = ownKey, fmt.Appendf(nil, "%s#%08x", m.ID, uint32(ownKey.Lo)), true
	return transcript.None
}

// isLaterRequest decides about a line that has an earlier call's id and does not directly follow it.
// Tool results can fall between the lines of one reply, so that alone proves nothing.
func (c *conversation) isLaterRequest(r *record.Record, earlier *transcript.Call) bool {
	const shortestRandomID = 16
	m, was := &r.Message, &earlier.Usage
	now, finished := &m.Usage.Tokens, earlier.Flags&transcript.Unfinished == 0
	// An id is suspect if it is too short to be random, or has been reused already.
	suspect := m.Reusable && len(m.ID) < shortestRandomID || earlier.Key != m.Key
	switch {
	case now.Prompt() > 0 && was.Prompt() > 0 && now.Prompt() != was.Prompt():
		// Until a reply has finished, its lines may have only an estimate of the prompt.
		return finished && m.Usage.Passes <= 1 || suspect
	case !suspect || c.mayRepeat(r):
		return false
	case earlier.Turn != c.thread.TurnIndex():
		return finished || now.Prompt() == 0
	}
	// A gateway that logs no input leaves the output to go by. A reply's words come before its tool uses.
	opensReply := len(m.Blocks) > 0 && m.Blocks[0].Kind != record.BlockToolUse
	return now.Prompt() == 0 && (opensReply || finished && *now != *was)
}
