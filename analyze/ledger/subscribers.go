package ledger

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A Subscriber is one login to one agent, and has usage limits of its own.
type Subscriber struct {
	// User is that of an export. It is empty for whatever was read from a transcript too.
	User    string
	Account string
	Agent   string
}

// accountOf returns the account that a thread was exported with, or else that of its folder.
func (o *Options) accountOf(m *member) string {
	if m.thread.Stamp.Account != "" || o.AccountOf == nil {
		return m.thread.Stamp.Account
	}
	return o.AccountOf(m.source.Path)
}

// Account returns the account that paid for an entry, or "". A saved log takes that of its transcript.
func (e *Entry) Account() string { return e.Terms.Thread.Subscriber().Account }

// Subscriber returns whose limits the thread's calls count against.
func (s *Thread) Subscriber() Subscriber { return s.subscriber }

// subscribersOf returns the subscriber of each member. Copies of a conversation agree on the user, so
// that a session and an export of it do not stand for two people.
func (o *Options) subscribersOf(members []*member) []Subscriber {
	subscribers, plain := make([]Subscriber, len(members)), true
	for i, m := range members {
		subscribers[i] = Subscriber{User: m.thread.Stamp.User, Account: o.accountOf(m), Agent: m.thread.Agent}
		plain = plain && subscribers[i].User == subscribers[0].User && subscribers[i].Account == subscribers[0].Account
	}
	if plain {
		return subscribers
	}
	nameOf := func(i int) transcript.Conversation {
		return transcript.Conversation{Agent: members[i].thread.Agent, ID: members[i].thread.ID}
	}
	agreed := map[transcript.Conversation]Subscriber{}
	for i, s := range subscribers {
		if other, met := agreed[nameOf(i)]; met {
			s.User, s.Account = min(s.User, other.User), max(s.Account, other.Account)
		}
		agreed[nameOf(i)] = s
	}
	for i := range subscribers {
		s, all := &subscribers[i], agreed[nameOf(i)]
		s.User, s.Account = all.User, cmp.Or(s.Account, all.Account)
	}
	return subscribers
}

// Readings are what one thread logged of its subscriber's meters.
type Readings struct {
	Subscriber
	Limits []transcript.Limit
}

// Readings returns those of the wanted families. It prices nothing, and so is much quicker than a walk.
func (l *Ledger) Readings(wanted Test) []Readings {
	var metered []*group
	for i := range l.groups {
		if g := &l.groups[i]; g.outline.Metered && wanted.accepts(g) {
			metered = append(metered, g)
		}
	}
	found := make([][]Readings, len(metered))
	inParallel(len(metered), func() func(int) {
		return func(task int) { found[task] = l.readingsOf(metered[task]) }
	})
	return slices.Concat(found...)
}

func (l *Ledger) readingsOf(g *group) (readings []Readings) {
	var members []*member
	if g.built != nil {
		members = g.built.members
	} else {
		members = membersOf(g.read())
	}
	for i, subscriber := range l.Options.subscribersOf(members) {
		if limits := members[i].thread.Limits; len(limits) > 0 {
			readings = append(readings, Readings{subscriber, limits})
		}
	}
	return readings
}
