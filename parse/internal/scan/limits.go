package scan

import (
	"fmt"
	"io"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	// maxRecord is the size of the longest line, or of a record that spans lines.
	maxRecord = 256 * mib
	// A compressed source may expand to freeExpansion, plus maxRatio times its own size.
	freeExpansion = 512 * mib
	maxRatio      = 200
	// maxZstdWindow is also what the zstd program accepts without being told more.
	maxZstdWindow = 128 * mib
)

var (
	errLongRecord = fmt.Errorf("the line or record is longer than the limit of %d MiB", maxRecord/mib)
	errExpansion  = fmt.Errorf("it decompresses past the limit of %d MiB plus %d times its size", freeExpansion/mib, maxRatio)
)

// limits holds the sizes that tests scale down.
type limits struct {
	// block is how much is read at a time: little enough to stay in a core's cache.
	block int
	// alone is how much of a source is read before other workers are asked to help.
	alone     int64
	record    int
	expansion int64
}

func defaultLimits() limits {
	return limits{block: 256 * kib, alone: 4 * mib, record: maxRecord, expansion: freeExpansion}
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
