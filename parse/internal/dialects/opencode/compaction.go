package opencode

import "github.com/convo/convo/parse/transcript"

// compaction adds the call that wrote a summary and, if it succeeded, the compaction itself.
func (a *assembler) compaction(m *message) {
	a.errors(m)
	call := a.call(m, transcript.PurposeCompaction)
	a.Extend(m.Created, false)
	a.Extend(m.Completed, true)
	if m.Outcome != transcript.OutcomeCompleted {
		return
	}
	request := a.requestFor(m)
	a.AddCompaction(transcript.Compaction{
		Key:     a.compactionKey(m),
		Time:    request.Created,
		Keep:    a.kept(m),
		Before:  a.sizeBefore(m),
		Trigger: request.Trigger,
		Place:   m.Place,
	})
	a.context = 0
	a.Arrive(transcript.PartSummary, "", m.replyBytes(), 0)
	for i := range m.Items {
		if it := &m.Items[i]; it.Kind == itemText {
			a.show(m.step(transcript.MessageCompaction, it, call))
		}
	}
}

// compactionKey takes the request's id, as 2.x does for its copy of a 1.x compaction, even while the
// request's files are yet to come. A summary that answers a prompt has no request.
func (a *assembler) compactionKey(m *message) transcript.Key {
	key, turn := keyOf(m.Request), a.Turn()
	if m.Request == "" || turn != nil && turn.Key == key {
		return keyOf(m.ID.Value)
	}
	return key
}

// sizeBefore returns the tokens of the last answer, by which 1.x measures the context. Its call for
// a summary sends an abridged conversation, so that call's size would say too little.
func (a *assembler) sizeBefore(compaction *message) int64 {
	if compaction.Request == "" {
		return 0
	}
	return a.context
}

// requestFor returns the message that says why a compaction was done and what it keeps.
func (a *assembler) requestFor(compaction *message) *message {
	if a.request != nil && a.request.ID.Value == compaction.Request {
		return a.request
	}
	return compaction
}

// kept returns the point from which messages survive a compaction.
func (a *assembler) kept(compaction *message) transcript.Mark {
	if start, ok := a.starts[keyOf(a.requestFor(compaction).From)]; ok {
		return start
	}
	return a.Here()
}
