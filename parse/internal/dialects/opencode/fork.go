package opencode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// copied tells a message that a fork took from its source. The copy has a new id and the old usage,
// and gives itself away only by being older than its session.
func (a *assembler) copied(m *message) bool {
	return m.Created != 0 && m.Created < a.session.Created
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
func (a *assembler) inherit(m *message) {
	a.Forked = true
	// Only 2.x names a fork's source, and only 1.x counts the copies in the running total.
	if a.session.ForkedFrom == "" {
		a.explained.add(&m.Bill)
	}
	// Where the source is at hand, its own measured context is carried on.
	if a.Base.Thread != "" {
		return
	}
	switch m.Role {
	case roleInput:
		a.send(m)
	case roleAssistant:
		a.Arrive(transcript.PartReplies, "", m.replyBytes(), 0)
		for i := range m.Items {
			if use := m.Items[i].Tool; use != nil {
				index := a.addTool(use, toolKey(m.ID.Value, i), transcript.None)
				a.Tools[index].Flags |= transcript.Inherited
			}
		}
	case roleCompactionRequest:
		a.request = m
	case roleCompaction:
		if m.Outcome == transcript.OutcomeCompleted {
			a.inheritSummary(m)
		}
	}
}

// inheritSummary drops what a copied compaction replaced: the fork never sent it.
func (a *assembler) inheritSummary(m *message) {
	// Copies come before the fork's own work, so nothing else points at these arrivals yet.
	if dropped := a.kept(m).Arrivals; len(a.Calls)+len(a.Turns)+len(a.Compactions)+len(a.Rewinds) == 0 {
		a.Arrivals = a.Arrivals[dropped:]
		starts := make(map[transcript.Key]transcript.Mark)
		for key, start := range a.starts {
			if start.Arrivals >= dropped {
				starts[key] = transcript.Mark{Arrivals: start.Arrivals - dropped}
			}
		}
		a.starts = starts
	}
	a.Arrive(transcript.PartSummary, "", m.replyBytes(), 0)
}
