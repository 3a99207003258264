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
	// A larger heap may at first grow by firstGrowth percent, since a short run's peak is what it keeps
	// plus this. Go's own 100 would double the peak.
	firstGrowth = 20
	// Each collection adds a point to that, up to Go's own, since a long run would spend much of its time on them.
	lastGrowth = 100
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
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(samples)
	debug.SetGCPercent(growth(samples[0].Value.Uint64(), samples[1].Value.Uint64()))
	runtime.AddCleanup(new([32]byte), pace, struct{}{})
}

// growth returns the percentage by which a heap with so many live bytes may grow, after so many collections.
func growth(live, collections uint64) int {
	// Go lets any heap grow to this size times the percentage.
	const leastHeap = 4 << 20
	toFloor := min(floor*100/leastHeap, int(floor*100/max(live, 1))-100)
	return max(toFloor, firstGrowth+int(min(collections, lastGrowth-firstGrowth)))
}
