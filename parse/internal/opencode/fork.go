package opencode

import "github.com/convo/convo/parse/transcript"

// copied tells a message that a fork took from its source. The copy has a new id and the old usage,
// and gives itself away only by being older than its session.
func (b *builder) copied(m *message) bool {
	return m.Created != 0 && m.Created < b.session.Created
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
