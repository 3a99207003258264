package kimi

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// editContext reads the records that change what the conversation holds.
func (p *parser) editContext(r *record, at transcript.Time) {
	switch r.Type {
	case "full_compaction.begin":
		p.Compacting, p.Trigger = true, transcript.TriggerAuto
		if r.Source == "manual" {
			p.Trigger = transcript.TriggerManual
		}
	case "context.apply_compaction":
		c := transcript.Compaction{
			Key: transcript.KeyOf(p.idOf(r)), Time: at, Keep: p.Here(), Before: max(0, r.TokensBefore), Trigger: p.Trigger, Place: transcript.PlaceLocal,
		}
		summary := cmp.Or(r.Summary.text, r.ContextSummary.text)
		p.Compact(c, p.Call, summary)
		p.Arrive(transcript.PartSummary, "", len(r.ContextSummary.text)-len(summary), 0)
		p.Compacting, p.Trigger, p.Call = false, transcript.TriggerUnknown, transcript.None
	case "context.undo":
		p.undo(max(1, r.Count))
	case "context.clear":
		p.AddRewind(transcript.Mark{})
	case "forked":
		p.inherit()
	}
}

// undo goes back by a number of the turns that still stand.
func (p *parser) undo(count int) {
	for i, turn := range slices.Backward(p.Turns) {
		if turn.Outcome != transcript.OutcomeReverted {
			count--
		}
		if count == 0 || i == 0 {
			p.Revert(turn.At)
			return
		}
	}
}

// inherit marks all that came before as a copy: a fork copies the whole folder, subagents included.
// They were started by the original session, in whose files they are linked.
func (p *parser) inherit() {
	p.Forked, p.Task = p.Forked || !p.Subagent, transcript.Key{}
	for i := range p.Spawns {
		p.Spawns[i].Started = false
	}
}
