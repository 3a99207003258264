package claude

import (
	"bytes"
	"strconv"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// foldWords takes a text or a thought of a reply.
func (p *parser) foldWords(c *conversation, r *record, b *block, call int32) {
	switch b.kind {
	case blockThinking:
		if call != transcript.None {
			c.thread.Calls[call].Flags |= transcript.Thought
		}
		p.show(c, r, transcript.Message{Kind: transcript.MessageThinking, Call: call, Tool: transcript.None}, b.text)
	case blockText:
		c.addReplyBytes(call, b.text.Size)
		if string(r.message.stop) != "tool_use" && len(bytes.TrimSpace(b.text.Raw)) > 0 {
			p.answer(c, b)
		}
		p.show(c, r, transcript.Message{Kind: transcript.MessageText, Call: call, Tool: transcript.None}, b.text)
	default:
	}
}

func (c *conversation) addReplyBytes(call int32, size int) {
	if call != transcript.None {
		sum := &c.thread.Calls[call].ReplyBytes
		*sum = clamp(int64(*sum) + int64(size))
	}
}

// answer takes a text as the final one. A tool use in the same reply may yet prove that wrong.
func (p *parser) answer(c *conversation, b *block) {
	t := c.thread
	c.retractAnswer()
	c.Answering = true
	if turn := c.turn(); turn != nil {
		c.PriorReply, turn.Reply = turn.Reply, p.excerptOf(t, b.text, format.PromptLength)
	}
	if t.Subagent {
		t.Replies = append(t.Replies, p.excerptOf(t, b.text, format.AnswerLength))
	}
}

func (c *conversation) retractAnswer() {
	if !c.Answering {
		return
	}
	c.Answering = false
	if turn := c.turn(); turn != nil {
		turn.Reply = c.PriorReply
	}
	if t := c.thread; len(t.Replies) > 0 {
		t.Replies = t.Replies[:len(t.Replies)-1]
	}
}

// settleReply says how the turn stands after a line of a reply.
func (c *conversation) settleReply(r *record) {
	switch stop := string(r.message.stop); {
	case stop == "tool_use" || stop == "pause_turn" || stop == "" && (!c.Answering || !c.omitsStopReason(r)):
		c.setOutcome(transcript.OutcomeOpen)
	default:
		c.setOutcome(transcript.OutcomeCompleted)
	}
}

func (c *conversation) omitsStopReason(r *record) bool {
	if c.Version == "" {
		// The reply is the first record, as in the files of some warm-ups.
		return omitsStopReasons(string(r.version))
	}
	return omitsStopReasons(c.Version)
}

// omitsStopReasons tells the clients, up to 2.1.42, that often wrote a reply before it had ended.
func omitsStopReasons(version string) bool {
	if len(version) > 4 && version[:4] == "2.1." {
		patch, err := strconv.Atoi(version[4:])
		return err == nil && patch <= 42
	}
	return version != "" && version < "2.1"
}

// closeAnswer ends a turn whose last reply was a text without a stop reason.
func (c *conversation) closeAnswer() {
	if c.Answering && c.working() {
		c.setOutcome(transcript.OutcomeCompleted)
	}
	c.Answering = false
}

// endTurn is for when the person has moved on. A turn that is still open then was cut off, as when
// the client is killed.
func (c *conversation) endTurn() {
	c.closeAnswer()
	if turn := c.turn(); turn != nil && turn.Outcome == transcript.OutcomeOpen {
		c.setOutcome(transcript.OutcomeInterrupted)
	} else if c.working() {
		c.thread.State = transcript.StateStopped
	}
}
