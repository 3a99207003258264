package history

import (
	"slices"
	"time"

	"github.com/convo/convo/parse/internal/index"
)

// postponeFor is how long the growth of a huge entry is kept in memory alone.
const postponeFor = 10 * time.Second

// postponed holds back the changes that replace one huge entry with another, so that a watch stores
// many appends as one. If it is killed meanwhile, the next run reads them from the file.
type postponed struct {
	// from is the size of the smallest change to hold back. Zero means none.
	from int
	// stored maps each entry that is held back to the one that the history has in its place.
	stored map[*index.Entry]*index.Entry
	due    time.Time
}

// PostponeFrom has the saver hold back the growth of entries whose [index.Change.Size] is at least size.
func (s *Saver) PostponeFrom(size int) {
	s.postponed = postponed{from: size, stored: make(map[*index.Entry]*index.Entry)}
}

// PostponedPaths lists the sources whose growth is held back.
func (s *Saver) PostponedPaths() (paths []string) {
	for e := range s.postponed.stored {
		paths = append(paths, e.Path)
	}
	return paths
}

// FlushDue stores the changes that have been held back for long enough, and reports whether that went wrong.
func (s *Saver) FlushDue() (failed bool) {
	if len(s.postponed.stored) == 0 || time.Now().Before(s.postponed.due) {
		return false
	}
	s.FlushAll()
	return s.behind || len(s.warnings) > 0
}

// admit returns what is to be written now, given one more change.
func (p *postponed) admit(change index.Change) (now []index.Change) {
	if p.from == 0 {
		return []index.Change{change}
	}
	if len(p.stored) == 0 {
		p.due = time.Now().Add(postponeFor)
	}
	for _, e := range change.Needs {
		if p.stored[e] != nil {
			now = append(now, p.take(e))
		}
	}
	change.Drop = slices.Clone(change.Drop)
	for i, e := range change.Drop {
		if p.stored[e] != nil {
			change.Drop[i] = p.take(e).Drop[0]
		}
	}
	if !isSuccession(change) || change.Size() < p.from {
		return append(now, change)
	}
	p.stored[change.Add[0]] = change.Drop[0]
	return now
}

// isSuccession reports whether a change only puts a newer reading of a file in the place of a stored one.
func isSuccession(c index.Change) bool {
	return len(c.Add) == 1 && len(c.Drop) == 1 && len(c.Needs)+len(c.Forget)+len(c.Notes) == 0 &&
		c.Drop[0].Stored() && c.Add[0].Offset > 0
}

func (p *postponed) take(e *index.Entry) index.Change {
	change := index.Change{Drop: []*index.Entry{p.stored[e]}, Add: []*index.Entry{e}}
	delete(p.stored, e)
	return change
}

func (p *postponed) takeAll() (changes []index.Change) {
	for e := range p.stored {
		changes = append(changes, p.take(e))
	}
	return changes
}
