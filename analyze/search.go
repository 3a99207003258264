package analyze

import (
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A Hit is a turn that holds what was searched for. Its Spend is the turn's.
type Hit struct {
	Turn
	// Kind is that of the message that matched. Subagent is the id of the subagent that has it, if one does.
	Kind              transcript.MessageKind
	Subagent, Snippet string
	// FromExcerpt says that it was found in an excerpt, since the whole text is not to be had.
	FromExcerpt bool
}

// Hits are the turns that a search found, most expensive first.
type Hits struct {
	Rows[Hit]
	// Spend is that of them all, listed or not.
	Spend Spend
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
func (v *View) EachSource(visit func(path, part string)) {
	Sum(v, func() sourceVisitor { return visit })
}

type sourceVisitor func(path, part string)

func (visit sourceVisitor) Add(p *Picked) {
	for _, s := range p.searchedThreads() {
		if !s.Source.Gone {
			visit(s.Source.Path, s.Source.Part)
		}
	}
}

func (sourceVisitor) Merge(sourceVisitor) {}

// searchedThreads returns the threads that have a part in a turn that is in view.
func (p *Picked) searchedThreads() (threads []*ledger.Thread) {
	sums, sessions := p.turnSums(), map[*ledger.Session]bool{}
	for t := range p.Turns() {
		sessions[t.Session] = true
	}
	shown := func(t *ledger.Turn) bool { return t != nil && sums[t.Index].shown }
	for _, c := range p.Family.Conversations {
		for _, s := range c.Threads {
			if sessions[c.Session] && !s.Sidecar && (c.Parent == nil || shown(c.Turn) || slices.ContainsFunc(s.TurnOf, shown)) {
				threads = append(threads, s)
			}
		}
	}
	return threads
}

// Search lists the top turns in view that hold a match. Whole texts count where [Search.Take] was
// given them, or where they were loaded with the ledger. Elsewhere the excerpts are searched.
func (v *View) Search(search *Search, top int) Hits {
	sum := Sum(v, func() *hitSums { return &hitSums{search: search, rows: ranking[Hit]{top: top}} })
	sum.Rows = sum.rows.result()
	return sum.Hits
}

type hitSums struct {
	Hits
	search *Search
	rows   ranking[Hit]
}

func (h *hitSums) Add(p *Picked) {
	f := h.search.inFamily(p)
	for t, sums := range p.Turns() {
		if h.Searched++; f.excerpted[t] {
			h.Excerpted++
		}
		best, found := f.best[t]
		if !found {
			continue
		}
		h.Spend.Merge(&sums.Spend)
		if r := p.rankOfTurn(t, mostExpensive(&sums.Spend)); h.rows.admits(&r) {
			h.rows.put(&r, func() Hit {
				if best.Turn = p.Turn(t); h.search.NoText {
					best.Snippet, best.Prompt, best.Reply = "", "", ""
				}
				return best
			})
		}
	}
	h.rows.endFamily()
}

func (h *hitSums) Merge(other *hitSums) {
	h.Spend.Merge(&other.Spend)
	h.Searched, h.Excerpted = h.Searched+other.Searched, h.Excerpted+other.Excerpted
	h.rows.merge(&other.rows)
}
