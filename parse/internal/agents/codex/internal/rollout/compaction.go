package rollout

import (
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// compacted is the line that a compaction leaves.
type compacted struct {
	// summary is empty after a remote compaction.
	summary    jsonl.String
	responseID []byte
	// history is what replaces the conversation. The oldest versions do not log it.
	history []item
	remote  bool
}

func (k *compacted) decode(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "message":
			k.summary = c.String()
		case "compaction_response_id":
			k.responseID = c.Word()
		case "replacement_history":
			for range c.Items() {
				var it item
				it.decode(c)
				k.history = append(k.history, it)
				k.remote = k.remote || it.kind == itemCompaction
			}
		}
	}
}

func (p *parser) foldCompaction(r *record) {
	var k compacted
	payload := r.payload
	k.decode(&payload)
	p.dropReply()
	var kept []transcript.Arrival
	if k.history == nil {
		kept = p.opening()
	}
	if p.Inheriting {
		p.forgetInherited(0)
	} else {
		p.addCompaction(r, &k)
	}
	for _, a := range kept {
		p.thread.AddArrival(a)
	}
	p.addHistory(&k)
	p.Context.Input, p.Billing.Ready = input{}, r.time
}

func (p *parser) addCompaction(r *record, k *compacted) {
	t := p.thread
	if call := p.compactionCall(k); call != nil {
		call.Purpose = transcript.PurposeCompaction
		call.Flags &^= transcript.Background
	}
	p.id = append(p.keyStem("compaction:"), p.Task.ID...)
	if p.Task.ID == "" {
		p.id = k.summary.Append(p.id, -1)
	}
	_, key := t.UniqueKey(build.Compactions, p.id)
	compaction := transcript.Compaction{Key: key, Time: r.time, Keep: t.Here(), Trigger: p.trigger(), Place: transcript.PlaceLocal}
	if k.remote {
		compaction.Place = transcript.PlaceRemote
	}
	t.AddCompaction(compaction)
	p.Billing.MaySummarise, p.Task.Replied = false, false
	p.extendTurn(r.time)
	p.show(r, transcript.MessageCompaction, compaction.Trigger.String(), k.summary)
}

// trigger infers what set off a compaction, which no field says: it is manual if no work was under way.
// If a prompt follows in the same task, adoptTask makes it automatic.
func (p *parser) trigger() transcript.Trigger {
	working := p.Task.Prompted && (p.Task.Logged || p.thread.State == transcript.StateRunning)
	if working || p.Task.Busy {
		return transcript.TriggerAuto
	}
	return transcript.TriggerManual
}

// compactionCall returns the call that wrote a compaction, or nil if it was not logged.
func (p *parser) compactionCall(k *compacted) *transcript.Call {
	calls := p.thread.Calls
	if len(calls) == 0 {
		return nil
	}
	last := &calls[len(calls)-1]
	paid := p.Billing.MaySummarise
	switch {
	case len(k.responseID) > 0:
		paid = last.Key.Hi == transcript.KeyOf(k.responseID).Hi
	case k.remote:
		// Only a usage record tells of a remote compaction's call, and it has no reply.
		paid = paid && p.Billing.Recorded && last.ReplyBytes == 0
	default:
		// The summary includes the text of the call's reply, so a longer reply was another call's.
		paid = paid && int(last.ReplyBytes) <= k.summary.Size
	}
	if !paid {
		return nil
	}
	return last
}

// opening returns what was injected before the first prompt. The client sends it again after a
// compaction.
func (p *parser) opening() []transcript.Arrival {
	var opening []transcript.Arrival
	for _, a := range p.thread.Arrivals {
		if a.Calls > 0 || a.Part == transcript.PartPrompts || a.Part == transcript.PartSummary {
			break
		}
		if a.Flags == 0 && a.Part != transcript.PartReplies && a.Part != transcript.PartToolResults {
			opening = append(opening, a)
		}
	}
	return opening
}

// addHistory adds what the conversation consists of after a compaction.
func (p *parser) addHistory(k *compacted) {
	if k.history == nil {
		p.thread.Arrive(transcript.PartSummary, "", k.summary.Size, 0)
	}
	for i := range k.history {
		switch it := &k.history[i]; {
		case it.kind == itemMessage && it.role != roleAssistant:
			p.addMessage(it, k.summary.Size)
		case it.kind == itemDefinitions:
			if !p.Context.HasDefinitions {
				p.addDefinitions(it.structure)
			}
		case it.kind == itemCompaction:
			p.thread.Arrive(transcript.PartSummary, "", it.size(), 0)
		case it.kind == itemAgentMessage:
			p.thread.Arrive(transcript.PartPrompts, "", it.size(), 0)
		case it.kind == itemOutput:
			p.thread.ArriveResult(p.findTool(it.callID), it.size())
		case it.kind != itemReasoning:
			p.thread.Arrive(transcript.PartReplies, "", it.size(), 0)
		}
	}
}
