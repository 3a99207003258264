// Package opencode knows the opencode agent: its folders and its tools. Its records are read by the
// dialect of the same name.
package opencode

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	dialect "github.com/convo/convo/parse/internal/dialects/opencode"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Agent describes opencode.
func Agent() format.Agent {
	const name = "opencode"
	return format.Agent{
		Name:     name,
		Roots:    roots,
		Ignores:  ignores,
		Classify: classify,
		Formats:  dialect.Formats(format.Writer{Agent: name, BucketOf: bucketOf}),
	}
}

// roots follows the XDG layout, which opencode uses on every system.
func roots(home format.Home) []string {
	data := cmp.Or(home.Getenv("XDG_DATA_HOME"), filepath.Join(home.Dir, ".local", "share"))
	folder := filepath.Join(data, "opencode")
	switch db := home.Getenv("OPENCODE_DB"); {
	case db == "" || db == ":memory:":
		return []string{folder}
	case filepath.IsAbs(db):
		return []string{folder, db}
	default:
		// A walk of the folder finds only names that end in .db.
		return []string{folder, filepath.Join(folder, db)}
	}
}

// ignores names what lies beside the sessions: secrets, SQLite's own files, checkouts and spilled output.
func ignores(name string) bool {
	if !strings.Contains(name, "opencode") {
		return false
	}
	dir, base := path.Split(name)
	switch {
	case strings.HasSuffix(name, "/.config/opencode"):
		return true
	case path.Base(dir) != "opencode":
		return false
	case slices.Contains([]string{".db-wal", ".db-shm", ".db-journal"}, path.Ext(base)):
		return true
	}
	return slices.Contains([]string{
		"auth.json", "mcp-auth.json", "account.json", "opencode.json", "opencode.jsonc",
		"bin", "log", "repos", "shell", "snapshot", "tool-output", "worktree",
	}, base)
}

func bucketOf(tool string) transcript.Bucket {
	switch tool {
	case "bash", "shell":
		return transcript.BucketBash
	case "read":
		return transcript.BucketRead
	case "edit", "multiedit", "write", "patch", "apply_patch":
		return transcript.BucketEdit
	case "grep", "glob", "list", "lsp", "lsp_diagnostics", "lsp_hover":
		return transcript.BucketSearch
	case "webfetch", "websearch", "codesearch":
		return transcript.BucketWeb
	case "todowrite", "todoread":
		return transcript.BucketTask
	case "skill":
		return transcript.BucketSkill
	case "task", "subagent":
		return transcript.BucketAgent
	case "plan_enter", "plan_exit":
		return transcript.BucketOther
	}
	// An MCP tool is named server_tool, and nothing else marks it.
	if strings.IndexByte(tool, '_') > 0 {
		return transcript.BucketMCP
	}
	return transcript.BucketOther
}

func classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	bucket := bucketOf(kind.Name)
	if bucket == transcript.BucketMCP {
		server, _, _ := strings.Cut(kind.Name, "_")
		return bucket, server
	}
	return bucket, arguments.Label(kind, bucket)
}
