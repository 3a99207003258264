package timeline

import (
	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

// A band is the stretch of a prompt, up to end, that was billed at one rate in nano-dollars a token.
type band struct {
	end  int64
	rate float64
}

// bandsOf lays a call's prompt out from the bottom: read from the cache, written to it, uncached.
// Usage that sums several passes is squeezed into the size of one.
func bandsOf(u *transcript.Usage, cost price.Cost, size int64) [4]band {
	tokens := [...]int64{u.CacheRead, u.CacheWrite1h, u.CacheWrite5m, u.Input}
	costs := [...]transcript.Money{cost.CacheRead, cost.CacheWrite1h, cost.CacheWrite5m, cost.Input}
	var bands [4]band
	var sum, bottom int64
	prompt := u.Prompt()
	for i := range bands {
		sum += tokens[i]
		end := sum
		if size != prompt && prompt > 0 {
			end = int64(float64(sum) / float64(prompt) * float64(size))
		}
		bands[i].end = end
		if end > bottom {
			bands[i].rate = float64(costs[i]) / float64(end-bottom)
		}
		bottom = end
	}
	return bands
}

// A segment is a piece on the stack, with what it has cost there.
type segment struct {
	Piece
	// end is the size of the stack up to and including it.
	end int64
	// rate and sends are owed for each token of this segment and of all below it. They are handed
	// down when it is taken off, so that charging a call takes the same time however deep the stack is.
	rate  float64
	sends int64
	// cost and carried are owed by this segment alone, for calls in which a band ended inside it.
	cost    float64
	carried int64
}

// A stack is a conversation's prompt as it is charged, oldest at the bottom.
type stack struct {
	segments []segment
	// byPart is how many of its tokens each part has.
	byPart [parts]int64
}

func (s *stack) push(p *Piece) {
	end := p.Tokens
	if len(s.segments) > 0 {
		end += s.segments[len(s.segments)-1].end
	}
	s.segments = append(s.segments, segment{Piece: *p, end: end})
	s.byPart[p.Part] += p.Tokens
}

// pop takes off the top segment, whose cost and carried are then complete.
func (s *stack) pop() *segment {
	last := len(s.segments) - 1
	top := &s.segments[last]
	top.cost += top.rate * float64(top.Tokens)
	top.carried += top.sends * top.Tokens
	if last > 0 {
		s.segments[last-1].rate += top.rate
		s.segments[last-1].sends += top.sends
	}
	s.segments = s.segments[:last]
	s.byPart[top.Part] -= top.Tokens
	return top
}

// charge bills one call's prompt to the segments, and counts it as sent so many times.
func (s *stack) charge(bands *[4]band, sends int64) {
	// Each band is charged to everything below its end, less what the band above it has put there.
	above, end := 0.0, bands[len(bands)-1].end
	for i := len(bands) - 1; i >= 0 && end > 0; i-- {
		var bottom int64
		if i > 0 {
			bottom = bands[i-1].end
		}
		if end > bottom {
			s.chargeBelow(end, bands[i].rate-above, sends)
			above, end, sends = bands[i].rate, bottom, 0
		}
	}
}

// chargeBelow adds a rate and a count of sends to each of the bottom tokens of the stack.
func (s *stack) chargeBelow(tokens int64, rate float64, sends int64) {
	if len(s.segments) == 0 {
		return
	}
	i := s.segmentAt(tokens)
	seg := &s.segments[i]
	inside := min(tokens, seg.end) - (seg.end - seg.Tokens)
	seg.cost += rate * float64(inside)
	seg.carried += sends * inside
	if i > 0 {
		s.segments[i-1].rate += rate
		s.segments[i-1].sends += sends
	}
}

// segmentAt returns the first segment that ends at or above an offset. It is nearly always close to
// the top, so the search starts there and doubles its stride.
func (s *stack) segmentAt(offset int64) int {
	high := len(s.segments) - 1
	low := high - 1
	for stride := 2; low >= 0 && s.segments[low].end >= offset; stride *= 2 {
		high, low = low, max(-1, low-stride)
	}
	for high-low > 1 {
		if middle := (low + high) / 2; s.segments[middle].end >= offset {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}
