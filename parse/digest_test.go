package parse

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"
	"pgregory.net/rapid"
)

// Digests are stored, so their value may not depend on how a file was read.
func TestDigestIsTheSameHoweverMuchWasWritten(t *testing.T) {
	const whole, end = 256 << 10, 16 << 10
	content := make([]byte, 2*whole)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.OneOf(rapid.IntRange(0, len(content)), rapid.IntRange(whole-1, whole+1)).Draw(t, "size")
		hashed := content[:size]
		if size > whole {
			hashed = slices.Concat(content[:end], content[size-end:size])
		}
		d := newDigester(int64(size))
		written := content[:size-rapid.IntRange(0, size).Draw(t, "unwritten")]
		for block := range slices.Chunk(written, rapid.IntRange(1, whole).Draw(t, "block")) {
			_, _ = d.Write(block)
		}
		if got, err := d.sum(bytes.NewReader(content), nil); err != nil || got != xxhash.Sum64(hashed) {
			t.Fatalf("got %x, %v; want %x", got, err, xxhash.Sum64(hashed))
		}
	})
}
