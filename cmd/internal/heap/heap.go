// Package heap tunes Go's memory for a short run that reads much and keeps little.
//
// A report keeps only a few megabytes, so at Go's usual pace it would collect its garbage dozens of
// times.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// floor is the size up to which the heap grows without being collected.
	floor = 24 << 20
	// leastGrowth is the percentage by which a larger heap may grow. Go's own 100 would double the peak.
	leastGrowth = 40
)

// Tuner returns a function that tunes the process's heap the first time that it is called. It leaves
// the heap alone if the user has set GOGC.
func Tuner() func() {
	return sync.OnceFunc(func() {
		if os.Getenv("GOGC") == "" {
			pace(struct{}{})
		}
	})
}

// pace sets the goal of the next collection, and has that one call it again.
func pace(struct{}) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	debug.SetGCPercent(growth(sample[0].Value.Uint64()))
	runtime.AddCleanup(new([32]byte), pace, struct{}{})
}

// growth returns the percentage by which a heap with so many live bytes may grow.
func growth(live uint64) int {
	// Go lets any heap grow to this size times the percentage.
	const leastHeap = 4 << 20
	return max(leastGrowth, min(floor*100/leastHeap, int(floor*100/max(live, 1))-100))
}
