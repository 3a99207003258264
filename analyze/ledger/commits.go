package ledger

import (
	"cmp"
	"slices"
	"sort"

	"github.com/convo/convo/parse/transcript"
)

// A commit is one that a conversation made, and where in its work.
type commit struct {
	sha string
	// at is the time of the call that asked for it or, without one, of the command. It may be 0.
	at   transcript.Time
	turn int32
	// thread and call name that call. thread is nil if it was not logged.
	thread *Thread
	call   int32
}

// assignCommits gives each commit to the conversation that owns its command. The copies that a
// fork or an export holds repeat it there, which does no harm.
func (b *builder) assignCommits() {
	for t := range b.Threads() {
		for _, logged := range t.Commits {
			u := b.useOf(t, logged.Tool)
			if u == nil {
				continue
			}
			made := commit{sha: logged.SHA, at: u.Tool.Time, turn: u.Turn.Number}
			if u.Entry != transcript.None {
				e := &b.Entries[u.Entry]
				made.at, made.thread, made.call = e.Call.Time, e.Terms.Thread, e.Index
			}
			u.Thread.Conversation.commits = append(u.Thread.Conversation.commits, made)
		}
	}
	for _, c := range b.Conversations {
		slices.SortStableFunc(c.commits, func(x, y commit) int {
			return cmp.Or(cmp.Compare(x.at, y.at), cmp.Compare(x.turn, y.turn), cmp.Compare(x.call, y.call))
		})
	}
}

// useOf returns the use that one of a thread's tools is, or nil if it is in no turn.
func (f *Family) useOf(t *Thread, tool int32) *Use {
	if !t.CallsCount || t.UseOf[tool] == transcript.None || f.Uses[t.UseOf[tool]].Turn == nil {
		return nil
	}
	return &f.Uses[t.UseOf[tool]]
}

// Commit returns the next commit of the entry's conversation, or "" for work that was never
// committed. What a subagent does not commit itself goes to the next commit of its parent.
func (e *Entry) Commit() string {
	if e.Call.Grain == transcript.GrainSession && e.Turn.Number == 0 {
		// The sum of several turns cannot be divided among their commits.
		return ""
	}
	for c := e.Conversation(); c != nil; c = c.Parent {
		if next := sort.Search(len(c.commits), func(i int) bool { return c.commits[i].follows(e) }); next < len(c.commits) {
			return c.commits[next].sha
		}
	}
	return ""
}

// follows reports whether the commit was made by an entry's call, or after it.
func (c *commit) follows(e *Entry) bool {
	switch {
	case c.thread == e.Terms.Thread && e.Index != transcript.None:
		return e.Index <= c.call
	case c.at == 0 || e.Call.Time == 0 || e.Call.Grain != transcript.GrainCall:
		return e.Turn.Number <= c.turn
	}
	return e.Call.Time <= c.at
}
