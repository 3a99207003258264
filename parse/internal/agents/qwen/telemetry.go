package qwen

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// telemetry reads an event. Events are the only record of the calls of subagents, of compactions and
// of memory upkeep.
func (p *parser) telemetry(r *record, at transcript.Time) {
	e := &r.payload.Event
	purpose, subagent := e.origin()
	if subagent != "" && !p.Subagent {
		p.Extend(at, true)
		p.Builder = p.spawned(r, subagent)
		p.Touch(at)
	}
	switch e.Name {
	case "qwen-code.api_response":
		p.response(r, purpose, at)
	case "qwen-code.tool_call":
		p.toolEvent(r, purpose)
	case "qwen-code.api_error":
		p.failure(r, purpose, at)
	}
}

func (p *parser) response(r *record, purpose transcript.Purpose, at transcript.Time) {
	e := &r.payload.Event
	usage := e.tokens().Usage()
	if usage.Total() == 0 || p.FindCall(r.key(), build.Far) != transcript.None {
		return
	}
	if early := p.FindCall(p.Unreported, build.Near); early != transcript.None && isSameCall(&p.Calls[early].Usage, &usage) {
		p.Unreported = transcript.Key{}
		return
	}
	call := transcript.Call{Key: r.key(), Time: at, Usage: usage, Purpose: purpose, Duration: format.ElapsedMillis(e.Duration)}
	p.AddCall(call, []byte(r.UUID), r.setting(e.Model))
	if p.Subagent || purpose == transcript.PurposeOther {
		return
	}
	p.Unanswered, p.Unreported = call.Key, transcript.Key{}
	// The client logs a failure before it knows whether it will try again.
	for i := len(p.Errors) - 1; purpose == transcript.PurposeWork && i >= 0 && p.Errors[i].Turn == p.TurnIndex() && !p.Errors[i].Retried; i-- {
		p.Errors[i].Retried = true
	}
}

func (p *parser) failure(r *record, purpose transcript.Purpose, at transcript.Time) {
	e := &r.payload.Event
	if e.ErrorType == "APIUserAbortError" {
		if purpose == transcript.PurposeWork {
			p.Interrupt(at)
		}
		return
	}
	status, _ := strconv.Atoi(strings.Trim(string(e.StatusCode), `"`)) // no status leaves 0, which names no cause
	failure, message := transcript.APIError{Key: r.key(), Time: at, Kind: format.ErrorOfStatus(status)}, cmp.Or(e.Message, e.Error)
	if purpose == transcript.PurposeWork {
		p.Fail(failure, message)
		return
	}
	// The turn does not depend on the client's own calls.
	failure.Kind = cmp.Or(failure.Kind, format.ErrorOfMessage(message))
	p.AddError(failure)
}
