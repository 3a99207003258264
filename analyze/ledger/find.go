package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/parse/transcript"
)

// Latest is the name by which [Ledger.Find] gives the session that was last heard from.
const Latest = "last"

// mostListed is how many of the ids that a prefix fits are named in the error.
const mostListed = 20

// A Match is a session or subagent, with its family.
type Match struct {
	*Conversation
	Family *Family
}

// Find returns the session or subagent whose id has a prefix, or the latest session for [Latest]. Its
// Conversation is nil if there is none. It fails where the prefix fits several, and lists them.
func (l *Ledger) Find(prefix string) (Match, error) {
	var best []Match
	count, b := 0, newBuilder(&l.Options, l.spellings)
	for _, index := range l.candidates(prefix) {
		if prefix == Latest && count > 0 && l.groups[index].outline.Last < best[0].LastHeard() {
			break
		}
		for f := range l.familiesOf(index, b) {
			for _, c := range f.Conversations {
				if c.Session != nil && c.ID != "" && (prefix == Latest && c.Parent == nil || strings.HasPrefix(c.ID, prefix)) {
					best, count = append(best, Match{c, f}), count+1
				}
			}
			slices.SortFunc(best, func(x, y Match) int {
				return cmp.Or(compareBools(x.ID != prefix, y.ID != prefix), cmp.Compare(y.LastHeard(), x.LastHeard()), cmp.Compare(x.ID, y.ID))
			})
			best = slices.Delete(best, min(len(best), mostListed), len(best))
		}
	}
	switch {
	case count == 0:
		return Match{}, nil
	case count == 1 || prefix == Latest || best[0].ID == prefix:
		return best[0], nil
	}
	return Match{}, fmt.Errorf("%q is ambiguous, as %d ids begin with it:%s", prefix, count, l.describe(best, count))
}

// candidates lists the groups in which a prefix may fit an id, the most recent first.
func (l *Ledger) candidates(prefix string) []int {
	var indexes []int
	fits := func(c transcript.Conversation) bool { return prefix == Latest || strings.HasPrefix(c.ID, prefix) }
	for i := range l.groups {
		if slices.ContainsFunc(l.groups[i].outline.Conversations, fits) {
			indexes = append(indexes, i)
		}
	}
	slices.SortFunc(indexes, func(a, b int) int { return cmp.Compare(l.groups[b].outline.Last, l.groups[a].outline.Last) })
	return indexes
}

// describe gives each of the first matches a line.
func (l *Ledger) describe(first []Match, count int) string {
	var list strings.Builder
	for _, c := range first {
		kind, day := "session", ""
		if c.Parent != nil {
			kind = "subagent"
		}
		if c.Start != 0 {
			day = time.UnixMilli(int64(c.Start)).In(l.Options.Location).Format(time.DateOnly)
		}
		fmt.Fprintf(&list, "\n  %s  %s  %s  %s", c.ID, day, kind, c.Session.Project)
	}
	if count > len(first) {
		fmt.Fprintf(&list, "\n  and %d more", count-len(first))
	}
	return list.String()
}

// IDs lists the id of every session and subagent, in no order. It reads no family, so it has repeats,
// and the ids of conversations that a source only names.
func (l *Ledger) IDs() []string {
	count := 0
	for i := range l.groups {
		count += len(l.groups[i].outline.Conversations)
	}
	ids := make([]string, 0, count)
	for i := range l.groups {
		for _, c := range l.groups[i].outline.Conversations {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// Has reports whether any family passes a test. It reads none.
func (l *Ledger) Has(wanted Test) bool {
	return slices.ContainsFunc(l.groups, func(g group) bool { return wanted.accepts(&g) })
}
