package openswarm

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/agents/claude"
	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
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
}

var childNamed = format.Pattern(`^[^\n]*\(session: ([\w-]+)\)`)

func (b *builder) addToolCall(u *use, m *message, at transcript.Time) {
	var extra extras
	if format.Unmarshal(u.call.Input, &extra) != nil {
		extra = extras{} // an MCP tool may mean anything by these names
	}
	args, task := arguments.Read(u.call.Input), cmp.Or(extra.Prompt, extra.Message)
	args.Subject = cmp.Or(extra.Skill, args.Subject)
	bucket, _ := classify(transcript.ToolKind{Name: u.call.Tool})
	in := build.Invocation{
		Key: b.keyOfMessage(m), ID: cmp.Or(u.call.ID, m.ID), Name: u.call.Tool, Time: at,
		Bucket: bucket, Arguments: args, Summary: task, Flags: transcript.Unjudged,
	}
	if u.denied {
		in.Flags |= transcript.Denied
	}
	u.index = b.Invoke(transcript.None, &in)
	if mode := childMode(in.Name); mode != "" && !u.denied {
		b.addSpawn(u, mode, task)
	}
	if in.Name == "TodoWrite" {
		b.SetTodos(u.call.Input)
	}
}

func (b *builder) addSpawn(u *use, mode, task string) {
	spawn := transcript.Spawn{Task: keyOf(b.ID, "task", task), Type: mode}
	if u.result != nil {
		if named := childNamed().FindStringSubmatch(u.result.Text); named != nil {
			spawn.Thread, spawn.Started = named[1], true
		}
	}
	b.AddSpawn(u.index, spawn)
}

func (b *builder) addToolResult(u *use, at transcript.Time) {
	b.Answer(u.index, build.Result{Time: at, Text: u.result.Text, Duration: format.ElapsedMillis(u.result.Millis), Name: u.result.Tool})
}
