package timeline

import (
	"math"
	"slices"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// bytesPerToken is the median size of a model's tokens in published transcripts. Claude's tokenizer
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

// A batch is the pieces that arrived between two calls. They are sized together, by how much the prompt grew.
type batch struct {
	pieces        []Piece
	bytesPerToken float64
}

func (b *batch) add(p Piece) { b.pieces = append(b.pieces, p) }

// weigh returns the tokens of the pieces whose size is known, and the bytes and number of the others.
func (b *batch) weigh() (known, bytes, count int64) {
	for i := range b.pieces {
		if p := &b.pieces[i]; p.is(pieceSized) {
			known += p.Tokens
		} else {
			bytes, count = bytes+int64(p.Bytes), count+1
		}
	}
	return known, bytes, count
}

// estimate returns the tokens that so many bytes usually make.
func (b *batch) estimate(bytes int64) int64 {
	return int64(math.Round(float64(bytes) / b.bytesPerToken))
}

// fit sizes the pieces to fill the growth of the prompt, if their bytes make that believable, and
// otherwise estimates them. It returns the tokens left unexplained, which are negative where the
// pieces cannot fit.
func (b *batch) fit(growth int64) int64 {
	const mostFramingTokens, mostBytesPerToken = 100, 12
	known, bytes, count := b.weigh()
	growth -= known
	if count > 0 && growth >= bytes/mostBytesPerToken && growth <= bytes+mostFramingTokens*count {
		b.share(growth, 0)
		return 0
	}
	estimate := b.estimate(bytes)
	b.share(estimate, pieceEstimated)
	return growth - estimate
}

// share hands tokens to the pieces of unknown size, by their bytes, and leaves none over.
func (b *batch) share(tokens int64, flags pieceFlags) {
	_, bytes, count := b.weigh()
	var weighed, handed, seen int64
	for i := range b.pieces {
		p := &b.pieces[i]
		if p.is(pieceSized) {
			continue
		}
		weighed, seen = weighed+int64(p.Bytes), seen+1
		upTo := tokens * seen / count
		if bytes > 0 && seen < count {
			upTo = int64(math.Round(float64(tokens) * float64(weighed) / float64(bytes)))
		}
		p.Tokens, handed = upTo-handed, upTo
		p.flags |= flags
	}
}

// fitFirst sizes a conversation's first prompt and puts it in the order in which it was sent. What
// the source does not itemise becomes the part "startup".
func (b *batch) fitFirst(size int64) {
	itemises := func(part transcript.Part) bool {
		return slices.ContainsFunc(b.pieces, func(p Piece) bool { return p.Part == part && p.Fixed() })
	}
	known, bytes, _ := b.weigh()
	rest := size - known - b.estimate(bytes)
	if itemises(transcript.PartSystem) && itemises(transcript.PartToolDefinitions) {
		rest = b.fit(size)
	} else {
		b.share(b.estimate(bytes), pieceEstimated)
	}
	if rest < 0 {
		b.share(max(0, size-known), pieceEstimated)
	} else if rest > 0 {
		startup := NewPiece(transcript.PartStartup, rest)
		startup.flags = pieceFixed | pieceEstimated
		b.add(startup)
	}
	slices.SortStableFunc(b.pieces, func(x, y Piece) int { return x.layer() - y.layer() })
}

// layer orders a first prompt: what is fixed, then what was injected, then the talk.
func (p *Piece) layer() int {
	switch {
	case p.Fixed():
		return 0
	case p.Talk():
		return 2
	default:
		return 1
	}
}

// An Opening divides a conversation's first call between what the person typed and what the client injected.
type Opening struct {
	// Typed is the size of the first message, or nil where the source leaves that message out.
	Typed *int64
	// Injected is what the rest of the prompt cost.
	Injected transcript.Money
}

// MeasureOpening divides the call at an index, which is the first to send the thread's conversation.
func MeasureOpening(t *transcript.Thread, index int, call Call) Opening {
	first := batch{bytesPerToken: bytesPerToken(call.Model)}
	for i := 0; i < len(t.Arrivals) && int(t.Arrivals[i].Calls) <= index; i++ {
		first.add(arrivalPiece(t, i))
	}
	step := stepOf(call)
	first.fitFirst(step.Size)
	var opening Opening
	var typed int64
	for i := range first.pieces {
		if p := &first.pieces[i]; p.Talk() {
			typed, opening.Typed = typed+p.Tokens, &typed
		}
	}
	// The typed message lies on top, so the injected share is the bottom of the prompt.
	var injected float64
	var bottom int64
	for _, band := range bandsOf(&step.Usage, step.Itemised(), step.Size) {
		injected += band.rate * float64(max(0, min(band.end, step.Size-typed)-bottom))
		bottom = band.end
	}
	opening.Injected = min(call.Billed, transcript.Money(injected+0.5))
	return opening
}
