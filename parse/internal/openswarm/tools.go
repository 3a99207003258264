package openswarm

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/claude"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// classify uses Claude Code's table, since the tools are its own but for those that start a child.
func classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	if mode := childMode(kind.Name); mode != "" {
		return transcript.BucketAgent, mode
	}
	return claude.Agent().Classify(kind)
}

// childMode returns the mode of the session that a tool starts, or "" for any other tool.
func childMode(tool string) string {
	switch {
	case strings.HasSuffix(tool, "__SpawnAgent"):
		return "sub-agent"
	case strings.HasSuffix(tool, "__InvokeAgent"):
		return "invoked-agent"
	default:
		return ""
	}
}

// extras are the inputs that only Claude Code's and OpenSwarm's own tools have.
type extras struct {
	Skill   string `json:"skill"`
	Prompt  string `json:"prompt"`
	Message string `json:"message"`
	Todos   []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
}

var childNamed = regexp.MustCompile(`^[^\n]*\(session: ([\w-]+)\)`)

func (b *builder) addToolCall(u *use, m *message, at transcript.Time) {
	var extra extras
	if format.Unmarshal(u.call.Input, &extra) != nil {
		extra = extras{} // an MCP tool may mean anything by these names
	}
	args, task := arguments.Read(u.call.Input), cmp.Or(extra.Prompt, extra.Message)
	args.Subject = cmp.Or(extra.Skill, args.Subject)
	bucket, _ := classify(transcript.ToolKind{Name: u.call.Tool})
	kind, target := args.Describe(u.call.Tool, bucket)
	tool := transcript.ToolUse{
		Key: b.keyOfMessage(m), Time: at, ID: b.IDs.Add([]byte(cmp.Or(u.call.ID, m.ID))),
		Summary: excerpt(b.Thread, cmp.Or(args.Summary(), task), format.SummaryLength), Target: target,
		Kind: b.AddKind(kind), Call: transcript.None, Turn: b.turn(), Flags: transcript.Unjudged,
	}
	if u.denied {
		tool.Flags |= transcript.Denied
	}
	if u.result != nil {
		tool.Flags |= transcript.Answered
		tool.Duration = elapsed(u.result.Millis)
		tool.Bytes, tool.Lines = format.Measure(u.result.Text)
	}
	u.index = int32(len(b.Tools))
	b.Tools = append(b.Tools, tool)
	b.showTool(transcript.Message{Time: at, Kind: transcript.MessageToolCall, Name: kind.Name, Text: string(u.call.Input)}, u.index)

	if mode := childMode(kind.Name); mode != "" && !u.denied {
		b.addSpawn(u, mode, task)
	}
	if b.detail && kind.Name == "TodoWrite" {
		b.Tasks = nil
		for i, todo := range extra.Todos {
			b.Tasks = append(b.Tasks, transcript.Task{ID: strconv.Itoa(i + 1), Subject: todo.Content, Status: todo.Status})
		}
	}
}

func (b *builder) addSpawn(u *use, mode, task string) {
	tool := &b.Tools[u.index]
	spawn := transcript.Spawn{
		Task: keyOf(b.ID, "task", task), Tool: u.index, Turn: tool.Turn, Time: tool.Time, Type: mode, Description: tool.Summary,
	}
	if u.result != nil {
		if named := childNamed.FindStringSubmatch(u.result.Text); named != nil {
			spawn.Thread, spawn.Started = named[1], true
		}
	}
	b.Spawns = append(b.Spawns, spawn)
}

func (b *builder) addToolResult(u *use, at transcript.Time) {
	tool := u.result.Tool
	if u.call != nil {
		tool = u.call.Tool
	}
	b.showTool(transcript.Message{Time: at, Kind: transcript.MessageToolResult, Name: tool, Text: u.result.Text}, u.index)
}
