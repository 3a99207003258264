package ledger

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// projectSpellings gives each project on Windows one spelling. A folder there can be entered as
// "Shop" or as "shop", and the transcript has whichever was typed. The keys are in lower case.
type projectSpellings map[string]transcript.Spelling

func (l *Ledger) learnSpellings() projectSpellings {
	known := projectSpellings{}
	for i := range l.groups {
		known.learn(l.groups[i].outline.Projects)
	}
	return known
}

// learn keeps the best spelling of each project: an exact one, and then the earliest.
func (known projectSpellings) learn(spellings []transcript.Spelling) {
	for _, next := range spellings {
		key := strings.ToLower(next.Name)
		best, found := known[key]
		if !found || cmp.Or(compareBools(next.Typed, best.Typed), cmp.Compare(next.Since, best.Since), cmp.Compare(next.Name, best.Name)) < 0 {
			known[key] = next
		}
	}
}

// projectOf names a thread's project as reports show it, by the user's own name for it if there is one.
func (b *builder) projectOf(t *Thread) string {
	name, renames := t.Project(), b.options.Projects
	if name == "" || !t.OnWindows() {
		return cmp.Or(renames[name], name)
	}
	usual := cmp.Or(b.spellings()[strings.ToLower(name)].Name, name)
	return cmp.Or(renames[name], renames[usual], usual)
}
