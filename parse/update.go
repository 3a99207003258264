package parse

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/convo/convo/parse/internal/find"
)

// A job is a source that must be read.
type job struct {
	*find.Source
	file  *trackedFile
	meter *meter
	// buffer belongs to the worker that has the job.
	buffer []byte
}

// update reads the sources that have changed. It starts with the largest, so that the workers
// finish together.
func (t *tracker) update(ctx context.Context, sources []find.Source) error {
	var jobs []job
	progress := &progress{tell: t.opts.Progress}
	for i := range sources {
		source := &sources[i]
		file := t.file(fileKey(source.Path))
		file.found, file.place = true, int32(i)
		t.touch(file)
		if file.failure != nil || !t.isUnchanged(source, file.live()) {
			jobs = append(jobs, job{Source: source, file: file, meter: progress.meter(source.Size())})
			progress.total += source.Size()
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(b.Size(), a.Size()) })
	t.saver.Unread.Store(progress.total)
	t.runJobs(ctx, jobs)
	return ctx.Err()
}

func (t *tracker) runJobs(ctx context.Context, jobs []job) {
	t.scanner.Lend(len(jobs) <= t.workers)
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range min(t.workers, len(jobs)) {
		workers.Go(func() {
			buffer := make([]byte, 64<<10)
			for i := taken.Add(1) - 1; i < int64(len(jobs)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				jobs[i].buffer = buffer
				t.read(ctx, jobs[i])
				t.saver.Unread.Add(-jobs[i].Size())
				// The saver loses its core at each wait for the disk, and would fall behind.
				runtime.Gosched()
			}
			t.scanner.Lend(true)
		})
	}
	workers.Wait()
}
