package gestura

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/shell"
	"github.com/convo/convo/parse/transcript"
)

const (
	toolStart   = "agent-stream-tool-start"
	toolArgs    = "agent-stream-tool-args"
	toolResult  = "agent-stream-tool-result"
	toolBlocked = "agent-stream-tool-blocked"
)

// classify goes by the operation too, which ToolKind.Inner holds: Gestura's tools are broad.
func classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	switch kind.Name {
	case "shell":
		return transcript.BucketBash, kind.Program
	case "git":
		return transcript.BucketBash, "git"
	case "file":
		return classifyFile(kind)
	case "web", "web_search":
		return transcript.BucketWeb, kind.Name
	case "task", "tasks":
		return transcript.BucketTask, kind.Name
	}
	if kind.Subject != "" {
		return transcript.BucketMCP, kind.Subject
	}
	return transcript.BucketOther, kind.Name
}

func classifyFile(kind transcript.ToolKind) (transcript.Bucket, string) {
	switch kind.Inner {
	case "read":
		return transcript.BucketRead, kind.Extension
	case "write", "edit", "append", "delete":
		return transcript.BucketEdit, kind.Extension
	case "list", "tree", "search":
		return transcript.BucketSearch, kind.Name
	default:
		return transcript.BucketOther, kind.Name
	}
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
	ID       string `json:"id"`
	Name     string `json:"name"`
	ToolName string `json:"tool_name"`
	Args     string `json:"args"`
	Output   string `json:"output"`
	Success  *bool  `json:"success"`
	Millis   *int64 `json:"duration_ms"`
}

func (s *session) loggedToolCalls() []*toolCall {
	var calls []*toolCall
	// A refusal names only the tool, so it is taken for that tool's latest call.
	byID, latest := map[string]*toolCall{}, map[string]*toolCall{}
	arguments := map[string][]string{}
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
			arguments[p.ID] = append(arguments[p.ID], p.Args)
		case e.Type == toolResult && call != nil:
			call.Result, call.Success, call.Millis = &p.Output, p.Success, p.Millis
		case e.Type == toolBlocked && refused != nil && refused.Result == nil:
			refused.blocked = true
		}
	}
	for _, call := range calls {
		call.Arguments = strings.Join(arguments[call.ID], "")
	}
	return calls
}

// arguments are the inputs of a tool that say what it was used for.
type arguments struct {
	Operation string `json:"operation"`
	Command   string `json:"command"`
	Path      string `json:"path"`
	Query     string `json:"query"`
	URL       string `json:"url"`
}

func (b *builder) addTool(call *toolCall) {
	var args arguments
	if format.Unmarshal([]byte(call.Arguments), &args) != nil {
		args = arguments{} // the model wrote them, and may have got them wrong
	}
	tool := transcript.ToolUse{
		Key: keyOf(b.identify("tool", call.ID)), Time: call.Time.time(), ID: b.IDs.Add([]byte(call.ID)),
		Summary: b.excerpt(cmp.Or(args.Command, args.Path, args.Query, args.URL, args.Operation), format.SummaryLength),
		Kind:    b.AddKind(kindOf(call.Name, &args)), Call: transcript.None, Turn: b.turn(),
	}
	if call.Name == "file" && args.Path != "" {
		tool.Target = transcript.Fingerprint([]byte(args.Path))
	}
	if call.Millis != nil {
		tool.Duration = transcript.Millis(*call.Millis)
	}
	if call.Success != nil && !*call.Success {
		tool.Flags |= transcript.Failed
	}
	if call.blocked {
		tool.Flags |= transcript.Denied
	}
	index := int32(len(b.Tools))
	b.showTool(transcript.Message{Time: tool.Time, Kind: transcript.MessageToolCall, Name: call.Name, Text: call.Arguments}, index)
	if call.Result != nil {
		tool.Flags |= transcript.Answered
		tool.Bytes, tool.Lines = format.Measure(*call.Result)
		b.showTool(transcript.Message{Time: tool.Time, Kind: transcript.MessageToolResult, Name: call.Name, Text: *call.Result}, index)
	}
	b.Tools = append(b.Tools, tool)
}

func kindOf(tool string, args *arguments) transcript.ToolKind {
	const longestOperation = 24
	kind := transcript.ToolKind{Name: tool}
	switch rest, isMCP := strings.CutPrefix(tool, "mcp__"); {
	case isMCP:
		kind.Subject, _, _ = strings.Cut(rest, "__")
	case tool == "shell":
		kind.Program = shell.Program([]byte(args.Command))
	case tool == "file" && len(args.Operation) <= longestOperation:
		kind.Inner, kind.Extension = args.Operation, format.Extension([]byte(args.Path))
	}
	return kind
}
