package lever

import (
	"slices"

	"github.com/convo/convo/analyze/timeline"
)

// A rewriter lets a policy replace the older part of a prompt, while newer pieces go on arriving.
// The prompt that it gives out is a base of the policy's own, and then every piece of the incoming
// prompt that is newer than that base.
type rewriter struct {
	cache
	// in and out are the two stacks, and inSize and outSize their tokens.
	in, out         []timeline.Piece
	inSize, outSize int64
	// base is how many pieces of out are the policy's own, and head their tokens that are fixed.
	base int
	head int64
	// replaced is how many pieces of in the base stands for: those with a serial below horizon.
	replaced     int
	replacedSize int64
	horizon      int32
	// next is the serial of the next piece that will be new.
	next int32
	// unchanged is how many pieces at the bottom of out have stayed since the last step was given out.
	unchanged int
	// arrived are the new pieces of the step in hand.
	arrived []timeline.Piece
}

// receive applies an incoming step to both stacks.
func (r *rewriter) receive(step *timeline.Step) {
	r.learn(&step.Usage)
	r.inSize -= tokensOf(r.in[step.Kept:])
	if step.Kept < r.replaced {
		r.replacedSize, r.replaced = r.inSize, step.Kept
	}
	r.in = append(r.in[:step.Kept], step.Added...)
	r.cutOut(r.base + step.Kept - r.replaced)
	r.arrived = nil
	for i := range step.Added {
		p := &step.Added[i]
		if r.inSize += p.Tokens; p.Serial < r.horizon {
			r.replaced, r.replacedSize = r.replaced+1, r.inSize
			continue
		}
		r.out, r.outSize = append(r.out, *p), r.outSize+p.Tokens
		if p.Serial >= r.next && r.arrived == nil {
			r.arrived = step.Added[i:]
		}
	}
	if len(r.arrived) > 0 {
		r.next = r.arrived[len(r.arrived)-1].Serial + 1
	}
}

func (r *rewriter) cutOut(depth int) {
	r.outSize -= tokensOf(r.out[depth:])
	r.out, r.unchanged = r.out[:depth], min(r.unchanged, depth)
}

// replace makes pieces the base, in place of all that has arrived so far. They may be a part of out.
func (r *rewriter) replace(pieces []timeline.Piece) {
	r.out = append(r.out[:0], pieces...)
	r.outSize, r.base, r.unchanged = tokensOf(r.out), len(r.out), 0
	r.replaced, r.replacedSize, r.horizon = len(r.in), r.inSize, r.next
	r.head = tokensOf(picking(r.out, (*timeline.Piece).Fixed))
}

// rejoin gives up the base, so that the prompt is the incoming one again.
func (r *rewriter) rejoin() {
	if r.horizon > 0 {
		r.out, r.outSize = append(r.out[:0], r.in...), r.inSize
		r.base, r.head, r.replaced, r.replacedSize, r.horizon, r.unchanged = 0, 0, 0, 0, 0, 0
	}
}

// size returns the size of a step's prompt with the base in it.
func (r *rewriter) size(step *timeline.Step) int64 { return max(1, step.Size-r.inSize+r.outSize) }

// read returns how much a step reads from the cache with the base in its prompt. It has as much to
// write as it really had, but a miss stays a miss.
func (r *rewriter) read(step *timeline.Step) int64 {
	was := step.Usage.CacheRead
	read := max(min(was, r.head), was-r.inSize+r.outSize)
	if was*2 < r.replacedSize {
		return min(read, was)
	}
	return read
}

// send completes a step with the outgoing prompt, of which it reads so much from the cache.
func (r *rewriter) send(step *timeline.Step, read int64) {
	if r.horizon > 0 {
		r.resize(step, read, r.size(step))
	}
	step.Kept, step.Added, r.unchanged = r.unchanged, r.out[r.unchanged:], len(r.out)
}

// picking returns a copy of the chosen pieces.
func picking(pieces []timeline.Piece, chosen func(*timeline.Piece) bool) []timeline.Piece {
	return slices.DeleteFunc(slices.Clone(pieces), func(p timeline.Piece) bool { return !chosen(&p) })
}

// openingOf returns what the client put before the first message, as an earlier policy left it.
func (c *Conversation) openingOf(first *timeline.Step) []timeline.Piece {
	return slices.Clone(first.Added[:min(len(c.opening), len(first.Added))])
}
