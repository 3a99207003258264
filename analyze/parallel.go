package analyze

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// eachFamily calls work for the index of every family, on all cores. Each worker has a state of
// its own, and they are returned for merging.
func eachFamily[S any](families []*family, newState func() S, work func(state S, index int)) []S {
	states := make([]S, max(1, min(runtime.GOMAXPROCS(0), len(families))))
	var next atomic.Int64
	var workers sync.WaitGroup
	for w := range states {
		workers.Go(func() {
			states[w] = newState()
			for i := int(next.Add(1)) - 1; i < len(families); i = int(next.Add(1)) - 1 {
				work(states[w], i)
			}
		})
	}
	workers.Wait()
	return states
}
