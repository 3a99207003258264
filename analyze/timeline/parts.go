package timeline

import (
	"math"

	"github.com/convo/convo/parse/transcript"
)

// PartSums is one call's tokens and cost for each part.
type PartSums [parts]struct {
	Tokens int64
	Cost   transcript.Money
}

// addPrompt shares a call's prompt, which cost owed, among the parts on the stack. All tokens are
// first taken at the rate of the widest band, so only the segments outside that band need a look.
func (sums *PartSums) addPrompt(s *stack, bands *[4]band, owed transcript.Money, sends int64) {
	var widest, bottom, from int64
	var base band
	for _, b := range bands {
		if b.end-bottom > widest {
			widest, from, base = b.end-bottom, bottom, b
		}
		bottom = b.end
	}
	tokens := s.byPart
	var costs [parts]float64
	for part, count := range tokens {
		costs[part] = base.rate * float64(count)
	}
	correct := func(seg *segment) {
		left := seg.Tokens
		var bottom int64
		for _, b := range bands {
			inside := max(0, min(seg.end, b.end)-max(seg.end-seg.Tokens, bottom))
			costs[seg.Part] += (b.rate - base.rate) * float64(inside)
			left, bottom = left-inside, b.end
		}
		// A call that sends only a part of the conversation pays nothing for the rest.
		costs[seg.Part] -= base.rate * float64(left)
		tokens[seg.Part] -= left
	}
	low := 0
	for ; low < len(s.segments) && s.segments[low].end-s.segments[low].Tokens < from; low++ {
		correct(&s.segments[low])
	}
	for high := len(s.segments) - 1; high >= low && s.segments[high].end > base.end; high-- {
		correct(&s.segments[high])
	}

	// The most expensive part takes what rounding leaves over.
	top := int(transcript.PartUnexplained)
	for part, exact := range costs {
		cost := max(0, transcript.Money(math.Round(exact)))
		sums[part].Tokens += tokens[part] * sends
		sums[part].Cost += cost
		if owed -= cost; exact > costs[top] {
			top = part
		}
	}
	sums[top].Cost += owed
}
