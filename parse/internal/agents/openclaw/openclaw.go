// Package openclaw reads OpenClaw's sessions. They are pi's entries, in files or in a database.
package openclaw

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/dialects/pi"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/sqlite"
)

const (
	name = "openclaw"

	databaseName = "openclaw-agent.sqlite"
	// importArchive is the folder to which the files go that were moved into the database.
	importArchive = "session-sqlite-import-archive"
)

// Agent describes OpenClaw.
func Agent() format.Agent {
	tools := buckets()
	variant := pi.Variant{
		Writer:    format.Writer{Agent: name, BucketOf: tools.Of, Claims: claims},
		SessionOf: sessionOf, ReadPrompt: readPrompt, ReadTool: readTool,
	}
	files := variant.Format()
	return format.Agent{
		Name:     name,
		Roots:    roots,
		Ignores:  ignores,
		Opens:    opens,
		Classify: classifier(tools),
		Formats: []format.Format{
			files,
			{Name: name + "-index", Version: 1, Recognises: isIndex, Records: format.Documents(readIndex)},
			{Name: name + "-database", Version: files.Version, Recognises: isDatabase, Store: storeOf(files.Records)},
		},
	}
}

// roots lists the stores of each of OpenClaw's own agents. Keys lie in the folders around them.
func roots(home format.Home) []string {
	var stores []string
	for i, state := range stateFolders(home) {
		all := filepath.Join(state, "agents")
		agents := format.Subfolders(all, "")
		if i == 0 && len(agents) == 0 {
			agents = []string{filepath.Join(all, "main")}
		}
		for _, agent := range agents {
			stores = append(stores, filepath.Join(agent, "sessions"), filepath.Join(agent, "agent", databaseName), filepath.Join(agent, importArchive))
		}
	}
	return stores
}

func stateFolders(home format.Home) []string {
	if state := home.Getenv("OPENCLAW_STATE_DIR"); state != "" {
		return []string{home.Expand(state)}
	}
	above := cmp.Or(home.Expand(home.Getenv("OPENCLAW_HOME")), home.Dir)
	folders := []string{filepath.Join(above, ".openclaw"), filepath.Join(above, ".clawdbot"), filepath.Join(above, ".moltbot")}
	return append(folders, format.Subfolders(above, ".openclaw-")...)
}

// opens names the database, and the sessions that were renamed when they ended or were copied.
func opens(file string) bool {
	_, suffix, renamed := strings.Cut(file, ".jsonl.")
	return file == databaseName || renamed && hasAnyPrefix(suffix, "reset.", "deleted.", "bak-", "imported-")
}

// ignores names all of a state folder but the stores of sessions, and there the traces.
// A walk does not enter a folder that is named here, so what lies deeper is read if a user points at it.
func ignores(file string) bool {
	dir, base := path.Split(file)
	if base == "auth-profiles.json" || base == "openclaw.json" || strings.Contains(base, ".trajectory.jsonl") {
		return true
	}
	if strings.HasSuffix(base, ".json") && base != "sessions.json" && isSessionFolder(dir) {
		return true
	}
	switch steps := stepsInState(file); {
	case len(steps) == 0:
		return false
	case steps[0] != "agents":
		return len(steps) == 1 || steps[0] == "credentials" || steps[0] == "state"
	case len(steps) == 3:
		return !slices.Contains([]string{"agent", "sessions", importArchive}, steps[2])
	default:
		return len(steps) == 4 && steps[2] == "agent" && steps[3] != databaseName
	}
}

// stepsInState returns the steps of a path below a state folder of one of the usual names, if it is in one.
func stepsInState(file string) []string {
	if !strings.Contains(file, "claw") && !strings.Contains(file, ".moltbot") {
		return nil
	}
	steps := strings.Split(file, "/")
	at := slices.IndexFunc(steps, func(step string) bool {
		return step == ".openclaw" || step == ".clawdbot" || step == ".moltbot" || strings.HasPrefix(step, ".openclaw-")
	})
	if at < 0 {
		return nil
	}
	return steps[at+1:]
}

// isSessionFolder tells agents/<agent>/sessions/.
func isSessionFolder(dir string) bool {
	agent, found := strings.CutSuffix(dir, "/sessions/")
	return found && path.Base(path.Dir(agent)) == "agents"
}

func claims(p format.Probe) format.Claim {
	for kind, entry := range pi.Opening(p.Head) {
		if isOwn(kind, entry) {
			return format.ByContent
		}
	}
	dir, file := path.Split(p.Path)
	if steps := stepsInState(p.Path); isSessionFolder(dir) || opens(file) && !strings.Contains(file, ".bak-") || len(steps) > 2 && steps[2] == importArchive {
		return format.ByPath
	}
	return format.Unclaimed
}

// isOwn reports whether only OpenClaw writes such an entry.
func isOwn(kind string, entry []byte) bool {
	if kind == "message" {
		if !bytes.Contains(entry, []byte(name)) {
			return false
		}
		message := jsonl.NewCursor(entry).Field("message").Raw()
		return format.HasField(message, "__openclaw") || format.TextField(message, "provider") == name
	}
	custom := format.TextField(entry, "customType")
	return custom == "model-snapshot" || strings.HasPrefix(custom, name)
}

func isDatabase(p format.Probe) bool {
	if path.Base(p.Path) == databaseName {
		return sqlite.IsDatabase(p.Head)
	}
	return sqlite.Matches(p, func(db *sqlite.Snapshot) bool {
		tables, err := readSchema(db)
		return err == nil && holdsSessions(tables)
	})
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
