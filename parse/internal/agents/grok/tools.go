package grok

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

func (s session) invoke(r *record) {
	s.noteAnswer(r.time)
	u := &r.Params.Update
	tool, args := cmp.Or(u.Meta.Tool.Name, u.Title), arguments.Read(u.Input)
	args.Path = cmp.Or(args.Path, format.TextField(u.Input, "target_file", "target_directory"))
	switch tool {
	case "use_tool":
		if inner := format.TextField(u.Input, "tool_name"); inner != "" {
			tool = "mcp__" + strings.TrimPrefix(inner, "mcp__")
		}
	case "todo_write":
		// A write that merges names only the entries that change.
		if !jsonl.NewCursor(u.Input).Field("merge").Bool() {
			s.SetTodos(u.Input)
		}
	}
	s.Invoke(transcript.None, &build.Invocation{Key: r.key, ID: u.ToolCallID, Name: tool, Time: r.time, Bucket: s.tools.Of(tool), Arguments: args})
	// A tool that the provider ran is logged with its result.
	s.answer(r)
}

func (s session) answer(r *record) {
	u := &r.Params.Update
	status := textOf(u.Status)
	if status != "completed" && status != "failed" {
		return
	}
	tool := s.LatestTool(u.ToolCallID)
	if tool == transcript.None || s.Tools[tool].Flags&transcript.Answered != 0 {
		return
	}
	s.extend(r.time, true)
	output := jsonl.NewCursor(u.Output)
	s.Answer(tool, build.Result{
		Time:     r.time,
		Text:     cmp.Or(output.Field("output_for_prompt").String().String(), textOf(u.Content)),
		Duration: transcript.Between(s.Tools[tool].Time, r.time),
		Failed:   status == "failed" || output.Field("exit_code").OptionalInt() != 0 || output.Field("timed_out").Bool(),
	})
}

// A child is a subagent that was started during the current turn.
type child struct {
	// Spawn is an index into the thread's spawns, and Prompt the id of the turn that started it.
	Spawn  int
	Prompt string
}

func (s session) spawn(r *record) {
	u := &r.Params.Update
	if u.Child == "" {
		return
	}
	spawn := transcript.Spawn{
		Thread: u.Child, Tool: s.spawningTool(), Turn: s.TurnIndex(), Time: r.time, Type: u.SubagentType,
		Description: s.Excerpt(u.Description, format.SummaryLength), State: transcript.StateRunning,
	}
	s.Children = append(s.Children, child{Spawn: len(s.Spawns), Prompt: u.ParentPrompt})
	s.Spawns = append(s.Spawns, spawn)
}

// spawningTool returns the turn's first use of the subagent tool that has neither failed nor started
// one yet, or [transcript.None]. The update that announces a subagent does not name it.
func (s session) spawningTool() int32 {
	taken := int32(transcript.None)
	for _, spawn := range slices.Backward(s.Spawns) {
		if taken = spawn.Tool; taken != transcript.None {
			break
		}
	}
	found := int32(transcript.None)
	for i := int32(len(s.Tools)) - 1; i > taken && s.Tools[i].Turn == s.TurnIndex(); i-- {
		if use := &s.Tools[i]; use.Flags&transcript.Failed == 0 && s.tools.Of(s.Kinds[use.Kind].Name) == transcript.BucketAgent {
			found = i
		}
	}
	return found
}

func (s session) finishChild(u *update) {
	for i, spawn := range slices.Backward(s.Spawns) {
		if spawn.Thread != u.Child {
			continue
		}
		switch textOf(u.Status) {
		case "completed":
			s.Spawns[i].State, s.Spawns[i].Started = transcript.StateFinished, true
		case "failed":
			s.Spawns[i].State = transcript.StateFailed
		default:
			s.Spawns[i].State = transcript.StateStopped
		}
		return
	}
}

// includeChildren marks the subagents that finished within the turn that is ending, whose usage is in
// the turn's. It reports whether any other is still running.
func (s session) includeChildren(prompt string) (outlived bool) {
	for _, c := range s.Children {
		spawn := &s.Spawns[c.Spawn]
		outlived = outlived || spawn.State == transcript.StateRunning
		spawn.Included = spawn.State != transcript.StateRunning && (c.Prompt == "" || c.Prompt == prompt)
	}
	return outlived
}
