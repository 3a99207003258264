// Package heap fits the process's memory to a run that reads much and keeps nearly all of it.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const usualFloor = 56 << 20

// A Pacer sets how far the heap may grow before it is collected. What a run reads lives to its
// end, so Go's usual pace would collect often while the heap is small, and then double the peak.
// A nil Pacer does nothing.
type Pacer struct {
	// floor is the size up to which the heap grows freely.
	floor atomic.Uint64
}

// StartPacer returns nil if the user has chosen a pace.
func StartPacer() *Pacer {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	p := new(Pacer)
	p.floor.Store(usualFloor)
	p.pace(0)
	return p
}

// pace sets the next goal from what the last collection left, and has the next one call it again.
func (p *Pacer) pace(live uint64) {
	// Go takes a smaller heap to be of leastHeap.
	const leastHeap, leastPercent = 4 << 20, 10
	live = max(live, leastHeap)
	debug.SetGCPercent(max(leastPercent, int(p.floor.Load()*100/live)-100))
	runtime.AddCleanup(new([32]byte), func(p *Pacer) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		p.pace(sample[0].Value.Uint64())
	}, p)
}

// KeepSmall lowers the floor, for a run that lasts and would fill it with garbage.
func (p *Pacer) KeepSmall() {
	if p != nil {
		p.floor.Store(8 << 20)
		runtime.GC()
	}
}

// ExpectLoad asks for huge pages up to the floor. Touching fresh memory a small page at a time takes
// a quarter of a run from the history. Pages that are never used still take no room.
func (p *Pacer) ExpectLoad() {
	if p != nil && suitsHugePages() {
		debug.SetGCPercent(-1)
		adviseHugePages(make([]byte, usualFloor))
		// This hands the advised stretch back, for all that is allocated next, and sets the pace again.
		runtime.GC()
	}
}
