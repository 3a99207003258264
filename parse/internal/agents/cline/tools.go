package cline

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	dialect "github.com/convo/convo/parse/internal/dialects/cline"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

const spawnTool = "spawn_agent"

// bucketOf knows the tools of sessions. Those of task folders are the dialect's.
func bucketOf(tool string) transcript.Bucket {
	switch tool {
	case "run_commands":
		return transcript.BucketBash
	case "read_files":
		return transcript.BucketRead
	case "editor", "apply_patch":
		return transcript.BucketEdit
	case "search_codebase":
		return transcript.BucketSearch
	case "fetch_web_content", "web_search":
		return transcript.BucketWeb
	case "skills":
		return transcript.BucketSkill
	}
	switch {
	case tool == spawnTool || strings.HasPrefix(tool, "team_"):
		return transcript.BucketAgent
	case strings.Contains(tool, "__"):
		return transcript.BucketMCP
	}
	return transcript.BucketOther
}

// classify finds an MCP server's name before the two underscores in the name of its tool.
func classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	switch bucket := bucketOf(kind.Name); bucket {
	case transcript.BucketOther:
		return dialect.Classify(kind)
	case transcript.BucketMCP:
		server, _, _ := strings.Cut(strings.TrimPrefix(kind.Name, "mcp__"), "__")
		return bucket, server
	default:
		return bucket, arguments.Label(kind, bucket)
	}
}

// readArguments describes a use that holds several commands, files or queries by the first of them.
func readArguments(input []byte) arguments.Arguments {
	args := arguments.Read(input)
	c := jsonl.NewCursor(input)
	for key := range c.Fields() {
		switch string(key) {
		case "commands":
			args.Command = firstOf(c.Raw(), "command")
		case "files", "file_paths":
			args.Path = firstOf(c.Raw(), "path")
		case "queries", "requests":
			args.Query = firstOf(c.Raw(), "url")
		case "input":
			args.Path = cmp.Or(args.Path, arguments.FirstPatched(c.String().Bytes()))
		case "skill":
			args.Subject = c.String().String()
		case "task", "summary":
			args.Description = c.String().String()
		}
	}
	return args
}

// firstOf returns the first string in a list, or a field of its first object. A model may give one
// item in place of the list.
func firstOf(list []byte, field string) string {
	if c := jsonl.NewCursor(list); c.Peek() == jsonl.KindArray {
		for range c.Items() {
			list = c.Raw()
			break
		}
	}
	return cmp.Or(jsonl.NewCursor(list).String().String(), format.TextField(list, field))
}

func (c *conversation) addTool(m *message, b *dialect.Block, call int32) {
	_, key := c.identify(m, build.Tools)
	in := build.Invocation{Key: key, ID: b.ID, Name: b.Name, Time: m.time(), Bucket: bucketOf(b.Name), Arguments: readArguments(b.Input)}
	if tool := c.Invoke(call, &in); b.Name == spawnTool {
		c.AddSpawn(tool, transcript.Spawn{Task: dialect.TaskKey(in.Arguments.Description)})
	}
}

// addResults reports whether a message holds any tool's result.
func (c *conversation) addResults(m *message) (found bool) {
	for i := range m.Content {
		b := &m.Content[i]
		if b.Type != "tool_result" {
			continue
		}
		tool, result := c.LatestTool(b.ID), resultOf(b)
		if result.Time, found = m.time(), true; tool != transcript.None {
			result.Duration = transcript.Between(c.Tools[tool].Time, result.Time)
		}
		c.Answer(tool, result)
		for i := len(c.Spawns) - 1; i >= 0 && tool != transcript.None && c.Spawns[i].Tool >= tool; i-- {
			if c.Spawns[i].Tool == tool {
				c.Spawns[i].Started = !result.Failed
			}
		}
	}
	return found
}

// resultOf reads a list of outcomes, one outcome as JSON inside a string, or plain text.
func resultOf(b *dialect.Block) build.Result {
	result := build.Result{Name: b.Name, Failed: b.IsError}
	result.Text, result.ImageBytes = b.ResultContent().Flatten()
	var texts []string
	add := func(outcome []byte) {
		if success := jsonl.NewCursor(outcome).Field("success").Raw(); len(success) > 0 {
			result.Failed = result.Failed || string(success) == "false"
			texts = append(texts, strings.TrimSpace(textOf(outcome, "result")+"\n"+textOf(outcome, "error")))
		}
	}
	c := jsonl.NewCursor(b.Result)
	switch c.Peek() {
	case jsonl.KindArray:
		for range c.Items() {
			add(c.Raw())
		}
	case jsonl.KindObject:
		add(b.Result)
	default:
		if format.HasField([]byte(result.Text), "query") {
			add([]byte(result.Text))
		}
	}
	if texts != nil {
		result.Text = strings.Join(texts, "\n")
	}
	return result
}

// textOf returns the text in a field of an outcome, which may be a string or a list of blocks.
func textOf(outcome []byte, field string) string {
	block := dialect.Block{Result: jsonl.NewCursor(outcome).Field(field).Raw()}
	text, _ := block.ResultContent().Flatten()
	return text
}
