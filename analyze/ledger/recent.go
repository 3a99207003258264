package ledger

import (
	"iter"
	"slices"
	"sync"

	"github.com/convo/convo/parse/transcript"
)

// recentGroups keeps the families of the groups that were last used. It may be used from several goroutines.
type recentGroups struct {
	mu sync.Mutex
	// room is how many more calls may be kept. The latest group is kept even if it is larger.
	room int
	// kept has the least recently used first.
	kept []keptGroup
}

type keptGroup struct {
	outline  *transcript.Outline
	families []*Family
}

// size counts a group as some calls more than it has, so that many small groups do not make the list long.
func (k keptGroup) size() int { return k.outline.Calls + 100 }

// families returns those of the group that has an outline. It draws them from build unless they are kept.
func (r *recentGroups) families(outline *transcript.Outline, build iter.Seq[*Family]) []*Family {
	r.mu.Lock()
	at := r.indexOf(outline)
	group := keptGroup{outline: outline}
	if at >= 0 {
		group = r.kept[at]
	}
	r.mu.Unlock()
	if at < 0 {
		group.families = slices.Collect(build)
	}
	r.keep(group)
	return group.families
}

func (r *recentGroups) indexOf(outline *transcript.Outline) int {
	return slices.IndexFunc(r.kept, func(k keptGroup) bool { return k.outline == outline })
}

// keep makes a group the latest, and lets go of the oldest until the rest fit.
func (r *recentGroups) keep(group keptGroup) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at := r.indexOf(group.outline); at >= 0 {
		r.drop(at)
	}
	r.kept, r.room = append(r.kept, group), r.room-group.size()
	for r.room < 0 && len(r.kept) > 1 {
		r.drop(0)
	}
}

func (r *recentGroups) drop(at int) {
	r.room += r.kept[at].size()
	r.kept = slices.Delete(r.kept, at, at+1)
}
