package openclaw

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/dialects/pi"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

var (
	uuid = format.Pattern(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// envelope matches what a channel puts before a message: the time, or a block of JSON about the sender.
	envelope = format.Pattern("^(?s:\\s*(?:\\[[A-Z][a-z]{2} \\d{4}-\\d\\d-\\d\\d [^]\\n]*]|(?:Sender \\(|Conversation info)[^\\n]*\\n```.*?\\n```))+\\s*")
)

// sessionOf returns the id in the name of a session's file, or in "sqlite:<agent>:<id>:<database>".
func sessionOf(file string) string {
	if fields := strings.SplitN(file, ":", 4); len(fields) == 4 && fields[0] == "sqlite" {
		return fields[2]
	}
	base := file[strings.LastIndexAny(file, `/\`)+1:]
	stem, _, _ := strings.Cut(base, ".")
	return cmp.Or(uuid().FindString(stem), stem)
}

func readPrompt(whole string) pi.Prompt {
	text := whole[len(envelope().FindString(whole)):]
	switch {
	case hasAnyPrefix(text, "[OpenClaw heartbeat", "Read HEARTBEAT"):
		return pi.Prompt{Schedule: "heartbeat"}
	case strings.HasPrefix(text, "[cron:"):
		return pi.Prompt{Schedule: "cron"}
	case strings.HasPrefix(text, "A new session was"):
		return pi.Prompt{Schedule: "new session"}
	case strings.HasPrefix(text, "Pre-compaction"):
		return pi.Prompt{Schedule: "memory flush"}
	case !strings.HasPrefix(text, "[Subagent "):
		return pi.Prompt{Text: text}
	}
	if _, task, found := strings.Cut(text, "[Subagent Task]"); found {
		task, _, _ = strings.Cut(strings.TrimPrefix(task, ":"), "\n\nBegin. Execute the assigned task")
		text = strings.TrimSpace(task)
	}
	return pi.Prompt{Text: text, IsTask: true}
}

// readTool looks through tool_call, which runs the tool that it names, as "exec" or "openclaw:core:exec".
func readTool(tool string, logged []byte) (string, arguments.Arguments) {
	size := arguments.Size(logged)
	if inner := format.TextField(logged, "id"); tool == "tool_call" && inner != "" {
		tool, logged = inner[strings.LastIndexByte(inner, ':')+1:], jsonl.NewCursor(logged).Field("args").Raw()
	}
	args := arguments.Read(logged)
	args.Size = size
	if tool == "sessions_spawn" {
		args.Description, args.Subject = format.TextField(logged, "task"), format.TextField(logged, "agentId")
	}
	return tool, args
}

func buckets() arguments.Buckets {
	return arguments.BucketsOf(map[transcript.Bucket][]string{
		transcript.BucketBash:   {"exec", "bash"},
		transcript.BucketRead:   {"read", "memory_get"},
		transcript.BucketEdit:   {"write", "edit", "apply_patch"},
		transcript.BucketSearch: {"ls", "grep", "find", "memory_search", "tool_search"},
		transcript.BucketWeb:    {"web_search", "web_fetch", "browser"},
		transcript.BucketAgent:  {"sessions_spawn"},
		transcript.BucketWait:   {"process", "sessions_yield", "subagents"},
	})
}

// classifier adds to the table that an MCP tool is named server__tool.
func classifier(tools arguments.Buckets) func(transcript.ToolKind) (transcript.Bucket, string) {
	return func(kind transcript.ToolKind) (transcript.Bucket, string) {
		if server, _, isMCP := strings.Cut(kind.Name, "__"); isMCP && server != "mcp" {
			return transcript.BucketMCP, server
		}
		return tools.Classify(kind)
	}
}
