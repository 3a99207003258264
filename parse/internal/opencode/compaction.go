package opencode

import "github.com/convo/convo/parse/transcript"

// compaction adds the call that wrote a summary and, if it succeeded, the compaction itself.
func (b *builder) compaction(m *message) {
	b.errors(m)
	call := b.call(m, transcript.PurposeCompaction)
	if turn := b.turn(); turn != nil {
		turn.Extend(m.Created, false)
		turn.Extend(m.Completed, true)
	}
	if m.Outcome != transcript.OutcomeCompleted {
		return
	}
	t := b.thread
	request := b.requestFor(m)
	t.Compactions = append(t.Compactions, transcript.Compaction{
		Key:     b.compactionKey(m),
		Time:    request.Created,
		At:      t.Here(),
		Keep:    b.kept(m),
		Before:  b.sizeBefore(m),
		Turn:    b.turnIndex(),
		Trigger: request.Trigger,
		Place:   m.Place,
	})
	b.context = 0
	b.arrive(transcript.PartSummary, transcript.None, m.replyBytes())
	for i := range m.Items {
		if it := &m.Items[i]; it.Kind == itemText {
			b.show(m.step(transcript.MessageCompaction, it, call))
		}
	}
}

// compactionKey takes the request's id, as 2.x does for its copy of a 1.x compaction, even while the
// request's files are yet to come. A summary that answers a prompt has no request.
func (b *builder) compactionKey(m *message) transcript.Key {
	key, turn := keyOf(m.Request), b.turn()
	if m.Request == "" || turn != nil && turn.Key == key {
		return keyOf(m.ID.Value)
	}
	return key
}

// sizeBefore returns the tokens of the last answer, by which 1.x measures the context. Its call for
// a summary sends an abridged conversation, so that call's size would say too little.
func (b *builder) sizeBefore(compaction *message) int64 {
	if compaction.Request == "" {
		return 0
	}
	return b.context
}

// requestFor returns the message that says why a compaction was done and what it keeps.
func (b *builder) requestFor(compaction *message) *message {
	if b.request != nil && b.request.ID.Value == compaction.Request {
		return b.request
	}
	return compaction
}

// kept returns the point from which messages survive a compaction.
func (b *builder) kept(compaction *message) transcript.Mark {
	if start, ok := b.starts[keyOf(b.requestFor(compaction).From)]; ok {
		return start
	}
	return b.thread.Here()
}
