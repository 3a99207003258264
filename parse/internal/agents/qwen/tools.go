package qwen

import (
	"cmp"
	"strconv"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/dialects/gemini"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// request adds the tool use in one part of a message.
func (p *parser) request(r *record, part int, call int32) {
	asked := r.Message.Parts[part].Call
	key := transcript.KeyOf([]byte(r.UUID + " " + strconv.Itoa(part)))
	if p.Subagent {
		key = p.subagentToolKey(asked.ID)
	}
	p.invoke(*asked, key, call, r.Timestamp.Time())
}

// subagentToolKey is the same in a subagent's own file and in its session's telemetry.
func (p *parser) subagentToolKey(id string) transcript.Key {
	_, key := p.UniqueKey(build.Tools, []byte(p.ID+" "+id))
	return key
}

func (p *parser) invoke(asked gemini.FunctionCall, key transcript.Key, call int32, at transcript.Time) int32 {
	asked = unwrap(asked)
	in := asked.Invocation(at, p.tools.Of(asked.Name))
	in.Key = key
	if in.Bucket == transcript.BucketAgent {
		in.Arguments.Subject = cmp.Or(in.Arguments.Subject, "general-purpose")
	}
	tool := p.Invoke(call, in)
	if asked.Name == "todo_write" {
		p.SetTodos(asked.Arguments)
	}
	if in.Bucket == transcript.BucketAgent && !p.Subagent {
		p.AddSpawn(tool, transcript.Spawn{Type: p.Kinds[p.Tools[tool].Kind].Subject})
	}
	return tool
}

// unwrap returns the tool that is meant by a request to run a deferred one.
func unwrap(asked gemini.FunctionCall) gemini.FunctionCall {
	if name := format.TextField(asked.Arguments, "name"); asked.Name == "tool_call" && name != "" {
		asked.Name, asked.Arguments = name, jsonl.NewCursor(asked.Arguments).Field("arguments").Raw()
	}
	return asked
}

// toolEvent reads the telemetry of a tool use, which comes before its result. It is all that the
// session's file has of a subagent's tools, and of some that failed.
func (p *parser) toolEvent(r *record, purpose transcript.Purpose) {
	e := &r.payload.Event
	asked := gemini.FunctionCall{ID: e.CallID, Name: e.Function, Arguments: e.Arguments}
	tool := int32(transcript.None)
	if purpose == transcript.PurposeWork && !p.Subagent {
		tool = p.awaitedTool(unwrap(asked))
	}
	if tool == transcript.None {
		tool = p.invokeOfEvent(r, asked, purpose)
	}
	use := &p.Tools[tool]
	use.Flags |= transcript.Answered
	use.Bytes, use.Duration = format.Size(e.Length), format.ElapsedMillis(e.Duration)
	if e.Status != "success" {
		use.Flags |= transcript.Failed
	}
	if e.Decision == "reject" {
		use.Flags |= transcript.Denied
	}
	if p.Subagent {
		p.ArriveResult(tool, e.Length)
	}
}

// awaitedTool finds the tool use of an event by its id or, where releases log none, by name and order.
func (p *parser) awaitedTool(asked gemini.FunctionCall) (found int32) {
	if asked.ID != "" {
		return p.LatestTool(asked.ID)
	}
	found = transcript.None
	for i := len(p.Tools) - 1; i >= 0 && p.Tools[i].Time == p.Tools[len(p.Tools)-1].Time; i-- {
		if use := &p.Tools[i]; use.Duration == 0 && p.Kinds[use.Kind].Name == asked.Name {
			found = int32(i)
		}
	}
	return found
}

func (p *parser) invokeOfEvent(r *record, asked gemini.FunctionCall, purpose transcript.Purpose) int32 {
	call, key := int32(len(p.Calls))-1, r.key()
	for call >= 0 && p.Calls[call].Purpose != purpose {
		call--
	}
	shown := len(p.Messages)
	if p.Subagent && asked.ID != "" {
		key = p.subagentToolKey(asked.ID)
		// Releases that log ids also keep a file for the subagent, from which its steps are shown.
		defer func() { p.Messages = p.Messages[:shown] }()
	}
	return p.invoke(asked, key, call, r.Timestamp.Time())
}

func (p *parser) results(r *record, at transcript.Time) {
	p.Extend(at, true)
	for _, part := range r.Message.Parts {
		if part.Response == nil {
			continue
		}
		tool, result := p.LatestTool(cmp.Or(part.Response.ID, r.ToolResult.CallID)), part.Response.Result(at)
		result.Failed = result.Failed || r.ToolResult.Status == "error" || r.ToolResult.Status == "cancelled"
		if tool != transcript.None {
			result.Duration = cmp.Or(p.Tools[tool].Duration, format.ElapsedMillis(r.ToolResult.Duration))
			p.endSpawn(tool, &result)
		}
		p.Answer(tool, result)
	}
}

// toolBytes returns the size of the tools' arguments and results in a message.
func toolBytes(content gemini.Content) (size int) {
	for _, part := range content {
		if part.Call != nil {
			size += len(part.Call.Arguments)
		}
		if part.Response != nil {
			size += len(part.Response.Text)
		}
	}
	return size
}
