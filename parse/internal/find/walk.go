package find

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
)

// A place is a path that has yet to be looked at.
type place struct {
	path, full string
	// inNamed is true in and under a folder that the user named, and top for where a walk starts.
	inNamed, top bool
}

type walker struct {
	agents []format.Agent
	tree   tree
	seen   map[identity]bool
	queue  []place
	found  Found
	// staleDevices says of each device that was met whether its listings may be out of date.
	staleDevices map[uint64]bool
}

func newWalker(agents []format.Agent, in tree) *walker {
	return &walker{agents: agents, tree: in, seen: map[identity]bool{}, staleDevices: map[uint64]bool{}}
}

// visit looks at a place of any kind, following a symbolic link.
func (w *walker) visit(ctx context.Context, at place) {
	info, err := w.tree.stat(at.path)
	switch {
	case err == nil && info.IsDir():
		w.folder(ctx, at, info)
	case at.top && isAbsent(err):
	case at.top || w.opens(at.full, at.inNamed):
		w.file(at, info, err)
	}
}

// file adds a regular file. Opening a pipe or a device could wait for ever.
func (w *walker) file(at place, info fs.FileInfo, err error) {
	if err != nil || info.Mode().IsRegular() {
		w.add(Source{Path: at.path, Full: at.full, Info: info, Err: err})
	}
}

func (w *walker) add(s Source) {
	if s.Err != nil {
		s.Info = nil
	}
	if w.isNew(s.Path, s.Full, s.Info) {
		w.found.Sources = append(w.found.Sources, s)
	}
}

func (w *walker) isNew(path, full string, info fs.FileInfo) bool {
	id := identity{path: full}
	if info != nil {
		id = w.tree.identify(path, info)
	}
	isNew := !w.seen[id]
	w.seen[id] = true
	return isNew
}

func (w *walker) folder(ctx context.Context, at place, info fs.FileInfo) {
	if ctx.Err() != nil || !w.isNew(at.path, at.full, info) {
		return
	}
	stale := w.listsStale(at.path, info)
	if agent, f := w.storeAt(at); f != nil {
		w.found.Sources = append(w.found.Sources,
			Source{Path: at.path, Full: at.full, Named: at.top && at.inNamed, Info: info, Agent: agent, Format: f})
		return
	}
	w.found.Folders = append(w.found.Folders, at.path)
	entries, err := w.tree.readDir(at.path)
	if err != nil && !isAbsent(err) {
		w.found.Sources = append(w.found.Sources, Source{Path: at.path, Full: at.full, Err: err})
	}
	pathPrefix, fullPrefix := w.tree.prefix(at.path), strings.TrimSuffix(at.full, "/")+"/"
	for _, entry := range entries {
		name, kind := entry.Name(), entry.Type()
		isFile := kind&(fs.ModeDir|fs.ModeSymlink|fs.ModeIrregular) == 0
		if isFile && (!w.opens(name, at.inNamed) || hasPlainTwin(name, entries)) || name == ".git" || name == "node_modules" {
			continue
		}
		if child := (place{path: pathPrefix + name, full: fullPrefix + name, inNamed: at.inNamed}); !w.isIgnored(child.full) {
			w.entry(ctx, child, entry, stale)
		}
	}
}

func (w *walker) entry(ctx context.Context, at place, entry fs.DirEntry, stale bool) {
	// Windows reports a junction as irregular.
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		w.queue = append(w.queue, at)
		return
	}
	look := entry.Info
	if stale {
		look = func() (fs.FileInfo, error) { return w.tree.stat(at.path) }
	}
	switch info, err := look(); {
	case isAbsent(err):
		// It was deleted a moment ago.
	case err == nil && info.IsDir():
		w.folder(ctx, at, info)
	default:
		w.file(at, info, err)
	}
}

func (w *walker) storeAt(at place) (*format.Agent, *format.Format) {
	if _, onDisk := w.tree.(disk); !onDisk {
		return nil, nil
	}
	probe := format.Probe{Path: at.full, IsDir: true}
	agent, f := format.Find(w.agents, func(f *format.Format) bool { return f.Store != nil && f.Recognises(probe) })
	agent, f, _ = format.Attribute(w.agents, agent, f, probe)
	return agent, f
}

// opens reports whether a walk should open the file at a path.
func (w *walker) opens(file string, inNamed bool) bool {
	name := path.Base(file)
	// macOS leaves these beside files that it copies to another file system.
	if strings.HasPrefix(name, "._") {
		return false
	}
	return isPlausible(name, inNamed) || slices.ContainsFunc(w.agents, func(a format.Agent) bool { return a.Opens != nil && a.Opens(name) })
}

func (w *walker) isIgnored(full string) bool {
	for i := range w.agents {
		if ignores := w.agents[i].Ignores; ignores != nil && ignores(full) {
			return true
		}
	}
	return false
}

// hasPlainTwin tells x.jsonl.zst beside x.jsonl. An agent that packs or unpacks a session has both
// for a while, and the plain one is then the whole and the newer. Entries are sorted by name.
func hasPlainTwin(name string, entries []fs.DirEntry) bool {
	plain, packed := strings.CutSuffix(name, ".zst")
	if !packed {
		return false
	}
	i, found := slices.BinarySearchFunc(entries, plain, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	if !found {
		return false
	}
	info, err := entries[i].Info()
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
