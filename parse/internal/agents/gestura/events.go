package gestura

import (
	"cmp"
	"strconv"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

const (
	lastCallsOnly = "Gestura records only the last call of each turn"
	inseparable   = "a Gestura fork without an activity log cannot be told from its source's total"
)

func (b *builder) addEvent(e *event) {
	switch e.Type {
	case "agent-token-usage":
		b.addReport(e)
	case "agent-context-compacted":
		b.addCompaction(e)
	case "agent-stream-retry":
		b.addError(e, true)
	case "agent-stream-error":
		b.addError(e, false)
		b.endTurn(transcript.OutcomeFailed)
	case "agent-stream-done":
		b.endTurn(transcript.OutcomeCompleted)
	case "agent-stream-cancelled", "agent-stream-paused":
		b.endTurn(transcript.OutcomeInterrupted)
		b.Note(e.Time.Time(), transcript.MessageInterrupt, "", "")
	}
}

func (b *builder) endTurn(outcome transcript.Outcome) {
	if !b.local {
		b.SetOutcome(outcome)
	}
}

func (b *builder) keyOfEvent(e *event) transcript.Key {
	return keyOf(b.identify(e.Type, strconv.FormatInt(int64(e.Time.Time()), 10)))
}

func (b *builder) addCompaction(e *event) {
	compaction := transcript.Compaction{Key: b.keyOfEvent(e), Time: e.Time.Time(), Keep: b.Here()}
	b.Compact(compaction, transcript.None, format.TextField(e.Payload, "summary"))
}

func (b *builder) addError(e *event, retried bool) {
	at, cause := e.Time.Time(), format.TextField(e.Payload, "reason", "value", "error")
	kind := format.ErrorOfMessage(cause)
	b.AddError(transcript.APIError{Key: b.keyOfEvent(e), Time: at, Kind: kind, Retried: retried})
	b.Note(at, transcript.MessageError, kind.String(), cause)
}

// A report is the usage of the last call of a turn.
type report struct {
	// Input is nil in an estimate of the next prompt, which comes under the same type of event.
	Input  *int64           `json:"input_tokens"`
	Output int64            `json:"output_tokens"`
	Total  int64            `json:"total_tokens"`
	Cost   transcript.Money `json:"estimated_cost_usd"`
	Model  string           `json:"model"`
}

func (b *builder) addReport(e *event) {
	if !format.HasField(e.Payload, "input_tokens") {
		return
	}
	var r report
	if err := format.Unmarshal(e.Payload, &r); err != nil || r.Input == nil {
		b.err = cmp.Or(b.err, err)
		return
	}
	call := transcript.Call{Time: e.Time.Time(), Usage: transcript.Usage{Input: *r.Input, Output: r.Output}, Stated: max(0, r.Cost)}
	b.addCall(call, b.identify("usage", strconv.FormatInt(*r.Input, 10), strconv.FormatInt(r.Output, 10)), r.Model)
	b.reported += max(min(r.Total, format.MaxTokens), call.Usage.Total())
}

func (b *builder) addCall(call transcript.Call, id, model string) {
	b.err = cmp.Or(b.err, format.CheckUsage(&call.Usage))
	if call.Usage.Total() == 0 {
		return
	}
	// A copy of the session without a log has only the total. Sharing its key with the first report
	// makes it yield to the copy that itemises the same tokens.
	if len(b.Calls) == 0 {
		id = b.ID + "/usage"
	}
	call.Key = keyOf(id)
	b.AddCall(call, []byte(id), transcript.Setting{Model: cmp.Or(model, b.session.State.Override.Model, b.session.Model)})
}

// addUnreported adds the part of the session's total that no report explains: all of it without a
// log, or what was spent before the log began. A fork's is left out, as it may be its source's.
func (b *builder) addUnreported() {
	s := b.session
	b.err = cmp.Or(b.err, format.CheckUsage(&transcript.Usage{Input: s.State.TotalTokens}))
	if rest := s.State.TotalTokens - b.reported; rest > 0 && !b.Forked {
		at := cmp.Or(s.LastActive.Time(), b.End)
		if b.reported > 0 {
			at = b.Start
		}
		call := transcript.Call{Time: at, Usage: transcript.Usage{Input: rest}, Grain: transcript.GrainSession, Flags: transcript.Undivided}
		b.addCall(call, b.ID+"/unreported", "")
		b.Touch(at)
	}
	switch {
	case len(b.Turns)+len(b.Calls)+len(b.Tools) == 0:
	case b.Forked && len(s.State.Log) == 0:
		b.Incomplete = inseparable
	default:
		b.Incomplete = lastCallsOnly
	}
}
