package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// find returns the session or subagent whose id has a prefix, the latest session for "last", or
// nil. It fails where the prefix fits several, and lists them.
func (l *Ledger) find(prefix string) (*family, *conversation, error) {
	type fit struct {
		*conversation
		family *family
	}
	var fits []fit
	for _, f := range l.families {
		for _, c := range f.conversations {
			if c.session != nil && c.ID != "" && (prefix == "last" && c.parent == nil || strings.HasPrefix(c.ID, prefix)) {
				fits = append(fits, fit{c, f})
			}
		}
	}
	slices.SortFunc(fits, func(a, b fit) int {
		return cmp.Or(compareBools(a.ID != prefix, b.ID != prefix), cmp.Compare(b.lastHeard(), a.lastHeard()), cmp.Compare(a.ID, b.ID))
	})
	switch {
	case len(fits) == 0:
		return nil, nil, nil
	case len(fits) == 1 || prefix == "last" || fits[0].ID == prefix:
		return fits[0].family, fits[0].conversation, nil
	}

	const mostListed = 20
	var list strings.Builder
	for _, c := range fits[:min(len(fits), mostListed)] {
		kind, day := "session", ""
		if c.parent != nil {
			kind = "subagent"
		}
		if c.start != 0 {
			day = time.UnixMilli(int64(c.start)).In(l.options.Location).Format(time.DateOnly)
		}
		fmt.Fprintf(&list, "\n  %s  %s  %s  %s", c.ID, day, kind, c.session.project)
	}
	if len(fits) > mostListed {
		fmt.Fprintf(&list, "\n  and %d more", len(fits)-mostListed)
	}
	return nil, nil, fmt.Errorf("%q is ambiguous, as %d ids begin with it:%s", prefix, len(fits), list.String())
}
