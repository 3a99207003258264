package ledger

import (
	"fmt"
	"hash/fnv"
	"io"
	"slices"
	"time"

	"github.com/convo/convo/parse/transcript"
)

// A Memo keeps some bytes from one run to the next. It may lose them at any time.
type Memo struct {
	// Basis differs whenever the program does, or any of the [Options] but the time and its zone.
	Basis uint64
	Load  func() []byte
	Store func([]byte)
}

// Settled returns the number of calls in each stored family that has been silent for so long that
// the present time no longer changes its figures. The keys are revisions.
func (l *Ledger) Settled() map[uint64]int {
	settled := map[uint64]int{}
	for i := range l.groups {
		if g := &l.groups[i]; g.revision != 0 && g.outline.Calls > 0 && l.Options.Now-g.outline.Last > longestSilence {
			settled[g.revision] = g.outline.Calls
		}
	}
	return settled
}

// Part returns a ledger whose walks visit only the families with the chosen revisions. What is worked
// out across families, such as the names of projects, stays that of the whole.
func (l *Ledger) Part(chosen func(revision uint64) bool) *Ledger {
	part := *l
	part.groups = slices.Clone(l.groups)
	for i := range part.groups {
		part.groups[i].leftOut = !chosen(part.groups[i].revision)
	}
	return &part
}

// Basis returns a hash of all that a settled family's figures rest on, apart from its own sources.
func (l *Ledger) Basis() uint64 {
	hash := fnv.New64a()
	fmt.Fprintln(hash, l.Options.Memo.Basis)
	l.describeZone(hash)
	onWindows := func(g group) bool {
		return slices.ContainsFunc(g.outline.Projects, func(s transcript.Spelling) bool { return s.Typed })
	}
	if slices.ContainsFunc(l.groups, onWindows) {
		fmt.Fprintln(hash, l.spellings())
	}
	return hash.Sum64()
}

// describeZone writes each offset that the zone has had since the first record. Its name says too
// little, as the system's is always "Local".
func (l *Ledger) describeZone(w io.Writer) {
	for at := time.UnixMilli(int64(l.Begins())).In(l.Options.Location); !at.IsZero() && at.UnixMilli() <= int64(l.Options.Now); {
		_, offset := at.Zone()
		fmt.Fprintln(w, at.Unix(), offset)
		_, at = at.ZoneBounds()
	}
}
