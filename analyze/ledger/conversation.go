package ledger

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A Thread is one source's record of a conversation, with its indexes tied to the ledger. A conversation can
// have several, such as a transcript, a saved log and an export.
type Thread struct {
	*transcript.Thread
	Source       *transcript.Transcript
	Conversation *Conversation
	// CallsCount says that the thread's calls and tools count, and TurnsCount that its turns do. One or both
	// are false where another thread records them better.
	CallsCount, TurnsCount bool
	// billOnly marks a thread whose usage counts, but whose tool calls may repeat another thread's.
	billOnly   bool
	subscriber Subscriber

	// terms, EntryOf, UseOf and TurnOf run parallel to Settings, Calls, Tools and Turns.
	terms   []Terms
	EntryOf []int32
	UseOf   []int32
	TurnOf  []*Turn
}

// A Conversation is a session's own exchange with the model, or a subagent's.
type Conversation struct {
	transcript.Conversation
	// Threads has the most trustworthy first.
	Threads []*Thread
	// Order is the place in [Family.Conversations].
	Order int

	Start, End transcript.Time
	// Delegated is true for a subagent, even one that is listed as a session because no parent was found.
	Delegated  bool
	Forked     bool
	ForkedFrom string
	// Incomplete says why the usage is a lower bound.
	Incomplete string
	// hasUsage is true if any thread logs a call, its own or not.
	hasUsage bool
	// Opening is the entry of the first call, or None where the conversation began with inherited context.
	Opening int32
	// TypedTokens is the part of the opening call's prompt that was the first message, or nil
	// where the source leaves that message out.
	TypedTokens *int64

	Session *Session
	// Parent is nil for a session.
	Parent       *Conversation
	Spawn        *Spawn
	Depth        int
	SubagentType string
	// Turn is where a subagent's cost goes, unless it was given a later task.
	Turn *Turn
	// Background marks a subagent that was started by work after the prompt had been answered.
	Background bool
	// Missing marks a subagent that left no usage, and Covered that a client's total holds it.
	Missing, Covered bool
	// InSum marks such a subagent whose usage is on the bill all the same, inside a sum of its parent's.
	InSum bool
	// silent marks a conversation from which nothing has been heard for over a day.
	silent bool
	// commits are in order.
	commits []commit
}

// Name returns the agent and id by which sources know the conversation.
func (c *Conversation) Name() transcript.Conversation { return c.Conversation }

// FirstStated returns the first value that any of a conversation's threads gives for a field.
func FirstStated[T comparable](c *Conversation, field func(*Thread) T) T {
	var zero T
	for _, s := range c.Threads {
		if value := field(s); value != zero {
			return value
		}
	}
	return zero
}

// IsReal is false for a conversation that is known only from sidecar files, such as a list of titles, and
// has no calls there.
func (c *Conversation) IsReal() bool {
	return slices.ContainsFunc(c.Threads, func(s *Thread) bool { return !s.Sidecar || len(s.Calls) > 0 })
}

// named returns the conversation of that name, adding it if no thread described it.
func (b *builder) named(name transcript.Conversation) *Conversation {
	c := b.byName[name]
	if c == nil {
		c = &Conversation{Conversation: name, Order: len(b.Conversations), Opening: transcript.None}
		b.byName[name], b.Conversations = c, append(b.Conversations, c)
	}
	return c
}

// relative returns the conversation that c knows by id, or nil.
func (b *builder) relative(c *Conversation, id string) *Conversation {
	for _, s := range c.Threads {
		if other := b.byName[transcript.Conversation{Agent: s.Agent, ID: id}]; id != "" && other != nil && other != c {
			return other
		}
	}
	return nil
}

// gatherConversations groups the family's threads and puts both in the order of ownership.
func (b *builder) gatherConversations() {
	b.joinSummaries()
	subscribers := b.options.subscribersOf(b.members)
	for i, m := range b.members {
		c := b.named(transcript.Conversation{Agent: m.account.Agent, ID: m.account.ID})
		m.conversation = c
		c.Threads = append(c.Threads, &Thread{Thread: m.account, Source: m.source, Conversation: c, CallsCount: true, TurnsCount: true, subscriber: subscribers[i]})
	}
	for _, c := range b.Conversations {
		slices.SortFunc(c.Threads, compareThreads)
		c.describe()
	}
	b.orderConversations()
	b.mergeDriven()
}

// compareThreads puts the more trustworthy thread first. Its last steps only make the order the same on
// every run.
func compareThreads(a, b *Thread) int {
	return cmp.Or(
		compareBools(a.Sidecar, b.Sidecar),
		compareBools(a.Log, b.Log),
		compareBools(a.Incomplete != "", b.Incomplete != ""),
		cmp.Compare(a.Start, b.Start),
		compareBools(a.Source.Gone, b.Source.Gone),
		cmp.Compare(len(b.Calls), len(a.Calls)),
		cmp.Compare(len(b.Arrivals), len(a.Arrivals)),
		cmp.Compare(b.End, a.End),
		compareBools(a.Texts.Pages() == 0, b.Texts.Pages() == 0),
		cmp.Compare(a.Stamp.User, b.Stamp.User),
		cmp.Compare(a.Stamp.Machine, b.Stamp.Machine),
		cmp.Compare(a.Source.Path, b.Source.Path),
		cmp.Compare(a.Source.Part, b.Source.Part),
	)
}

// compareBools puts false first.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// describe fills in what the threads say of the conversation as a whole.
func (c *Conversation) describe() {
	best := c.Threads[0]
	for _, s := range c.Threads {
		c.Delegated = c.Delegated || s.Subagent
		c.Forked = c.Forked || s.Forked
		c.ForkedFrom = cmp.Or(c.ForkedFrom, s.ForkedFrom)
		c.SubagentType = cmp.Or(c.SubagentType, s.Type)
		if s.Sidecar && !best.Sidecar {
			continue
		}
		if c.Start == 0 || s.Start != 0 && s.Start < c.Start {
			c.Start = s.Start
		}
		c.End = max(c.End, s.End)
		s.CallsCount = s.CallsCount && !slices.ContainsFunc(c.Threads, s.isCutCopyOf)
		s.TurnsCount = s.TurnsCount && s.CallsCount && (!s.Log || best.Log)
		if s.CallsCount && s.Incomplete != "" && !slices.ContainsFunc(c.Threads, s.isCompletedBy) {
			c.Incomplete = cmp.Or(c.Incomplete, s.Incomplete)
		}
	}
}

// isCompletedBy reports whether another thread holds the usage that the incomplete s lacks. A saved log may
// be of an earlier run and so lack it too, which the times of its calls show.
func (s *Thread) isCompletedBy(other *Thread) bool {
	switch {
	case other.Incomplete != "" || other.Sidecar && !s.Sidecar:
		return false
	case !other.Log:
		return len(other.Calls) > 0 || len(s.Calls) == 0
	}
	return len(s.Calls) > 0 && other.End >= s.End
}

// orderConversations decides who owns a call that several conversations hold: a session before a subagent,
// an ancestor before its fork, and then the earliest. A copy that does not say it is one starts when its
// original does but ends later, so the earlier end wins too.
func (b *builder) orderConversations() {
	if len(b.Conversations) == 1 {
		return
	}
	generations := make(map[*Conversation]int, len(b.Conversations))
	for _, c := range b.Conversations {
		// The bound ends a cycle of forks.
		for up := c; up != nil && (up.Forked || up.ForkedFrom != "") && generations[c] < len(b.Conversations); {
			generations[c]++
			up = b.relative(up, up.ForkedFrom)
		}
	}
	slices.SortFunc(b.Conversations, func(x, y *Conversation) int {
		return cmp.Or(
			compareBools(x.Delegated, y.Delegated),
			cmp.Compare(generations[x], generations[y]),
			cmp.Compare(x.Start, y.Start),
			cmp.Compare(x.End, y.End),
			cmp.Compare(x.ID, y.ID),
			cmp.Compare(x.Agent, y.Agent),
		)
	})
	for i, c := range b.Conversations {
		c.Order = i
	}
}

// mergeDriven joins a driver, an agent that hands its work to another agent, with the conversation that did
// the work. If two drivers name the same conversation, it goes to the one that is no fork, or else to the
// older.
func (b *builder) mergeDriven() {
	var drivers []*Conversation
	for _, c := range b.Conversations {
		if c.drives().ID != "" {
			drivers = append(drivers, c)
		}
	}
	slices.SortStableFunc(drivers, func(x, y *Conversation) int {
		return cmp.Or(compareBools(x.Forked, y.Forked), cmp.Compare(x.Start, y.Start))
	})
	for _, driver := range drivers {
		b.mergeInto(driver)
	}
}

// mergeInto gives a driver each conversation that it drove. Its threads, which are versions of one file, may
// name different ones.
func (b *builder) mergeInto(driver *Conversation) {
	var found []*Conversation
	// alone are the threads whose conversation was not found, so that their own figures must be used.
	var alone []*Thread
	for _, s := range driver.Threads {
		switch driven := b.byName[s.Drives]; {
		case s.Drives.ID == "":
		case driven == nil || !driven.IsReal():
			alone = append(alone, s)
		case driven.Conversation == s.Drives && driven.drives().ID == "" && !slices.Contains(found, driven):
			found = append(found, driven)
		}
	}
	if len(found) == 0 {
		return
	}
	driver.Incomplete = ""
	for _, s := range driver.Threads {
		if s.CallsCount = slices.Contains(alone, s); s.CallsCount {
			s.billOnly, driver.Incomplete = true, cmp.Or(driver.Incomplete, s.Incomplete)
		}
	}
	slices.SortFunc(found, func(x, y *Conversation) int { return cmp.Compare(x.Order, y.Order) })
	for _, driven := range found {
		for _, s := range driven.Threads {
			s.Conversation, s.TurnsCount = driver, false
		}
		driver.Threads = append(driver.Threads, driven.Threads...)
		driver.Incomplete, driver.End = cmp.Or(driver.Incomplete, driven.Incomplete), max(driver.End, driven.End)
		b.byName[driven.Conversation], driven.Threads = driver, nil
	}
}

func (c *Conversation) drives() transcript.Conversation {
	return FirstStated(c, func(s *Thread) transcript.Conversation { return s.Drives })
}
