package vscode

import (
	"cmp"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

const (
	mcpPrefix = "mcp_"
	todoTool  = "manage_todo_list"
)

func bucketOf(tool string) transcript.Bucket {
	switch tool {
	case "run_in_terminal", "run_task", "create_and_run_task", "runTests":
		return transcript.BucketBash
	case "get_terminal_output", "get_task_output", "await_terminal":
		return transcript.BucketWait
	case "read_file":
		return transcript.BucketRead
	case "create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "apply_patch", "edit_notebook_file":
		return transcript.BucketEdit
	case "grep_search", "file_search", "semantic_search", "list_dir":
		return transcript.BucketSearch
	case "fetch_webpage":
		return transcript.BucketWeb
	case todoTool:
		return transcript.BucketTask
	case "runSubagent", "search_subagent":
		return transcript.BucketAgent
	}
	if strings.HasPrefix(tool, mcpPrefix) {
		return transcript.BucketMCP
	}
	return transcript.BucketOther
}

// classify takes the name of an MCP server to end at its first underscore.
func classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	bucket := bucketOf(kind.Name)
	if bucket == transcript.BucketMCP {
		server, _, _ := strings.Cut(strings.TrimPrefix(kind.Name, mcpPrefix), "_")
		return bucket, server
	}
	return bucket, arguments.Label(kind, bucket)
}

type toolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is JSON inside a string.
	Arguments text `json:"arguments"`
}

// readArguments adds the arguments that only Copilot's tools have to the well-known ones.
func (t *toolCall) readArguments() arguments.Arguments {
	raw := []byte(t.Arguments)
	args := arguments.Read(raw)
	c := jsonl.NewCursor(raw)
	for key := range c.Fields() {
		switch string(key) {
		case "agentName":
			args.Subject = c.String().String()
		case "input":
			args.Path = cmp.Or(args.Path, arguments.FirstPatched(c.String().Bytes()))
		case "replacements":
			for range c.Items() {
				args.Path = cmp.Or(args.Path, format.TextField(c.Raw(), "filePath"))
			}
		}
	}
	return args
}

// addTool adds a tool use with its result. Only a terminal reports whether its command failed.
func (w *work) addTool(use *toolCall, at transcript.Time) {
	_, key := w.UniqueKey(build.Tools, []byte(w.id+"/"+use.ID))
	in := build.Invocation{Key: key, ID: use.ID, Name: use.Name, Time: at, Bucket: bucketOf(use.Name), Arguments: use.readArguments()}
	code, judged := w.shown.nextExit(in.Arguments.Command)
	if !judged {
		in.Flags |= transcript.Unjudged
	} else if code != 0 {
		in.Flags |= transcript.Failed
	}
	tool := w.Invoke(w.call, &in)
	if result, answered := w.Result.Metadata.Results[use.ID]; answered {
		w.Answer(tool, build.Result{Time: at, Text: string(result)})
	}
	if use.Name == todoTool && w.Showing() {
		w.setTodos(in.Arguments.JSON)
	}
}

func (w *work) setTodos(toolArguments []byte) {
	var list struct {
		Todos []struct {
			ID     json.Number `json:"id"`
			Title  string      `json:"title"`
			Status string      `json:"status"`
		} `json:"todoList"`
	}
	// The same tool also reads the list, and is then given none.
	if format.Unmarshal(toolArguments, &list) != nil || list.Todos == nil {
		return
	}
	statuses := map[string]string{"in-progress": "in_progress", "completed": "completed"}
	w.Tasks = nil
	for _, todo := range list.Todos {
		w.Tasks = append(w.Tasks, transcript.Task{ID: todo.ID.String(), Subject: todo.Title, Status: cmp.Or(statuses[todo.Status], "pending")})
	}
}
