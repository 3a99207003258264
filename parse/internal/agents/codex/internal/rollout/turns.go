package rollout

import (
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// approvalReviewer is the type of the subagent that judges requests to run a tool.
const approvalReviewer = "guardian"

// foldPrompt takes the event that tells a typed prompt from the other user-role messages.
func (p *parser) foldPrompt(r *record) {
	parts := []wire.Part{{Text: r.event.text}}
	if r.event.nested {
		parts = wire.AppendParts(parts[:0], r.payload.Field("item", "content"))
	} else if p.UsageFirst {
		// These versions wrote the event for injected messages too.
		if kind := r.payload.Field("kind").String(); !kind.IsZero() && !kind.Is("plain") {
			return
		}
	}
	if p.Review == reviewNone {
		p.addPrompt(r, parts, p.confirmPrompt(parts))
	}
}

// addPrompt begins a turn with a prompt that entered the context at the given point.
func (p *parser) addPrompt(r *record, parts []wire.Part, at transcript.Mark) {
	t := p.thread
	if p.Inheriting {
		p.inheritPrompt(at)
		return
	}
	// A subagent's task has begun its turn already.
	if !t.Subagent || !p.Task.Logged || !p.Task.Prompted {
		p.beginTurn(r, at, parts)
	}
	p.notePrompt(r, parts)
}

// notePrompt gives the last turn its prompt, if it has none.
func (p *parser) notePrompt(r *record, parts []wire.Part) {
	t, turn := p.thread, p.thread.Turn()
	for i := range parts {
		if context, typed := cutEditorContext(parts[i].Text); !context.IsZero() {
			p.show(r, transcript.MessageInjected, editorContext, context)
			parts[i].Text = typed
		}
	}
	if turn.Prompt == 0 {
		turn.Prompt = p.excerptParts(parts, format.PromptLength)
	}
	// An approval reviewer's prompt is the client's own boilerplate.
	if t.Subagent && t.Description == 0 && t.Type != approvalReviewer {
		t.Description = p.excerptParts(parts, format.SummaryLength)
	}
	p.showParts(r, transcript.MessagePrompt, "", parts)
}

func (p *parser) beginTurn(r *record, at transcript.Mark, prompt []wire.Part) {
	t := p.thread
	turn := transcript.Turn{Key: p.turnKey(prompt), Start: r.time, Position: r.ordinal}
	if !p.Task.Logged {
		p.leaveTask()
	} else if p.Task.Prompted {
		// The prompt was sent while the agent worked, and takes over from the one before.
		p.extendTurn(r.time)
		p.thread.Turn().Outcome = transcript.OutcomeCompleted
	}
	t.AddTurn(turn)
	t.Turn().At = at
	if p.Task.Logged && !p.Task.Prompted && !p.Task.Busy {
		p.adoptTask()
	}
	p.Task.Prompted, p.Task.Replied, p.Task.Failed = true, false, false
	p.Billing.Ready = r.time
}

// adoptTask gives the new turn what its task did first, such as compacting to make room for the prompt.
func (p *parser) adoptTask() {
	t, index := p.thread, p.thread.TurnIndex()
	if p.Task.Position != 0 {
		p.thread.Turn().Position = p.Task.Position
	}
	for i := p.Task.Calls; i < len(t.Calls); i++ {
		t.Calls[i].Turn = index
		t.Calls[i].Flags &^= transcript.Background
	}
	for i := p.Task.Compactions; i < len(t.Compactions); i++ {
		t.Compactions[i].Turn, t.Compactions[i].Trigger = index, transcript.TriggerAuto
	}
	for i := p.Task.Messages; i < len(t.Messages); i++ {
		t.Messages[i].Turn = index
	}
}

func (p *parser) turnKey(prompt []wire.Part) transcript.Key {
	if p.Task.ID != "" {
		p.id = append(p.id[:0], p.Task.ID...)
	} else {
		p.id = wire.AppendText(p.keyStem("turn:"), prompt, -1)
	}
	_, key := p.thread.UniqueKey(build.Turns, p.id)
	return key
}

// rollBack undoes the last turns that still stand. They were billed all the same.
func (p *parser) rollBack(count int64) {
	t := p.thread
	p.dropReply()
	for ; p.turnsSeen < len(t.Turns); p.turnsSeen++ {
		if t.Turns[p.turnsSeen].Outcome != transcript.OutcomeReverted {
			p.standing = append(p.standing, int32(p.turnsSeen))
		}
	}
	to := t.Here()
	for ; count > 0 && len(p.standing) > 0; count-- {
		turn := &t.Turns[pop(&p.standing)]
		turn.Outcome, to = transcript.OutcomeReverted, turn.At
	}
	for ; count > 0 && len(p.InheritedTurns) > 0; count-- {
		to = transcript.Mark{Arrivals: pop(&p.InheritedTurns)}
	}
	p.Task.Prompted, p.Context.Input = false, input{}
	switch {
	case p.Inheriting:
		p.forgetInherited(int(to.Arrivals))
	case to != t.Here():
		t.AddRewind(to)
	}
}

func pop(stack *[]int32) int32 {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
