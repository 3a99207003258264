package rollout

import (
	"cmp"

	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A reply is model output whose usage has not been logged yet.
//
// Each generation logs usage at another point: before the reply (0.45), between the reply and its
// tools' results (0.100, and usage records), or after the results (0.135 on). So a reply's tools
// and results are added as they come, and tied to their call when its usage turns up.
type reply struct {
	Open bool
	// Answered is true once a tool's result has come. Further output is then another request's.
	Answered bool
	Thought  bool
	Bytes    int
	Searches int32
	// Asked is when the request was sent, and End the time of the reply's last item.
	Asked, End transcript.Time
	// Tools, Arrivals and Messages are the lengths of those lists when the reply began.
	Tools, Arrivals, Messages int
	// Skill is one that the reply reads, and Branch one that it switches to. Both apply from the next call on.
	Skill, Branch string
}

// billing is what the parser remembers to tell a new call from a repeated line of usage.
type billing struct {
	// Recorded is true from the file's first own token_usage_record on.
	Recorded bool
	// Last and Total are those of the previous token_count.
	Last, Total wire.Counts
	// Highest is the largest running total that a call has had. A higher one cannot be a repeat.
	Highest int64
	// Ready is when the next request could be sent: the time of the latest prompt, result or call.
	Ready transcript.Time
	// AwaitsReply is true after usage that was logged before its reply. The output that follows is that
	// call's.
	AwaitsReply bool
	// MaySummarise is true while the last call invoked no tool and nothing has followed it. If a
	// compaction comes next, that call wrote its summary.
	MaySummarise bool
	// Metered is how many calls the thread had at the last reading of its limits.
	Metered int
}

// isCall reports whether a token_count is neither a repeat nor an estimate of the context's size.
func (b *billing) isCall(e *event) bool {
	return e.counted && (e.last != b.Last || e.total != b.Total) && (e.last.Input != 0 || e.last.Output != 0)
}

func (p *parser) foldUsageRecord(r *record) {
	if p.Inheriting {
		return
	}
	p.Billing.Recorded = true
	e, calls := &r.event, p.thread.Calls
	id, key := e.id, transcript.KeyOf(e.id)
	// The same line may be written twice, but a request that has a reply of its own is a new one.
	repeated := len(calls) > 0 && calls[len(calls)-1].Key.Hi == key.Hi && calls[len(calls)-1].Usage == e.last.Usage() && !p.Reply.Open
	switch {
	case len(id) == 0:
		id, key = p.thread.UniqueKey(build.Calls, e.last.AppendTo(p.keyStem("usage")))
		p.addCall(r, id, key)
	case repeated:
	case isOpenAIResponse(id) && (len(calls) == 0 || calls[len(calls)-1].Key.Hi != key.Hi):
		p.addCall(r, id, key)
	default:
		id, numbered := p.thread.UniqueKey(build.Calls, append(p.id[:0], id...))
		p.addCall(r, id, transcript.Key{Hi: key.Hi, Lo: numbered.Lo})
		p.thread.Calls[len(calls)].Flags |= transcript.ReusableID
	}
}

func (p *parser) foldTokenCount(r *record) {
	e, b := &r.event, &p.Billing
	if !e.counted {
		return
	}
	// A gateway may report zeros. Beside a reply that has no usage yet, they are a call's all the same.
	isCall := b.isCall(e) || e.last == wire.Counts{} && !e.estimate && p.Reply.Open
	b.Last, b.Total = e.last, e.total
	fromBase := p.thread.Base.Thread != "" && !p.Task.HasOutput
	if p.Inheriting || b.Recorded || !isCall || fromBase {
		return
	}

	p.id = e.total.AppendTo(e.last.AppendTo(append(p.id[:0], p.thread.ID...)))
	id, key := p.id, transcript.KeyOf(p.id)
	if sum := e.total.Input + e.total.Output; sum > b.Highest {
		b.Highest = sum
	} else {
		id, key = p.thread.UniqueKey(build.Calls, id)
	}
	awaitsReply := p.UsageFirst && p.Task.ID == "" && !p.Reply.Open
	p.addCall(r, id, key)
	b.AwaitsReply = awaitsReply
}

func (p *parser) addCall(r *record, id []byte, key transcript.Key) {
	t, e := p.thread, &r.event
	setting := p.Setting
	setting.Effort = cmp.Or(setting.Effort, p.DefaultEffort)
	if len(e.model) > 0 && string(e.model) != setting.Model {
		setting.Model = string(e.model)
	}
	call := transcript.Call{Key: key, Time: r.time, Usage: e.last.Usage(), Duration: transcript.Between(p.Billing.Ready, r.time)}
	if call.Time == 0 {
		call.Time = cmp.Or(format.UUIDTime(p.Task.ID), p.Born)
	}
	if call.Usage.Reasoning > 0 {
		call.Flags |= transcript.Thought
	}
	if p.inBackground() {
		call.Flags |= transcript.Background
	}
	t.AddCall(call, id, setting)
	p.Billing.MaySummarise, p.Billing.AwaitsReply = true, false
	if p.Reply.Open {
		p.timeReply(r.time)
		p.billReply()
	}
	p.Billing.Ready = r.time
	p.extendTurn(r.time)
}

// timeReply sets the last call's duration. Where usage is logged after the tools' results, the call
// ended with its reply's last item, and not at the line of usage.
func (p *parser) timeReply(logged transcript.Time) {
	if p.Reply.Answered {
		logged = p.Reply.End
	}
	p.thread.Calls[len(p.thread.Calls)-1].Duration = transcript.Between(p.Reply.Asked, logged)
}

// billReply ties the open reply, with its tool uses and messages, to the last call.
func (p *parser) billReply() {
	t, open := p.thread, p.closeReply()
	index := int32(len(t.Calls) - 1)
	call := &t.Calls[index]
	call.ReplyBytes = format.Size(int(call.ReplyBytes) + open.Bytes)
	call.Searches += open.Searches
	if open.Thought {
		call.Flags |= transcript.Thought
	}
	for i := open.Tools; i < len(t.Tools); i++ {
		t.Tools[i].Call = index
		p.Billing.MaySummarise = false
	}
	// What arrived after the reply began is first sent by the next call.
	for i := open.Arrivals; i < len(t.Arrivals); i++ {
		t.Arrivals[i].Calls = index + 1
	}
	for i := open.Messages; i < len(t.Messages); i++ {
		if m := &t.Messages[i]; saidByModel(m.Kind) || m.Kind == transcript.MessageToolResult && int(m.Tool) >= open.Tools {
			m.Call = index
		}
	}
	p.Setting.Skill = cmp.Or(open.Skill, p.Setting.Skill)
}

// dropReply closes a reply whose usage was never logged. It has no call, but it stays in the context
// that later calls send.
func (p *parser) dropReply() {
	size := p.closeReply().Bytes
	p.Billing.AwaitsReply = false
	p.thread.Arrive(transcript.PartReplies, "", size, 0)
}

// beginOutput opens a reply, unless one is open, for an item of model output. The caller adds the item
// and then calls endOutput.
func (p *parser) beginOutput(at transcript.Time) {
	if p.Reply.Answered {
		p.dropReply()
	}
	if !p.Reply.Open {
		t := p.thread
		p.Reply = reply{Open: true, Asked: p.Billing.Ready, Tools: len(t.Tools), Arrivals: len(t.Arrivals), Messages: len(t.Messages)}
	}
	p.Reply.End, p.Task.HasOutput, p.Context.Input = at, true, input{}
	p.extendTurn(at)
}

func (p *parser) endOutput() {
	switch {
	case p.Inheriting:
		p.dropReply()
	case p.Billing.AwaitsReply:
		p.billReply()
	}
}

func (p *parser) foldReasoning(r *record) {
	p.beginOutput(r.time)
	p.Reply.Thought = true
	p.showParts(r, transcript.MessageThinking, "", r.item.parts)
	p.endOutput()
}

func (p *parser) foldAnswer(r *record) {
	it := &r.item
	p.beginOutput(r.time)
	p.Reply.Bytes += it.size()
	p.showParts(r, transcript.MessageText, "", it.parts)
	if turn := p.thread.Turn(); turn != nil && p.Task.Prompted && !it.commentary {
		turn.Reply, p.Task.Replied = p.excerptParts(it.parts, format.PromptLength), true
		if !p.Task.Logged {
			p.setOutcome(transcript.OutcomeCompleted)
		}
	}
	p.endOutput()
}
