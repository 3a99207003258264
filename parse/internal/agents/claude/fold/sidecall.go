package fold

import (
	"slices"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A pendingSideCall is a request that was made beside the conversation, and waits for its answer.
type pendingSideCall struct {
	Request record.SentRequest `json:"request"`
	// Last is its latest record, which the next one follows.
	Last record.Link     `json:"last"`
	Time transcript.Time `json:"time"`
	// Instruction is the size of the text that was sent after the conversation.
	Instruction int `json:"instruction,omitempty"`
}

func (p *parser) foldSideCall(r *record.Record) {
	const mostAtOnce = 16
	call := r.More().Attachment.Call
	if call != nil && call.Sent != nil {
		p.SideCalls = keepLast(p.SideCalls, pendingSideCall{Request: *call.Sent, Last: r.Link, Time: r.Time}, mostAtOnce)
	}
	i := slices.IndexFunc(p.SideCalls, func(sent pendingSideCall) bool { return sent.Last == r.Parent })
	if i < 0 {
		i = len(p.SideCalls) - 1
	}
	switch {
	case call == nil && i >= 0:
		_, size := r.Message.Words()
		p.SideCalls[i].Last = r.Link
		p.SideCalls[i].Instruction += size
	case call != nil && call.Usage.Logged:
		var sent pendingSideCall
		if i >= 0 {
			sent, p.SideCalls = p.SideCalls[i], slices.Concat(p.SideCalls[:i], p.SideCalls[i+1:])
		}
		p.addSideCall(r, call, &sent)
	}
}

func (p *parser) addSideCall(r *record.Record, call *record.SideCall, sent *pendingSideCall) {
	owner, id := r.Session, call.ID
	if sent.Request.Subagent != "" {
		owner = []byte(sent.Request.Subagent)
	}
	if len(id) == 0 {
		id = r.UUID
	}
	c, _ := p.open(owner, roleSideCalls)
	t, key := c.thread, transcript.KeyOf(id)
	if t.FindCall(key, build.Far) != transcript.None {
		return
	}
	if sent.Request.Subagent != "" {
		t.Subagent, t.Session = true, string(r.Session)
	}
	c.arrive(record.Piece{Part: transcript.PartInjected, Label: labelInstruction, Size: sent.Instruction}, transcript.Transient)
	r.Message.Model, r.Message.Usage, r.Effort = []byte(sent.Request.Model), call.Usage, []byte(sent.Request.Effort)
	t.AddCall(transcript.Call{
		Key: key, Time: r.Time, Usage: call.Usage.Tokens,
		Duration: transcript.Between(sent.Time, r.Time), Searches: format.Size(call.Usage.Searches),
		Purpose: call.Purpose(), Flags: call.Flags(),
	}, id, c.settingOf(r, ""))
	c.noteRecord(r, p.src.Path)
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
	c.arrive(record.Piece{Part: transcript.PartInjected, Label: labelInstruction, Size: size}, transcript.Transient)
}
