package record

import (
	"strings"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// SideCallsAgent is the agent id on the records of calls.jsonl.record, which are no subagent's.
const SideCallsAgent = "model-calls"

// A SideCall is one half of a request made beside a conversation: what was sent, or what came.
type SideCall struct {
	source string
	Sent   *SentRequest

	ID      []byte
	Usage   Usage
	stopped bool
	aborted bool
}

// A SentRequest is the first half of a side call.
type SentRequest struct {
	Model  string `json:"model"`
	Effort string `json:"effort,omitempty"`
	// Subagent is the one whose conversation was sent, or "" for the session's.
	Subagent string `json:"subagent,omitempty"`
}

func decodeSideCall(c *jsonl.Cursor) *SideCall {
	call := new(SideCall)
	for key := range c.Fields() {
		switch string(key) {
		case "source":
			call.source = c.String().String()
		case "sent":
			call.Sent = decodeSent(c)
		case "came":
			call.decodeAnswer(c)
		}
	}
	return call
}

func decodeSent(c *jsonl.Cursor) *SentRequest {
	sent := new(SentRequest)
	for key := range c.Fields() {
		switch string(key) {
		case "model":
			sent.Model = c.String().String()
		case "output_config":
			sent.Effort = field(c, "effort").String()
		case "from":
			sent.Subagent = decodeSentAgent(c)
		}
	}
	return sent
}

func decodeSentAgent(c *jsonl.Cursor) (agent string) {
	for key := range c.Fields() {
		if string(key) != "runs" {
			continue
		}
		for range c.Items() {
			if id := field(c, "agentId"); !id.IsZero() && !id.Is(SideCallsAgent) {
				agent = id.String()
			}
		}
	}
	return agent
}

func (s *SideCall) decodeAnswer(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "requestId":
			s.ID = text(c)
		case "usage":
			s.Usage.decode(c)
		case "stop_reason":
			s.stopped = !c.String().IsZero()
		case "isAborted":
			s.aborted = c.Bool()
		}
	}
}

// Purpose is what the request was made for.
func (s *SideCall) Purpose() transcript.Purpose {
	switch {
	case strings.Contains(s.source, "compact"):
		return transcript.PurposeCompaction
	case strings.Contains(s.source, "title"):
		return transcript.PurposeTitle
	}
	return transcript.PurposeOther
}

// Flags are those of the request's call.
func (s *SideCall) Flags() (flags transcript.CallFlags) {
	if !s.stopped {
		flags |= transcript.Unfinished
	}
	if s.aborted {
		flags |= transcript.Interrupted
	}
	if s.Usage.Tokens.Reasoning > 0 {
		flags |= transcript.Thought
	}
	return flags
}
