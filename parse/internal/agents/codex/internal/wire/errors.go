package wire

import (
	"errors"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// ErrNoThreadID refuses a record that should name its thread and does not.
var ErrNoThreadID = errors.New("the record names no thread")

// ErrorKind names the cause of {message, codex_error_info}. Older files and saved logs have only the message.
func ErrorKind(failure jsonl.Cursor) transcript.ErrorKind {
	info := *failure.Field("codex_error_info")
	code := Variant(new(info))
	if kind := format.ErrorOfStatus(int(info.Field(code, "http_status_code").OptionalInt())); kind != transcript.ErrorUnknown {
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
	switch message := failure.Field("message").String().String(); {
	case strings.Contains(message, "newer version of Codex"):
		return transcript.ErrorOutdated
	case strings.Contains(message, "stream disconnected"):
		return transcript.ErrorNetwork
	default:
		return format.ErrorOfMessage(message)
	}
}

// Variant returns the name of a Rust enum's value, which is a string or an object of one key.
func Variant(c *jsonl.Cursor) string {
	if c.Peek() == jsonl.KindString {
		return c.String().String()
	}
	name := ""
	for key := range c.Fields() {
		name = string(key)
	}
	return name
}
