package toolcall

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// The tools that need handling of their own.
const (
	Script = "exec"
	Spawn  = "spawn_agent"
	Plan   = "update_plan"
)

// buckets holds the built-in tools of every generation, and the names that a saved log gives them.
var buckets = map[string]transcript.Bucket{
	"exec_command":      transcript.BucketBash,
	"shell":             transcript.BucketBash,
	"shell_command":     transcript.BucketBash,
	"local_shell":       transcript.BucketBash,
	"container.exec":    transcript.BucketBash,
	"command_execution": transcript.BucketBash,

	"read_file":  transcript.BucketRead,
	"view_image": transcript.BucketRead,

	"apply_patch": transcript.BucketEdit,
	"file_change": transcript.BucketEdit,

	"tool_search": transcript.BucketSearch,
	"grep_files":  transcript.BucketSearch,
	"list_dir":    transcript.BucketSearch,

	"web_search": transcript.BucketWeb,
	"web__run":   transcript.BucketWeb,

	Plan:          transcript.BucketTask,
	"todo_list":   transcript.BucketTask,
	"create_goal": transcript.BucketTask,
	"get_goal":    transcript.BucketTask,
	"update_goal": transcript.BucketTask,

	Spawn:             transcript.BucketAgent,
	"followup_task":   transcript.BucketAgent,
	"send_input":      transcript.BucketAgent,
	"send_message":    transcript.BucketAgent,
	"resume_agent":    transcript.BucketAgent,
	"interrupt_agent": transcript.BucketAgent,
	"close_agent":     transcript.BucketAgent,

	"wait":        transcript.BucketWait,
	"wait_agent":  transcript.BucketWait,
	"list_agents": transcript.BucketWait,
	"write_stdin": transcript.BucketWait,
	"sleep":       transcript.BucketWait,
}

// BucketOf returns the bucket of a built-in tool, and [transcript.BucketOther] for any other name.
func BucketOf(name string) transcript.Bucket { return buckets[name] }

// Classify gives the bucket and label of a tool use. A script has those of its main inner tool.
func Classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	name := kind.Name
	if kind.Inner != "" {
		name = MainTool(kind.Inner)
	}
	if kind.Subject != "" && builtIn(name) != Spawn {
		return transcript.BucketMCP, kind.Subject
	}
	name = builtIn(name)
	switch bucket := buckets[name]; bucket {
	case transcript.BucketBash:
		return bucket, kind.Program
	case transcript.BucketRead, transcript.BucketEdit:
		return bucket, kind.Extension
	case transcript.BucketAgent:
		return bucket, cmp.Or(kind.Subject, name)
	default:
		return bucket, name
	}
}

// MainTool picks what a script is about from the tools that it calls: the first that does work,
// else the first that waits, else the first.
func MainTool(inner string) string {
	best, bestRank := "", -1
	for name := range strings.SplitSeq(inner, ",") {
		rank := 2
		switch buckets[builtIn(name)] {
		case transcript.BucketWait:
			rank = 1
		case transcript.BucketTask:
			rank = 0
		}
		if rank > bestRank {
			best, bestRank = name, rank
		}
	}
	return best
}

// builtIn drops the namespace that a script puts before a built-in tool's name.
func builtIn(name string) string {
	switch namespace, tool, _ := strings.Cut(name, "__"); namespace {
	case "collaboration", "multi_agent_v1", "clock", "goals":
		return cmp.Or(tool, name)
	}
	return name
}

// ServerOf returns the MCP server that a tool belongs to, or "". It stands in the namespace
// (mcp__server), in the name (mcp__server__tool) or, in the oldest versions, as server__tool.
func ServerOf(namespace, name string) string {
	if rest, ok := strings.CutPrefix(namespace, "mcp__"); ok {
		server, _, _ := strings.Cut(rest, "__")
		return server
	}
	server, _, qualified := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	if !qualified || buckets[builtIn(name)] != transcript.BucketOther {
		return ""
	}
	return server
}
