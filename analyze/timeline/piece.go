package timeline

import (
	"math/bits"

	"github.com/convo/convo/parse/transcript"
)

// A Piece is a stretch of a prompt with one origin, such as a message or a tool result.
type Piece struct {
	Tokens int64
	// reasoning is the part of a reply's tokens that a later prompt may leave out.
	reasoning int64
	// Bytes is the size of its text.
	Bytes int32
	// Serial numbers the pieces in the order in which they were first sent, so it rises up the stack.
	Serial int32
	// Use is the ledger's number for the tool use whose result the piece is, or None.
	Use int32
	// origin is the index in its thread of the arrival or, for a reply, of the call.
	origin int32
	// Account is the number in [Accounts] of the row that its cost goes to.
	Account int32
	// shares is, for a reply, the number of its first argument share in [Accounts].
	shares int32
	Part   transcript.Part
	flags  pieceFlags
}

type pieceFlags uint8

const (
	pieceFixed pieceFlags = 1 << iota
	pieceTransient
	pieceReply
	// pieceSized marks a piece whose tokens are known before its batch is measured.
	pieceSized
	// pieceEstimated marks a size that comes from bytes alone.
	pieceEstimated
	// pieceResult marks a tool's own result, and not other text given under the same id.
	pieceResult
)

func (p *Piece) is(flag pieceFlags) bool { return p.flags&flag != 0 }

// Fixed reports whether the piece heads every prompt and outlives a compaction, as the system prompt does.
func (p *Piece) Fixed() bool { return p.is(pieceFixed) }

// Talk reports whether the piece is a prompt, a reply or a tool result, and not something injected.
func (p *Piece) Talk() bool {
	return p.Part == transcript.PartPrompts || p.Part == transcript.PartReplies || p.Part == transcript.PartToolResults
}

// NewPiece returns a piece that no transcript itemises. It is booked to its part, without a label.
func NewPiece(part transcript.Part, tokens int64) Piece {
	return Piece{Tokens: tokens, Use: transcript.None, origin: transcript.None, Part: part, Account: plainAccount(part)}
}

func arrivalPiece(t *transcript.Thread, index int) Piece {
	a := &t.Arrivals[index]
	p := Piece{Bytes: a.Bytes, Use: transcript.None, origin: int32(index), Part: a.Part, Account: plainAccount(a.Part)}
	if a.Flags&transcript.Fixed != 0 {
		p.flags |= pieceFixed
	}
	if a.Flags&transcript.Transient != 0 {
		p.flags |= pieceTransient
	}
	return p
}

// An Account is a row of the context split.
type Account struct {
	Part  transcript.Part
	Label string
}

// Accounts gives each account a small number, so that pieces hold no pointers.
type Accounts struct {
	list    []Account
	numbers map[Account]int32
	// arguments say how the replies of the family in hand are shared among accounts.
	arguments []argumentShare
}

const (
	parts   = int32(transcript.PartFees) + 1
	buckets = int32(transcript.BucketUnexplained) + 1

	textAccount      = parts + 2*buckets
	reasoningAccount = textAccount + 1
)

// newAccounts numbers the accounts that need no lookup: those of the parts, of the tool results in
// each bucket, and of the labels of replies.
func newAccounts() *Accounts {
	a := &Accounts{numbers: map[Account]int32{}}
	for part := range parts {
		a.number(Account{Part: transcript.Part(part)})
	}
	for _, part := range [...]transcript.Part{transcript.PartToolResults, transcript.PartReplies} {
		for bucket := range buckets {
			a.number(Account{part, transcript.Bucket(bucket).String()})
		}
	}
	a.number(Account{transcript.PartReplies, "text"})
	a.number(Account{transcript.PartReplies, "reasoning"})
	return a
}

func plainAccount(part transcript.Part) int32        { return int32(part) }
func resultAccount(bucket transcript.Bucket) int32   { return parts + int32(bucket) }
func argumentAccount(bucket transcript.Bucket) int32 { return parts + buckets + int32(bucket) }

// Bucket returns the bucket of the tool whose result the piece is. It is BucketOther for any other piece.
func (p *Piece) Bucket() transcript.Bucket {
	if p.Account < parts || p.Account >= parts+buckets {
		return transcript.BucketOther
	}
	return transcript.Bucket(p.Account - parts)
}

func (a *Accounts) number(account Account) int32 {
	number, known := a.numbers[account]
	if !known {
		number = int32(len(a.list))
		a.numbers[account], a.list = number, append(a.list, account)
	}
	return number
}

// At returns the account with a number.
func (a *Accounts) At(number int32) Account { return a.list[number] }

// Portion returns amount * part / whole, rounded down, without overflow. part is at most whole.
func Portion[T ~int64](amount, part, whole T) T {
	if amount == whole || part <= 0 {
		return max(0, part)
	}
	high, low := bits.Mul64(uint64(amount), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return T(quotient)
}
