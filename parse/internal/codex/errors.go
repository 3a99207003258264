package codex

import (
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// failTask takes the error that ends a task, from its own event or from task_complete.
func (p *rollout) failTask(r *record, failure jsonl.Cursor) {
	p.addError(r, failure, false)
	p.Task.Failed = true
	p.setOutcome(transcript.OutcomeFailed)
}

func (p *rollout) addError(r *record, failure jsonl.Cursor, retried bool) {
	t := p.thread
	kind, message := errorKind(failure), field(failure, "message").String()
	p.id = append(p.keyStem("error:"), p.Task.ID...)
	if p.Task.ID == "" {
		p.id = message.Append(p.id, -1)
	}
	_, key := p.errorKeys.claim(p.id, len(t.Errors), func(i int) transcript.Key { return t.Errors[i].Key })
	t.Errors = append(t.Errors, transcript.APIError{Key: key, Time: r.time, Turn: p.turnIndex(), Kind: kind, Retried: retried})
	p.show(r, transcript.MessageError, kind.String(), message)
}

// errorKind names the cause of {message, codex_error_info}. Older files and saved logs have only the message.
func errorKind(failure jsonl.Cursor) transcript.ErrorKind {
	info := *field(failure, "codex_error_info")
	code := variant(field(info))
	if kind := format.ErrorOfStatus(int(integer(field(info, code, "http_status_code")))); kind != transcript.ErrorUnknown {
		return kind
	}
	switch code {
	case "usage_limit_exceeded", "rate_limit_exceeded":
		return transcript.ErrorRateLimit
	case "unauthorized":
		return transcript.ErrorAuth
	case "server_overloaded":
		return transcript.ErrorOverloaded
	case "http_connection_failed", "response_stream_connection_failed", "response_stream_disconnected":
		return transcript.ErrorNetwork
	}
	switch message := field(failure, "message").String().String(); {
	case strings.Contains(message, "newer version of Codex"):
		return transcript.ErrorOutdated
	case strings.Contains(message, "stream disconnected"):
		return transcript.ErrorNetwork
	default:
		return format.ErrorOfMessage(message)
	}
}
