package openswarm

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/claude"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/shell"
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

// arguments are the inputs of a tool that say what it was used for.
type arguments struct {
	Command      string `json:"command"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	Pattern      string `json:"pattern"`
	Query        string `json:"query"`
	URL          string `json:"url"`
	Skill        string `json:"skill"`
	SubagentType string `json:"subagent_type"`
	Prompt       string `json:"prompt"`
	Message      string `json:"message"`
	Todos        []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
}

var childNamed = regexp.MustCompile(`^[^\n]*\(session: ([\w-]+)\)`)

func (b *builder) addToolCall(u *use, m *message, at transcript.Time) {
	var args arguments
	if format.Unmarshal(u.call.Input, &args) != nil {
		args = arguments{} // an MCP tool may mean anything by these names
	}
	file, task := cmp.Or(args.FilePath, args.NotebookPath), cmp.Or(args.Prompt, args.Message)
	kind := transcript.ToolKind{Name: u.call.Tool, Extension: format.Extension([]byte(file))}
	switch kind.Name {
	case "Bash":
		kind.Program = shell.Program([]byte(args.Command))
	case "Skill", "Agent", "Task":
		kind.Subject = cmp.Or(args.Skill, args.SubagentType)
	}
	tool := transcript.ToolUse{
		Key: b.keyOfMessage(m), Time: at, ID: b.IDs.Add([]byte(cmp.Or(u.call.ID, m.ID))),
		Kind: b.AddKind(kind), Call: transcript.None, Turn: b.turn(),
		Summary: excerpt(b.Thread, cmp.Or(args.Command, file, args.Pattern, args.Query, args.URL, args.Skill, task), format.SummaryLength),
	}
	if file != "" {
		tool.Target = transcript.Fingerprint([]byte(file))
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
		for i, todo := range args.Todos {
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
