package parse

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/convo/convo/parse/internal/find"
)

var errFollowFS = errors.New("only the disk can be watched")

// hugeChange is the size from which storing an entry again costs more than reading an append:
// about 3,000 calls.
const hugeChange = 1 << 20

// A Follower reads sources again and again, and says what has changed since it was last asked.
// Its caller decides when it reads. It is for one goroutine.
type Follower struct {
	tracker *tracker
	// paths are those that the user named, whether or not they exist.
	paths []string
	// sources are those of the last walk, by their clean paths.
	sources map[string]*find.Source
}

// Follow returns a follower that has read nothing yet. Paths need not exist. A source that is
// deleted or rewritten keeps its facts as Gone, with or without a history.
func Follow(opts Options) (*Follower, error) {
	if opts.FS != nil {
		return nil, errFollowFS
	}
	t := newTracker(opts)
	t.lasting, t.awaitsPaths, t.streams = true, len(t.query.Paths) > 0, map[string]*stream{}
	t.touched = make(map[*trackedFile]bool)
	t.saver.PostponeFrom(hugeChange)
	return &Follower{tracker: t, paths: t.query.Paths}, nil
}

// Close stores the changes that were held back.
func (f *Follower) Close() { f.tracker.saver.FlushAll() }

// Places returns the named paths and the agents' folders, whether or not they exist.
func (f *Follower) Places() []string { return slices.Concat(f.paths, f.tracker.query.Roots) }

// Changes returns the transcripts that differ from the last call, which at first is all of them.
// Those that share a Path, Part and Gone come together and replace the earlier ones, and one without
// threads or problems says that none is left. They may be kept, and used from any goroutine.
func (f *Follower) Changes() *Result {
	return &Result{Transcripts: f.tracker.takeChanges(), Searched: f.Places()}
}

// Changed reports whether [Follower.Changes] would return any transcript, and takes its place: it
// forgets the changes without decoding them.
func (f *Follower) Changed() (changed bool) {
	t := f.tracker
	scope := t.scope()
	for file := range t.touched {
		now := file.appendVisible(nil, scope)
		changed, file.shown = changed || !slices.Equal(file.shown, now), now
	}
	clear(t.touched)
	return changed
}

// StoreDue stores the changes that have been held back for long enough. It reports whether that
// went wrong, so that a walk must catch up with the history or tell of the problem.
func (f *Follower) StoreDue() (mustWalk bool) { return f.tracker.saver.FlushDue() }

// A Layout says where the sources of a walk are, and so where to look for the next change.
type Layout struct {
	// Folders are those that were walked, and Trees those that an agent keeps as one store.
	Folders, Trees []string
	// Files are the sources that are one file each.
	Files []File
	// Stale is true if some folder is on a file system that is slow to show a change.
	Stale bool
}

// A File is a source as it was when it was last read.
type File struct {
	Path     string
	Modified time.Time
	// Database lists the files of a source that is a database, its log included.
	Database []string
	// Digest is the [Fingerprint] of Database when it was read.
	Digest uint64
}

// Fingerprint returns a number that changes when any of the files does.
func Fingerprint(paths ...string) uint64 { return digestOfFiles(paths) }

// Walk looks through all the places and reads whatever has changed. Only the first walk reports
// its progress.
func (f *Follower) Walk(ctx context.Context) (*Layout, error) {
	t := f.tracker
	f.addNewRoots()
	if err := f.scanPresent(ctx); err != nil {
		return nil, err
	}
	t.opts.Progress = nil
	layout := &Layout{Folders: t.found.Folders, Stale: t.found.Stale}
	f.sources = make(map[string]*find.Source, len(t.found.Sources))
	for i := range t.found.Sources {
		source := &t.found.Sources[i]
		f.sources[filepath.Clean(source.Path)] = source
		if source.Format != nil {
			layout.Trees = append(layout.Trees, source.Path)
		} else if source.Info != nil {
			layout.Files = append(layout.Files, f.fileOf(source))
		}
	}
	return layout, nil
}

// scanPresent scans those of the named paths that exist. One may still vanish before it is reached.
func (f *Follower) scanPresent(ctx context.Context) error {
	t := f.tracker
	for {
		t.query.Paths = slices.DeleteFunc(slices.Clone(f.paths), func(path string) bool {
			_, err := os.Stat(path)
			return path != find.Stdin && t.streams[path] == nil && err != nil && !errors.Is(err, fs.ErrPermission)
		})
		if err := t.scanAll(ctx); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
}

// addNewRoots takes in the folders that agents have gained since the last walk, such as a new profile's.
func (f *Follower) addNewRoots() {
	if len(f.paths) > 0 {
		return
	}
	q := &f.tracker.query
	for _, root := range f.tracker.opts.roots(q.Agents) {
		if !slices.Contains(q.Roots, root) {
			q.Roots = append(q.Roots, root)
		}
	}
}

func (f *Follower) fileOf(source *find.Source) File {
	file := File{Path: filepath.Clean(source.Path), Modified: time.Unix(0, source.Info.Modified)}
	if e := f.tracker.file(fileKey(source.Path)).live(); e != nil {
		if _, format := f.tracker.scanner.Format(e.Format); format != nil && format.Store != nil {
			file.Database, file.Digest = format.Store.Files(source.Full), e.Digest
		}
	}
	return file
}

// Reread reads the sources of the last walk that are, or hold, the written paths. If one of them
// has gone, it reads nothing and reports that a walk is needed.
func (f *Follower) Reread(ctx context.Context, written []string) (mustWalk bool, err error) {
	// Catching up with another convo may replace a postponed entry with a shorter one.
	written = append(written, f.tracker.saver.PostponedPaths()...)
	var sources []find.Source
	for _, path := range written {
		known := f.sourceOf(filepath.Clean(path))
		if known == nil || slices.ContainsFunc(sources, func(s find.Source) bool { return s.Path == known.Path }) {
			continue
		}
		source := *known
		if f.tracker.streams[source.Path] == nil {
			if source.Info, err = find.Stat(source.Path); err != nil || source.Err != nil {
				return true, nil
			}
		}
		sources = append(sources, source)
	}
	return false, f.tracker.scanSome(ctx, sources)
}

// sourceOf returns the source that is path, or the store that holds it, or nil.
func (f *Follower) sourceOf(path string) *find.Source {
	for f.sources[path] == nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return f.sources[path]
}

// A stream is standard input or a pipe, which is followed through a file that keeps a copy of it.
type stream struct {
	copy  *os.File
	ended bool
}

// AddStream has a named path read from a growing copy, from the next walk on.
func (f *Follower) AddStream(path string, copied *os.File) {
	f.tracker.streams[path] = &stream{copy: copied}
	f.tracker.query.Streams = append(f.tracker.query.Streams, path)
}

// EndStream says that a stream's copy is whole. If no transcript has begun in it, the next read
// starts again from its first byte, and warns of that.
func (f *Follower) EndStream(path string) {
	t := f.tracker
	t.streams[path].ended = true
	file := t.file(fileKey(path))
	if e := file.live(); e != nil && e.Format == "" && len(e.Problems) == 0 {
		t.retire(file, e)
	}
}

// open returns the copy as an open file, whose closing leaves the copy open.
func (s *stream) open() io.ReadCloser {
	return streamView{io.NewSectionReader(s.copy, 0, math.MaxInt64), s.copy}
}

type streamView struct {
	*io.SectionReader
	file *os.File
}

func (v streamView) Stat() (fs.FileInfo, error) { return v.file.Stat() }
func (streamView) Close() error                 { return nil }
