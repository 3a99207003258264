package record

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// BucketOf returns the bucket of a tool, by its name.
func BucketOf(tool string) transcript.Bucket {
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

// StartsSubagent reports whether a tool starts or resumes a subagent.
func StartsSubagent(tool string) bool { return tool == "Agent" || tool == "Task" }
