package opencode

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A fault is the error of a request or of a tool.
type fault struct {
	name    string
	status  int
	message string
}

// UnmarshalJSON reads a bare message, or the error object of any generation.
func (f *fault) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		return format.Unmarshal(data, &f.message)
	}
	type detail struct {
		Message    string `json:"message"`
		StatusCode int    `json:"statusCode"`
	}
	var wire struct {
		detail
		Name   string `json:"name"`
		Type   string `json:"type"`
		Status int    `json:"status"`
		Data   detail `json:"data"`
	}
	// An error of an unforeseen shape is still an error, and must not lose its message's usage.
	if format.Unmarshal(data, &wire) == nil {
		f.name = cmp.Or(wire.Name, wire.Type)
		f.status = cmp.Or(wire.Status, wire.StatusCode, wire.Data.StatusCode)
		f.message = cmp.Or(wire.Message, wire.Data.Message)
	}
	return nil
}

func (f *fault) aborted() bool {
	return f.name == "MessageAbortedError" || f.name == "aborted" || f.message == "Tool execution aborted"
}

// denied tells a tool use that a person or a rule refused. 1.x says so only in words.
func (f *fault) denied() bool {
	message := strings.TrimPrefix(f.message, "Error: ")
	return f.name == "permission.rejected" ||
		strings.HasPrefix(message, "The user rejected permission") ||
		strings.HasPrefix(message, "The user has specified a rule")
}

func (f *fault) cause() transcript.ErrorKind {
	switch f.name {
	case "ProviderAuthError", "provider.auth":
		return transcript.ErrorAuth
	case "provider.rate-limit":
		return transcript.ErrorRateLimit
	case "provider.transport", "provider.timeout":
		return transcript.ErrorNetwork
	default:
		return cmp.Or(format.ErrorOfStatus(f.status), format.ErrorOfMessage(f.message))
	}
}

// item returns the fault as content of a message.
func (f *fault) item(kind itemKind) item {
	return item{Kind: kind, Cause: f.cause(), Text: textOf(f.message)}
}
