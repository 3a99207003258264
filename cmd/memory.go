package cmd

import (
	"os"
	"runtime/debug"
)

// A ballast is memory that is never touched, and so takes no room. It only raises the size of the
// heap from which the collector works out its headroom.
type ballast struct{ weight []byte }

// paceCollector leaves the heap about 14 MiB of headroom, plus a fifth of its size. The ledger lives
// to the end of a run, so the usual pace would double the peak for nothing, and a low percentage
// alone would collect dozens of times while the heap is small. A user's GOGC stands.
func paceCollector() *ballast {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	const headroomPercent, weight = 20, 72 << 20
	debug.SetGCPercent(headroomPercent)
	return &ballast{make([]byte, weight)}
}

// drop gives up the fixed headroom, which a long run has no use for.
func (b *ballast) drop() {
	if b != nil {
		b.weight = nil
	}
}
