package ledger

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A fork of an agent writes that agent's records. A release of convo that did not know the fork took
// its sessions for the original's, and old exports and the history still have them so. A session that
// is also found under the fork's name is the fork's, and counts once.

// correctAgents sets what each member is taken to say: its thread, or a copy under the right agent.
func (b *builder) correctAgents() {
	// own has the threads that were read as a fork's, by the name that they would have had as the original's.
	var own map[transcript.Conversation][]*transcript.Thread
	for _, m := range b.members {
		m.account = m.thread
		if original := b.options.Clients[m.thread.Agent].Original; original != "" {
			if own == nil {
				own = map[transcript.Conversation][]*transcript.Thread{}
			}
			name := transcript.Conversation{Agent: original, ID: m.thread.ID}
			own[name] = append(own[name], m.thread)
		}
	}
	for i := 0; i < len(b.members) && own != nil; i++ {
		m, t := b.members[i], b.members[i].thread
		if threads := own[nameOf(t)]; threads != nil {
			m.account = beyond(t, threads)
		} else if above := own[transcript.Conversation{Agent: t.Agent, ID: cmp.Or(t.Parent, t.Session, t.ForkedFrom)}]; above != nil {
			// A subagent or a fork is of the same agent as the session that it came from.
			m.account = new(*t)
			m.account.Agent = above[0].Agent
		}
	}
}

// beyond returns what a misread thread adds to the rightly read ones of its conversation. That is
// nothing, unless it has calls that their files have lost. Its turns and its ancestry may be wrong.
func beyond(misread *transcript.Thread, right []*transcript.Thread) *transcript.Thread {
	known := map[transcript.Key]bool{}
	for _, t := range right {
		for i := range t.Calls {
			known[t.Calls[i].Key] = true
		}
	}
	if !slices.ContainsFunc(misread.Calls, func(call transcript.Call) bool { return !known[call.Key] }) {
		return &transcript.Thread{Agent: right[0].Agent, ID: misread.ID, Sidecar: true}
	}
	log := *misread
	log.Agent, log.Log, log.Forked, log.ForkedFrom = right[0].Agent, true, false, ""
	log.Calls = slices.Clone(log.Calls)
	for i := range log.Calls {
		if known[log.Calls[i].Key] {
			// The original's rules may have taken the cost of a call's subagents for its own.
			log.Calls[i].Stated = 0
		}
	}
	return &log
}
