package claude

import (
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// sideCallsAgent is the agent id on the records of calls.jsonl.record, which are no subagent's.
const sideCallsAgent = "model-calls"

// A sideCall is one half of a request made beside a conversation: what was sent, or what came.
type sideCall struct {
	source string
	sent   *sentRequest

	id      []byte
	usage   usage
	stopped bool
	aborted bool
}

// A sentRequest waits for its answer.
type sentRequest struct {
	// Last is its latest record, which the next one follows.
	Last   link            `json:"last"`
	Time   transcript.Time `json:"time"`
	Model  string          `json:"model"`
	Effort string          `json:"effort,omitempty"`
	// Subagent is the one whose conversation was sent, or "" for the session's.
	Subagent    string `json:"subagent,omitempty"`
	Instruction int    `json:"instruction,omitempty"`
}

func decodeSideCall(c *jsonl.Cursor) *sideCall {
	call := new(sideCall)
	for key := range c.Fields() {
		switch string(key) {
		case "source":
			call.source = c.String().String()
		case "sent":
			call.sent = decodeSent(c)
		case "came":
			call.decodeAnswer(c)
		}
	}
	return call
}

func decodeSent(c *jsonl.Cursor) *sentRequest {
	sent := new(sentRequest)
	for key := range c.Fields() {
		switch string(key) {
		case "model":
			sent.Model = c.String().String()
		case "output_config":
			sent.Effort = field(c, "effort").String()
		case "from":
			sent.Subagent = decodeSentAgent(c)
		}
	}
	return sent
}

func decodeSentAgent(c *jsonl.Cursor) (agent string) {
	for key := range c.Fields() {
		if string(key) != "runs" {
			continue
		}
		for range c.Items() {
			if id := field(c, "agentId"); !id.IsZero() && !id.Is(sideCallsAgent) {
				agent = id.String()
			}
		}
	}
	return agent
}

func (s *sideCall) decodeAnswer(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "requestId":
			s.id = text(c)
		case "usage":
			s.usage.decode(c)
		case "stop_reason":
			s.stopped = !c.String().IsZero()
		case "isAborted":
			s.aborted = c.Bool()
		}
	}
}

func (p *parser) foldSideCall(r *record) {
	const mostAtOnce = 16
	call := r.more().attachment.call
	if call != nil && call.sent != nil {
		call.sent.Last, call.sent.Time = r.link, r.time
		p.SideCalls = keepLast(p.SideCalls, *call.sent, mostAtOnce)
	}
	i := slices.IndexFunc(p.SideCalls, func(sent sentRequest) bool { return sent.Last == r.parent })
	if i < 0 {
		i = len(p.SideCalls) - 1
	}
	switch {
	case call == nil && i >= 0:
		_, size := r.message.words()
		p.SideCalls[i].Last = r.link
		p.SideCalls[i].Instruction += size
	case call != nil && call.usage.logged:
		var sent sentRequest
		if i >= 0 {
			sent, p.SideCalls = p.SideCalls[i], slices.Concat(p.SideCalls[:i], p.SideCalls[i+1:])
		}
		p.bookSideCall(r, call, &sent)
	}
}

func (p *parser) bookSideCall(r *record, call *sideCall, sent *sentRequest) {
	owner, id := r.session, call.id
	if sent.Subagent != "" {
		owner = []byte(sent.Subagent)
	}
	if len(id) == 0 {
		id = r.uuid
	}
	c, _ := p.open(owner, roleSideCalls)
	t, key := c.thread, transcript.KeyOf(id)
	if c.findCall(key, true) != transcript.None {
		return
	}
	if sent.Subagent != "" {
		t.Subagent, t.Session = true, string(r.session)
	}
	c.arrive(piece{part: transcript.PartInjected, label: labelInstruction, size: sent.Instruction}, transcript.Transient)
	r.message.model, r.message.usage, r.effort = []byte(sent.Model), call.usage, []byte(sent.Effort)
	t.Calls = append(t.Calls, transcript.Call{
		Key: key, Time: r.time, Usage: call.usage.tokens, ID: t.IDs.Add(id), Setting: c.settingOf(r, ""), Turn: transcript.None,
		Duration: transcript.Between(sent.Time, r.time), Searches: clamp(call.usage.searches),
		Purpose: call.purpose(), Flags: call.flags(),
	})
	c.passed(r, p.path)
}

func (s *sideCall) purpose() transcript.Purpose {
	switch {
	case strings.Contains(s.source, "compact"):
		return transcript.PurposeCompaction
	case strings.Contains(s.source, "title"):
		return transcript.PurposeTitle
	}
	return transcript.PurposeOther
}

func (s *sideCall) flags() (flags transcript.CallFlags) {
	if !s.stopped {
		flags |= transcript.Unfinished
	}
	if s.aborted {
		flags |= transcript.Interrupted
	}
	if s.usage.tokens.Reasoning > 0 {
		flags |= transcript.Thought
	}
	return flags
}

const labelInstruction = "compaction_request"

// instruct takes a user record of a compaction that is logged as a subagent. Only the last one is
// the request for a summary: whatever lies before it is a copy of the conversation.
func (c *conversation) instruct(size int) {
	t := c.thread
	for i := len(t.Calls) - 1; i >= 0 && t.Calls[i].Purpose == transcript.PurposeCompaction; i-- {
		t.Calls[i].Purpose = transcript.PurposeWork
	}
	t.Arrivals = t.Arrivals[:0]
	c.arrive(piece{part: transcript.PartInjected, label: labelInstruction, size: size}, transcript.Transient)
}
