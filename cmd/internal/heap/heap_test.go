package heap

import "testing"

func TestHeapGrowsToTheFloorAndThenByAShare(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 750, 5: 500, 15: 100, 30: 40, 4000: 40} {
		if got := growth(liveMiB << 20); got != want {
			t.Errorf("a heap of %d MiB may grow by %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
