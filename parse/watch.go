package parse

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/convo/convo/parse/internal/find"
)

const (
	// settleTime lets a burst of writes end before it is read.
	settleTime = 50 * time.Millisecond
	// pollEvery is for the few paths that events do not cover: roots, named files and databases.
	pollEvery = 250 * time.Millisecond
	// A walk that no event asked for waits for at least walkEvery, and for so many times the cost
	// of the last one that walking takes a small part of a core.
	walkEvery, walkShare           = 2 * time.Second, 400
	blindWalkEvery, blindWalkShare = 500 * time.Millisecond, 25
	longestWalkWait                = time.Minute
)

var errWatchFS = errors.New("only the disk can be watched")

// Watch is [Load], over and over, until ctx ends, changed returns an error, or Stdin is the only
// path and has ended. Paths need not exist yet.
//
// The first call of changed has every transcript. Each later one has only those that differ: all
// that share a Path, Part and Gone come together and replace the earlier ones, and one without
// threads or problems says that none is left. Transcripts may be kept, and used from any goroutine.
//
// A source that is deleted or rewritten keeps its facts as Gone, with or without a history.
func Watch(ctx context.Context, opts Options, changed func(*Result) error) error {
	if opts.FS != nil {
		return errWatchFS
	}
	w := &watcher{tracker: newTracker(opts), signals: newSignals()}
	defer w.signals.close()
	w.lasting, w.paths, w.awaitsPaths = true, w.query.Paths, len(w.query.Paths) > 0
	w.saver.postponed = postponeFrom(hugeChange)
	defer w.saver.flushAll()
	if slices.Contains(w.paths, find.Stdin) && opts.Stdin != nil {
		spool, err := startSpool(opts.Stdin, func() { w.signals.written(find.Stdin) })
		if err != nil {
			return err
		}
		defer spool.close()
		w.spool, w.awaitsStdin = spool, true
	}
	if err := w.run(ctx, changed); ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
		return err
	}
	return nil
}

// A watcher decides when a tracker scans, and how much.
type watcher struct {
	*tracker
	signals *signals
	// paths are those that the user named, whether or not they exist.
	paths []string
	// sources are those of the last walk, by their clean paths.
	sources map[string]*find.Source
	// probes find the changes that no event announces.
	probes []probe
	// nextWalk is when to walk even if nothing has been heard.
	nextWalk time.Time
	lastTook time.Duration
}

// A probe is a path and the files to poll for it. Unless the path is a source, it takes a walk to
// find out what their change means.
type probe struct {
	path  string
	files []string
	seen  uint64
}

func (w *watcher) run(ctx context.Context, changed func(*Result) error) error {
	if err := w.walk(ctx); err != nil {
		return err
	}
	if err := changed(w.firstNews()); err != nil {
		return err
	}
	w.opts.Progress = nil
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			w.poll()
			continue
		case <-w.signals.ready:
			time.Sleep(settleTime)
		}
		ended := w.awaitsStdin && w.spool.ended.Load()
		if ended {
			w.endStdin()
		}
		if err := w.respond(ctx); err != nil {
			return err
		}
		if news := w.news(); len(news.Transcripts) > 0 {
			if err := changed(news); err != nil {
				return err
			}
		}
		if ended && len(w.paths) == 1 {
			return nil
		}
	}
}

// endStdin has the rest of standard input read, and all of it again if it never began.
func (w *watcher) endStdin() {
	w.awaitsStdin = false
	h := w.holding(fileKey(find.Stdin))
	if e := h.live(); e != nil && e.Format == "" && len(e.Transcript.Problems) == 0 {
		w.retire(h, e, nil)
	}
	w.signals.written(find.Stdin)
}

func (w *watcher) firstNews() *Result {
	news := w.news()
	news.Searched = slices.Concat(w.paths, w.query.Roots)
	return news
}

func (w *watcher) poll() {
	if w.saver.postponed.isDue() {
		if w.saver.flushAll(); w.saver.behind || len(w.saver.problems) > 0 {
			w.signals.rearranged()
		}
	}
	if time.Now().After(w.nextWalk) {
		w.signals.rearranged()
	}
	for i := range w.probes {
		p := &w.probes[i]
		now := digestOfFiles(p.files)
		switch {
		case now == p.seen:
		case w.sources[p.path] != nil:
			w.signals.written(p.path)
		default:
			w.signals.rearranged()
		}
		p.seen = now
	}
}

// respond reads the files that were written to, or walks if more than that has happened.
func (w *watcher) respond(ctx context.Context) error {
	written, rearranged := w.signals.take()
	paths := slices.Collect(maps.Keys(written))
	// Catching up with another convo may replace a postponed entry with a shorter one.
	for e := range w.saver.postponed.stored {
		paths = append(paths, filepath.Clean(e.Transcript.Path))
	}
	var sources []find.Source
	for _, path := range paths {
		known := w.sourceOf(path)
		if known == nil || slices.ContainsFunc(sources, func(s find.Source) bool { return s.Path == known.Path }) {
			continue
		}
		source := *known
		if path != find.Stdin {
			info, err := os.Stat(source.Path)
			source.Info, rearranged = info, rearranged || err != nil || source.Err != nil
		}
		sources = append(sources, source)
	}
	if rearranged {
		return w.walk(ctx)
	}
	return w.scanSome(ctx, sources)
}

// sourceOf returns the source that is path, or the store that holds it, or nil.
func (w *watcher) sourceOf(path string) *find.Source {
	for w.sources[path] == nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return w.sources[path]
}

// walk scans everything, and listens to whatever it has found.
func (w *watcher) walk(ctx context.Context) error {
	w.probes = nil
	for _, path := range slices.Concat(w.paths, w.query.Roots) {
		if files := []string{path}; path != find.Stdin {
			w.probes = append(w.probes, probe{filepath.Clean(path), files, digestOfFiles(files)})
		}
	}
	began := time.Now()
	if err := w.scanPresent(ctx); err != nil {
		return err
	}
	folders := w.found.Folders
	w.sources = make(map[string]*find.Source, len(w.found.Sources))
	for i := range w.found.Sources {
		source := &w.found.Sources[i]
		w.sources[filepath.Clean(source.Path)] = source
		if source.Format != nil {
			folders = append(folders, activeFolders(source.Path)...)
		} else if p, ok := w.probeOfStore(source); ok {
			w.probes = append(w.probes, p)
		}
	}
	// What was written to a folder before it was listened to raised no event.
	if w.signals.listen(folders) {
		w.signals.rearranged()
	}
	w.scheduleWalk(time.Since(began))
	return nil
}

// scheduleWalk takes the quicker of the last two walks as the cost of an idle one, since the other
// may have had files to read.
func (w *watcher) scheduleWalk(took time.Duration) {
	cost := min(took, w.lastTook)
	wait := max(walkEvery, walkShare*cost)
	if w.signals.isDeaf() {
		wait = max(blindWalkEvery, blindWalkShare*cost)
	}
	w.lastTook, w.nextWalk = took, time.Now().Add(min(wait, longestWalkWait))
}

// scanPresent scans those of the named paths that exist. One may still vanish before it is reached.
func (w *watcher) scanPresent(ctx context.Context) error {
	for {
		w.query.Paths = slices.DeleteFunc(slices.Clone(w.paths), func(path string) bool {
			_, err := os.Stat(path)
			return path != find.Stdin && err != nil && !errors.Is(err, fs.ErrPermission)
		})
		if err := w.scanAll(ctx); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
}

func (w *watcher) probeOfStore(source *find.Source) (probe, bool) {
	e := w.holding(fileKey(source.Path)).live()
	if e == nil {
		return probe{}, false
	}
	_, f := w.scanner.Format(e.Format)
	if f == nil || f.Store == nil {
		return probe{}, false
	}
	files := f.Store.Files(source.Full)
	return probe{filepath.Clean(source.Path), files, e.Digest}, len(files) > 0
}

// activeFolders lists a store's folder, those in it, and those in them that changed lately. A tree
// may have a folder for each message, which would be too many to listen to.
func activeFolders(store string) []string {
	folders := []string{store}
	for _, child := range subfolders(store, time.Time{}) {
		folders = append(append(folders, child), subfolders(child, time.Now().Add(-24*time.Hour))...)
	}
	return folders
}

func subfolders(dir string, since time.Time) []string {
	// The scan has warned of a folder that cannot be listed.
	entries, _ := os.ReadDir(dir)
	var folders []string
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.IsDir() && info.ModTime().After(since) {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}
