package hits

import (
	"sync"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A match is all that is kept of a message that holds what is searched for.
type match struct {
	kind    transcript.MessageKind
	time    transcript.Time
	snippet string
	// turn and call are the keys of the thread's turn and of the call that it belongs to. Either may be zero.
	turn, call transcript.Key
}

type threadName struct {
	path, part, id string
	log            bool
}

// foundByThread has an entry, perhaps empty, for each thread whose whole texts were searched.
type foundByThread struct {
	mu      sync.Mutex
	matches map[threadName][]match
}

// Take keeps the matches of a source that was read with [Search.Snippet] in place of each message's
// text. It may be called by several goroutines at once, before [Find].
func (search *Search) Take(source *transcript.Transcript) {
	found := &search.found
	found.mu.Lock()
	defer found.mu.Unlock()
	if found.matches == nil {
		found.matches = map[threadName][]match{}
	}
	for _, t := range source.Threads {
		if name := (threadName{source.Path, source.Part, t.ID, t.Log}); len(t.Messages) > 0 && !t.Sidecar {
			found.matches[name] = append(found.matches[name], search.matchesOf(t)...)
		}
	}
}

// matchesIn returns the matches in a thread's whole texts, or false if those were not read.
func (search *Search) matchesIn(s *ledger.Thread) (matches []match, whole bool) {
	if len(s.Messages) > 0 {
		return search.matchesOf(s.Thread), true
	}
	matches, whole = search.found.matches[threadName{s.Source.Path, s.Source.Part, s.ID, s.Log}]
	return matches, whole && !s.Source.Gone
}

// matchesOf returns the messages that have a snippet. Of those in one turn it keeps two at most: the
// first, and the last because a fork's own work can follow what it copied.
func (search *Search) matchesOf(t *transcript.Thread) (matches []match) {
	for i := range t.Messages {
		m := &t.Messages[i]
		if m.Text == "" || !search.Kinds.Has(m.Kind) || m.Tool != transcript.None && t.Tools[m.Tool].Flags&transcript.Inherited != 0 {
			continue
		}
		next, call := match{kind: m.Kind, time: m.Time, snippet: m.Text}, m.Call
		if m.Tool != transcript.None {
			call = t.Tools[m.Tool].Call
		}
		if call != transcript.None {
			next.call = t.Calls[call].Key
		}
		if m.Turn != transcript.None {
			next.turn = t.Turns[m.Turn].Key
		}
		// Without a prompt, as in a saved log, two messages may lie in different turns of the session.
		if n := len(matches); n >= 2 && !next.turn.IsZero() && matches[n-2].turn == next.turn && matches[n-1].turn == next.turn {
			matches = matches[:n-1]
		}
		matches = append(matches, next)
	}
	return matches
}
