// Package find lists the files and folders that may hold transcripts. It reads no file: what a
// source holds is for package scan to tell.
package find

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A Query says where to look.
type Query struct {
	Agents []format.Agent
	// Paths were named by the user, and must exist.
	Paths []string
	// Streams are those of the Paths that are listed as standard input is, without a look at the disk.
	Streams []string
	// Roots are places that need not exist, such as those from [Roots].
	Roots []string
	// FS, if set, is looked in instead of the disk.
	FS fs.FS
}

// A Source is a file, a pipe, standard input, or a folder that a format reads as a whole.
type Source struct {
	// Path is spelt as the user would know it.
	Path string
	// Full is the absolute path with forward slashes, which is what formats are told.
	Full string
	// Named is true if the user named this very source.
	Named bool
	// Info is nil for standard input and the query's streams, and when Err is set.
	Info *Info
	// Agent and Format are set only for a folder.
	Agent  *format.Agent
	Format *format.Format
	// Err is why a file or folder could not be looked at.
	Err error
}

// Size returns the length of a file, and 0 for any other source.
func (s *Source) Size() int64 {
	if s.Info == nil || !s.Info.Mode.IsRegular() {
		return 0
	}
	return s.Info.Size
}

// Found is the answer to a query.
type Found struct {
	// Sources are sorted by path. A file that was reached in several ways is listed once.
	Sources []Source
	// Folders are all those that were walked.
	Folders []string
	// Stale is true if some folder is on a file system that is slow to show a change.
	Stale bool

	tree tree
	seen map[identity]bool
}

// Includes reports whether a source, which another query found, is one of these by any path.
func (f *Found) Includes(s *Source) bool { return f.seen[identify(f.tree, s.Path, s.Info)] }

// Roots returns the places where the agents keep sessions, each once.
func Roots(agents []format.Agent, home format.Home) []string {
	var roots []string
	for _, agent := range agents {
		if agent.Roots == nil {
			continue
		}
		for _, root := range agent.Roots(home) {
			if root != "" && !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	return roots
}

// Sources answers a query. It fails if a named path does not exist, or ctx ends.
func Sources(ctx context.Context, q Query) (Found, error) {
	w := newWalker(q.Agents, treeOf(q.FS))
	var folders []place
	for _, path := range q.Paths {
		if path == Stdin || slices.Contains(q.Streams, path) {
			w.addStream(path)
			continue
		}
		named := w.look(w.placeOf(path, true))
		if isAbsent(named.err) {
			return Found{}, fmt.Errorf("%s: %w", path, errAbsent)
		}
		// Files go first, so that one that is also inside a named folder counts as named.
		if named.info.isFolder() {
			folders = append(folders, named.place)
		} else {
			w.add(&named, true)
		}
	}
	for _, root := range q.Roots {
		folders = append(folders, w.placeOf(root, false))
	}
	// Symbolic links join the queue's end, so that a file is known by its real path if it can be.
	for w.queue = folders; len(w.queue) > 0 && ctx.Err() == nil; {
		next := w.queue[0]
		w.queue = w.queue[1:]
		w.visit(ctx, next)
	}
	slices.SortFunc(w.found.Sources, func(a, b Source) int { return strings.Compare(a.Path, b.Path) })
	w.found.tree, w.found.seen = w.tree, w.seen
	return w.found, ctx.Err()
}

// errAbsent reads the same on every system.
var errAbsent error = absentError{}

type absentError struct{}

func (absentError) Error() string        { return "no such file or directory" }
func (absentError) Is(target error) bool { return errors.Is(target, fs.ErrNotExist) }

func (w *walker) addStream(path string) {
	if !slices.ContainsFunc(w.found.Sources, func(s Source) bool { return s.Path == path }) {
		w.found.Sources = append(w.found.Sources, Source{Path: path, Full: filepath.ToSlash(path), Named: true})
	}
}

func (w *walker) placeOf(path string, named bool) place {
	return place{path: path, full: filepath.ToSlash(w.tree.abs(path)), inNamed: named, top: true}
}
