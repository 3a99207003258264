package find

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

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
	staleMu      sync.Mutex
}

func newWalker(agents []format.Agent, in tree) *walker {
	return &walker{agents: agents, tree: in, seen: map[identity]bool{}, staleDevices: map[uint64]bool{}}
}

// look returns the item at a place, following a symbolic link.
func (w *walker) look(at place) item {
	found := item{place: at}
	found.info, found.err = w.tree.stat(at.path)
	return w.identified(found)
}

// visit looks at a place of any kind.
func (w *walker) visit(ctx context.Context, at place) {
	switch found := w.look(at); {
	case found.info.isFolder():
		w.list(ctx, &found)
		w.addFolder(&found)
	case at.top && isAbsent(found.err):
	case at.top || w.opens(at.full, at.inNamed):
		w.addFile(&found)
	}
}

// addFile adds a regular file. Opening a pipe or a device could wait for ever.
func (w *walker) addFile(file *item) {
	if file.err != nil || file.info.Mode.IsRegular() {
		w.add(file, false)
	}
}

func (w *walker) add(file *item, named bool) {
	if w.isNew(file.id) {
		w.found.Sources = append(w.found.Sources, Source{Path: file.path, Full: file.full, Named: named, Info: file.info, Err: file.err})
	}
}

func (w *walker) isNew(id identity) bool {
	isNew := !w.seen[id]
	w.seen[id] = true
	return isNew
}

func (w *walker) addFolder(folder *item) {
	own := folder.listing
	if own == nil || !w.isNew(folder.id) {
		return
	}
	w.found.Stale = w.found.Stale || own.stale
	if own.format != nil {
		w.found.Sources = append(w.found.Sources, Source{
			Path: folder.path, Full: folder.full, Named: folder.top && folder.inNamed, Info: folder.info, Agent: own.agent, Format: own.format,
		})
		return
	}
	w.found.Folders = append(w.found.Folders, folder.path)
	if own.err != nil && !isAbsent(own.err) {
		w.found.Sources = append(w.found.Sources, Source{Path: folder.path, Full: folder.full, Err: own.err})
	}
	for i := range own.items {
		switch child := &own.items[i]; {
		case child.isLink:
			w.queue = append(w.queue, child.place)
		case child.info.isFolder():
			w.addFolder(child)
		default:
			w.addFile(child)
		}
	}
	folder.listing = nil
}

func (w *walker) storeAt(at place, entries []fs.DirEntry) (*format.Agent, *format.Format) {
	if _, onDisk := w.tree.(disk); !onDisk {
		return nil, nil
	}
	probe := format.Probe{Path: at.full, IsDir: true, Entries: entries}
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
