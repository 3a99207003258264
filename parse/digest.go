package parse

import (
	"io"

	"github.com/cespare/xxhash/v2"
)

// A digester hashes a file from its beginning. A file has only grown if the hash of as many bytes as
// were read last time is still the same. Every byte counts, since an edit may be anywhere.
type digester struct {
	hash xxhash.Digest
	// hashed is how many bytes it has taken in.
	hashed int64
}

func newDigester() *digester {
	d := new(digester)
	d.hash.Reset()
	return d
}

// Write takes the file's next bytes from a reader that has them anyway.
func (d *digester) Write(p []byte) (int, error) {
	d.hashed += int64(len(p))
	return d.hash.Write(p)
}

// sumUpTo reads those of the file's first size bytes that it has not had yet, and returns their digest.
func (d *digester) sumUpTo(size int64, file io.ReaderAt, buffer []byte) (uint64, error) {
	_, err := io.CopyBuffer(d, io.NewSectionReader(file, d.hashed, max(0, size-d.hashed)), buffer)
	return d.hash.Sum64(), err
}

// hasSampledDigest reports whether a file's first size bytes have a digest of the kind that the
// first release stored for a long file. That one covers only the two ends.
func hasSampledDigest(file io.ReaderAt, size int64, digest uint64) bool {
	const longest, end = 256 << 10, 16 << 10
	if size <= longest {
		return false
	}
	hash := xxhash.New()
	_, err := io.Copy(hash, io.MultiReader(io.NewSectionReader(file, 0, end), io.NewSectionReader(file, size-end, end)))
	return err == nil && hash.Sum64() == digest
}
