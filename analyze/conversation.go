package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A strand is one thread's account of a conversation, with its indexes tied to the ledger.
type strand struct {
	*transcript.Thread
	source       *transcript.Transcript
	conversation *conversation
	// worked says that the strand's calls and tools count, and narrated that its turns do. One or
	// both are false where a better account of them exists.
	worked, narrated bool
	// billOnly marks a strand whose usage counts, while its tools may be another's too.
	billOnly bool

	// plans, entryOf, useOf and turnOf run parallel to Settings, Calls, Tools and Turns.
	plans   []plan
	entryOf []int32
	useOf   []int32
	turnOf  []*turn
}

// A conversation is a session's own thread of talk, or a subagent's.
type conversation struct {
	transcript.Conversation
	// strands has the best account first.
	strands []*strand
	// order is the place in family.conversations.
	order int

	start, end transcript.Time
	// delegated is true for a subagent, and for one that stands as a session for want of any parent.
	delegated  bool
	forked     bool
	forkedFrom string
	// incomplete says why the usage is a lower bound.
	incomplete string
	// hasUsage is true if any strand logs a call, its own or not.
	hasUsage bool
	// opening is the entry of the first call, or None where the conversation began with inherited context.
	opening int32
	// typedTokens is the part of the opening call's prompt that was the first message, or nil
	// where the source leaves that message out.
	typedTokens *int64

	session *session
	// parent is nil for a session.
	parent       *conversation
	spawn        *spawn
	depth        int
	subagentType string
	// turn is where a subagent's cost goes, unless it was given a later task.
	turn *turn
	// background marks a subagent that was started by work after the prompt had been answered.
	background bool
	// missing marks a subagent that left no usage, and covered that a client's total holds it.
	missing, covered bool
	// silent marks a conversation from which nothing has been heard for over a day.
	silent bool
}

// stated returns the first value that any of a conversation's strands gives for a field.
func stated[T comparable](c *conversation, field func(*strand) T) T {
	var zero T
	for _, s := range c.strands {
		if value := field(s); value != zero {
			return value
		}
	}
	return zero
}

// isReal is false where only sidecars speak of a conversation and nothing was billed in them.
func (c *conversation) isReal() bool {
	return slices.ContainsFunc(c.strands, func(s *strand) bool { return !s.Sidecar || len(s.Calls) > 0 })
}

// named returns the conversation of that name, adding it if no thread described it.
func (b *builder) named(name transcript.Conversation) *conversation {
	c := b.byName[name]
	if c == nil {
		c = &conversation{Conversation: name, order: len(b.conversations), opening: transcript.None}
		b.byName[name], b.conversations = c, append(b.conversations, c)
	}
	return c
}

// relative returns the conversation that c knows by id, or nil.
func (b *builder) relative(c *conversation, id string) *conversation {
	for _, s := range c.strands {
		if other := b.byName[transcript.Conversation{Agent: s.Agent, ID: id}]; id != "" && other != nil && other != c {
			return other
		}
	}
	return nil
}

// gatherConversations groups the family's threads and puts both in the order of ownership.
func (b *builder) gatherConversations() {
	b.joinSummaries()
	for _, m := range b.members {
		c := b.named(transcript.Conversation{Agent: m.thread.Agent, ID: m.thread.ID})
		m.conversation = c
		c.strands = append(c.strands, &strand{Thread: m.thread, source: m.source, conversation: c, worked: true, narrated: true})
	}
	for _, c := range b.conversations {
		slices.SortFunc(c.strands, compareStrands)
		c.describe()
	}
	b.orderConversations()
	b.mergeDriven()
}

// compareStrands puts the account to trust first. Its last steps only make the order the same on every run.
func compareStrands(a, b *strand) int {
	return cmp.Or(
		compareBools(a.Sidecar, b.Sidecar),
		compareBools(a.Log, b.Log),
		compareBools(a.Incomplete != "", b.Incomplete != ""),
		cmp.Compare(a.Start, b.Start),
		compareBools(a.source.Gone, b.source.Gone),
		cmp.Compare(len(b.Calls), len(a.Calls)),
		cmp.Compare(len(b.Arrivals), len(a.Arrivals)),
		cmp.Compare(b.End, a.End),
		compareBools(a.Texts.Pages() == 0, b.Texts.Pages() == 0),
		cmp.Compare(a.Stamp.User, b.Stamp.User),
		cmp.Compare(a.Stamp.Machine, b.Stamp.Machine),
		cmp.Compare(a.source.Path, b.source.Path),
		cmp.Compare(a.source.Part, b.source.Part),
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

// describe fills in what the strands say of the conversation as a whole.
func (c *conversation) describe() {
	best := c.strands[0]
	for _, s := range c.strands {
		c.delegated = c.delegated || s.Subagent
		c.forked = c.forked || s.Forked
		c.forkedFrom = cmp.Or(c.forkedFrom, s.ForkedFrom)
		c.subagentType = cmp.Or(c.subagentType, s.Type)
		if s.Sidecar && !best.Sidecar {
			continue
		}
		if c.start == 0 || s.Start != 0 && s.Start < c.start {
			c.start = s.Start
		}
		c.end = max(c.end, s.End)
		s.worked = s.worked && !slices.ContainsFunc(c.strands, s.isCutCopyOf)
		s.narrated = s.narrated && s.worked && (!s.Log || best.Log)
		if s.worked && s.Incomplete != "" && !slices.ContainsFunc(c.strands, s.isCompletedBy) {
			c.incomplete = cmp.Or(c.incomplete, s.Incomplete)
		}
	}
}

// isCompletedBy reports whether another account holds what a broken one lacks. A log may be of an
// earlier run, which the times of its calls show.
func (s *strand) isCompletedBy(other *strand) bool {
	switch {
	case other.Incomplete != "" || other.Sidecar && !s.Sidecar:
		return false
	case !other.Log:
		return len(other.Calls) > 0 || len(s.Calls) == 0
	}
	return len(s.Calls) > 0 && other.End >= s.End
}

// orderConversations decides who owns a shared key: a session before a subagent, an ancestor before
// its fork, and then the earliest. An unmarked copy begins with its original, and goes on for longer.
func (b *builder) orderConversations() {
	if len(b.conversations) == 1 {
		return
	}
	generations := make(map[*conversation]int, len(b.conversations))
	for _, c := range b.conversations {
		// The bound ends a cycle of forks.
		for up := c; up != nil && (up.forked || up.forkedFrom != "") && generations[c] < len(b.conversations); {
			generations[c]++
			up = b.relative(up, up.forkedFrom)
		}
	}
	slices.SortFunc(b.conversations, func(x, y *conversation) int {
		return cmp.Or(
			compareBools(x.delegated, y.delegated),
			cmp.Compare(generations[x], generations[y]),
			cmp.Compare(x.start, y.start),
			cmp.Compare(x.end, y.end),
			cmp.Compare(x.ID, y.ID),
			cmp.Compare(x.Agent, y.Agent),
		)
	})
	for i, c := range b.conversations {
		c.order = i
	}
}

// mergeDriven makes one conversation of a driver and the one that did its work. Of two drivers
// that name the same one, the original or else the older has it.
func (b *builder) mergeDriven() {
	var drivers []*conversation
	for _, c := range b.conversations {
		if c.drives().ID != "" {
			drivers = append(drivers, c)
		}
	}
	slices.SortStableFunc(drivers, func(x, y *conversation) int {
		return cmp.Or(compareBools(x.forked, y.forked), cmp.Compare(x.start, y.start))
	})
	for _, driver := range drivers {
		b.mergeInto(driver)
	}
}

// mergeInto gives a driver each conversation that it has named: its versions may name several.
func (b *builder) mergeInto(driver *conversation) {
	var found []*conversation
	// alone are the versions whose own figures must stand in for a conversation that is not found.
	var alone []*strand
	for _, s := range driver.strands {
		switch driven := b.byName[s.Drives]; {
		case s.Drives.ID == "":
		case driven == nil || !driven.isReal():
			alone = append(alone, s)
		case driven.Conversation == s.Drives && driven.drives().ID == "" && !slices.Contains(found, driven):
			found = append(found, driven)
		}
	}
	if len(found) == 0 {
		return
	}
	driver.incomplete = ""
	for _, s := range driver.strands {
		if s.worked = slices.Contains(alone, s); s.worked {
			s.billOnly, driver.incomplete = true, cmp.Or(driver.incomplete, s.Incomplete)
		}
	}
	slices.SortFunc(found, func(x, y *conversation) int { return cmp.Compare(x.order, y.order) })
	for _, driven := range found {
		for _, s := range driven.strands {
			s.conversation, s.narrated = driver, false
		}
		driver.strands = append(driver.strands, driven.strands...)
		driver.incomplete, driver.end = cmp.Or(driver.incomplete, driven.incomplete), max(driver.end, driven.end)
		b.byName[driven.Conversation], driven.strands = driver, nil
	}
}

func (c *conversation) drives() transcript.Conversation {
	return stated(c, func(s *strand) transcript.Conversation { return s.Drives })
}
