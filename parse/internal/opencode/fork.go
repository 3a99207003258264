package opencode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// copied tells a message that a fork took from its source. The copy has a new id and the old usage,
// and gives itself away only by being older than its session.
func (b *builder) copied(m *message) bool {
	return m.Created != 0 && m.Created < b.session.Created
}

// createdByID works out when a fork began from its id and its messages, which are in order of time.
// It returns 0 for a session that is older than all of them.
func createdByID(id string, messages []*message) transcript.Time {
	const mask, day = 1<<36 - 1, 24 * 60 * 60 * 1000
	dated := slices.IndexFunc(messages, func(m *message) bool { return m.Created != 0 })
	inverted, ok := clockIn(id)
	if dated < 0 || !ok {
		return 0
	}
	first, last := messages[dated], messages[len(messages)-1]
	wait := (^inverted - first.Created) & mask
	created := first.Created + wait
	// A fork with no message of its own is younger than them all, but its copies got their ids just
	// after it did. Where the wait is nearly a whole round of the clock, the session came first.
	minted, ok := clockIn(first.ID.Value)
	if created <= last.Created || ok && (minted-created)&mask < day && wait < mask-day {
		return created
	}
	return 0
}

// clockIn returns the low 36 bits of the time at which an id was made. A session's are inverted.
func clockIn(id string) (transcript.Time, bool) {
	const digits = 9
	_, id, _ = strings.Cut(id, "_")
	bits, err := strconv.ParseUint(id[:min(digits, len(id))], 16, 36)
	return transcript.Time(bits), err == nil && len(id) >= digits
}

// inherit adds a copied message as context that the fork goes on sending. It was billed elsewhere,
// so it is no turn, call or compaction.
func (b *builder) inherit(m *message) {
	t := b.thread
	t.Forked = true
	// Only 2.x names a fork's source, and only 1.x counts the copies in the running total.
	if b.session.ForkedFrom == "" {
		b.explained.add(&m.Bill)
	}
	// Where the source is at hand, its own measured context is carried on.
	if t.Base.Thread != "" {
		return
	}
	switch m.Role {
	case roleInput:
		b.send(m)
	case roleAssistant:
		b.arrive(transcript.PartReplies, transcript.None, m.replyBytes())
		for i := range m.Items {
			if use := m.Items[i].Tool; use != nil {
				index := b.addTool(use, toolKey(m.ID.Value, i), transcript.None)
				t.Tools[index].Flags |= transcript.Inherited
			}
		}
	case roleCompactionRequest:
		b.request = m
	case roleCompaction:
		if m.Outcome == transcript.OutcomeCompleted {
			b.inheritSummary(m)
		}
	}
}

// inheritSummary drops what a copied compaction replaced: the fork never sent it.
func (b *builder) inheritSummary(m *message) {
	t := b.thread
	// Copies come before the fork's own work, so nothing else points at these arrivals yet.
	if dropped := b.kept(m).Arrivals; len(t.Calls)+len(t.Turns)+len(t.Compactions)+len(t.Rewinds) == 0 {
		t.Arrivals = t.Arrivals[dropped:]
		starts := make(map[transcript.Key]transcript.Mark)
		for key, start := range b.starts {
			if start.Arrivals >= dropped {
				starts[key] = transcript.Mark{Arrivals: start.Arrivals - dropped}
			}
		}
		b.starts = starts
	}
	b.arrive(transcript.PartSummary, transcript.None, m.replyBytes())
}
