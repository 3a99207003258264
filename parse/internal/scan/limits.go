package scan

import (
	"errors"
	"fmt"
	"io"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	// maxRecord is the size of the longest line, or of a record that spans lines.
	maxRecord = 128 * mib
	// A compressed source may expand to freeExpansion, plus maxRatio times its own size.
	freeExpansion = 512 * mib
	maxRatio      = 200
	// maxZstdWindow is also what the zstd program accepts without being told more.
	maxZstdWindow = 128 * mib
	// Reading stops after maxBadLines, since such a source is hardly a transcript.
	maxBadLines = 1_000_000
	// maxBatch is more records than a chunk of any transcript has.
	maxBatch = 8192
)

var (
	errLongRecord = fmt.Errorf("the line or record is longer than the limit of %d MiB", maxRecord/mib)
	errExpansion  = fmt.Errorf("it decompresses past the limit of %d MiB plus %d times its size", freeExpansion/mib, maxRatio)
	errBadLines   = errors.New("it has more than the limit of a million bad lines")
	errFullBatch  = errors.New("too many records to hold at once")
)

// limits holds the sizes that tests scale down.
type limits struct {
	// block is how much is read at a time: little enough to stay in a core's cache.
	block int
	// alone is how much of a source is read before other workers are asked to help.
	alone     int64
	record    int
	expansion int64
	badLines  int
}

func defaultLimits() limits {
	return limits{block: 256 * kib, alone: 4 * mib, record: maxRecord, expansion: freeExpansion, badLines: maxBadLines}
}

// A counter counts the bytes that are read through it.
type counter struct {
	io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

// An expansion reads decompressed bytes, and fails once they are out of all proportion.
type expansion struct {
	plain  counter
	packed *counter
	free   int64
}

func (e *expansion) Read(p []byte) (int, error) {
	if e.plain.n > e.free+maxRatio*e.packed.n {
		return 0, errExpansion
	}
	return e.plain.Read(p)
}

func badLines(t *transcript.Transcript) (count int) {
	for _, p := range t.Problems {
		if p.Kind == kindBadLine {
			count += p.Count
		}
	}
	return count
}

// A boundedReader's batches refuse more than maxBatch records. A decoded record is far larger than
// "{}", so a chunk of such lines is left to the framer, which holds one at a time.
type boundedReader struct{ format.Reader }

func (r boundedReader) NewBatch() format.Batch { return &boundedBatch{Batch: r.Reader.NewBatch()} }

type boundedBatch struct {
	format.Batch
	held int
}

func (b *boundedBatch) Decode(c *jsonl.Cursor, line int) error {
	if b.held == maxBatch {
		return errFullBatch
	}
	err := b.Batch.Decode(c, line)
	if err == nil {
		b.held++
	}
	return err
}

func (b *boundedBatch) Drop() {
	b.held--
	b.Batch.Drop()
}

func (b *boundedBatch) Fold() {
	b.held = 0
	b.Batch.Fold()
}
