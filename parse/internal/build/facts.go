package build

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// AddTurn adds a turn at the point that the thread has reached. It is open unless it has an outcome.
func (b *Builder) AddTurn(turn transcript.Turn) {
	turn.At, turn.End = b.Here(), max(turn.End, turn.Start)
	if turn.Outcome == transcript.OutcomeUnknown {
		turn.Outcome = transcript.OutcomeOpen
	}
	b.Turns = append(b.Turns, turn)
	b.State = format.StateAfter(turn.Outcome)
}

// BeginTurn is [Builder.AddTurn] for a source that may not say how a turn ended. If the turn before
// is still open, its outcome becomes unknown: a prompt can join a run without cutting it off.
func (b *Builder) BeginTurn(turn transcript.Turn) {
	if last := b.Turn(); last != nil && last.Outcome == transcript.OutcomeOpen {
		last.Outcome = transcript.OutcomeUnknown
	}
	b.AddTurn(turn)
}

// SetOutcome says how the latest turn stands, and with it the conversation. A reverted turn stays so.
func (b *Builder) SetOutcome(outcome transcript.Outcome) {
	if turn := b.Turn(); turn != nil && turn.Outcome != transcript.OutcomeReverted {
		turn.Outcome, b.State = outcome, format.StateAfter(outcome)
	}
}

// Extend counts the time up to a record as a part of the latest turn. See [transcript.Turn.Extend].
func (b *Builder) Extend(at transcript.Time, toolRunning bool) {
	if turn := b.Turn(); turn != nil {
		turn.Extend(at, toolRunning)
	}
}

// AddCall adds a call to the latest turn, and returns its index. A call without a key gets that of id.
// Usage that is known only for the whole session belongs to no turn.
func (b *Builder) AddCall(call transcript.Call, id []byte, setting transcript.Setting) int32 {
	b.identify(&call.Key, &call.ID, id)
	call.Setting, call.Turn = b.AddSetting(setting), b.TurnIndex()
	if call.Grain == transcript.GrainSession {
		call.Turn = transcript.None
	}
	b.Calls = append(b.Calls, call)
	return int32(len(b.Calls)) - 1
}

// AddTool adds a tool use to the latest turn, and returns its index. A use without a key gets that of id.
func (b *Builder) AddTool(use transcript.ToolUse, id []byte) int32 {
	b.identify(&use.Key, &use.ID, id)
	use.Turn = b.TurnIndex()
	b.Tools = append(b.Tools, use)
	return int32(len(b.Tools)) - 1
}

// identify keeps a logged id, if one is given, and makes it the key unless there is one.
func (b *Builder) identify(key *transcript.Key, ref *transcript.ID, id []byte) {
	if len(id) == 0 {
		return
	}
	if *ref = b.IDs.Add(id); key.IsZero() {
		*key = transcript.KeyOf(id)
	}
}

// AddSpawn records that a tool use started a subagent. The spawn takes the use's turn and time, and
// its summary unless it has a description.
func (b *Builder) AddSpawn(tool int32, spawn transcript.Spawn) {
	use := &b.Tools[tool]
	spawn.Tool, spawn.Turn, spawn.Time = tool, use.Turn, use.Time
	if spawn.Description == 0 {
		spawn.Description = use.Summary
	}
	b.Spawns = append(b.Spawns, spawn)
}

// AddArrival records something that the next call is the first to send.
func (b *Builder) AddArrival(a transcript.Arrival) {
	if !b.NoContext {
		a.Calls = int32(len(b.Calls))
		b.Arrivals = append(b.Arrivals, a)
	}
}

// Arrive is [Builder.AddArrival] for anything but a tool's result. What has no size is left out,
// unless it is a change that spoils the cache.
func (b *Builder) Arrive(part transcript.Part, label string, size int, flags transcript.ArrivalFlags) {
	if !b.NoContext && (size > 0 || flags&transcript.Changed != 0) {
		b.AddArrival(transcript.Arrival{Part: part, Ref: b.AddLabel(label), Bytes: format.Size(size), Flags: flags})
	}
}

// ArriveResult is [Builder.AddArrival] for the result of a tool use, which may be [transcript.None].
func (b *Builder) ArriveResult(tool int32, size int) {
	b.AddArrival(transcript.Arrival{Part: transcript.PartToolResults, Ref: tool, Bytes: format.Size(size)})
}

// AddCompaction adds a compaction at the point that the thread has reached. Its Keep is as given:
// [transcript.Thread.Here] where no message survives.
func (b *Builder) AddCompaction(c transcript.Compaction) {
	c.At, c.Turn = b.Here(), b.TurnIndex()
	b.Compactions = append(b.Compactions, c)
}

// AddRewind puts the conversation back as it stood at an earlier point.
func (b *Builder) AddRewind(to transcript.Mark) {
	b.Rewinds = append(b.Rewinds, transcript.Rewind{At: b.Here(), To: to})
}

// AddError adds a failed request to the latest turn.
func (b *Builder) AddError(failure transcript.APIError) {
	failure.Turn = b.TurnIndex()
	b.Errors = append(b.Errors, failure)
}

// AddTotal adds a running total that covers the calls so far.
func (b *Builder) AddTotal(total transcript.Total) {
	total.Calls, total.Turn = int32(len(b.Calls)), b.TurnIndex()
	b.Totals = append(b.Totals, total)
}
