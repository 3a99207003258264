// Package claude reads what Claude Code writes: session transcripts, the small files beside them,
// and the saved output of headless runs.
//
// The decode files turn one line into a record, with no state. The other files fold records, in
// order, into threads.
package claude

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
)

const agentName = "claude"

// Agent describes Claude Code.
func Agent() format.Agent {
	return format.Agent{
		Name:      agentName,
		Roots:     roots,
		Ignores:   ignores,
		Classify:  classify,
		Retention: retention,
		Formats: []format.Format{
			// Each record says whether it is from a transcript or a saved log, so a pipe may mix them.
			{Name: "claude", Version: 1, Recognises: isConversation, Records: format.Parse[record](begin)},
			{Name: "claude-sidecar", Version: 1, Recognises: isSidecar, Records: format.Parse[sidecar](beginSidecar)},
		},
	}
}

func roots(home format.Home) []string {
	var dirs []string
	for _, dir := range configDirs(home) {
		if filepath.Base(dir) == "projects" {
			dirs = append(dirs, dir)
		} else {
			dirs = append(dirs, filepath.Join(dir, "projects"))
		}
	}
	// Whoever names the folders wants those alone.
	if len(dirs) > 0 || home.Dir == "" {
		return dirs
	}
	config := variableOr(home, "XDG_CONFIG_HOME", filepath.Join(home.Dir, ".config"))
	desktop := config
	switch home.OS {
	case "darwin":
		desktop = filepath.Join(home.Dir, "Library", "Application Support")
	case "windows":
		desktop = variableOr(home, "APPDATA", filepath.Join(home.Dir, "AppData", "Roaming"))
	}
	return []string{
		filepath.Join(home.Dir, ".claude", "projects"),
		filepath.Join(config, "claude", "projects"),
		filepath.Join(desktop, "Claude", desktopFolder),
	}
}

const desktopFolder = "local-agent-mode-sessions"

// configDirs lists the folders in CLAUDE_CONFIG_DIR. A shell expands no tilde after a comma.
func configDirs(home format.Home) []string {
	var dirs []string
	for dir := range strings.SplitSeq(home.Getenv("CLAUDE_CONFIG_DIR"), ",") {
		dir = strings.TrimSpace(dir)
		if dir == "~" || strings.HasPrefix(dir, "~/") || strings.HasPrefix(dir, `~\`) {
			dir = filepath.Join(home.Dir, dir[1:])
		}
		if dir != "" {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

func variableOr(home format.Home, name, fallback string) string {
	if value := home.Getenv(name); value != "" {
		return value
	}
	return fallback
}

func ignores(file string) bool {
	name, parent := path.Base(file), path.Base(path.Dir(file))
	switch {
	case name == ".credentials.json" || strings.HasPrefix(name, ".claude.json"):
		return true
	case parent == ".claude" || strings.HasSuffix(path.Dir(file), ".config/claude"):
		return strings.HasPrefix(name, "settings.") || slices.Contains([]string{
			"history.jsonl", "stats-cache.json", "backups", "cache", "debug", "file-history", "ide", "paste-cache", "plans",
			"plugins", "session-env", "sessions", "shell-snapshots", "skills", "statsig", "tasks", "telemetry", "todos",
		}, name)
	case name == "tool-results" || name == "memory" || name == "sessions-index.json":
		// Below a root of another name, a project's folder is told by its leading dash.
		return strings.Contains(path.Dir(file), "claude/projects/") || strings.Contains(file, "/projects/-")
	case name == "journal.jsonl":
		return strings.Contains(file, "/subagents/workflows/")
	}
	return false
}

func isConversation(probe format.Probe) bool {
	var kind string
	var inSession, identified, timed, priced bool
	c := jsonl.NewCursor(probe.Record)
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			kind = c.String().String()
		case "sessionId", "session_id", "parentSessionId", "parentUuid":
			inSession = true
		case "uuid", "leafUuid", "messageId", "requestId", "subtype":
			identified = true
		case "modelUsage", "total_cost_usd":
			identified, priced = true, true
		case "duration_api_ms":
			timed = true
		case "message":
			identified = identified || c.Peek() == jsonl.KindObject
		}
	}
	// A result that is cut short may have lost its type or its session, which come late in it.
	if c.Err() != nil && (kind == "" && (timed || inSession && priced) || kind == "result" && (timed || identified)) {
		return true
	}
	switch kind {
	case "user", "assistant", "system", "attachment", "progress", "result", "stream_event":
		return inSession && identified
	case "summary", "file-history-snapshot":
		return identified
	case "queue-operation", "permission-mode", "mode", "last-prompt", "ai-title", "custom-title", "agent-name", "pr-link",
		"cost-state", "fork-context-ref", "call-started", "api-request", "api-request-shape", "api-request-blob", "api-request-route":
		return inSession
	}
	return false
}
