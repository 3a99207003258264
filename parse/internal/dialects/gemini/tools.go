package gemini

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// useTools adds what is new of a message's tools.
//
// Until February 2026 a reply that had only tools lost its usage, and its tools joined the message
// before. They are known by having been asked for after that message's own tools had ended.
func (p *parser) useTools(m *message, call int32, at transcript.Time) {
	var ended transcript.Time
	for i := range m.ToolCalls {
		logged := &m.ToolCalls[i]
		if asked := timeInID(logged.ID); ended != 0 && asked > ended {
			if call != transcript.None {
				p.Calls[call].Flags |= transcript.Partial
			}
			call, at = transcript.None, asked
		}
		key := transcript.KeyOf([]byte(m.ID + " " + cmp.Or(logged.ID, strconv.Itoa(i))))
		tool := p.FindTool(key, build.Far)
		if tool == transcript.None {
			tool = p.invoke(logged, key, call, at)
		}
		if slices.Contains([]string{"success", "error", "cancelled"}, logged.Status) {
			ended = logged.Timestamp.Time()
			if p.Tools[tool].Flags&transcript.Answered == 0 {
				p.finish(logged, tool)
			}
		}
	}
}

var timedID = format.Pattern(`-(\d{13})-[0-9a-f]+$`)

// timeInID returns the time in an id of the form that older releases made, NAME-MILLISECONDS-RANDOM, or 0.
func timeInID(id string) transcript.Time {
	found := timedID().FindStringSubmatch(id)
	if found == nil {
		return 0
	}
	ms, _ := strconv.ParseInt(found[1], 10, 64) // thirteen digits always fit
	return format.PlausibleTime(ms)
}

func (p *parser) invoke(logged *toolCall, key transcript.Key, call int32, at transcript.Time) int32 {
	request := FunctionCall{ID: logged.ID, Name: logged.Name, Arguments: logged.Arguments}
	in := request.Invocation(at, p.writer.BucketOf(logged.Name))
	in.Key = key
	// In some releases each type of subagent is a tool of its own.
	if in.Bucket == transcript.BucketAgent {
		in.Arguments.Subject = cmp.Or(in.Arguments.Subject, logged.Name)
	}
	if p.CWD == "" {
		p.CWD = projectAbove(in.Arguments.Path, p.ProjectHash)
	}
	p.SetOutcome(transcript.OutcomeOpen)
	switch logged.Name {
	case "complete_task":
		p.Conclude(answerIn(logged.Arguments))
	case "write_todos", "todo_write":
		p.SetTodos(logged.Arguments)
	}
	return p.Invoke(call, in)
}

// answerIn returns a subagent's answer from the arguments of complete_task, whose shape its definition sets.
func answerIn(args []byte) string {
	c := jsonl.NewCursor(args)
	for range c.Fields() {
		if c.Peek() == jsonl.KindString {
			return c.String().String()
		}
		return cmp.Or(format.TextField(c.Raw(), "response", "answer", "SummaryOfFindings"), string(args))
	}
	return ""
}

func (p *parser) finish(logged *toolCall, tool int32) {
	at := logged.Timestamp.Time()
	result := logged.result(at)
	result.Duration = transcript.Between(p.Tools[tool].Time, at)
	result.Failed = result.Failed || logged.Status != "success"
	p.Touch(at)
	p.Extend(at, true)
	p.Answer(tool, result)
	use := &p.Tools[tool]
	if logged.Status == "cancelled" && (strings.Contains(result.Text, "User denied") || strings.Contains(result.Text, "User did not allow")) {
		use.Flags |= transcript.Denied
	}
	kind := p.Kinds[use.Kind]
	switch {
	case logged.AgentID != "":
		p.AddSpawn(tool, transcript.Spawn{Thread: logged.AgentID, Type: kind.Subject, Started: true, State: stateOf(logged.Status)})
	case p.writer.BucketOf(kind.Name) == transcript.BucketAgent && logged.Status == "success":
		p.AddSpawn(tool, transcript.Spawn{Task: taskOf(p.ID), Type: kind.Subject, Started: true, State: transcript.StateFinished})
	}
}

func stateOf(status string) transcript.State {
	switch status {
	case "error":
		return transcript.StateFailed
	case "cancelled":
		return transcript.StateStopped
	default:
		return transcript.StateFinished
	}
}

// result picks the tool's own response, since a restated message has those of the whole batch in each tool.
func (logged *toolCall) result(at transcript.Time) build.Result {
	result, responses := build.Result{Time: at}, 0
	for _, part := range logged.Result {
		if part.Response == nil {
			continue
		}
		if responses++; part.Response.ID == logged.ID || responses == 1 {
			result = part.Response.Result(at)
		}
	}
	if responses <= 1 {
		result.Text += logged.Result.Text()
		result.ImageBytes += logged.Result.ImageBytes()
	}
	return result
}

// responses reads the message that takes tools' results to the model. It repeats what the tools
// themselves logged, so it only counts where they logged nothing, and after a compression.
func (p *parser) responses(content Content, at transcript.Time) {
	for _, part := range content {
		if part.Response == nil {
			continue
		}
		switch tool := p.LatestTool(part.Response.ID); {
		case p.Restating:
			p.ArriveResult(tool, len(part.Response.Text))
		case tool != transcript.None && p.Tools[tool].Flags&transcript.Answered == 0:
			p.Answer(tool, part.Response.Result(at))
		}
	}
}
