package heap

import "testing"

func TestHeapGrowsToTheFloorAndThenByAShare(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 600, 6: 300, 12: 100, 24: 40, 4000: 40} {
		if got := growth(liveMiB << 20); got != want {
			t.Errorf("a heap of %d MiB may grow by %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
