package cmd

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// A pacer sets how far the heap may grow before it is collected. What a run reads lives to its
// end, so Go's usual pace would collect often while the heap is small, and then double the peak.
type pacer struct {
	// floor is the size up to which the heap grows freely.
	floor atomic.Uint64
}

// startPacer returns nil if the user has chosen a pace.
func startPacer() *pacer {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	p := new(pacer)
	p.floor.Store(64 << 20)
	p.pace(0)
	return p
}

// pace sets the next goal from what the last collection left, and has the next one call it again.
func (p *pacer) pace(live uint64) {
	// Go takes a smaller heap to be of leastHeap.
	const leastHeap, leastPercent = 4 << 20, 12
	live = max(live, leastHeap)
	debug.SetGCPercent(max(leastPercent, int(p.floor.Load()*100/live)-100))
	runtime.AddCleanup(new([32]byte), func(p *pacer) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		p.pace(sample[0].Value.Uint64())
	}, p)
}

// keepSmall lowers the floor, for a run that lasts and would fill it with garbage.
func (p *pacer) keepSmall() {
	if p != nil {
		p.floor.Store(8 << 20)
		runtime.GC()
	}
}
