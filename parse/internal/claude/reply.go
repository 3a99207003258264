package claude

import (
	"bytes"
	"fmt"

	"github.com/convo/convo/parse/transcript"
)

// Each block of a reply is a line of its own, and the message id ties the lines together. A gateway
// may give every reply the same id, or count from 1 after each restart. The first call with an id
// keeps it, and a later one is told apart by the uuid of its first line, which copies keep too.

// lastReply is the reply that the latest assistant line belonged to.
type lastReply struct {
	Call    int32 `json:"call,omitempty"`
	Request link  `json:"request,omitempty"`
	// Followed is true once a prompt or a tool result has come after that line.
	Followed bool `json:"followed,omitempty"`
}

// mayBeReused is false for an id that Anthropic's own API made.
func (r *record) mayBeReused() bool {
	tail, standard := bytes.CutPrefix(r.message.id, []byte("msg_"))
	return !standard || len(r.requestID) == 0 || len(bytes.TrimLeft(tail, "0123456789")) == 0
}

// callOfLine returns the call that an assistant line adds to, or [transcript.None] if it begins one.
// In that case the message has the id and the key that the new call must take.
func (c *conversation) callOfLine(r *record) int32 {
	t, m, old := c.thread, &r.message, c.mayRepeat(r)
	first := c.findCall(m.key, old || m.reusable)
	if first == transcript.None {
		return first
	}
	latest, adjacent := first, false
	if last := c.Reply.Call; int(last) < len(t.Calls) && t.Calls[last].Key.Hi == m.key.Hi {
		if c.Reply.Request != 0 && c.Reply.Request == r.requestLink && !m.reusable {
			return last
		}
		latest, adjacent = last, !c.Reply.Followed
	}
	ownKey := transcript.Key{Hi: m.key.Hi, Lo: r.key.Lo}
	if r.key.IsZero() {
		ownKey.Lo = uint64(len(t.Calls))
	}
	if old || r.time == t.End {
		if repeated := c.findCall(ownKey, m.reusable); repeated != transcript.None {
			return repeated
		}
		if r.time != 0 && r.time == t.Calls[first].Time && (old || m.usage.tokens.Prompt() == t.Calls[first].Usage.Prompt()) {
			return first
		}
	}
	if adjacent || !c.isLaterRequest(r, &t.Calls[latest]) {
		return latest
	}
	m.key, m.id, m.reusable = ownKey, fmt.Appendf(nil, "%s#%08x", m.id, uint32(ownKey.Lo)), true
	return transcript.None
}

// isLaterRequest decides about a line that has an earlier call's id and does not directly follow it.
// Tool results can fall between the lines of one reply, so that alone proves nothing.
func (c *conversation) isLaterRequest(r *record, earlier *transcript.Call) bool {
	const shortestRandomID = 16
	m, was := &r.message, &earlier.Usage
	now, finished := &m.usage.tokens, earlier.Flags&transcript.Unfinished == 0
	// An id is suspect if it is too short to be random, or has been reused already.
	suspect := m.reusable && len(m.id) < shortestRandomID || earlier.Key != m.key
	switch {
	case now.Prompt() > 0 && was.Prompt() > 0 && now.Prompt() != was.Prompt():
		// Until a reply has finished, its lines may have only an estimate of the prompt.
		return finished && m.usage.passes <= 1 || suspect
	case !suspect || c.mayRepeat(r):
		return false
	case earlier.Turn != c.turnIndex():
		return finished || now.Prompt() == 0
	}
	// A gateway that logs no input leaves the output to go by. A reply's words come before its tool uses.
	opensReply := len(m.blocks) > 0 && m.blocks[0].kind != blockToolUse
	return now.Prompt() == 0 && (opensReply || finished && *now != *was)
}
