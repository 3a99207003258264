package ledger

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// inParallel does so many tasks on all cores. newWorker is called once for each core, before any task.
// A panic in a task is raised again on the caller's goroutine, so that a program can put its terminal right.
func inParallel(tasks int, newWorker func() func(task int)) {
	workers := make([]func(int), min(runtime.GOMAXPROCS(0), tasks))
	for i := range workers {
		workers[i] = newWorker()
	}
	var next atomic.Int64
	var running sync.WaitGroup
	var panicked atomic.Pointer[string]
	for _, work := range workers {
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(new(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
				}
			}()
			for task := int(next.Add(1)) - 1; task < tasks; task = int(next.Add(1)) - 1 {
				work(task)
			}
		})
	}
	if running.Wait(); panicked.Load() != nil {
		panic(*panicked.Load())
	}
}
