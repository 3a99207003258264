package timeline

import "github.com/convo/convo/parse/transcript"

// A reasoningHabit is whether a model's reasoning is sent back in later prompts, as far as the
// sizes of its prompts have shown. No transcript says so.
type reasoningHabit uint8

const (
	habitUnknown reasoningHabit = iota
	habitKeeps
	habitDrops
)

// fitReasoning takes reasoning as kept or dropped, whichever leaves the growth that the bytes suggest.
func (p *prompt) fitReasoning(size int64) {
	var fresh int64
	prompted := false
	for i := range p.waiting.pieces {
		fresh += p.waiting.pieces[i].reasoning
		prompted = prompted || p.waiting.pieces[i].Part == transcript.PartPrompts
	}
	if fresh == 0 && (!prompted || p.reasoning == 0) {
		return
	}
	known, bytes, _ := p.waiting.weigh()
	growth, expected := size-p.size-known, p.waiting.estimate(bytes)
	misfit := func(dropped int64) int64 {
		if growth+dropped < 0 {
			return size - (growth + dropped) + expected
		}
		return max(growth+dropped-expected, expected-growth-dropped)
	}

	drop := misfit(fresh) < misfit(0)
	// Beside a large tool result, a little reasoning is lost in the error of the estimate. The last
	// call that showed the habit clearly then decides.
	if unclear := fresh < expected/2; unclear && p.habit != habitUnknown {
		drop = p.habit == habitDrops
	} else if !unclear && !prompted {
		p.habit = habitKeeps
		if drop {
			p.habit = habitDrops
		}
	}
	// Some models keep their reasoning through a turn, and lose all of it at the next prompt.
	if prompted && p.reasoning > expected/2 && misfit(fresh+p.reasoning) < min(misfit(0), misfit(fresh)) {
		drop = true
		earlier := p.lift(p.reasoningFrom)
		dropReasoning(earlier)
		p.put(earlier)
	}
	if drop {
		dropReasoning(p.waiting.pieces)
	}
}

func dropReasoning(pieces []Piece) {
	for i := range pieces {
		pieces[i].Tokens, pieces[i].reasoning = max(0, pieces[i].Tokens-pieces[i].reasoning), 0
	}
}
