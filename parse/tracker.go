package parse

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/history"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// A tracker keeps its entries in step with the sources, and the history in step with its entries.
type tracker struct {
	opts     Options
	query    find.Query
	workers  int
	scanner  *scan.Scanner
	programs []format.Program
	// detectorVersion is the version of an entry that is no transcript.
	detectorVersion int
	localZone       func() uint64
	// lasting is true if sources will be met again, so that their places must be kept.
	lasting bool
	// reread distrusts every entry, as a new parser would.
	reread bool
	// parts, if set, are the only parts of a store that are read.
	parts map[string]bool
	// take, if set, is given each transcript that has been read, which is then not kept.
	take func(*transcript.Transcript)
	// streams are the followed pipes and standard input, by path.
	streams map[string]*stream
	// awaitsPaths is true while named paths are followed.
	awaitsPaths bool

	// found is the outcome of the last walk, which began at walked.
	found     find.Found
	walked    time.Time
	files     map[transcript.Key]*trackedFile
	forgotten history.Forgotten
	saver     *history.Saver

	// mu guards what the workers of one update share.
	mu sync.Mutex
	// touched are the files that may have changed since a [Follower] last asked. It is nil without one.
	touched map[*trackedFile]bool
	// unreconciled are the entries that have yet to be compared with the gone ones of their families.
	unreconciled map[*index.Entry]bool
	// relatives are the conversations that were left out for the sake of a forgotten one.
	relatives relatives
}

func newTracker(opts Options) *tracker {
	t := &tracker{opts: opts, query: opts.query(), workers: opts.Workers, saver: history.NewSaver(nil)}
	if t.workers <= 0 {
		t.workers = runtime.GOMAXPROCS(0)
	}
	t.scanner, t.programs = scan.New(t.query.Agents, t.workers), format.ProgramsOf(t.query.Agents)
	t.detectorVersion, t.localZone = versionOfAll(t.query.Agents), sync.OnceValue(digestOfLocalZone)
	t.files, t.unreconciled, t.relatives = make(map[transcript.Key]*trackedFile), make(map[*index.Entry]bool), make(relatives)
	if opts.History != nil && len(t.query.Paths) == 0 && !opts.Detail {
		t.lasting, t.saver = true, history.NewSaver(opts.History.file)
	}
	return t
}

func (t *tracker) file(key transcript.Key) *trackedFile {
	file := t.files[key]
	if file == nil {
		file = new(trackedFile)
		t.files[key] = file
	}
	return file
}

func (t *tracker) touch(file *trackedFile) {
	if t.touched != nil {
		t.touched[file] = true
	}
}

// allEntries yields every entry of every file.
func (t *tracker) allEntries(yield func(*index.Entry) bool) {
	for _, file := range t.files {
		for _, e := range file.entries {
			if !yield(e) {
				return
			}
		}
	}
}

// visibleEntries returns those that reports should have. Those of the last walk come in its order,
// which leaves little to do when they are sorted.
func (t *tracker) visibleEntries() []*index.Entry {
	walked, others := make([]*trackedFile, len(t.found.Sources)), []*trackedFile(nil)
	for _, file := range t.files {
		if int(file.place) < len(walked) && file.found && walked[file.place] == nil {
			walked[file.place] = file
		} else {
			others = append(others, file)
		}
	}
	entries, scope := make([]*index.Entry, 0, len(t.files)), t.scope()
	for _, file := range append(walked, others...) {
		if file != nil {
			entries = file.appendVisible(entries, scope)
		}
	}
	return entries
}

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
		for _, file := range t.files {
			file.found = false
			t.touch(file)
		}
		if err := t.update(ctx, found.Sources); err != nil {
			return err
		}
		t.keepReadings()
		t.saver.Flush()
		t.retireMissing()
		return nil
	})
}

// scanSome reads whatever has changed in sources that an earlier walk found.
func (t *tracker) scanSome(ctx context.Context, sources []find.Source) error {
	t.catchUp(ctx)
	return t.persist(ctx, func() error { return t.update(ctx, sources) })
}

// persist does some work and stores its changes. Where another convo was quicker, it starts again
// from what that one stored. If it loses every time the answer is still right, and the source is
// being stored by those who won.
func (t *tracker) persist(ctx context.Context, work func() error) error {
	for attempt := 1; ; attempt++ {
		err := work()
		t.saver.Flush()
		if err != nil {
			return err
		}
		t.erase(nil)
		t.reconcile(ctx)
		if !t.saver.Behind() || attempt == history.Attempts {
			return nil
		}
		t.catchUp(ctx)
	}
}

// catchUp replaces the tracker's entries with the history's, if the two may differ.
func (t *tracker) catchUp(ctx context.Context) {
	if !t.saver.MustLoad(ctx) {
		return
	}
	t.saver.FlushAll()
	known := slices.Collect(t.allEntries)
	loaded := t.saver.Load(ctx, known, t.opts.KeepWarnings)
	if loaded == nil {
		return
	}
	if len(t.files) == 0 {
		t.files = make(map[transcript.Key]*trackedFile, len(loaded.Entries))
	}
	for _, file := range t.files {
		file.entries = file.entries[:0]
		t.touch(file)
	}
	isKnown := make(map[*index.Entry]bool, len(known))
	for _, e := range known {
		isKnown[e] = true
	}
	for _, e := range loaded.Entries {
		if !isKnown[e] {
			t.classify(e)
		}
		file := t.file(e.Name.File)
		file.entries = append(file.entries, e)
		t.touch(file)
	}
	t.noteUnreconciled(loaded)
	t.forgotten = history.ForgottenOf(loaded.Forgotten)
	t.erase(loaded.Unerased)
}

// commit makes a change to a file and to the history. The bodies of the entries that it adds belong
// to the saver until that has been flushed.
func (t *tracker) commit(file *trackedFile, change index.Change) {
	file.apply(change)
	t.mu.Lock()
	t.touch(file)
	for _, e := range change.Add {
		if t.lasting {
			t.unreconciled[e] = true
		}
	}
	t.mu.Unlock()
	t.saver.Save(change)
}

// open returns e with its body. If that cannot be read, it returns e as it is. The history refuses
// to drop such an entry, and so the work is done again after catching up.
func (t *tracker) open(e *index.Entry) (*index.Entry, error) {
	opened, err := e.Open()
	if err != nil {
		return e, err
	}
	if opened != e {
		t.classify(opened)
	}
	return opened, nil
}

// openAll returns the entries that can be opened, those that cannot, and the gravest cause.
func (t *tracker) openAll(entries []*index.Entry) (opened, closed []*index.Entry, err error) {
	opened = make([]*index.Entry, 0, len(entries))
	for _, e := range entries {
		e, cause := t.open(e)
		if cause == nil {
			opened = append(opened, e)
			continue
		}
		if closed = append(closed, e); errors.Is(err, index.ErrReplaced) {
			err = nil
		}
		err = cmp.Or(err, cause)
	}
	return opened, closed, err
}

// classify gives each kind of tool in an entry its bucket, if the entry is open. Buckets are not stored.
func (t *tracker) classify(e *index.Entry) {
	if e.Body != nil {
		classify(t.query.Agents, e.Transcript)
	}
}

func classify(agents []format.Agent, t *transcript.Transcript) {
	for _, thread := range t.Threads {
		i := slices.IndexFunc(agents, func(a format.Agent) bool { return a.Name == thread.Agent })
		if i < 0 || agents[i].Classify == nil {
			continue
		}
		for k := range thread.Kinds {
			kind := &thread.Kinds[k]
			kind.Bucket, kind.Label = agents[i].Classify(*kind)
		}
	}
}
