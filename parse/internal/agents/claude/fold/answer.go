package fold

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// foldWords takes a text or a thought of a reply.
func (c *conversation) foldWords(r *record.Record, b *record.Block, call int32) {
	kind := transcript.MessageText
	switch b.Kind {
	case record.BlockThinking:
		if kind = transcript.MessageThinking; call != transcript.None {
			c.thread.Calls[call].Flags |= transcript.Thought
		}
	case record.BlockText:
		c.addReplyBytes(call, b.Text.Size)
		if string(r.Message.Stop) != "tool_use" && len(bytes.TrimSpace(b.Text.Raw)) > 0 {
			c.answer(b.Text)
		}
	default:
		return
	}
	if c.thread.Shows(kind) {
		c.thread.Show(transcript.Message{Time: r.Time, Kind: kind, Text: b.Text.String(), Call: call, Tool: transcript.None})
	}
}

func (c *conversation) addReplyBytes(call int32, size int) {
	if call != transcript.None {
		sum := &c.thread.Calls[call].ReplyBytes
		*sum = format.Size(int(*sum) + size)
	}
}

// answer keeps a text as the turn's final answer. If a tool use follows in the same reply, the text was
// only a remark, and retractAnswer takes it back.
func (c *conversation) answer(text jsonl.String) {
	t := c.thread
	c.retractAnswer()
	c.Answering = true
	if turn := t.Turn(); turn != nil {
		c.PriorReply, turn.Reply = turn.Reply, t.ExcerptJSON(text, format.PromptLength)
	}
	if t.Subagent {
		t.Replies = append(t.Replies, t.ExcerptJSON(text, format.AnswerLength))
	}
}

func (c *conversation) retractAnswer() {
	if !c.Answering {
		return
	}
	c.Answering = false
	if turn := c.thread.Turn(); turn != nil {
		turn.Reply = c.PriorReply
	}
	if t := c.thread; len(t.Replies) > 0 {
		t.Replies = t.Replies[:len(t.Replies)-1]
	}
}

// updateOutcome says whether the turn is still open after a line of a reply.
func (c *conversation) updateOutcome(r *record.Record) {
	switch stop := string(r.Message.Stop); {
	case stop == "tool_use" || stop == "pause_turn" || stop == "" && (!c.Answering || !c.omitsStopReason(r)):
		c.setOutcome(transcript.OutcomeOpen)
	default:
		c.setOutcome(transcript.OutcomeCompleted)
	}
}

func (c *conversation) omitsStopReason(r *record.Record) bool {
	if c.Version == "" {
		// The reply is the first record, as in the files of some warm-ups.
		return omitsStopReasons(string(r.Version))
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
	if turn := c.thread.Turn(); turn != nil && turn.Outcome == transcript.OutcomeOpen {
		c.setOutcome(transcript.OutcomeInterrupted)
	} else if c.working() {
		c.thread.State = transcript.StateStopped
	}
}

// foldSynthetic takes a reply that the client made up, most often to report an error.
func (c *conversation) foldSynthetic(r *record.Record) {
	if r.APIError {
		// The request of a command that failed was the start of a turn all the same.
		c.startCommandTurn()
	}
	c.Command = nil
	if r.APIError || r.Rare != nil && r.Rare.Failure.Code != "" {
		said, _ := r.Message.Words()
		c.foldFailure(r, said.String(), false)
	}
}

func (c *conversation) foldFailure(r *record.Record, said string, retried bool) {
	t := c.thread
	recent := t.Errors[max(0, len(t.Errors)-searchReach):]
	if !r.Key.IsZero() && slices.ContainsFunc(recent, func(known transcript.APIError) bool { return known.Key == r.Key }) {
		return
	}
	kind := r.More().Failure.Kind(said)
	t.AddError(transcript.APIError{Key: r.Key, Time: r.Time, Kind: kind, Retried: retried})
	c.extend(r.Time, false)
	if !retried {
		if meter, isHit := record.LimitHit(said, r.Time); isHit {
			t.AddLimits(r.Time, meter)
		}
		c.Answering = false
		c.setOutcome(transcript.OutcomeFailed)
	}
	t.Note(r.Time, transcript.MessageError, kind.String(), said)
}
