package parse

import (
	"io"

	"github.com/cespare/xxhash/v2"
)

// A digester hashes the first bytes of a file: all of them if they are few, and otherwise the two
// ends. Hashing more would cost as much as the reading that the history saves.
type digester struct {
	hash   xxhash.Digest
	pieces [2]struct{ start, end int64 }
	// passed is how much of the file was written to it.
	passed int64
}

func newDigester(size int64) *digester {
	const whole, end = 256 << 10, 16 << 10
	d := new(digester)
	d.hash.Reset()
	if d.pieces[0].end = size; size > whole {
		d.pieces[0].end, d.pieces[1].start, d.pieces[1].end = end, size-end, size
	}
	return d
}

// Write takes the file's next bytes from a reader that has them anyway.
func (d *digester) Write(p []byte) (int, error) {
	for _, piece := range d.pieces {
		if start, end := max(0, piece.start-d.passed), min(int64(len(p)), piece.end-d.passed); start < end {
			_, _ = d.hash.Write(p[start:end]) // A hash never fails.
		}
	}
	d.passed += int64(len(p))
	return len(p), nil
}

// sum reads whatever was not written, and returns the digest.
func (d *digester) sum(file io.ReaderAt, buffer []byte) (uint64, error) {
	for _, piece := range d.pieces {
		if start := max(piece.start, d.passed); start < piece.end {
			if _, err := io.CopyBuffer(&d.hash, io.NewSectionReader(file, start, piece.end-start), buffer); err != nil {
				return 0, err
			}
		}
	}
	return d.hash.Sum64(), nil
}
