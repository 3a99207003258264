package claude

import (
	"cmp"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func bucketOf(tool string) transcript.Bucket {
	switch tool {
	case "Bash", "PowerShell":
		return transcript.BucketBash
	case "Read", "NotebookRead", "View":
		return transcript.BucketRead
	case "Edit", "MultiEdit", "Write", "NotebookEdit", "Replace":
		return transcript.BucketEdit
	case "Grep", "Glob", "LS", "LSP", "GrepTool", "GlobTool":
		return transcript.BucketSearch
	case "WebSearch", "WebFetch":
		return transcript.BucketWeb
	case "TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet":
		return transcript.BucketTask
	case "Skill", "SlashCommand":
		return transcript.BucketSkill
	case "Agent", "Task", "Workflow":
		return transcript.BucketAgent
	case "TaskOutput", "BashOutput", "AgentOutputTool", "Monitor", "Sleep":
		return transcript.BucketWait
	case "ListMcpResourcesTool", "ReadMcpResourceTool":
		return transcript.BucketMCP
	}
	if format.MCPServer(tool) != "" {
		return transcript.BucketMCP
	}
	return transcript.BucketOther
}

func classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	switch bucket := bucketOf(kind.Name); bucket {
	case transcript.BucketBash:
		return bucket, kind.Program
	case transcript.BucketRead, transcript.BucketEdit:
		return bucket, kind.Extension
	case transcript.BucketMCP, transcript.BucketSkill, transcript.BucketAgent:
		return bucket, cmp.Or(kind.Subject, format.MCPServer(kind.Name), kind.Name)
	default:
		return bucket, kind.Name
	}
}

func startsSubagent(tool string) bool { return tool == "Agent" || tool == "Task" }
