package analyze

import (
	"math"
	"slices"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// bytesPerToken is the median size of a token in published transcripts. Claude's tokenizer
// changed with version 4.7.
func bytesPerToken(model string) float64 {
	if !strings.Contains(model, "claude") {
		return 3.6
	}
	for _, older := range [...]string{"-3", "-4-0", "-4-1", "-4-5", "-4-6", "-4.1", "-4.5", "-4.6", "-4-2025", "-4@"} {
		if strings.Contains(model, older) {
			return 2.62
		}
	}
	if strings.HasSuffix(model, "-4") {
		return 2.62
	}
	return 2.16
}

// A piece is a stretch of the prompt with one origin.
type piece struct {
	tokens int64
	// reasoning is the part of a reply's tokens that a later prompt may leave out.
	reasoning int64
	bytes     int32
	// use is the tool use whose result it is, or None.
	use int32
	// origin is the index of the arrival or, for a call's own reply, of the call.
	origin int32
	// account is where its cost is booked.
	account int32
	part    transcript.Part
	flags   pieceFlags
}

type pieceFlags uint8

const (
	pieceFixed pieceFlags = 1 << iota
	pieceTransient
	pieceReply
	// pieceSized marks a piece whose tokens are known before its step is measured.
	pieceSized
	// pieceEstimated marks a size that comes from bytes alone.
	pieceEstimated
	// pieceResult marks a use's own result, and not other text given under the same id.
	pieceResult
)

func (p *piece) is(flag pieceFlags) bool { return p.flags&flag != 0 }

func arrivalPiece(s *strand, index int) piece {
	a := &s.Arrivals[index]
	p := piece{bytes: a.Bytes, use: transcript.None, origin: int32(index), part: a.Part}
	if a.Flags&transcript.Fixed != 0 {
		p.flags |= pieceFixed
	}
	if a.Flags&transcript.Transient != 0 {
		p.flags |= pieceTransient
	}
	return p
}

// A step is what entered the prompt between two calls, to be sized by how much the prompt grew.
type step struct {
	pieces        []piece
	bytesPerToken float64
}

func (s *step) begin(bytesPerToken float64) { s.pieces, s.bytesPerToken = s.pieces[:0], bytesPerToken }
func (s *step) add(p piece)                 { s.pieces = append(s.pieces, p) }

// weigh returns the tokens of the pieces whose size is known, and the bytes and number of the others.
func (s *step) weigh() (known, bytes, count int64) {
	for i := range s.pieces {
		if p := &s.pieces[i]; p.is(pieceSized) {
			known += p.tokens
		} else {
			bytes, count = bytes+int64(p.bytes), count+1
		}
	}
	return known, bytes, count
}

// estimate returns the tokens that so many bytes usually make.
func (s *step) estimate(bytes int64) int64 {
	return int64(math.Round(float64(bytes) / s.bytesPerToken))
}

// measure sizes the pieces to fill growth. It returns the tokens that they leave unexplained, which
// are negative where they cannot fit.
func (s *step) measure(growth int64) int64 {
	const tokensAnArrival, mostBytesAToken = 100, 12
	known, bytes, count := s.weigh()
	growth -= known
	if count > 0 && growth >= bytes/mostBytesAToken && growth <= bytes+tokensAnArrival*count {
		s.share(growth, 0)
		return 0
	}
	estimate := s.estimate(bytes)
	s.share(estimate, pieceEstimated)
	return growth - estimate
}

// share hands tokens to the pieces of unknown size, by their bytes, and leaves none over.
func (s *step) share(tokens int64, flags pieceFlags) {
	_, bytes, count := s.weigh()
	var weighed, handed, seen int64
	for i := range s.pieces {
		p := &s.pieces[i]
		if p.is(pieceSized) {
			continue
		}
		weighed, seen = weighed+int64(p.bytes), seen+1
		upTo := tokens * seen / count
		if bytes > 0 && seen < count {
			upTo = int64(math.Round(float64(tokens) * float64(weighed) / float64(bytes)))
		}
		p.tokens, handed = upTo-handed, upTo
		p.flags |= flags
	}
}

// open sizes a conversation's first prompt and puts it in the order in which it was sent. What the
// source does not itemise is startup.
func (s *step) open(prompt int64) {
	itemises := func(part transcript.Part) bool {
		return slices.ContainsFunc(s.pieces, func(p piece) bool { return p.part == part && p.is(pieceFixed) })
	}
	known, bytes, _ := s.weigh()
	rest := prompt - known - s.estimate(bytes)
	if itemises(transcript.PartSystem) && itemises(transcript.PartToolDefinitions) {
		rest = s.measure(prompt)
	} else {
		s.share(s.estimate(bytes), pieceEstimated)
	}
	if rest < 0 {
		s.share(max(0, prompt-known), pieceEstimated)
	} else if rest > 0 {
		s.add(piece{tokens: rest, use: transcript.None, part: transcript.PartStartup,
			account: plainAccount(transcript.PartStartup), flags: pieceFixed | pieceEstimated})
	}
	slices.SortStableFunc(s.pieces, func(a, b piece) int { return a.layer() - b.layer() })
}

// layer orders a first prompt: what is fixed, then what was injected, then the talk.
func (p *piece) layer() int {
	switch {
	case p.is(pieceFixed):
		return 0
	case p.isTalk():
		return 2
	default:
		return 1
	}
}

func (p *piece) isTalk() bool {
	return p.part == transcript.PartPrompts || p.part == transcript.PartReplies || p.part == transcript.PartToolResults
}
