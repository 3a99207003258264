package timeline

import "github.com/convo/convo/parse/transcript"

// makeRoom takes tokens out when a prompt is smaller than what it should hold. No record says what
// went, so the least certain pieces give way first. A small excess is taken from the newest pieces
// alone, so that a long conversation is not gone through at every call.
func (p *prompt) makeRoom(excess int64) {
	const newest, smallShare = 32, 20
	unexplained := func(x *Piece) bool { return x.Part == transcript.PartUnexplained }
	replies := func(x *Piece) bool { return x.Part == transcript.PartReplies }
	guessed := func(x *Piece) bool { return x.is(pieceEstimated) && !x.Fixed() }
	loose := func(x *Piece) bool { return !x.Fixed() }
	all := func(*Piece) bool { return true }

	if p.compacted {
		// The messages that survived a compaction keep their size, and the guesses around them give way.
		excess = shrink(p.waiting.pieces, excess, guessed)
		kept := p.lift(0)
		excess = shrink(kept, excess, (*Piece).Fixed)
		p.put(kept)
	}
	if excess > 0 && excess*smallShare < p.size {
		top := p.lift(max(0, len(p.sent)-newest))
		excess = shrink(top, excess, unexplained)
		excess = shrink(p.waiting.pieces, excess, replies)
		for _, which := range [...]func(*Piece) bool{replies, guessed, loose} {
			excess = shrink(top, excess, which)
		}
		p.put(top)
	}
	if excess > 0 {
		whole := p.lift(0)
		for _, which := range [...]func(*Piece) bool{unexplained, loose, all} {
			excess = shrink(whole, excess, which)
		}
		shrink(p.waiting.pieces, excess, all)
		p.put(whole)
	}
}

// shrink takes up to excess tokens from the chosen pieces, in proportion, and returns what is left to take.
func shrink(pieces []Piece, excess int64, chosen func(*Piece) bool) int64 {
	var total int64
	for i := range pieces {
		if excess > 0 && chosen(&pieces[i]) {
			total += pieces[i].Tokens
		}
	}
	taking := min(excess, total)
	for i, left := 0, taking; left > 0; i++ {
		if p := &pieces[i]; chosen(p) {
			cut := Portion(left, p.Tokens, total)
			left, total, p.Tokens = left-cut, total-p.Tokens, p.Tokens-cut
		}
	}
	return excess - taking
}

// leaveOutFixed fits the stack to a call that sent less than it holds, and returns how to undo that,
// or nil. A summary is often asked for without the system prompt and tools. If those were read
// from the cache, it is the newest messages that were not sent, and the charge stops short of them.
func (p *prompt) leaveOutFixed(size, cached int64) *snapshot {
	if p.size <= size {
		return nil
	}
	var fixed int64
	for i := range p.sent {
		if p.sent[i].Fixed() {
			fixed += p.sent[i].Tokens
		}
	}
	if cached >= fixed {
		return nil
	}
	undo, excess := p.snapshot(), p.size-size
	whole := p.lift(0)
	shrink(whole, excess, (*Piece).Fixed)
	p.put(whole)
	return undo
}

// compact leaves what is fixed, and the messages from keep on.
func (p *prompt) compact(keep transcript.Mark) {
	p.retain(0, func(x *Piece) bool {
		if x.is(pieceReply) {
			return x.origin >= keep.Calls
		}
		return x.Fixed() || x.origin >= keep.Arrivals
	})
	p.compacted = true
}

// retain drops the waiting pieces, and the sent ones from an index up, that do not survive.
func (p *prompt) retain(from int, survives func(*Piece) bool) {
	p.put(surviving(p.lift(from), survives))
	p.waiting.pieces = surviving(p.waiting.pieces, survives)
}

// surviving is not slices.DeleteFunc, which would copy each piece to the heap to ask about it.
func surviving(pieces []Piece, survives func(*Piece) bool) []Piece {
	kept := pieces[:0]
	for i := range pieces {
		if survives(&pieces[i]) {
			kept = append(kept, pieces[i])
		}
	}
	return kept
}

// clearingPasses is how many times over a thread's clearings may go through all its pieces.
// Clients clear the oldest results first, which takes a few passes in all. The limit keeps the work
// linear for any other order; beyond it, the prompt shrinks as if no record had said why.
const clearingPasses = 64

// clearResults takes the results of some tool uses out of the prompt. It looks through at most reach
// pieces, from the top, and returns what is left of that.
func (p *prompt) clearResults(tools []transcript.Key, toolOf func(use int32) *transcript.ToolUse, reach int) int {
	// Each is true once its result has been found.
	cleared := make(map[transcript.Key]bool, len(tools))
	for _, key := range tools {
		cleared[key] = false
	}
	missing := len(cleared)
	survives := func(x *Piece) bool {
		if x.Use == transcript.None {
			return true
		}
		key := toolOf(x.Use).Key
		found, goes := cleared[key]
		if goes && !found {
			cleared[key], missing = true, missing-1
		}
		return !goes
	}
	if reach -= len(p.waiting.pieces); reach <= 0 {
		return 0
	}
	p.waiting.pieces = surviving(p.waiting.pieces, survives)
	lowest := len(p.sent)
	for i := lowest - 1; i >= 0 && missing > 0 && reach > 0; i, reach = i-1, reach-1 {
		if !survives(&p.sent[i]) {
			lowest = i
		}
	}
	p.retain(lowest, survives)
	return reach
}
