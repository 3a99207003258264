package find

import (
	"context"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/convo/convo/parse/internal/format"
)

// Asking the system about each file is most of the time of a run that finds nothing new. So a folder
// is first listed, with all that is under it, on every core. The walker then goes through the listings
// in order, and alone decides by which path a file that has several is known.

// A listing is what a folder holds.
type listing struct {
	// agent and format are set for a folder that is read as a whole. It has no items.
	agent  *format.Agent
	format *format.Format
	// stale is true if the folder's file system may give old sizes and times.
	stale bool
	err   error
	items []item
}

// An item is something in a folder that a walk looks at.
type item struct {
	place
	// isLink is true for a symbolic link, of which nothing more is known.
	isLink bool
	info   *Info
	err    error
	id     identity
	// listing is set for a folder, unless it is known to be walked by another path.
	listing *listing
}

// An ancestor is a folder that is being listed, with those above it.
type ancestor struct {
	id     identity
	parent *ancestor
}

func (a *ancestor) includes(id identity) bool {
	return a != nil && (a.id == id || a.parent.includes(id))
}

type lister struct {
	*walker
	helpers errgroup.Group
	items   atomic.Int64
}

// list gives a folder its listing, and those under it theirs.
func (w *walker) list(ctx context.Context, folder *item) {
	l := &lister{walker: w}
	l.helpers.SetLimit(runtime.GOMAXPROCS(0))
	l.list(ctx, folder, nil)
	_ = l.helpers.Wait() // Errors are in the listings.
	w.found.Sources = slices.Grow(w.found.Sources, int(l.items.Load()))
}

func (l *lister) list(ctx context.Context, folder *item, above *ancestor) {
	if ctx.Err() != nil || l.seen[folder.id] || above.includes(folder.id) {
		return
	}
	own := &listing{stale: l.listsStale(folder.path, folder.info)}
	folder.listing = own
	entries, err := l.tree.readDir(folder.path)
	if own.agent, own.format = l.storeAt(folder.place, entries); own.format != nil {
		return
	}
	own.items, own.err = l.itemsIn(folder.place, entries, own.stale), err
	l.items.Add(int64(len(own.items)))
	above = &ancestor{folder.id, above}
	for i := range own.items {
		if child := &own.items[i]; child.info.isFolder() {
			work := func() error { l.list(ctx, child, above); return nil }
			if !l.helpers.TryGo(work) {
				_ = work()
			}
		}
	}
}

func (l *lister) itemsIn(folder place, entries []fs.DirEntry, stale bool) []item {
	items := make([]item, 0, len(entries))
	pathPrefix, fullPrefix := l.tree.prefix(folder.path), strings.TrimSuffix(folder.full, "/")+"/"
	within := l.tree.inside(folder.path, len(entries))
	defer within.close()
	// Asking every agent about every session would be a large part of a walk.
	var lastAllowed string
	for _, entry := range entries {
		name, kind := entry.Name(), entry.Type()
		// Windows reports a junction as irregular.
		isLink := kind&(fs.ModeSymlink|fs.ModeIrregular) != 0
		if !isLink && !kind.IsDir() && (!l.opens(name, folder.inNamed) || hasPlainTwin(name, entries)) || name == ".git" || name == "node_modules" {
			continue
		}
		child := item{place: place{path: pathPrefix + name, inNamed: folder.inNamed}, isLink: isLink}
		if child.full = child.path; fullPrefix != pathPrefix {
			child.full = fullPrefix + name
		}
		if !differOnlyInID(name, lastAllowed) {
			if l.isIgnored(child.full) {
				continue
			}
			lastAllowed = name
		}
		switch {
		case isLink:
		case stale:
			child.info, child.err = l.tree.stat(child.path)
		default:
			child.info, child.err = within.describe(child.path, entry)
		}
		// One that is absent was deleted a moment ago.
		if !isAbsent(child.err) {
			items = append(items, l.identified(child))
		}
	}
	return items
}

func (w *walker) identified(i item) item {
	if !i.isLink {
		i.id = identify(w.tree, i.path, i.info)
	}
	return i
}
