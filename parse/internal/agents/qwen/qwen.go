// Package qwen knows Qwen Code: its folders, its tools, its sessions and the saved output of its
// headless runs. It began as a fork of Gemini CLI, whose dialect reads its earliest sessions.
package qwen

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/dialects/gemini"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

const agentName = "qwen"

// Agent describes Qwen Code.
func Agent() format.Agent {
	tools := buckets()
	return format.Agent{
		Name:     agentName,
		Roots:    roots,
		Ignores:  ignores,
		Classify: tools.Classify,
		Client:   func() transcript.Client { return transcript.Client{LumpsTotals: true} },
		Formats: []format.Format{
			{Name: "qwen", Version: 2, Recognises: isSession, Continues: hasEnvelope, Records: sessionRecords(tools)},
			{Name: "qwen-subagent", Version: 1, Recognises: isSubagentNote, Records: format.Documents(readSubagentNote)},
			{Name: "qwen-output", Version: 1, Recognises: isOutput, Continues: continuesOutput, Records: outputRecords(tools)},
			gemini.Format(format.Writer{Agent: agentName, BucketOf: tools.Of, Claims: claimsChat}),
		},
	}
}

func roots(home format.Home) []string {
	dir := cmp.Or(home.Expand(home.Getenv("QWEN_RUNTIME_DIR")), home.Expand(home.Getenv("QWEN_HOME")), filepath.Join(home.Dir, ".qwen"))
	return []string{filepath.Join(dir, "projects"), filepath.Join(dir, "tmp")}
}

// ignores lets a walk into the sessions of each project alone. The rest is credentials, settings,
// checkpoints, and files of usage that repeat the sessions' calls.
func ignores(file string) bool {
	inside, found := format.Inside(file, ".qwen")
	if !found {
		return false
	}
	names := strings.SplitN(inside, "/", 4)
	if names[0] != "projects" && names[0] != "tmp" {
		return true
	}
	return len(names) > 2 && names[2] != "chats" && names[2] != "subagents" || strings.HasSuffix(path.Base(file), ".runtime.json")
}

var qwenReply = format.Pattern(`"type":\s*"qwen"`)

// claimsChat tells the sessions that Qwen Code wrote in Gemini CLI's format.
func claimsChat(p format.Probe) format.Claim {
	if qwenReply().Match(p.Head) {
		return format.ByContent
	}
	if _, found := format.Inside(p.Path, ".qwen"); found {
		return format.ByPath
	}
	return format.Unclaimed
}

func buckets() arguments.Buckets {
	return arguments.BucketsOf(map[transcript.Bucket][]string{
		transcript.BucketBash:   {"run_shell_command"},
		transcript.BucketRead:   {"read_file", "read_many_files"},
		transcript.BucketEdit:   {"edit", "replace", "write_file", "notebook_edit"},
		transcript.BucketSearch: {"glob", "grep_search", "search_file_content", "list_directory"},
		transcript.BucketWeb:    {"web_fetch", "web_search"},
		transcript.BucketAgent:  {"agent", "task"},
		transcript.BucketSkill:  {"skill"},
		transcript.BucketTask:   {"todo_write", "task_create", "task_update", "task_list"},
	})
}
