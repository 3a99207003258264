package gestura

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

const (
	toolStart   = "agent-stream-tool-start"
	toolArgs    = "agent-stream-tool-args"
	toolResult  = "agent-stream-tool-result"
	toolBlocked = "agent-stream-tool-blocked"
)

// bucketOf goes by the operation too, since Gestura's tools are broad.
func bucketOf(tool, operation string) transcript.Bucket {
	switch tool {
	case "shell", "git":
		return transcript.BucketBash
	case "web", "web_search":
		return transcript.BucketWeb
	case "task", "tasks":
		return transcript.BucketTask
	case "file":
		switch operation {
		case "read":
			return transcript.BucketRead
		case "write", "edit", "append", "delete":
			return transcript.BucketEdit
		case "list", "tree", "search":
			return transcript.BucketSearch
		}
	}
	return transcript.BucketOther
}

// classify finds a use's operation in Inner.
func classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	if server := format.MCPServer(kind.Name); server != "" {
		return transcript.BucketMCP, server
	}
	if kind.Name == "git" {
		kind.Program = "git"
	}
	bucket := bucketOf(kind.Name, kind.Inner)
	return bucket, arguments.Label(kind, bucket)
}

// toolCalls returns each tool call once. Some revisions do not fill the session's own list, so the
// log and then the tool messages make up for what it lacks.
func (s *session) toolCalls() []*toolCall {
	var calls []*toolCall
	byID := map[string]*toolCall{}
	for i := range s.State.ToolCalls {
		call := &s.State.ToolCalls[i]
		calls, byID[call.ID] = append(calls, call), call
	}
	for _, logged := range s.loggedToolCalls() {
		if listed := byID[logged.ID]; listed != nil {
			listed.blocked = listed.blocked || logged.blocked
		} else {
			calls, byID[logged.ID] = append(calls, logged), logged
		}
	}
	for i := range s.State.Messages {
		if m := &s.State.Messages[i]; m.Role == "tool" && m.ToolCall != "" && byID[m.ToolCall] == nil {
			call := &toolCall{ID: m.ToolCall, Result: &m.Content, Time: m.Time}
			calls, byID[call.ID] = append(calls, call), call
		}
	}
	return calls
}

// toolEvent is the payload of any event about a tool.
type toolEvent struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	ToolName string   `json:"tool_name"`
	Args     string   `json:"args"`
	Output   string   `json:"output"`
	Success  *bool    `json:"success"`
	Millis   *float64 `json:"duration_ms"`
}

func (s *session) loggedToolCalls() []*toolCall {
	var calls []*toolCall
	// A refusal names only the tool, so it is taken for that tool's latest call.
	byID, latest := map[string]*toolCall{}, map[string]*toolCall{}
	pieces := map[string][]string{}
	for i := range s.State.Log {
		var p toolEvent
		e := &s.State.Log[i]
		if !strings.HasPrefix(e.Type, "agent-stream-tool-") || format.Unmarshal(e.Payload, &p) != nil {
			continue
		}
		call := byID[p.ID]
		if call == nil && p.ID != "" && (e.Type == toolStart || e.Type == toolResult) {
			call = &toolCall{ID: p.ID, Name: p.Name, Time: e.Time}
			calls, byID[p.ID], latest[p.Name] = append(calls, call), call, call
		}
		switch refused := cmp.Or(call, latest[p.ToolName]); {
		case e.Type == toolArgs:
			pieces[p.ID] = append(pieces[p.ID], p.Args)
		case e.Type == toolResult && call != nil:
			call.Result, call.Success, call.Millis = &p.Output, p.Success, p.Millis
		case e.Type == toolBlocked && refused != nil && refused.Result == nil:
			refused.blocked = true
		}
	}
	for _, call := range calls {
		call.Arguments = strings.Join(pieces[call.ID], "")
	}
	return calls
}

func (b *builder) addTool(call *toolCall) {
	operation := string(format.Excerpt([]byte(format.TextField([]byte(call.Arguments), "operation")), format.SummaryLength))
	in := build.Invocation{
		Key: keyOf(b.identify("tool", call.ID)), ID: call.ID, Name: call.Name, Time: call.Time.Time(),
		Bucket: bucketOf(call.Name, operation), Arguments: arguments.Read([]byte(call.Arguments)), Summary: operation, Inner: operation,
	}
	if call.Success != nil && !*call.Success {
		in.Flags |= transcript.Failed
	}
	if call.blocked {
		in.Flags |= transcript.Denied
	}
	tool := b.Invoke(transcript.None, &in)
	if call.Result != nil {
		b.Answer(tool, build.Result{Time: in.Time, Text: *call.Result})
	}
	b.Tools[tool].Duration = format.ElapsedMillis(call.Millis)
}
