package transcript

import "testing"

func TestTailIsWhatFollowsTheWholeBlocks(t *testing.T) {
	id := []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	for size := range id {
		var padded [blockSize]byte
		copy(padded[:], id[size-size%blockSize:size])
		wantFirst, wantSecond := wordsOf(padded[:])
		if first, second := tailOf(id[:size]); first != wantFirst || second != wantSecond {
			t.Errorf("%d bytes end in %x %x, want %x %x", size, first, second, wantFirst, wantSecond)
		}
	}
}
