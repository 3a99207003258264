package view

import (
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/convo/convo/report"
)

// shortestID is the length at which ids are shown unless that is ambiguous.
const shortestID = 8

// IDs shortens the ids of sessions and subagents for people, to prefixes that --session and show
// take. The zero IDs leaves them whole.
type IDs struct{ sorted func() []string }

// NewIDs returns IDs that keep all the ids of list distinct. list is called only if an id is shortened,
// and gives its result away.
func NewIDs(list func() []string) IDs {
	return IDs{sync.OnceValue(func() []string {
		all := list()
		slices.Sort(all)
		return slices.Compact(all)
	})}
}

// Short returns a prefix that no other id has.
func (ids IDs) Short(id string) string {
	if ids.sorted == nil {
		return id
	}
	all, length := ids.sorted(), shortestID
	at, _ := slices.BinarySearch(all, id)
	for _, other := range all[max(at-1, 0):min(at+2, len(all))] {
		for other != id && length < len(id) && length <= len(other) && other[:length] == id[:length] {
			length++
		}
	}
	for length < len(id) && !utf8.RuneStart(id[length]) {
		length++
	}
	return id[:min(length, len(id))]
}

// Cell returns an id that programs read whole.
func (ids IDs) Cell(id string) report.Cell { return report.Code(id).Shown(ids.Short(id)) }

// ShownIDs does not shorten ids for JSON or CSV, which print them whole. That saves time on a long list.
func (r *Request) ShownIDs() IDs {
	if r.ForPeople() {
		return r.IDs
	}
	return IDs{}
}
