package opencode

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Agent describes opencode or one of its forks. They lay out their folders alike, each under its own
// name. databaseVariable is the environment variable that names another database.
func Agent(w format.Writer, databaseVariable string) format.Agent {
	d := dialect{w}
	return format.Agent{
		Name:     w.Agent,
		Roots:    func(home format.Home) []string { return d.roots(home, home.Getenv(databaseVariable)) },
		Ignores:  d.ignores,
		Classify: d.classify,
		Formats:  d.formats(),
	}
}

// roots follows the XDG layout, which opencode uses on every system.
func (d dialect) roots(home format.Home, database string) []string {
	data := cmp.Or(home.Getenv("XDG_DATA_HOME"), filepath.Join(home.Dir, ".local", "share"))
	folder := filepath.Join(data, d.Agent)
	switch {
	case database == "" || database == ":memory:":
		return []string{folder}
	case filepath.IsAbs(database):
		return []string{folder, database}
	default:
		// A walk of the folder finds only names that end in .db.
		return []string{folder, filepath.Join(folder, database)}
	}
}

// ignores names what lies beside the sessions: secrets, SQLite's own files, checkouts and spilled output.
func (d dialect) ignores(name string) bool {
	if !strings.Contains(name, d.Agent) {
		return false
	}
	dir, base := path.Split(name)
	switch {
	case strings.HasSuffix(name, "/.config/"+d.Agent):
		return true
	case path.Base(dir) != d.Agent:
		return false
	case slices.Contains([]string{".db-wal", ".db-shm", ".db-journal"}, path.Ext(base)):
		return true
	}
	return slices.Contains([]string{
		"auth.json", "mcp-auth.json", "account.json", d.Agent + ".json", d.Agent + ".jsonc",
		"bin", "log", "repos", "shell", "snapshot", "tool-output", "worktree",
	}, base)
}

// BucketOf returns the bucket of one of opencode's tools, which its forks have too.
func BucketOf(tool string) transcript.Bucket {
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

func (d dialect) classify(kind transcript.ToolKind) (transcript.Bucket, string) {
	bucket := d.BucketOf(kind.Name)
	if bucket == transcript.BucketMCP {
		server, _, _ := strings.Cut(kind.Name, "_")
		return bucket, server
	}
	return bucket, arguments.Label(kind, bucket)
}
