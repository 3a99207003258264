package timeline

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A snapshot is a prompt at one moment, for a fork or a rewind to carry on from. Snapshots share the
// pieces that they have in common, so a session with a thousand rewinds holds its stack only once.
type snapshot struct {
	top     *frozenPiece
	depth   int
	waiting []Piece
	opened  bool
}

type frozenPiece struct {
	Piece
	below *frozenPiece
}

func (p *prompt) snapshot() *snapshot {
	var top *frozenPiece
	if len(p.frozen) > 0 {
		top = p.frozen[len(p.frozen)-1]
	}
	for _, piece := range p.sent[len(p.frozen):] {
		top = &frozenPiece{piece, top}
		p.frozen = append(p.frozen, top)
	}
	return &snapshot{top: top, depth: len(p.sent), waiting: slices.Clone(p.waiting.pieces), opened: p.opened}
}

// restore puts the prompt back to a snapshot, replacing only the pieces that differ.
func (p *prompt) restore(s *snapshot) {
	var missing []*frozenPiece
	shared := s.depth
	for at := s.top; shared > 0 && (shared > len(p.frozen) || p.frozen[shared-1] != at); at, shared = at.below, shared-1 {
		missing = append(missing, at)
	}
	p.lift(shared)
	for _, node := range slices.Backward(missing) {
		p.put([]Piece{node.Piece})
		p.frozen = append(p.frozen, node)
	}
	p.waiting.pieces, p.opened = append(p.waiting.pieces[:0], s.waiting...), s.opened
}

// inherit fills an empty prompt from another thread's snapshot. Its pieces have no origin in this thread.
func (p *prompt) inherit(s *snapshot) {
	p.restore(s)
	p.frozen = p.frozen[:0]
	for _, pieces := range [...][]Piece{p.sent, p.waiting.pieces} {
		for i := range pieces {
			pieces[i].origin = transcript.None
		}
	}
}
