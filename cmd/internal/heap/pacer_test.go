package heap

import "testing"

func TestGrowthIsTightOnlyNearTheFloor(t *testing.T) {
	for liveMiB, want := range map[uint64]int{14: 300, 28: 100, 56: 5, 80: 5, 120: 50, 160: 100, 4000: 100} {
		if got := growth(liveMiB<<20, usualFloor); got != want {
			t.Errorf("a heap of %d MiB may grow by %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
