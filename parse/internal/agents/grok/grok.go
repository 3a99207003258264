// Package grok reads the sessions of Grok Build. Each is a folder with a log of updates and a summary.
//
// Usage is logged once for each turn and model, so there are no single calls and no context split. A
// turn's usage includes that of the subagents that finished within it, which the ledger takes out.
package grok

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/companion"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

const (
	name = "grok"

	updatesFile = "updates.jsonl"
	summaryFile = "summary.json"
)

// Agent describes Grok Build.
func Agent() format.Agent {
	tools := buckets()
	begin := func(src format.Source, t *transcript.Transcript, saved []byte) (format.Parser[record], error) {
		return newParser(src, t, tools, saved)
	}
	updates := format.Format{Name: "grok-updates", Version: 1, Recognises: isUpdate, Records: format.Parse[record](begin)}
	summaries := format.Format{Name: "grok-summary", Version: 1, Recognises: isSummary, Records: format.Documents(readSummary)}
	return format.Agent{
		Name:     name,
		Roots:    roots,
		Ignores:  ignores,
		Classify: tools.Classify,
		Formats:  append(companion.Formats(updates, summaryBeside), summaries),
	}
}

func roots(home format.Home) []string {
	return []string{filepath.Join(cmp.Or(home.Expand(home.Getenv("GROK_HOME")), filepath.Join(home.Dir, ".grok")), "sessions")}
}

// ignores names all of the agent's folder but the two files of each session that matter. The rest is
// keys, settings, logs, and sums that include subagents and inherited turns.
func ignores(file string) bool {
	if inside, found := format.Inside(file, ".grok"); found && inside != "sessions" && !strings.Contains(inside, "/") {
		return true
	}
	// The folder of a working directory is its path, encoded as in a URL, wherever the home was moved.
	inside, found := format.Inside(file, "sessions")
	if !found || !strings.Contains(inside, "%") {
		return false
	}
	steps := strings.Split(inside, "/")
	if !strings.HasPrefix(steps[0], "%2F") && !strings.Contains(steps[0], "%5C") || len(steps) < 3 {
		return false
	}
	return !slices.Contains([]string{updatesFile, summaryFile}, strings.TrimSuffix(strings.TrimSuffix(steps[2], ".gz"), ".zst"))
}

// isUpdate tells Grok's records from other logs of the Agent Client Protocol, which have no timestamp
// beside the method, and no event ids.
func isUpdate(p format.Probe) bool {
	if p.Record == nil {
		p.Record = p.Head
	}
	if !strings.HasSuffix(format.TextField(p.Record, "method"), "session/update") {
		return false
	}
	meta := jsonl.NewCursor(p.Record).Field("params", "_meta").Raw()
	return format.HasField(meta, "agentTimestampMs", "eventId") || path.Base(p.Path) == updatesFile && format.HasField(p.Record, "timestamp")
}

func buckets() arguments.Buckets {
	return arguments.BucketsOf(map[transcript.Bucket][]string{
		transcript.BucketBash:   {"run_terminal_command", "run_terminal_cmd"},
		transcript.BucketRead:   {"read_file"},
		transcript.BucketEdit:   {"write", "search_replace"},
		transcript.BucketSearch: {"grep", "list_dir"},
		transcript.BucketWeb:    {"web_search", "web_fetch"},
		transcript.BucketTask:   {"todo_write"},
		transcript.BucketAgent:  {"spawn_subagent"},
		transcript.BucketWait:   {"get_command_or_subagent_output", "monitor"},
		transcript.BucketMCP:    {"use_tool"},
	})
}
