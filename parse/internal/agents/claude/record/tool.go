package record

import (
	"bytes"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/shell"
	"github.com/convo/convo/parse/transcript"
)

// arguments are those of a tool's inputs that say what the use was about.
type arguments struct {
	command, file, query, place, description jsonl.String
	subject, prompt, resume                  jsonl.String
}

// decode returns the size of the inputs as compact JSON.
func (a *arguments) decode(c *jsonl.Cursor) int {
	size := len("{}")
	for key := range c.Fields() {
		size += keyWeight(key)
		if into := a.slot(key); into != nil && c.Peek() == jsonl.KindString {
			*into = c.String()
			size += into.Size + len(`""`)
		} else {
			size += weigh(c)
		}
	}
	return size
}

func (a *arguments) slot(key []byte) *jsonl.String {
	switch string(key) {
	case "command":
		return &a.command
	case "file_path", "notebook_path":
		return &a.file
	case "pattern", "query", "url", "subject":
		return &a.query
	case "path", "task_id", "taskId", "bash_id", "shell_id":
		return &a.place
	case "description":
		return &a.description
	case "skill", "subagent_type", "server":
		return &a.subject
	case "prompt":
		return &a.prompt
	case "resume", "to":
		return &a.resume
	}
	return nil
}

func firstOf(candidates ...jsonl.String) jsonl.String {
	for _, s := range candidates {
		if !s.IsZero() {
			return s
		}
	}
	return jsonl.String{}
}

func (b *Block) describe(a *arguments) {
	b.Text = firstOf(a.command, a.file, a.query, a.place, a.description, a.subject, a.prompt)
	switch name := string(b.Name); BucketOf(name) {
	case transcript.BucketBash:
		command := a.command.Raw
		if len(command) != a.command.Size {
			command = a.command.Append(make([]byte, 0, min(a.command.Size, shell.Reach+8)), shell.Reach)
		}
		b.Program, b.Pull = shell.Program(command), pullCommandOf(a.command.Raw)
	case transcript.BucketRead, transcript.BucketEdit:
		if path := a.file.Bytes(); len(path) > 0 {
			b.Extension, b.Target = format.Extension(path), transcript.Fingerprint(path)
		}
	case transcript.BucketSkill:
		name, _, _ := strings.Cut(firstOf(a.subject, a.command).String(), " ")
		b.Subject = strings.TrimPrefix(name, "/")
	case transcript.BucketAgent:
		b.Subject = a.subject.String()
		if StartsSubagent(name) && a.resume.IsZero() {
			b.Spawns, b.Task = true, transcript.KeyOf(a.prompt.Bytes())
		} else if StartsSubagent(name) {
			b.Task = transcript.KeyOf(a.resume.Bytes())
		}
		if StartsSubagent(name) && b.Subject == "" {
			b.Subject = "general-purpose"
		}
	case transcript.BucketMCP:
		if b.Subject = format.MCPServer(string(b.Name)); b.Subject == "" {
			b.Subject = a.subject.String()
		}
	case transcript.BucketOther:
		if name == ToolStop || name == toolSend {
			b.Task = transcript.KeyOf(firstOf(a.resume, a.place).Bytes())
		}
	default:
	}
}

// A ToolOutcome is what is needed of toolUseResult, the client's own copy of a tool result.
type ToolOutcome struct {
	Agent, Status, Task []byte
	// stated is the client's count of web searches, and listed the number of their result lists.
	stated, listed int32
	// Excused is true for a command whose exit code was not 0, but which the client did not call an error.
	Excused bool
	Pull    int
	// Commit is the name of the commit that a command made, and Detached says that it runs on in the background.
	Commit   []byte
	Detached bool
}

func (o *ToolOutcome) decode(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "agentId":
			o.Agent = text(c)
		case "status":
			o.Status = token(c)
		case "task":
			o.Task = field(c, "id").Bytes()
		case "returnCodeInterpretation":
			o.Excused = !c.String().IsZero()
		case "gitOperation":
			o.Pull, o.Commit = decodeGitOperation(c)
		case "backgroundTaskId":
			o.Detached = !c.String().IsZero()
		case "searchCount":
			o.stated = format.Size(min(number(c), MostSearches))
		case "results":
			for range c.Items() {
				if c.Peek() == jsonl.KindObject && o.listed < MostSearches {
					o.listed++
				}
			}
		}
	}
}

// Searches counts the requests behind a WebSearch result. Subagents often keep no copy of their
// own, and there the text has a list of links for each.
func (o *ToolOutcome) Searches(result *Block) int32 {
	switch {
	case o.stated > 0:
		return o.stated
	case o.listed > 0:
		return o.listed
	}
	return format.Size(min(bytes.Count(result.Text.Raw, []byte("Links: [")), MostSearches))
}

// State is that of a subagent whose tool succeeded. Older clients log no status.
func (o *ToolOutcome) State() transcript.State {
	if len(o.Status) == 0 {
		return transcript.StateFinished
	}
	return StateOf(o.Status)
}

// StateOf returns the state of a subagent whose status the client logged.
func StateOf(status []byte) transcript.State {
	switch string(status) {
	case "completed":
		return transcript.StateFinished
	case "failed", "error":
		return transcript.StateFailed
	case "killed", "stopped", "cancelled":
		return transcript.StateStopped
	}
	return transcript.StateRunning
}

// IsRefusal tells a denied tool use by its wording, which is all that older clients log.
func IsRefusal(result *Block) bool {
	return slices.ContainsFunc([]string{
		"The user doesn't want to ", "Permission to use ", "Permission for this ", "Claude requested permissions to ",
	}, result.Text.HasPrefix)
}

// The tools that stop a subagent and send it a further task.
const (
	ToolStop = "TaskStop"
	toolSend = "SendMessage"
)
