package heap

import "testing"

func TestHeapGrowsToTheFloorAndThenByAShare(t *testing.T) {
	for _, c := range []struct {
		liveMiB, collections uint64
		want                 int
	}{
		{0, 0, 600}, {6, 1, 300}, {12, 500, 100},
		{24, 0, 20}, {24, 30, 50}, {24, 500, 100},
		{4000, 5, 25}, {4000, 500, 100},
	} {
		if got := growth(c.liveMiB<<20, c.collections); got != c.want {
			t.Errorf("after %d collections a heap of %d MiB may grow by %d%%, want %d%%", c.collections, c.liveMiB, got, c.want)
		}
	}
}
