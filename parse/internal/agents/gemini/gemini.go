// Package gemini knows Gemini CLI: its folders, its tools and the saved output of its headless runs.
// Its sessions are read by the dialect of the same name.
package gemini

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	dialect "github.com/convo/convo/parse/internal/dialects/gemini"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

const agentName = "gemini"

// Agent describes Gemini CLI.
func Agent() format.Agent {
	tools := toolTable{buckets()}
	return format.Agent{
		Name:     agentName,
		Roots:    roots,
		Ignores:  ignores,
		Classify: tools.classify,
		Formats: []format.Format{
			dialect.Format(format.Writer{Agent: agentName, BucketOf: tools.bucketOf}),
			{Name: "gemini-output", Version: 1, Recognises: isOutput, Records: outputRecords(tools)},
		},
	}
}

func roots(home format.Home) []string {
	dir := cmp.Or(home.Getenv("GEMINI_CLI_HOME"), home.Dir)
	folders := []string{filepath.Join(dir, ".gemini", "tmp")}
	if home.OS == "darwin" {
		// The sandbox may not write to the usual folder.
		folders = append(folders, filepath.Join(dir, ".cache", ".gemini", "tmp"))
	}
	return folders
}

// ignores lets a walk into tmp/PROJECT/chats alone. The rest is credentials, settings and checkpoints.
func ignores(path string) bool {
	inside, found := format.Inside(path, ".gemini")
	if !found {
		return false
	}
	names := strings.SplitN(inside, "/", 4)
	return names[0] != "tmp" || len(names) > 2 && names[2] != "chats"
}

type toolTable struct{ buckets arguments.Buckets }

func (t toolTable) bucketOf(tool string) transcript.Bucket {
	switch {
	case strings.HasPrefix(tool, "tracker_"):
		return transcript.BucketTask
	case mcpServer(tool) != "":
		return transcript.BucketMCP
	default:
		return t.buckets[tool]
	}
}

func (t toolTable) classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	bucket := t.bucketOf(kind.Name)
	return bucket, cmp.Or(mcpServer(kind.Name), arguments.Label(kind, bucket))
}

// mcpServer returns the server in a name of the form mcp_SERVER_TOOL or, in older releases, SERVER__TOOL.
func mcpServer(tool string) string {
	if rest, found := strings.CutPrefix(tool, "mcp_"); found {
		server, _, _ := strings.Cut(strings.TrimPrefix(rest, "_"), "_")
		return server
	}
	if server, _, found := strings.Cut(tool, "__"); found {
		return server
	}
	return ""
}

func buckets() arguments.Buckets {
	return arguments.BucketsOf(map[transcript.Bucket][]string{
		transcript.BucketBash:   {"run_shell_command"},
		transcript.BucketRead:   {"read_file", "read_many_files"},
		transcript.BucketEdit:   {"replace", "write_file"},
		transcript.BucketSearch: {"glob", "grep_search", "search_file_content", "list_directory"},
		transcript.BucketWeb:    {"google_web_search", "web_fetch"},
		transcript.BucketAgent:  {"invoke_agent", "delegate_to_agent", "generalist", "codebase_investigator", "cli_help"},
		transcript.BucketSkill:  {"activate_skill"},
		transcript.BucketTask:   {"write_todos"},
		transcript.BucketWait:   {"read_background_output", "list_background_processes"},
	})
}
