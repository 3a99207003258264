package analyze

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A prompt follows what one strand sends, call by call, and keeps it the size that each call logged.
type prompt struct {
	stack
	// step holds what has arrived and has not been sent yet.
	step  step
	books *books
	// opened is true after the first call, and compacted between a compaction and the next.
	opened, compacted bool
	// held is the reasoning on the stack, all of it at or above segment heldFrom.
	held     int64
	heldFrom int
	// habit is what the last clear step showed of whether reasoning is sent back.
	habit  reasoningHabit
	lifted []piece
}

type reasoningHabit uint8

const (
	habitUnknown reasoningHabit = iota
	habitKeeps
	habitDrops
)

// A snapshot is a prompt at one moment, for a fork or a rewind to carry on from.
type snapshot struct {
	sent, waiting []piece
	opened        bool
}

func (p *prompt) snapshot() *snapshot {
	s := &snapshot{sent: make([]piece, len(p.segments)), waiting: slices.Clone(p.step.pieces), opened: p.opened}
	for i := range p.segments {
		s.sent[i] = p.segments[i].piece
	}
	return s
}

// restore puts the prompt back to a snapshot. The pieces of another strand have no origin in this one.
func (p *prompt) restore(s *snapshot, foreign bool) {
	p.lift(0)
	p.put(s.sent)
	p.step.pieces, p.opened = append(p.step.pieces[:0], s.waiting...), s.opened
	if foreign {
		for i := range p.segments {
			p.segments[i].origin = transcript.None
		}
		for i := range p.step.pieces {
			p.step.pieces[i].origin = transcript.None
		}
	}
}

// lift settles the segments from an index up and returns their pieces, valid until the next lift.
func (p *prompt) lift(from int) []piece {
	p.lifted = slices.Grow(p.lifted[:0], len(p.segments)-from)[:len(p.segments)-from]
	for i := range slices.Backward(p.lifted) {
		top := p.pop()
		p.books.settle(top)
		p.lifted[i], p.held = top.piece, p.held-top.reasoning
	}
	return p.lifted
}

func (p *prompt) put(pieces []piece) {
	for i := range pieces {
		next := &pieces[i]
		next.reasoning = min(next.reasoning, next.tokens)
		if p.held == 0 {
			p.heldFrom = len(p.segments)
		}
		p.held, p.heldFrom = p.held+next.reasoning, min(p.heldFrom, len(p.segments))
		p.push(next)
	}
}

// reply queues a call's own output, which the next call sends back.
func (p *prompt) reply(call *transcript.Call, index int32) {
	const mostBytesAToken = 6
	out := piece{
		tokens: call.Usage.Output, reasoning: call.Usage.Reasoning, bytes: call.ReplyBytes, use: transcript.None,
		origin: index, part: transcript.PartReplies, account: plainAccount(transcript.PartReplies), flags: pieceReply | pieceSized,
	}
	switch {
	case call.Flags&transcript.Unfinished != 0 && int64(call.ReplyBytes) > mostBytesAToken*out.tokens:
		// The final count was never logged, so the reply is measured like anything else.
		out.flags, out.reasoning = pieceReply, 0
	case call.Flags&transcript.Thought != 0 && out.reasoning == 0:
		out.reasoning = max(0, out.tokens-p.step.estimate(int64(call.ReplyBytes)))
	}
	p.step.add(out)
}

// send moves what is waiting onto the stack, sized so that the whole is size tokens. A call that
// sends only a part of the conversation leaves the rest in place.
func (p *prompt) send(size int64, partial bool) {
	p.books.recall(p.step.pieces)
	var rest int64
	if p.opened {
		p.fitReasoning(size)
		rest = p.step.measure(size - p.size())
	} else {
		p.step.open(size)
	}
	p.books.remember(p.step.pieces)
	if rest < 0 && !partial {
		p.makeRoom(-rest)
	} else if rest > 0 {
		part := transcript.PartUnexplained
		p.step.add(piece{tokens: rest, use: transcript.None, origin: transcript.None, part: part, account: plainAccount(part)})
	}
	p.put(p.step.pieces)
	p.step.pieces, p.opened, p.compacted = p.step.pieces[:0], true, false
}

// leaveOutFixed fits the stack to a call that sent less than it holds, and returns how to undo that,
// or nil. A summary is often asked for without the system prompt and tools. If those were read
// from the cache, it is the newest messages that were not sent, and the charge stops short of them.
func (p *prompt) leaveOutFixed(size, cached int64) *snapshot {
	if p.size() <= size {
		return nil
	}
	undo := p.snapshot()
	var fixed int64
	for i := range undo.sent {
		if undo.sent[i].is(pieceFixed) {
			fixed += undo.sent[i].tokens
		}
	}
	if cached >= fixed {
		return nil
	}
	excess, whole := p.size()-size, p.lift(0)
	shrink(whole, excess, func(x *piece) bool { return x.is(pieceFixed) })
	p.put(whole)
	return undo
}

// fitReasoning takes reasoning as kept or dropped, whichever leaves the growth that the bytes suggest.
func (p *prompt) fitReasoning(size int64) {
	var fresh int64
	prompted := false
	for i := range p.step.pieces {
		fresh += p.step.pieces[i].reasoning
		prompted = prompted || p.step.pieces[i].part == transcript.PartPrompts
	}
	if fresh == 0 && (!prompted || p.held == 0) {
		return
	}
	known, bytes, _ := p.step.weigh()
	growth, expected := size-p.size()-known, p.step.estimate(bytes)
	misfit := func(dropped int64) int64 {
		if growth+dropped < 0 {
			return size - (growth + dropped) + expected
		}
		return max(growth+dropped-expected, expected-growth-dropped)
	}

	drop := misfit(fresh) < misfit(0)
	// Beside a large arrival the fit is chance, so what a clearer step showed decides.
	if unclear := fresh < expected/2; unclear && p.habit != habitUnknown {
		drop = p.habit == habitDrops
	} else if !unclear && !prompted {
		p.habit = habitKeeps
		if drop {
			p.habit = habitDrops
		}
	}
	// Some models keep their reasoning through a turn, and lose all of it at the next prompt.
	if prompted && p.held > expected/2 && misfit(fresh+p.held) < min(misfit(0), misfit(fresh)) {
		drop = true
		earlier := p.lift(p.heldFrom)
		dropReasoning(earlier)
		p.put(earlier)
	}
	if drop {
		dropReasoning(p.step.pieces)
	}
}

func dropReasoning(pieces []piece) {
	for i := range pieces {
		pieces[i].tokens, pieces[i].reasoning = max(0, pieces[i].tokens-pieces[i].reasoning), 0
	}
}

// makeRoom takes tokens out when a prompt is smaller than what it should hold. No record says what
// went, so the least certain goes first. A small excess is taken near the top, to keep the work linear.
func (p *prompt) makeRoom(excess int64) {
	const nearTop, smallShare = 32, 20
	unexplained := func(x *piece) bool { return x.part == transcript.PartUnexplained }
	replies := func(x *piece) bool { return x.part == transcript.PartReplies }
	guessed := func(x *piece) bool { return x.is(pieceEstimated) && !x.is(pieceFixed) }
	loose := func(x *piece) bool { return !x.is(pieceFixed) }
	all := func(*piece) bool { return true }

	if p.compacted {
		// What survived a compaction keeps its size; the guesses around it give way.
		excess = shrink(p.step.pieces, excess, guessed)
		kept := p.lift(0)
		excess = shrink(kept, excess, func(x *piece) bool { return x.is(pieceFixed) })
		p.put(kept)
	}
	if excess > 0 && excess*smallShare < p.size() {
		top := p.lift(max(0, len(p.segments)-nearTop))
		excess = shrink(top, excess, unexplained)
		excess = shrink(p.step.pieces, excess, replies)
		for _, which := range [...]func(*piece) bool{replies, guessed, loose} {
			excess = shrink(top, excess, which)
		}
		p.put(top)
	}
	if excess > 0 {
		whole := p.lift(0)
		for _, which := range [...]func(*piece) bool{unexplained, loose, all} {
			excess = shrink(whole, excess, which)
		}
		shrink(p.step.pieces, excess, all)
		p.put(whole)
	}
}

// shrink takes up to excess tokens from the chosen pieces, in proportion, and returns what is left to take.
func shrink(pieces []piece, excess int64, chosen func(*piece) bool) int64 {
	var total int64
	for i := range pieces {
		if excess > 0 && chosen(&pieces[i]) {
			total += pieces[i].tokens
		}
	}
	taking := min(excess, total)
	for i, left := 0, taking; left > 0; i++ {
		if p := &pieces[i]; chosen(p) {
			cut := portion(left, p.tokens, total)
			left, total, p.tokens = left-cut, total-p.tokens, p.tokens-cut
		}
	}
	return excess - taking
}

// compact leaves what is fixed, and the messages from keep on.
func (p *prompt) compact(keep transcript.Mark) {
	p.retain(0, func(x *piece) bool {
		if x.is(pieceReply) {
			return x.origin >= keep.Calls
		}
		return x.is(pieceFixed) || x.origin >= keep.Arrivals
	})
	p.compacted = true
}

// retain drops the waiting pieces, and the segments from an index up, that do not survive.
func (p *prompt) retain(from int, survives func(*piece) bool) {
	p.put(surviving(p.lift(from), survives))
	p.step.pieces = surviving(p.step.pieces, survives)
}

// surviving is not slices.DeleteFunc, which would copy each piece to the heap to ask about it.
func surviving(pieces []piece, survives func(*piece) bool) []piece {
	kept := pieces[:0]
	for i := range pieces {
		if survives(&pieces[i]) {
			kept = append(kept, pieces[i])
		}
	}
	return kept
}
