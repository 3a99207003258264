package opencode

import (
	"cmp"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A replay turns the events of one session back into messages, as opencode itself does.
type replay struct {
	Session  session
	Messages []*message
	// Inbox holds the inputs that have not reached the model.
	Inbox map[string]*message
	// Whole is true when the events go back to the session's beginning.
	Whole bool
	// Clock is the latest time seen. It dates the events of 1.x, which have none.
	Clock transcript.Time
	// Compacting is the latest compaction, until the next step. Recorded is its usage as
	// usage.recorded gave it.
	Compacting string
	Recorded   bill

	byID map[string]int
	// stored, if set, tells the messages that a table holds, which need no replaying.
	stored func(id string) bool
	thread *transcript.Thread
	from   reading
}

// attach readies a new or restored replay. Unless whole texts are wanted, only excerpts are kept, in
// thread's pool.
func (r *replay) attach(thread *transcript.Thread, from reading) {
	r.thread, r.from = thread, from
	r.byID = make(map[string]int, len(r.Messages))
	for i, m := range r.Messages {
		r.byID[m.ID.Value] = i
	}
	if r.Inbox == nil {
		r.Inbox = map[string]*message{}
	}
}

// A handler applies an event and returns the message that it changed, if any.
type handler func(*replay, *event) *message

// handlerOf returns nil for an event that changes nothing here.
func handlerOf(name string) handler {
	switch name {
	case "created", "updated", "forked", "renamed", "revert.staged", "revert.cleared", "usage.updated":
		return (*replay).describe
	case "inbox.enqueued", "input.admitted":
		return (*replay).enqueue
	case "inbox.delivered", "input.promoted":
		return (*replay).deliver
	case "prompted", "synthetic", "instructions.updated", "context.updated", "skill.activated", "shell.ended":
		return (*replay).input
	case "step.started", "step.streamed", "step.ended", "step.failed", "text.ended", "reasoning.ended":
		return (*replay).step
	case "tool.input.started", "tool.called", "tool.progress", "tool.success", "tool.failed":
		return (*replay).tool
	case "retry.scheduled", "retried":
		return (*replay).retry
	case "execution.succeeded", "execution.failed", "execution.interrupted":
		return (*replay).idle
	case "compaction.started", "compaction.ended", "compaction.failed":
		return (*replay).compact
	case "usage.recorded":
		return (*replay).record
	case "revert.committed":
		return (*replay).undo
	case "message.updated", "message.part.updated":
		return (*replay).snapshot
	case "message.removed":
		return (*replay).remove
	default:
		return nil
	}
}

func (r *replay) apply(e *event) {
	r.Clock = max(r.Clock, e.created.time())
	m := handlerOf(e.name)(r, e)
	if m == nil {
		return
	}
	if m.readTools(&r.from.Writer); !r.from.Detail {
		m.shed(r.thread)
	}
}

func (r *replay) isStored(id string) bool { return r.stored != nil && r.stored(id) }

// find returns the message with an id, or nil.
func (r *replay) find(id string) *message {
	if i, ok := r.byID[id]; ok {
		return r.Messages[i]
	}
	return nil
}

// append adds a message unless it is known, and returns it or nil.
func (r *replay) append(m *message) *message {
	if id := m.ID.Value; id == "" || r.find(id) != nil || m.Role != roleCompaction && r.isStored(id) {
		return nil
	}
	r.byID[m.ID.Value] = len(r.Messages)
	r.Messages = append(r.Messages, m)
	return m
}

// open returns the message with an id, which it begins if need be. It is nil for a stored message.
func (r *replay) open(id string, kind role) *message {
	if m := r.find(id); m != nil {
		return m
	}
	return r.append(&message{ID: loggedID{Value: id}, Role: kind, Created: r.Clock})
}

func (r *replay) describe(e *event) *message {
	s, d := &r.Session, &e.data
	switch {
	case e.session != nil:
		e.session.ID = s.ID
		*s = e.session.session()
	case e.name == "created":
		info := sessionInfo{
			ID: s.ID, ParentID: d.ParentID, Title: d.Title, Version: d.Version, Agent: d.Agent,
			Location: d.Location, Time: span{Created: e.created},
		}
		*s, r.Whole = info.session(), true
	case e.name == "forked":
		s.ForkedFrom, s.Created, r.Whole = d.ParentID, e.created.time(), true
	case e.name == "renamed":
		s.Title = titleOf(d.Title)
	case e.name == "usage.updated":
		// The total of a session that was joined midway is mostly the work before the capture.
		if r.Whole {
			s.Running = new(d.bill)
		}
	default:
		s.RevertedFrom = d.Revert.MessageID
	}
	r.thread.Subagent = s.Parent != ""
	s.Title.excerpt(r.thread, format.SummaryLength)
	return nil
}

// undo drops a message and all that followed it. They were billed, so they stay, marked.
func (r *replay) undo(e *event) *message {
	from := cmp.Or(e.data.To, e.data.MessageID)
	r.Session.RevertedFrom = ""
	// A message that is not here is older than all that are.
	first := r.byID[from]
	for i := len(r.Messages) - 1; i >= first; i-- {
		m := r.Messages[i]
		m.Undone = true
		// What an earlier undo dropped is marked already.
		if m.Role == roleUndo {
			i = min(i, r.byID[m.From])
		}
	}
	return r.append(&message{ID: loggedID{Value: e.ownID()}, Role: roleUndo, Created: r.Clock, From: from})
}

// snapshot takes in the latest state of a 1.x message or part.
func (r *replay) snapshot(e *event) *message {
	if info := e.message; info != nil {
		r.Clock = max(r.Clock, info.Time.Created.time())
		m := r.open(info.ID, roleOther)
		if m != nil {
			m.setV1(info)
		}
		return m
	}
	if part := e.data.Part; part != nil {
		m := r.open(part.MessageID, roleOther)
		if m != nil {
			m.setPart(part)
		}
		return m
	}
	return nil
}

// remove marks a 1.x message as undone. An undo removes its messages one by one, and they make one
// rewind, to the first of them.
func (r *replay) remove(e *event) *message {
	id := e.data.MessageID
	m := r.find(id)
	if m == nil {
		return nil
	}
	m.Undone = true
	last := r.Messages[len(r.Messages)-1]
	if last.Role != roleUndo || last.Created != r.Clock {
		return r.append(&message{ID: loggedID{Value: id + "/undo"}, Role: roleUndo, Created: r.Clock, From: id})
	}
	if r.byID[id] < r.byID[last.From] {
		last.From = id
	}
	return nil
}
