package cline

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// mcpPrefix begins the name of an MCP server's tool in Roo Code: mcp--<server>--<tool>.
const mcpPrefix = "mcp--"

// lookUp returns a tool's bucket, and whether it is one of the clients' own tools.
func lookUp(tool string) (bucket transcript.Bucket, known bool) {
	switch tool {
	case "execute_command":
		return transcript.BucketBash, true
	case "read_file":
		return transcript.BucketRead, true
	case "write_to_file", "replace_in_file", "apply_diff", "apply_patch", "edit_file", "insert_content", "search_and_replace", "search_replace":
		return transcript.BucketEdit, true
	case "search_files", "list_files", "codebase_search", "list_code_definition_names":
		return transcript.BucketSearch, true
	case "web_fetch", "web_search", "browser_action":
		return transcript.BucketWeb, true
	case "use_subagents", "new_task":
		return transcript.BucketAgent, true
	case "update_todo_list":
		return transcript.BucketTask, true
	case "use_mcp_tool", "access_mcp_resource":
		return transcript.BucketMCP, true
	case "use_skill":
		return transcript.BucketSkill, true
	case "switch_mode", "fetch_instructions", "load_mcp_documentation", "summarize_task", "condense", "new_rule", "act_mode_respond":
		return transcript.BucketOther, true
	}
	if strings.HasPrefix(tool, mcpPrefix) {
		return transcript.BucketMCP, true
	}
	return transcript.BucketOther, waitsForPerson(tool)
}

func bucketOf(tool string) transcript.Bucket {
	bucket, _ := lookUp(tool)
	return bucket
}

// IsTool reports whether a name is that of a tool which tasks are known to use.
func IsTool(name string) bool {
	_, known := lookUp(name)
	return known
}

// waitsForPerson tells the tools whose result is what the person types next.
func waitsForPerson(tool string) bool {
	return tool == "attempt_completion" || tool == "ask_followup_question" || tool == "plan_mode_respond"
}

// Classify is [format.Agent.Classify] for the tools of a task.
func Classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	bucket := bucketOf(kind.Name)
	if bucket == transcript.BucketMCP {
		return bucket, cmp.Or(kind.Subject, Between(kind.Name, mcpPrefix, "--"), kind.Name)
	}
	return bucket, arguments.Label(kind, bucket)
}

// A use is a request to run a tool, in either of the two ways in which a model can make one.
type use struct {
	id, name  string
	arguments arguments.Arguments
	// argument returns one of the arguments by its name, or "".
	argument func(name string) string
}

func nativeUse(b *Block) use {
	u := use{id: b.ID, name: b.Name, arguments: arguments.Read(b.Input)}
	u.argument = func(name string) string { return format.TextField(b.Input, name) }
	files := jsonl.NewCursor(b.Input).Field("files")
	for range files.Items() {
		u.arguments.Path = cmp.Or(u.arguments.Path, format.TextField(files.Raw(), "path"))
	}
	return u
}

// appendXMLUses takes the uses that are written in a text as <read_file><path>a.go</path></read_file>,
// and returns the text without them.
func appendXMLUses(uses []use, text string) (prose string, _ []use) {
	const longestName = 32
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(text, "<")
		if kept.WriteString(before); !found {
			return kept.String(), uses
		}
		name, _, closed := strings.Cut(rest[:min(len(rest), longestName)], ">")
		if !closed || !IsTool(name) {
			kept.WriteByte('<')
			text = rest
			continue
		}
		body, after, whole := strings.Cut(rest[len(name)+len(">"):], "</"+name+">")
		if !whole {
			// The reply was cut off, or only mentions the tool.
			return kept.String() + "<" + rest, uses
		}
		uses, text = append(uses, xmlUse(name, body)), after
	}
}

func xmlUse(name, body string) use {
	argument := func(name string) string { return Between(body, "<"+name+">", "</"+name+">") }
	args := arguments.Arguments{JSON: []byte(strings.TrimSpace(body)), Size: len(body), Path: argument("path")}
	// What an edit writes may hold any tag.
	if bucketOf(name) != transcript.BucketEdit {
		args.Command, args.Query = argument("command"), cmp.Or(argument("query"), argument("url"))
	}
	return use{name: name, arguments: args, argument: argument}
}

func (t *task) addTool(reply *message, u *use, call int32, at transcript.Time) int32 {
	// The key does not depend on the reply's request, whose entry may not have been saved yet.
	id, key := t.UniqueKey(build.Tools, fmt.Appendf(t.identify(t.entries[0]), "/reply/%.0f", cmp.Or(reply.Timestamp, float64(reply.place))))
	in := build.Invocation{Key: key, ID: u.id, Name: u.name, Time: at, Bucket: bucketOf(u.name), Arguments: u.arguments}
	switch args := &in.Arguments; in.Bucket {
	case transcript.BucketSearch:
		args.Query = cmp.Or(args.Query, u.argument("regex"))
	case transcript.BucketEdit:
		args.Path = cmp.Or(args.Path, u.argument("absolutePath"), arguments.FirstPatched([]byte(cmp.Or(u.argument("patch"), u.argument("input")))))
	case transcript.BucketAgent:
		args.Subject, args.Description = u.argument("mode"), cmp.Or(u.argument("message"), u.argument("prompt_1"))
	case transcript.BucketSkill:
		args.Subject = u.argument("skill_name")
	default:
		in.Summary = cmp.Or(u.argument("tool_name"), u.argument("result"), u.argument("question"))
	}
	tool := t.Invoke(call, &in)
	switch u.name {
	case "use_mcp_tool", "access_mcp_resource":
		server := format.Excerpt([]byte(u.argument("server_name")), format.SummaryLength)
		t.Tools[tool].Kind = t.AddKind(transcript.ToolKind{Name: u.name, Subject: string(server)})
	case "new_task":
		// Without a list of children, a subtask does not name its parent either, and stands as a session.
		started := len(t.Spawns) < len(t.folder.item.Children)
		t.AddSpawn(tool, transcript.Spawn{Task: TaskKey(u.argument("message")), Type: t.Kinds[t.Tools[tool].Kind].Subject, Started: started})
	case "summarize_task":
		t.Compact(transcript.Compaction{Key: transcript.KeyOf(id), Time: at, Keep: t.Here(), Trigger: transcript.TriggerAuto, Place: transcript.PlaceLocal}, call, u.argument("context"))
	case "update_todo_list":
		t.setTodos(u.argument("todos"))
	}
	return tool
}

// setTodos reads a checklist whose lines begin with [ ], [-] or [x].
func (t *task) setTodos(checklist string) {
	if !t.Showing() {
		return
	}
	statuses := map[string]string{"[ ]": "pending", "[-]": "in_progress", "[x]": "completed"}
	t.Tasks = nil
	for line := range strings.Lines(checklist) {
		line = strings.TrimLeft(strings.TrimSpace(line), "- ")
		if box := line[:min(len(line), len("[ ]"))]; statuses[box] != "" {
			t.Tasks = append(t.Tasks, transcript.Task{ID: strconv.Itoa(len(t.Tasks) + 1), Subject: strings.TrimSpace(line[len(box):]), Status: statuses[box]})
		}
	}
}
