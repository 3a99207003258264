package analyze

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// projectSpellings gives each project on Windows one spelling. A folder there can be entered as
// "Shop" or as "shop", and the transcript has whichever was typed. The keys are in lower case.
type projectSpellings map[string]spelling

type spelling struct {
	name string
	// typed is true for a name taken from a Windows path, whose letter case may not be the folder's.
	typed bool
	since transcript.Time
}

// learn takes a thread's spelling if it is the best so far: an exact one, and then the earliest.
func (known projectSpellings) learn(t *transcript.Thread) {
	next := spelling{name: t.Project(), typed: t.Repository == "" && t.OnWindows(), since: t.Start}
	key := strings.ToLower(next.name)
	best, found := known[key]
	if !found || best.typed && !next.typed ||
		best.typed == next.typed && cmp.Or(cmp.Compare(next.since, best.since), cmp.Compare(next.name, best.name)) < 0 {
		known[key] = next
	}
}

// projectOf names a thread's project as reports show it. renames are the user's own names.
func (known projectSpellings) projectOf(t *transcript.Thread, renames map[string]string) string {
	name := t.Project()
	if name == "" || !t.OnWindows() {
		return cmp.Or(renames[name], name)
	}
	usual := cmp.Or(known[strings.ToLower(name)].name, name)
	return cmp.Or(renames[name], renames[usual], usual)
}
