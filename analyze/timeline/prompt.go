package timeline

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A prompt follows what one thread sends, call by call, and keeps it the size that each call logged.
type prompt struct {
	// sent is the stack of pieces, and size the sum of their tokens.
	sent []Piece
	size int64
	// unchanged is how many pieces at the bottom have stayed in place since the last step.
	unchanged int
	// waiting holds what has arrived and has not been sent yet.
	waiting batch
	// serial is the number of the next piece to be sent for the first time.
	serial int32
	// results are the family's, by tool use.
	results []ResultSize
	// opened is true after the first call, and compacted between a compaction and the next call.
	opened, compacted bool
	// reasoning is how much reasoning is on the stack, all of it at or above the piece reasoningFrom.
	reasoning     int64
	reasoningFrom int
	habit         reasoningHabit
	// frozen has a node for each piece at the bottom of the stack that a snapshot shares.
	frozen []*frozenPiece
	lifted []Piece
}

// A ResultSize is the measured size of one tool result.
type ResultSize struct {
	Tokens int64
	// Known is false for a result that no call sent. Estimated says that Tokens comes from its bytes alone.
	Known, Estimated bool
}

// reset empties the prompt for another thread.
func (p *prompt) reset() {
	p.lift(0)
	p.waiting.pieces, p.opened, p.compacted, p.habit = p.waiting.pieces[:0], false, false, habitUnknown
}

// lift takes off the pieces from an index up and returns them. They are valid until the next lift.
func (p *prompt) lift(from int) []Piece {
	p.lifted = append(p.lifted[:0], p.sent[from:]...)
	for i := range p.lifted {
		p.size, p.reasoning = p.size-p.lifted[i].Tokens, p.reasoning-p.lifted[i].reasoning
	}
	p.sent, p.unchanged, p.frozen = p.sent[:from], min(p.unchanged, from), p.frozen[:min(len(p.frozen), from)]
	return p.lifted
}

// put lays pieces on the stack, leaving out the empty ones.
func (p *prompt) put(pieces []Piece) {
	for i := range pieces {
		next := &pieces[i]
		next.reasoning = min(next.reasoning, next.Tokens)
		if p.reasoning == 0 {
			p.reasoningFrom = len(p.sent)
		}
		p.reasoning, p.reasoningFrom = p.reasoning+next.reasoning, min(p.reasoningFrom, len(p.sent))
		if next.Tokens > 0 {
			p.sent, p.size = append(p.sent, *next), p.size+next.Tokens
		}
	}
}

// describe tells a step how the stack has changed since the last one.
func (p *prompt) describe(step *Step) {
	step.Sent, step.Kept, step.Added = true, p.unchanged, p.sent[p.unchanged:]
	p.unchanged = len(p.sent)
}

// reply queues a call's own output, which the next call sends back.
func (p *prompt) reply(call *transcript.Call, index, shares int32) {
	const mostBytesPerToken = 6
	out := NewPiece(transcript.PartReplies, call.Usage.Output)
	out.reasoning, out.Bytes, out.origin, out.flags = call.Usage.Reasoning, call.ReplyBytes, index, pieceReply|pieceSized
	out.shares = shares
	switch {
	case call.Flags&transcript.Unfinished != 0 && int64(call.ReplyBytes) > mostBytesPerToken*out.Tokens:
		// The final count was never logged, so the reply is measured like anything else.
		out.flags, out.reasoning = pieceReply, 0
	case call.Flags&transcript.Thought != 0 && out.reasoning == 0:
		out.reasoning = max(0, out.Tokens-p.waiting.estimate(int64(call.ReplyBytes)))
	}
	p.waiting.add(out)
}

// send moves what is waiting onto the stack, sized so that the whole is size tokens. A call that
// sends only a part of the conversation leaves the rest in place.
func (p *prompt) send(size int64, partial bool) {
	p.recallSizes()
	var rest int64
	if p.opened {
		p.fitReasoning(size)
		rest = p.waiting.fit(size - p.size)
	} else {
		p.waiting.fitFirst(size)
	}
	p.rememberSizes()
	if rest < 0 && !partial {
		p.makeRoom(-rest)
	} else if rest > 0 {
		p.waiting.add(NewPiece(transcript.PartUnexplained, rest))
	}
	for i := range p.waiting.pieces {
		p.waiting.pieces[i].Serial, p.serial = p.serial, p.serial+1
	}
	p.put(p.waiting.pieces)
	p.waiting.pieces, p.opened, p.compacted = p.waiting.pieces[:0], true, false
}

// recallSizes gives a result that was measured before, in an ancestor or on an abandoned branch, that same size.
func (p *prompt) recallSizes() {
	for i := range p.waiting.pieces {
		if x := &p.waiting.pieces[i]; x.is(pieceResult) && p.results[x.Use].Known {
			x.Tokens = p.results[x.Use].Tokens
			x.flags |= pieceSized
		}
	}
}

func (p *prompt) rememberSizes() {
	for i := range p.waiting.pieces {
		if x := &p.waiting.pieces[i]; x.is(pieceResult) && !x.is(pieceSized) {
			p.results[x.Use] = ResultSize{Tokens: x.Tokens, Known: true, Estimated: x.is(pieceEstimated)}
		}
	}
}

// transientReach returns how far down the stack the waiting pieces will reach once they are sent,
// if one of them is for the next call only, and otherwise 0.
func (p *prompt) transientReach() int {
	if !slices.ContainsFunc(p.waiting.pieces, func(x Piece) bool { return x.is(pieceTransient) }) {
		return 0
	}
	// Sending may add a piece for what is unexplained.
	return len(p.waiting.pieces) + 1
}
