package lever

import (
	"math"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// resizing returns the policy that gives each piece a new size. What was read from the cache still
// is, and a miss stays a miss, at the new size.
func resizing(sizeOf func(*timeline.Piece) int64) timeline.Policy {
	var ends offsets
	var added []timeline.Piece
	return timeline.EachStep(func(step *timeline.Step) {
		if !step.Sent {
			return
		}
		ends, added = ends[:step.Kept], append(added[:0], step.Added...)
		top := ends.top()
		for i := range added {
			p := &added[i]
			top.was += p.Tokens
			p.Tokens = sizeOf(p)
			top.is += p.Tokens
			ends = append(ends, top)
		}
		step.Added = added
		if top.is != top.was {
			ends.move(step)
		}
	})
}

// An offset is where a piece ended in the prompt, and where it ends now.
type offset struct{ was, is int64 }

// offsets has one for each piece on the stack.
type offsets []offset

func (o offsets) top() offset {
	if len(o) == 0 {
		return offset{}
	}
	return o[len(o)-1]
}

// now returns where a point of the real prompt lies in the new one. The search starts at the top,
// as the cache usually ends near it.
func (o offsets) now(point int64) int64 {
	if point == 0 {
		return 0
	}
	above := len(o)
	for above > 0 && o[above-1].was > point {
		above--
	}
	below := o[:above].top()
	if above == len(o) {
		return below.is + point - below.was
	}
	return below.is + timeline.Portion(o[above].is-below.is, point-below.was, o[above].was-below.was)
}

// move fits a step's usage to the new sizes. A prompt is read from the cache at the bottom, then
// written to it, and uncached at the top, so the borders between these move with the pieces.
func (o offsets) move(step *timeline.Step) {
	u, size := &step.Usage, o.now(step.Size)
	if u.Prompt() != step.Size {
		scale(u, size, step.Size)
	} else {
		read, long, short := o.now(u.CacheRead), o.now(u.CacheRead+u.CacheWrite1h), o.now(step.Size-u.Input)
		u.CacheRead, u.CacheWrite1h, u.CacheWrite5m, u.Input = read, long-read, short-long, size-short
	}
	step.Size = size
}

// scale fits usage that sums several passes over one prompt to a prompt of another size.
func scale(u *transcript.Usage, is, was int64) {
	for _, tokens := range [...]*int64{&u.CacheRead, &u.CacheWrite1h, &u.CacheWrite5m, &u.Input} {
		*tokens = times(*tokens, float64(is)/float64(max(1, was)))
	}
}

func times(tokens int64, factor float64) int64 { return int64(math.Round(float64(tokens) * factor)) }

// proseShare corrects the size of prose in a first prompt. That prompt is shared among its parts by
// their bytes, which gives prose about a fifth too many tokens beside the JSON of tool definitions.
const proseShare = 5.0 / 6

// removing returns the policy that takes a share out of the pieces of the chosen accounts, or nil if
// the conversation has none.
func (c *Conversation) removing(share float64, chosen func(timeline.Account) bool) timeline.Policy {
	accounts := map[int32]bool{}
	for number := range c.labelled {
		if chosen(c.accounts.At(number)) {
			accounts[number] = true
		}
	}
	if len(accounts) == 0 {
		return nil
	}
	share = min(1, share*c.guess().Share)
	return resizing(func(p *timeline.Piece) int64 {
		if p.Talk() || !accounts[p.Account] {
			return p.Tokens
		}
		return p.Tokens - times(p.Tokens, share)
	})
}
