// Package omp describes oh-my-pi, a fork of pi: its folders, its tools, and how to tell its sessions from pi's.
package omp

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/dialects/pi"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

const name = "omp"

// Agent describes oh-my-pi.
func Agent() format.Agent {
	tools := buckets()
	variant := pi.Variant{Writer: format.Writer{Agent: name, BucketOf: tools.Of, Claims: claims}, ReadTool: readTool, NamesRuns: true}
	return format.Agent{
		Name:     name,
		Roots:    roots,
		Ignores:  ignores,
		Classify: func(kind transcript.ToolKind) (transcript.Bucket, string) { return classify(tools, kind) },
		Formats:  []format.Format{variant.Format()},
	}
}

func roots(home format.Home) []string {
	folders := sessionFolders(filepath.Join(home.Dir, cmp.Or(home.Getenv("PI_CONFIG_DIR"), ".omp")), "agent")
	if data := home.Getenv("XDG_DATA_HOME"); data != "" {
		folders = append(folders, sessionFolders(filepath.Join(data, name), "")...)
	}
	if moved := home.Expand(home.Getenv("PI_CODING_AGENT_DIR")); moved != "" {
		folders = append(folders, filepath.Join(moved, "sessions"))
	}
	return folders
}

// sessionFolders lists the folders of sessions of the default profile in top, and of the named ones.
func sessionFolders(top, between string) []string {
	var folders []string
	for _, profile := range append([]string{top}, format.Subfolders(filepath.Join(top, "profiles"), "")...) {
		folders = append(folders, filepath.Join(profile, between, "sessions"))
	}
	return folders
}

// ignores names all of the agent's folder but its sessions: the rest is keys, settings and checkouts.
// Beside the sessions lie the outputs of tools and subagents.
// A walk does not enter a folder that is named here, so what lies deeper is read if a user points at it.
func ignores(file string) bool {
	inside, found := format.Inside(file, ".omp")
	if !found {
		return slices.ContainsFunc([]string{"/omp/agent.db", "/omp/history.db"}, func(end string) bool { return strings.HasSuffix(file, end) })
	}
	steps := strings.Split(inside, "/")
	if steps[0] == "profiles" {
		steps = steps[min(2, len(steps)):]
	}
	way := []string{"agent", "sessions"}
	for i, step := range steps[:min(len(steps), len(way))] {
		if step != way[i] {
			return i == len(steps)-1
		}
	}
	return slices.Contains([]string{".json", ".log", ".txt", ".db"}, path.Ext(inside))
}

func claims(p format.Probe) format.Claim {
	for kind, entry := range pi.Opening(p.Head) {
		if kind == "title" || kind == "session_init" || kind == "model_usage" || kind == "model_change" && !format.HasField(entry, "modelId") {
			return format.ByContent
		}
	}
	if strings.Contains(p.Path, "/.omp/") || strings.Contains(p.Path, "/omp/sessions/") {
		return format.ByPath
	}
	return format.Unclaimed
}

func buckets() arguments.Buckets {
	return arguments.BucketsOf(map[transcript.Bucket][]string{
		transcript.BucketBash:   {"bash", "eval", "python", "ssh"},
		transcript.BucketRead:   {"read"},
		transcript.BucketEdit:   {"edit", "write", "ast_edit", "notebook"},
		transcript.BucketSearch: {"grep", "glob", "find", "ls", "search", "ast_grep", "lsp"},
		transcript.BucketWeb:    {"web_search", "web_fetch", "fetch", "browser"},
		transcript.BucketTask:   {"todo", "todo_write"},
		transcript.BucketAgent:  {"task"},
		transcript.BucketWait:   {"hub", "job", "await"},
	})
}

// classify knows an MCP tool as mcp__server_tool or, in earlier releases, mcp_server_tool.
func classify(tools arguments.Buckets, kind transcript.ToolKind) (transcript.Bucket, string) {
	rest, isMCP := strings.CutPrefix(kind.Name, "mcp_")
	if !isMCP {
		return tools.Classify(kind)
	}
	server, _, _ := strings.Cut(strings.TrimPrefix(rest, "_"), "_")
	return transcript.BucketMCP, server
}

var (
	// patchedFile matches the first file that a patch names: "[src/cart.py#BCEE]" or "*** Update File: src/cart.py".
	patchedFile = format.Pattern(`(?m)^(?:\[([^\]#\n]+)[#\]]|\*\*\* \w+ File: (.+))`)
	// lineRange matches the lines that a read asks for after the path, as in "src/cart.py:10-40".
	lineRange = format.Pattern(`:(?:raw|L?\d[\dL,+-]*)$`)
)

func readTool(tool string, logged []byte) (string, arguments.Arguments) {
	args := arguments.Read(logged)
	switch tool {
	case "read":
		args.Path = lineRange().ReplaceAllString(args.Path, "")
	case "edit":
		if match := patchedFile().FindStringSubmatch(format.TextField(logged, "input")); match != nil {
			args.Path = cmp.Or(args.Path, match[1]+match[2])
		}
	case "task":
		tasks := jsonl.NewCursor(logged).Field("tasks")
		for range tasks.Items() {
			args.Description = cmp.Or(args.Description, format.TextField(tasks.Raw(), "description", "task"))
		}
	}
	return tool, args
}
