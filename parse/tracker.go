package parse

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// A tracker keeps what is known of the sources in step with them, and the history in step with it.
// A load without a history is a tracker that starts from nothing and scans once.
type tracker struct {
	opts    Options
	query   find.Query
	workers int
	scanner *scan.Scanner
	// detectorVersion is the version of an entry that is no transcript.
	detectorVersion int
	localZone       func() uint64
	// lasting is true if sources will be met again, so that their places must be kept.
	lasting bool
	// reread distrusts every entry, as a new parser would.
	reread bool
	// parts, if set, are the only parts of a store that are read.
	parts map[string]bool
	// streams are the followed pipes and standard input, by path.
	streams map[string]*stream
	// awaitsPaths is true while named paths are followed.
	awaitsPaths bool

	found    find.Found
	walked   time.Time
	holdings map[transcript.Key]*holding
	// touched are the holdings that may have changed since the last news.
	touched   map[*holding]bool
	forgotten keySet
	saver     saver

	// mu guards what the workers of one update share.
	mu sync.Mutex
	// recent are the conversations that this update has changed, and left those that it left out
	// as forgotten.
	recent keySet
	left   claims
}

func newTracker(opts Options) *tracker {
	t := &tracker{opts: opts, query: opts.query(), workers: opts.Workers}
	if t.workers <= 0 {
		t.workers = runtime.GOMAXPROCS(0)
	}
	t.scanner = scan.New(t.query.Agents, t.workers)
	t.detectorVersion, t.localZone = versionOfAll(t.query.Agents), sync.OnceValue(digestOfLocalZone)
	t.holdings, t.touched = make(map[transcript.Key]*holding), make(map[*holding]bool)
	t.recent, t.left = keySet{}, claims{}
	if opts.History != nil && len(t.query.Paths) == 0 && !opts.Detail {
		t.lasting, t.saver.history = true, opts.History
	}
	return t
}

// plain returns a tracker that reads as t does, but knows and stores nothing.
func (t *tracker) plain() *tracker {
	opts := t.opts
	opts.History, opts.Progress = nil, nil
	return newTracker(opts)
}

func (t *tracker) holding(file transcript.Key) *holding {
	h := t.holdings[file]
	if h == nil {
		h = new(holding)
		t.holdings[file] = h
	}
	return h
}

func fileKey(path string) transcript.Key { return index.NameOf(path, "").File }

// scanAll walks the folders and reads whatever has changed in them.
func (t *tracker) scanAll(ctx context.Context) error {
	var loading sync.WaitGroup
	loading.Go(func() { t.catchUp(ctx) })
	t.walked = time.Now()
	found, err := find.Sources(ctx, t.query)
	loading.Wait()
	if err != nil {
		return err
	}
	// Opening the history as a source would release SQLite's locks on it.
	found.Sources = slices.DeleteFunc(found.Sources, func(s find.Source) bool { return t.opts.History.isAt(&s) })
	t.found = found
	return t.persist(ctx, func() error {
		for _, h := range t.holdings {
			h.found, t.touched[h] = false, true
		}
		if err := t.update(ctx, found.Sources); err != nil {
			return err
		}
		t.saver.flush()
		t.retireMissing()
		return nil
	})
}

// scanSome reads whatever has changed in sources that an earlier walk found.
func (t *tracker) scanSome(ctx context.Context, sources []find.Source) error {
	t.catchUp(ctx)
	return t.persist(ctx, func() error { return t.update(ctx, sources) })
}

// attempts is how often a change is tried while other convos keep getting in first.
const attempts = 5

// persist does some work and stores its changes. Where another convo was quicker, it starts again
// from what that one stored. If it loses every time the answer is still right, and the source is
// being stored by those who won.
func (t *tracker) persist(ctx context.Context, work func() error) error {
	for attempt := 1; ; attempt++ {
		t.recent, t.left = keySet{}, claims{}
		err := work()
		t.saver.flush()
		if err != nil {
			return err
		}
		t.erase(nil)
		t.rekeyGone()
		t.dropRedundant()
		t.saver.flush()
		if !t.saver.behind || attempt == attempts {
			return nil
		}
		t.catchUp(ctx)
	}
}

// catchUp replaces what the tracker knows with what the history holds, if the two may differ.
func (t *tracker) catchUp(ctx context.Context) {
	if !t.saver.mustLoad(ctx) {
		return
	}
	t.saver.flushAll()
	known := make(map[*index.Entry]bool)
	var entries []*index.Entry
	for _, h := range t.holdings {
		for _, e := range h.entries {
			known[e], entries = true, append(entries, e)
		}
	}
	contents := t.saver.load(ctx, entries, t.opts.KeepWarnings)
	if contents == nil {
		return
	}
	for _, h := range t.holdings {
		h.entries, t.touched[h] = h.entries[:0], true
	}
	for _, e := range contents.Entries {
		if !known[e] {
			classify(t.query.Agents, e.Transcript)
		}
		h := t.holding(e.Name.File)
		h.entries, t.touched[h] = append(h.entries, e), true
	}
	t.forgotten = setOf(contents.Forgotten)
	t.erase(contents.unerased)
}

// A job is a source that must be read.
type job struct {
	*find.Source
	holding *holding
	meter   *meter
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
		h := t.holding(fileKey(source.Path))
		h.found, t.touched[h] = true, true
		if h.failure != nil || !t.isUnchanged(source, h.live()) {
			jobs = append(jobs, job{Source: source, holding: h, meter: progress.meter(source.Size())})
			progress.total += source.Size()
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(b.Size(), a.Size()) })

	t.saver.unread.Store(progress.total)
	t.scanner.Lend(len(jobs) <= t.workers)
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range min(t.workers, len(jobs)) {
		workers.Go(func() {
			buffer := make([]byte, 64<<10)
			for i := taken.Add(1) - 1; i < int64(len(jobs)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				jobs[i].buffer = buffer
				t.read(ctx, jobs[i])
				t.saver.unread.Add(-jobs[i].Size())
				// The saver loses its core at each wait for the disk, and would fall behind.
				runtime.Gosched()
			}
			t.scanner.Lend(true)
		})
	}
	workers.Wait()
	return ctx.Err()
}

// commit makes a change to a holding and to the history. The entries that it adds belong to the
// saver until that has been flushed.
func (t *tracker) commit(h *holding, change index.Change) {
	h.apply(change)
	t.mu.Lock()
	t.touched[h] = true
	for _, e := range change.Add {
		for _, thread := range e.Transcript.Threads {
			if t.lasting {
				t.recent[conversationKey(thread.Agent, thread.ID)] = true
			}
		}
	}
	t.mu.Unlock()
	t.saver.save(change)
}

// news returns the transcripts that have changed since it was last called.
func (t *tracker) news() *Result {
	result := &Result{Searched: slices.Concat(t.query.Paths, t.query.Roots), Transcripts: t.saver.news()}
	scope := t.scope()
	for h := range t.touched {
		result.Transcripts = append(result.Transcripts, h.news(scope.includes)...)
	}
	clear(t.touched)
	sortTranscripts(result.Transcripts)
	return result
}
