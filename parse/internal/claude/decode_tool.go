package claude

import (
	"bytes"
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

// decode returns the weight of the inputs.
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

func (b *block) describe(a *arguments) {
	b.text = firstOf(a.command, a.file, a.query, a.place, a.description, a.subject, a.prompt)
	switch name := string(b.name); bucketOf(name) {
	case transcript.BucketBash:
		command := a.command.Raw
		if len(command) != a.command.Size {
			command = a.command.Append(make([]byte, 0, min(a.command.Size, shell.Reach+8)), shell.Reach)
		}
		b.program, b.pull = shell.Program(command), pullCommandOf(a.command.Raw)
	case transcript.BucketRead, transcript.BucketEdit:
		if path := a.file.Bytes(); len(path) > 0 {
			b.extension, b.target = format.Extension(path), transcript.Fingerprint(path)
		}
	case transcript.BucketSkill:
		name, _, _ := strings.Cut(firstOf(a.subject, a.command).String(), " ")
		b.subject = strings.TrimPrefix(name, "/")
	case transcript.BucketAgent:
		b.subject = a.subject.String()
		if startsSubagent(name) && a.resume.IsZero() {
			b.spawns, b.task = true, transcript.KeyOf(a.prompt.Bytes())
		} else if startsSubagent(name) {
			b.task = transcript.KeyOf(a.resume.Bytes())
		}
		if startsSubagent(name) && b.subject == "" {
			b.subject = "general-purpose"
		}
	case transcript.BucketMCP:
		if b.subject = format.MCPServer(string(b.name)); b.subject == "" {
			b.subject = a.subject.String()
		}
	case transcript.BucketOther:
		if name == toolStop || name == toolSend {
			b.task = transcript.KeyOf(firstOf(a.resume, a.place).Bytes())
		}
	default:
	}
}

// A toolOutcome is the little that matters of the client's own copy of a tool result.
type toolOutcome struct {
	agent, status, task []byte
	// stated is the client's count of web searches, and listed the number of their result lists.
	stated, listed int32
	// excused is true for a command whose exit code was not 0, but which the client did not call an error.
	excused bool
	pull    int
}

func (o *toolOutcome) decode(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "agentId":
			o.agent = text(c)
		case "status":
			o.status = token(c)
		case "task":
			o.task = field(c, "id").Bytes()
		case "returnCodeInterpretation":
			o.excused = !c.String().IsZero()
		case "gitOperation":
			o.pull = decodeGitOperation(c)
		case "searchCount":
			o.stated = clamp(min(number(c), mostSearches))
		case "results":
			for range c.Items() {
				if c.Peek() == jsonl.KindObject && o.listed < mostSearches {
					o.listed++
				}
			}
		}
	}
}

// searches counts the requests behind a WebSearch result. Subagents often keep no copy of their
// own, and there the text has a list of links for each.
func (o *toolOutcome) searches(result *block) int32 {
	switch {
	case o.stated > 0:
		return o.stated
	case o.listed > 0:
		return o.listed
	}
	return clamp(min(bytes.Count(result.text.Raw, []byte("Links: [")), mostSearches))
}
