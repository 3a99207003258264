package reconcile

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// DropRedundant returns the changes that drop the gone threads which add nothing to the others. So a
// file that is moved, packed or rewritten again and again leaves nothing behind.
func (f Family) DropRedundant() (changes []index.Change) {
	// redundant has, for each such thread, the entries that hold its facts.
	redundant := make(map[*transcript.Thread][]*index.Entry)
	shrinks := make(map[*index.Entry]bool)
	for _, versions := range f.versionsByRole() {
		if !versions[len(versions)-1].entry.Gone {
			continue
		}
		var kept factSet
		for _, v := range versions {
			superseded := f.HasOlderParser(v.entry) && !f.HasOlderParser(versions[0].entry)
			if v.entry.Gone && (superseded && kept.coversBill(v) || kept.covers(v)) {
				redundant[v.thread], shrinks[v.entry] = kept.entries, true
			} else {
				kept.add(v)
			}
		}
	}
	for _, e := range f.Entries {
		if !shrinks[e] {
			continue
		}
		var threads []*transcript.Thread
		var needs []*index.Entry
		for _, thread := range e.Transcript.Threads {
			if holders, is := redundant[thread]; is {
				needs = append(needs, holders...)
			} else {
				threads = append(threads, thread)
			}
		}
		// An entry that shrinks is replaced, but keeps every thread that made another redundant.
		needs = slices.DeleteFunc(needs, func(other *index.Entry) bool { return shrinks[other] })
		changes = append(changes, Retire(e, threads, needs...))
	}
	return changes
}

// versionsByRole lists the threads of each role: live ones first, and then the fullest.
func (f Family) versionsByRole() map[role][]version {
	roles := make(map[role][]version)
	for _, e := range f.Entries {
		for _, thread := range e.Transcript.Threads {
			roles[roleOf(e, thread)] = append(roles[roleOf(e, thread)], version{e, thread})
		}
	}
	for _, versions := range roles {
		slices.SortFunc(versions, compareVersions)
	}
	return roles
}

func compareVersions(a, b version) int {
	switch {
	case a.entry.Gone == b.entry.Gone:
		return cmp.Or(cmp.Compare(len(b.thread.Calls), len(a.thread.Calls)), cmp.Compare(b.entry.Stat.Modified, a.entry.Stat.Modified))
	case a.entry.Gone:
		return 1
	}
	return -1
}
