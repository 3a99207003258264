package ledger

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// isCutCopyOf reports whether s is a log without calls that breaks off, and other holds all of it and
// more. The turn in which s breaks off has no key yet, so it is known by the tools that it began with.
func (s *Thread) isCutCopyOf(other *Thread) bool {
	if s.Incomplete == "" || !s.Log || !other.Log || len(s.Calls)+len(other.Calls) > 0 || len(other.Totals) == 0 {
		return false
	}
	ended := s.Turns
	if last := len(ended) - 1; last >= 0 && ended[last].Outcome == transcript.OutcomeOpen {
		ended = ended[:last]
	}
	// The other log may begin with earlier runs.
	for from := range len(other.Turns) - len(ended) {
		next := from + len(ended)
		sameTurns := slices.EqualFunc(ended, other.Turns[from:next], func(a, b transcript.Turn) bool { return a.Key == b.Key })
		if sameTurns && other.Turns[next].Outcome != transcript.OutcomeOpen && s.beginsLike(len(ended), other, next) {
			return true
		}
	}
	return false
}

// beginsLike reports whether the tools of a turn of s are the first tools of a turn of other.
func (s *Thread) beginsLike(turn int, other *Thread, otherTurn int) bool {
	mine, theirs := s.toolsOfTurn(turn), other.toolsOfTurn(otherTurn)
	return len(mine) <= len(theirs) && slices.EqualFunc(mine, theirs[:len(mine)], func(a, b transcript.ToolUse) bool {
		sameResult := a.Flags&transcript.Answered == 0 || a.Bytes == b.Bytes && a.Lines == b.Lines
		summary, otherSummary := s.Texts.Get(a.Summary), other.Texts.Get(b.Summary)
		return s.Kinds[a.Kind] == other.Kinds[b.Kind] && sameResult && (summary == otherSummary || summary == "" || otherSummary == "")
	})
}

func (s *Thread) toolsOfTurn(turn int) []transcript.ToolUse {
	start := func(turn int) int {
		at, _ := slices.BinarySearchFunc(s.Tools, turn, func(use transcript.ToolUse, turn int) int { return int(use.Turn) - turn })
		return at
	}
	first := start(turn)
	return s.Tools[first:max(first, start(turn+1))]
}
