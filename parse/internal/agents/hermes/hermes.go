// Package hermes reads the database of Hermes Agent.
//
// Hermes keeps counters for each session and model, and none for a call. So turns and tools are
// listed, but only a whole session has a cost.
package hermes

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

const (
	name         = "hermes"
	databaseName = "state.db"
)

// Agent describes Hermes Agent.
func Agent() format.Agent {
	tools := buckets()
	list := func(db *sqlite.Snapshot, src format.Source) ([]sqlite.Part, error) {
		return listSessions(db, src, tools)
	}
	return format.Agent{
		Name:     name,
		Roots:    roots,
		Ignores:  ignores,
		Classify: func(kind transcript.ToolKind) (transcript.Bucket, string) { return classify(tools, kind) },
		Formats:  []format.Format{{Name: "hermes-database", Version: 2, Recognises: isDatabase, Store: sqlite.Store(list)}},
	}
}

func roots(home format.Home) []string {
	moved := home.Expand(home.Getenv("HERMES_HOME"))
	homes := []string{cmp.Or(moved, filepath.Join(home.Dir, ".hermes"))}
	if home.OS == "windows" && moved == "" {
		homes = append(homes, filepath.Join(cmp.Or(home.Getenv("LOCALAPPDATA"), filepath.Join(home.Dir, "AppData", "Local")), name))
	}
	var databases []string
	for _, top := range homes {
		for _, profile := range append([]string{top}, format.Subfolders(filepath.Join(top, "profiles"), "")...) {
			databases = append(databases, filepath.Join(profile, databaseName))
		}
	}
	return databases
}

// ignores names all of the agent's folder but its databases: the rest is keys, settings and its own code.
// A walk does not enter a folder that is named here, so what lies deeper is read if a user points at it.
func ignores(file string) bool {
	inside, found := format.Inside(file, ".hermes")
	if !found {
		inside, found = format.Inside(file, "Local/hermes")
	}
	if !found {
		return false
	}
	steps := strings.Split(inside, "/")
	if steps[0] == "profiles" {
		steps = steps[min(2, len(steps)):]
	}
	return len(steps) == 1 && steps[0] != databaseName
}

// isDatabase also goes by the path, so that a database too damaged to list its tables is warned of.
func isDatabase(p format.Probe) bool {
	if path.Base(p.Path) == databaseName && strings.Contains(p.Path, "/.hermes/") {
		return sqlite.IsDatabase(p.Head)
	}
	return sqlite.Matches(p, func(db *sqlite.Snapshot) bool {
		tables, err := readSchema(db)
		return err == nil && holdsSessions(tables)
	})
}

func buckets() arguments.Buckets {
	return arguments.BucketsOf(map[transcript.Bucket][]string{
		transcript.BucketBash:   {"terminal", "execute_code"},
		transcript.BucketRead:   {"read_file"},
		transcript.BucketEdit:   {"write_file", "patch"},
		transcript.BucketSearch: {"search_files", "session_search"},
		transcript.BucketWeb:    {"web_search", "web_extract"},
		transcript.BucketTask:   {"todo"},
		transcript.BucketSkill:  {"skill_view"},
		transcript.BucketAgent:  {"delegate_task"},
		transcript.BucketWait:   {"process"},
	})
}

// classify adds to the table the browser's many tools, and that an MCP tool may be named mcp_server_tool.
func classify(tools arguments.Buckets, kind transcript.ToolKind) (transcript.Bucket, string) {
	if strings.HasPrefix(kind.Name, "browser_") {
		return transcript.BucketWeb, kind.Name
	}
	if rest, isMCP := strings.CutPrefix(kind.Name, "mcp_"); isMCP && !strings.HasPrefix(rest, "_") {
		server, _, _ := strings.Cut(rest, "_")
		return transcript.BucketMCP, server
	}
	return tools.Classify(kind)
}
