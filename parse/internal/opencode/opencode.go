// Package opencode reads opencode's sessions from every container that it has used: a tree of JSON
// files, two generations of database tables, events (stored or captured) and exports.
//
// Each container is decoded into the same messages, and one builder makes a thread of those. Keys
// come from message ids, which every container keeps, so copies count once.
package opencode

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
)

const agentName = "opencode"

// Agent describes opencode. The files of its tree are read through unwrap.
func Agent(unwrap Unwrap) format.Agent {
	return format.Agent{
		Name:     agentName,
		Roots:    roots,
		Ignores:  ignores,
		Classify: classify,
		Formats: []format.Format{
			{Name: "opencode-database", Version: 2, Recognises: isDatabase, Store: database{}},
			{Name: "opencode-tree", Version: 2, Recognises: isTree, Store: tree{unwrap}},
			{Name: "opencode-export", Version: 2, Recognises: isExport, Records: format.Parse[export](beginExport)},
			{Name: "opencode-events", Version: 2, Recognises: isStream, Records: format.Parse[event](beginStream)},
		},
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
