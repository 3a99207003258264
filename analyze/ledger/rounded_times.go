package ledger

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A call without an id is known by its minute, model and usage. One spreadsheet saves 16:06:59.7 as
// 16:06:59 and another as 16:07:00, so no key can be the same in all three files. This file finds such
// copies on both sides of a minute's end, and gives them one key.

// A minuteCall is a call that is [transcript.KeyedByMinute], with every thread that has its key.
type minuteCall struct {
	*transcript.Call
	group   transcript.Key
	holders []*transcript.Thread
	user    string
	// rounded is true if some holder gives its time in whole seconds.
	rounded bool
}

// matchRoundedTimes gives a copy in the later minute the key of the one in the earlier minute.
func (b *builder) matchRoundedTimes() {
	if len(b.members) < 2 {
		return
	}
	var earlierKeys map[transcript.Key]transcript.Key
	for _, group := range b.minuteCalls() {
		for _, early := range group {
			if !early.Time.EndsMinute() {
				continue
			}
			at := slices.IndexFunc(group, func(late *minuteCall) bool { return early.isCopyOf(late) && earlierKeys[late.Key].IsZero() })
			if at < 0 {
				continue
			}
			if earlierKeys == nil {
				earlierKeys = map[transcript.Key]transcript.Key{}
			}
			earlierKeys[group[at].Key] = early.Key
		}
	}
	for i := 0; i < len(b.members) && earlierKeys != nil; i++ {
		b.members[i].account = withKeys(b.members[i].account, earlierKeys)
	}
}

// minuteCalls groups the family's calls that are keyed by minute by their rounding key, each group in order of time.
func (b *builder) minuteCalls() (groups map[transcript.Key][]*minuteCall) {
	var byKey map[transcript.Key]*minuteCall
	for _, m := range b.members {
		for i := range m.account.Calls {
			t, call := m.account, &m.account.Calls[i]
			if call.Flags&transcript.KeyedByMinute == 0 {
				continue
			}
			if groups == nil {
				groups, byKey = map[transcript.Key][]*minuteCall{}, map[transcript.Key]*minuteCall{}
			}
			c := byKey[call.Key]
			if c == nil {
				c = &minuteCall{}
				byKey[call.Key] = c
			}
			// The latest time is the nearest to the end of the minute, which a file with only minutes has lost.
			if c.Call == nil || call.Time > c.Time {
				c.Call, c.group = call, t.RoundingKey(call)
			}
			c.holders, c.user, c.rounded = append(c.holders, t), max(c.user, t.Stamp.User), c.rounded || call.Time%1000 == 0
		}
	}
	for _, c := range byKey {
		groups[c.group] = append(groups[c.group], c)
	}
	for _, group := range groups {
		slices.SortFunc(group, func(x, y *minuteCall) int {
			return cmp.Or(cmp.Compare(x.Time, y.Time), cmp.Compare(x.Key.Hi, y.Key.Hi))
		})
	}
	return groups
}

// isCopyOf reports whether a call at the end of a minute is the same as one of its group in the next.
// A thread that has both shows that they are two.
func (c *minuteCall) isCopyOf(late *minuteCall) bool {
	return !late.Time.EndsMinute() && c.Usage == late.Usage && (c.rounded || late.rounded) &&
		(c.user == late.user || c.user == "" || late.user == "") &&
		!slices.ContainsFunc(c.holders, func(t *transcript.Thread) bool { return slices.Contains(late.holders, t) })
}

// withKeys returns a copy of a thread in which some calls and turns have other keys.
func withKeys(t *transcript.Thread, keys map[transcript.Key]transcript.Key) *transcript.Thread {
	replace := func(key *transcript.Key) {
		if other, found := keys[*key]; found {
			*key = other
		}
	}
	t = new(*t)
	t.Calls, t.Turns = slices.Clone(t.Calls), slices.Clone(t.Turns)
	for i := range t.Calls {
		replace(&t.Calls[i].Key)
	}
	for i := range t.Turns {
		replace(&t.Turns[i].Key)
	}
	return t
}
