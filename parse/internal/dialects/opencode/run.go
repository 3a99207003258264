package opencode

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// The handlers here replay a run of 2.x or of the preview engine: its inputs, steps and compactions.

func (r *replay) enqueue(e *event) *message {
	item := &e.data.Item
	payload := cmp.Or(item.Payload, item.Data)
	if payload == nil || item.Type != "user" && item.Type != "synthetic" || r.isStored(e.messageID()) {
		return nil
	}
	wire := messageV2{ID: e.messageID(), Type: item.Type, promptV2: payload.promptV2, Metadata: payload.Metadata}
	r.Inbox[wire.ID] = wire.message()
	return r.Inbox[wire.ID]
}

func (r *replay) deliver(e *event) *message {
	m := r.Inbox[e.messageID()]
	if m == nil {
		return nil
	}
	delete(r.Inbox, m.ID.Value)
	m.Created = r.Clock
	return r.append(m)
}

// input adds what reaches the model without passing through the inbox.
func (r *replay) input(e *event) *message {
	d := &e.data
	wire := messageV2{ID: e.messageID(), Type: "synthetic", Time: span{Created: e.created}, Name: d.Name}
	wire.Text = d.Text
	switch e.name {
	case "prompted":
		wire.Type, wire.promptV2 = "user", d.Prompt
	case "skill.activated":
		wire.Type = "skill"
	case "shell.ended":
		// A table holds the command under the id of the event that started it.
		if r.stored != nil {
			return nil
		}
		wire.Type, wire.Command, wire.Output, wire.Metadata = "shell", d.Shell.Command, d.Output, d.Shell.Metadata
	default:
		if d.Text == "" {
			return nil
		}
		_ = format.Unmarshal(d.Metadata, &wire.Metadata) // There need be none.
	}
	return r.append(wire.message())
}

func (r *replay) step(e *event) *message {
	d := &e.data
	r.Compacting = ""
	m := r.open(d.AssistantMessageID, roleAssistant)
	if m == nil {
		return nil
	}
	m.Stepped = true
	switch e.name {
	case "step.started":
		// A retried step starts again under the same id.
		m.Created, m.Agent = cmp.Or(d.Started, e.created).time(), d.Agent
		m.Outcome, m.Finish, m.Completed = transcript.OutcomeUnknown, "", 0
		m.setModel(d.Model)
	case "step.streamed":
		m.Answered = e.created.time()
	case "text.ended":
		m.Items = append(m.Items, item{Kind: itemText, Text: textOf(d.Text)})
	case "reasoning.ended":
		m.Items = append(m.Items, item{Kind: itemReasoning, Text: textOf(d.Text)})
	default:
		m.Finish, m.Completed = d.Finish, e.created.time()
		if !d.isZero() {
			m.Bill = d.bill
		}
		m.fail(d.Error)
	}
	return m
}

func (r *replay) tool(e *event) *message {
	d := &e.data
	m := r.open(d.AssistantMessageID, roleAssistant)
	if m == nil {
		return nil
	}
	m.Stepped = true
	id := cmp.Or(d.ID, d.CallID)
	it := m.find(id)
	if it == nil || it.Tool == nil {
		use := newTool(id, cmp.Or(d.Name, d.Tool), &toolState{}, e.created, 0)
		m.Items = append(m.Items, item{ID: id, Kind: itemTool, Tool: use})
		it = &m.Items[len(m.Items)-1]
	}
	if it.Tool.Flags&transcript.Answered != 0 {
		return nil
	}
	bucket := r.from.BucketOf(it.Tool.Kind.Name)
	it.Tool.read(bucket)
	state := toolState{Metadata: d.Metadata, Error: d.Error, Content: d.Content, Structured: d.Structured}
	switch e.name {
	case "tool.called":
		it.Tool.setInput(d.Input, bucket)
	case "tool.success":
		state.Status = "completed"
	case "tool.failed":
		state.Status = "error"
	}
	it.Tool.setResult(&state, e.created, bucket)
	return m
}

func (r *replay) retry(e *event) *message {
	cause := cmp.Or(e.data.Error, &fault{})
	return r.append(&message{ID: loggedID{Value: e.ownID()}, Role: roleRetry, Created: r.Clock, Items: []item{cause.item(itemRetry)}})
}

func (r *replay) idle(e *event) *message {
	// After a shutdown the run is taken up again.
	if e.data.Reason == "shutdown" {
		return nil
	}
	outcome := outcomeOf(strings.TrimPrefix(e.name, "execution."))
	return r.append(&message{ID: loggedID{Value: e.ownID()}, Role: roleIdle, Created: r.Clock, Outcome: outcome})
}

func (r *replay) compact(e *event) *message {
	d := &e.data
	m := r.find(r.Compacting)
	if e.name == "compaction.started" || m == nil || m.Outcome != transcript.OutcomeUnknown {
		m = r.beginCompaction(e.messageID())
	}
	wire := messageV2{
		bill: d.bill, Metadata: e.metadata, Model: d.Model, Error: d.Error, Reason: d.Reason, Summary: d.Text, Native: d.Native,
	}
	if e.name != "compaction.ended" {
		wire.Status = "running"
	}
	wire.compact(m)
	r.keepFullerBill(m)
	return m
}

func (r *replay) beginCompaction(id string) *message {
	r.Compacting, r.Recorded = id, bill{}
	return r.open(id, roleCompaction)
}

// record adds usage that no step holds. A compaction's may be in its own event as well.
func (r *replay) record(e *event) *message {
	d := &e.data
	if d.Source != "compaction" {
		return r.append(&message{ID: loggedID{Value: e.ownID()}, Role: roleTitle, Created: r.Clock, Bill: d.bill})
	}
	m := r.find(r.Compacting)
	if m == nil {
		m = r.beginCompaction(e.ownID())
	}
	r.Recorded.add(&d.bill)
	r.keepFullerBill(m)
	return m
}

// keepFullerBill keeps the fuller of the two records of a compaction's usage.
func (r *replay) keepFullerBill(m *message) {
	if recorded, own := r.Recorded.usage(), m.Bill.usage(); recorded.Total() > own.Total() {
		m.Bill = r.Recorded
	}
}
