// Package watch decides when to read transcripts again. The reading itself is a [parse.Follower]'s.
//
// Three things prompt a read: the system's file events, probes that poll a few files four times a
// second, and a timer for a walk of all folders. Each only says "look again", so none has to be
// complete or exact. Standard input and pipes are copied to a temporary file, which then grows as a
// transcript does.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/convo/convo/parse"
)

const (
	// burstTime lets a burst of writes end before it is read.
	burstTime = 50 * time.Millisecond
	// pollEvery is how often the probes are tried.
	pollEvery = 250 * time.Millisecond
	// A walk that no event asked for waits for at least walkEvery, and for walkShare times as long
	// as the last one took, so that walking uses a small part of a core. Where events cannot be
	// relied on, the "blind" pair applies instead.
	walkEvery, walkShare           = 2 * time.Second, 400
	blindWalkEvery, blindWalkShare = 500 * time.Millisecond, 25
	longestWalkWait                = time.Minute
)

// Run reads sources over and over, until ctx ends, changed returns an error, or every path is
// standard input or a pipe and has ended. Paths need not exist yet.
//
// The first call of changed has all that the files hold, and nothing from standard input or a pipe.
// Each later one has what differs, as [parse.Follower.Changes] describes.
func Run(ctx context.Context, opts parse.Options, changed func(*parse.Result) error) error {
	return follow(ctx, opts, func(w *watcher) error { return w.run(ctx, changed) })
}

// Notify is [Run] for a caller that loads the sources itself, and so needs to know only when they have
// changed. With a history, it keeps no transcript in memory. Its first call of changed follows the first reading.
func Notify(ctx context.Context, opts parse.Options, changed func()) error {
	return follow(ctx, opts, func(w *watcher) error {
		return w.readOnSignals(ctx, func(first bool) error {
			if w.follower.Changed() || first {
				changed()
			}
			return nil
		})
	})
}

func follow(ctx context.Context, opts parse.Options, run func(*watcher) error) error {
	w, err := newWatcher(opts, newSignals(runtime.GOOS))
	if err != nil {
		return err
	}
	defer w.close()
	if err := run(w); ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
		return err
	}
	return nil
}

// A watcher decides when a follower reads, and how much.
type watcher struct {
	follower *parse.Follower
	signals  *signals
	paths    []string
	stdin    io.Reader
	// spools are by the path of their stream.
	spools map[string]*spool
	probes []probe
	// nextWalk is when to walk even if nothing has been heard.
	nextWalk time.Time
	lastTook time.Duration
}

func newWatcher(opts parse.Options, signals *signals) (*watcher, error) {
	follower, err := parse.Follow(opts)
	if err != nil {
		signals.close()
		return nil, err
	}
	return &watcher{follower: follower, signals: signals, paths: opts.Paths, stdin: opts.Stdin, spools: map[string]*spool{}}, nil
}

func (w *watcher) close() {
	for _, s := range w.spools {
		s.remove()
	}
	w.follower.Close()
	w.signals.close()
}

func (w *watcher) run(ctx context.Context, changed func(*parse.Result) error) error {
	return w.readOnSignals(ctx, func(first bool) error {
		if changes := w.follower.Changes(); first || len(changes.Transcripts) > 0 {
			return changed(changes)
		}
		return nil
	})
}

// readOnSignals reads everything and then whatever may have changed, and calls read after each reading.
func (w *watcher) readOnSignals(ctx context.Context, read func(first bool) error) error {
	if err := w.walk(ctx); err != nil {
		return err
	}
	if err := read(true); err != nil {
		return err
	}
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for !w.inputHasEnded() {
		w.startSpools()
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			w.poll()
			continue
		case <-w.signals.ready:
			time.Sleep(burstTime)
		}
		// What arrived before a stream broke is still counted.
		broken := w.closeEndedSpools()
		if err := w.respond(ctx); err != nil {
			return err
		}
		if err := read(false); err != nil {
			return err
		}
		if broken != nil {
			return broken
		}
	}
	return nil
}

// addSpools gives a spool to each named path that has turned out to be a pipe.
func (w *watcher) addSpools() error {
	for _, path := range w.paths {
		if w.spools[path] != nil || !isPipe(path) {
			continue
		}
		s, err := newSpool()
		if err != nil {
			return err
		}
		w.spools[path] = s
		w.follower.AddStream(path, s.file)
	}
	return nil
}

func (w *watcher) startSpools() {
	for path, s := range w.spools {
		if !s.started {
			s.started = true
			go s.fill(path, w.stdin, func() { w.signals.written(path) })
		}
	}
}

// closeEndedSpools has the rest of each ended stream read. It fails if one was cut short by an error.
func (w *watcher) closeEndedSpools() (err error) {
	for path, s := range w.spools {
		if s.closed || !s.ended.Load() {
			continue
		}
		s.closed = true
		w.follower.EndStream(path)
		w.signals.written(path)
		if s.err != nil {
			err = fmt.Errorf("cannot follow %s: %w", path, s.err)
		}
	}
	return err
}

func (w *watcher) inputHasEnded() bool {
	return len(w.paths) > 0 && !slices.ContainsFunc(w.paths, func(path string) bool { return w.spools[path] == nil || !w.spools[path].closed })
}

func (w *watcher) poll() {
	if w.follower.StoreDue() || time.Now().After(w.nextWalk) {
		w.signals.rearranged()
	}
	for i := range w.probes {
		switch p := &w.probes[i]; {
		case !p.changed():
		case p.source != "":
			w.signals.written(p.source)
		default:
			w.signals.rearranged()
		}
	}
}

// respond reads the files that were written to, or walks if more than that has happened.
func (w *watcher) respond(ctx context.Context) (err error) {
	written, mustWalk := w.signals.take()
	if !mustWalk {
		mustWalk, err = w.follower.Reread(ctx, written)
	}
	if mustWalk {
		return w.walk(ctx)
	}
	return err
}

// walk reads everything that has changed, and listens to or polls whatever it has found.
func (w *watcher) walk(ctx context.Context) error {
	if err := w.addSpools(); err != nil {
		return err
	}
	w.probes = probesOfPlaces(slices.DeleteFunc(w.follower.Places(), func(path string) bool { return w.spools[path] != nil }))
	began := time.Now()
	layout, err := w.follower.Walk(ctx)
	if err != nil {
		return err
	}
	for i := range w.probes {
		// A change to a named file needs no walk.
		path := filepath.Clean(w.probes[i].files[0])
		if slices.ContainsFunc(layout.Files, func(f parse.File) bool { return f.Path == path }) {
			w.probes[i].source = path
		}
	}
	folders := layout.Folders
	for _, tree := range layout.Trees {
		folders = append(folders, activeFolders(tree)...)
	}
	// What was written to a folder before it was listened to raised no event.
	if w.signals.listen(folders) {
		w.signals.rearranged()
	}
	w.planPolling(layout, time.Since(began))
	return nil
}

// planPolling makes up for the events that may not come. A file system that is slow to show a change
// raises none for it either: NFS for another machine's writes, and NTFS while a file stays open.
func (w *watcher) planPolling(layout *parse.Layout, took time.Duration) {
	// The quicker of the last two walks is the cost of an idle one. The other may have had files to read.
	cost := min(took, w.lastTook)
	wait, polled := max(walkEvery, walkShare*cost), 0
	if w.signals.isDeaf() || layout.Stale {
		wait, polled = max(blindWalkEvery, blindWalkShare*cost), polledFiles
	}
	w.lastTook, w.nextWalk = took, time.Now().Add(min(wait, longestWalkWait))
	w.probes = append(w.probes, probesOfFiles(layout.Files, polled)...)
}
