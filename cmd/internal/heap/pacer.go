// Package heap fits the process's memory to a run that reads much and keeps nearly all of it.
package heap

import (
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// Reading and storing transcripts needs memory outside the heap, which a run from the history can spend on it.
const (
	roomyFloor = 80 << 20
	usualFloor = 56 << 20
	muchToRead = 16 << 20
)

// A Pacer sets how far the heap may grow before it is collected. What a run reads lives to its
// end, so Go's usual pace would collect often while the heap is small, and then double the peak.
// A nil Pacer does nothing.
type Pacer struct {
	// floor is the size up to which the heap grows freely.
	floor atomic.Uint64
	// huge is where the stretch of huge pages starts, or 0. As a pointer it would keep the stretch in use.
	huge uintptr
}

// StartPacer returns nil if the user has chosen a pace.
func StartPacer() *Pacer {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	p := new(Pacer)
	p.floor.Store(usualFloor)
	p.pace()
	return p
}

// pace sets the next goal, and has the next collection call it again.
func (p *Pacer) pace() {
	p.setGoal()
	runtime.AddCleanup(new([32]byte), (*Pacer).pace, p)
}

// setGoal turns the floor into a percentage of what the last collection left.
func (p *Pacer) setGoal() {
	// Go takes a smaller heap to be of leastHeap.
	const leastHeap = 4 << 20
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	debug.SetGCPercent(growth(max(sample[0].Value.Uint64(), leastHeap), p.floor.Load()))
}

// growth is the percentage by which a heap may grow. It is tight just past the floor, and loosens as
// the heap gets large, where each collection is dear and time would outgrow the input.
func growth(live, floor uint64) int {
	const tightest, loosest = 5, 100
	toFloor, pastRoomy := int(floor*100/live)-100, int(live*100/roomyFloor)-100
	return max(tightest, toFloor, min(pastRoomy, loosest))
}

// ExpectReading lowers the floor again if there are many bytes of transcripts to read.
func (p *Pacer) ExpectReading(bytes int64) {
	if p != nil && bytes > muchToRead && p.floor.CompareAndSwap(roomyFloor, usualFloor) {
		p.setGoal()
		if p.huge != 0 {
			advisePages(p.huge+usualFloor, roomyFloor-usualFloor, false)
		}
	}
}

// KeepSmall lowers the floor, for a run that lasts and would fill it with garbage.
func (p *Pacer) KeepSmall() {
	if p != nil {
		p.floor.Store(8 << 20)
		runtime.GC()
	}
}

// ExpectLoad raises the floor, and asks for huge pages up to it. Touching fresh memory a small page at
// a time takes a quarter of a run from the history. Pages that are never used still take no room.
func (p *Pacer) ExpectLoad() {
	if p == nil {
		return
	}
	p.floor.Store(roomyFloor)
	p.setGoal()
	if suitsHugePages() {
		debug.SetGCPercent(-1)
		p.huge = reflect.ValueOf(make([]byte, roomyFloor)).Pointer()
		advisePages(p.huge, roomyFloor, true)
		// This hands the advised stretch back, for all that is allocated next, and sets the pace again.
		runtime.GC()
	}
}
