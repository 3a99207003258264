// Package hits gives the matches of a search to the turns that own them, so that each has its cost.
//
// The ledger holds only excerpts, so a search takes three steps. [EachSource] names the sources in view.
// The caller parses them again, keeping a snippet in place of each text, and gives them to
// [Search.Take]. [Find] then places each match by its key. Without a history, the load itself does the
// matching.
//
// A file's raw bytes are never searched before parsing: JSON escapes, compression, UTF-16, databases
// and replies logged in pieces would each hide a match.
package hits

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A Hit is a turn that holds what was searched for. Its Spend is the turn's.
type Hit struct {
	analyze.Turn
	// Kind is that of the message that matched. Subagent is the id of the subagent that has it, if one does.
	Kind              transcript.MessageKind
	Subagent, Snippet string
	// FromExcerpt says that it was found in an excerpt, since the whole text is not to be had.
	FromExcerpt bool
}

// Hits are the turns that a search found, most expensive first.
type Hits struct {
	analyze.Rows[Hit]
	// Spend is that of them all, listed or not.
	Spend analyze.Spend
	// Searched counts the turns that were searched, and Excerpted those of them that have only excerpts, in whole or in part.
	Searched, Excerpted int
}

// A Search says what to look for, and holds what was found in the whole texts.
type Search struct {
	// Kinds are those of the messages to look in.
	Kinds transcript.MessageKinds
	// Snippet returns the part of a message that matches, or "" if none does.
	Snippet func(transcript.Message) string
	// NoText leaves the hits without snippet, prompt and reply.
	NoText bool

	found foundByThread
}

// EachSource calls visit for the sources that may hold text of the turns in view, and that are not
// gone. It may do so more than once for a source, and on several goroutines at once.
func EachSource(v *analyze.View, visit func(path, part string)) {
	analyze.Sum(v, func() sourceVisitor { return visit })
}

type sourceVisitor func(path, part string)

func (visit sourceVisitor) Add(p *analyze.Picked) {
	for _, s := range searchedThreads(p) {
		if !s.Source.Gone {
			visit(s.Source.Path, s.Source.Part)
		}
	}
}

func (sourceVisitor) Merge(sourceVisitor) {}

// searchedThreads returns the threads that have a part in a turn that is in view.
func searchedThreads(p *analyze.Picked) (threads []*ledger.Thread) {
	inView, sessions := make([]bool, len(p.Family.Turns)), map[*ledger.Session]bool{}
	for t := range p.Turns() {
		inView[t.Index], sessions[t.Session] = true, true
	}
	shown := func(t *ledger.Turn) bool { return t != nil && inView[t.Index] }
	for _, c := range p.Family.Conversations {
		for _, s := range c.Threads {
			if sessions[c.Session] && !s.Sidecar && (c.Parent == nil || shown(c.Turn) || slices.ContainsFunc(s.TurnOf, shown)) {
				threads = append(threads, s)
			}
		}
	}
	return threads
}

// Find lists the top turns in view that hold a match. Whole texts count where [Search.Take] was
// given them, or where they were loaded with the ledger. Elsewhere the excerpts are searched.
func Find(v *analyze.View, search *Search, top int) Hits {
	sum := analyze.Sum(v, func() *hitSums { return &hitSums{search: search, rows: analyze.NewTopTurns[Hit](top)} })
	sum.Rows = sum.rows.Rows()
	return sum.Hits
}

type hitSums struct {
	Hits
	search *Search
	rows   *analyze.TopTurns[Hit]
}

func (h *hitSums) Add(p *analyze.Picked) {
	f := h.search.inFamily(p)
	var matching []*ledger.Turn
	for t, sums := range p.Turns() {
		if h.Searched++; f.excerpted[t] {
			h.Excerpted++
		}
		if _, found := f.best[t]; found {
			h.Spend.Merge(&sums.Spend)
			matching = append(matching, t)
		}
	}
	h.rows.Add(p, matching, func(t *ledger.Turn) Hit {
		best := f.best[t]
		if best.Turn = p.Turn(t); h.search.NoText {
			best.Snippet, best.Prompt, best.Reply = "", "", ""
		}
		return best
	})
}

func (h *hitSums) Merge(other *hitSums) {
	h.Spend.Merge(&other.Spend)
	h.Searched, h.Excerpted = h.Searched+other.Searched, h.Excerpted+other.Excerpted
	h.rows.Merge(other.rows)
}
