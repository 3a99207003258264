package format

import (
	"errors"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// ErrStaleState says that a source must be read whole, as a parser cannot resume from its saved state.
var ErrStaleState = errors.New("the saved state does not fit the transcript")

// Records reads a format made of JSON records: lines, the elements of an array, or one document.
// Build one with [Parse].
type Records interface {
	// Begin returns a reader that adds to t. To resume where an earlier reader stopped, pass the
	// transcript that it made and its saved state; otherwise state is nil.
	Begin(src Source, t *transcript.Transcript, state []byte) (Reader, error)
}

// A Reader takes the records of one source.
type Reader interface {
	// NewBatch returns room for decoded records. Batches may decode at the same time.
	NewBatch() Batch
	// Save brings the transcript up to date with every folded record and returns the state from
	// which to resume.
	Save() ([]byte, error)
}

// A Batch holds decoded records until it is their turn to be folded.
type Batch interface {
	// Decode reads the one record at the cursor. On an error the record is dropped, and the error's
	// text is the cause that the user is told.
	Decode(c *jsonl.Cursor, line int) error
	// Drop forgets the record that was decoded last.
	Drop()
	// Fold adds the records to the transcript and empties the batch. Batches are folded in order,
	// while the bytes that they were decoded from are still in place.
	Fold()
}

// A Parser is an agent's side of a [Reader], for records of type R.
type Parser[R any] interface {
	// Decode fills r from the record at the cursor. It changes no state of the parser. r is reused
	// and must be reset; it may point into the cursor's bytes. A fault that the cursor met need not
	// be returned.
	Decode(c *jsonl.Cursor, r *R) error
	// Fold adds r to the transcript. It copies whatever bytes it keeps.
	Fold(r *R, line int)
	// Save is [Reader.Save].
	Save() ([]byte, error)
}

// Parse makes [Records] from the function that starts or resumes a parser.
type Parse[R any] func(src Source, t *transcript.Transcript, state []byte) (Parser[R], error)

// Begin implements [Records].
func (begin Parse[R]) Begin(src Source, t *transcript.Transcript, state []byte) (Reader, error) {
	parser, err := begin(src, t, state)
	if err != nil {
		return nil, err
	}
	return reader[R]{parser, t}, nil
}

type reader[R any] struct {
	Parser[R]
	into *transcript.Transcript
}

func (r reader[R]) NewBatch() Batch { return &batch[R]{parser: r.Parser, into: r.into} }

type batch[R any] struct {
	parser Parser[R]
	into   *transcript.Transcript
	// records keeps its full length between uses, so that each record keeps its buffers.
	records []R
	lines   []int
}

func (b *batch[R]) Decode(c *jsonl.Cursor, line int) (err error) {
	defer Recover(&err)
	next := len(b.lines)
	if next == len(b.records) {
		var fresh R
		b.records = append(b.records, fresh)
	}
	err = b.parser.Decode(c, &b.records[next])
	if c.Err() != nil {
		return c.Err()
	}
	if err == nil {
		b.lines = append(b.lines, line)
	}
	return err
}

func (b *batch[R]) Drop() { b.lines = b.lines[:len(b.lines)-1] }

func (b *batch[R]) Fold() {
	for i, line := range b.lines {
		if err := b.foldOne(&b.records[i], line); err != nil {
			b.into.Warn(Unreadable, err.Error(), line)
		}
	}
	b.lines = b.lines[:0]
}

func (b *batch[R]) foldOne(record *R, line int) (err error) {
	defer Recover(&err)
	b.parser.Fold(record, line)
	return nil
}
