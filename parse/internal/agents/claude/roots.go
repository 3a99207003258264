package claude

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
)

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
	dirs = []string{filepath.Join(home.Dir, ".claude", "projects"), filepath.Join(config, "claude", "projects")}
	for _, app := range desktopDirs(home, config) {
		dirs = append(dirs, filepath.Join(app, record.CoworkFolder))
	}
	if home.OS == "darwin" {
		dirs = append(dirs, filepath.Join(home.Dir, "Library", "Developer", "Xcode", "CodingAssistant", "ClaudeAgentConfig", "projects"))
	}
	return dirs
}

// desktopDirs lists the data folders of the desktop app. "Claude-3p" is the app set up for another provider.
func desktopDirs(home format.Home, config string) []string {
	parents := []string{config}
	switch home.OS {
	case "darwin":
		parents = []string{filepath.Join(home.Dir, "Library", "Application Support")}
	case "windows":
		local := variableOr(home, "LOCALAPPDATA", filepath.Join(home.Dir, "AppData", "Local"))
		parents = append([]string{variableOr(home, "APPDATA", filepath.Join(home.Dir, "AppData", "Roaming")), local}, storeDirs(local)...)
	}
	var dirs []string
	for _, parent := range parents {
		dirs = append(dirs, filepath.Join(parent, "Claude"), filepath.Join(parent, "Claude-3p"))
	}
	return dirs
}

// storeDirs lists the private copies of AppData that Windows gives to the app from the Microsoft Store.
func storeDirs(localAppData string) []string {
	packages := filepath.Join(localAppData, "Packages")
	installed, _ := os.ReadDir(packages) // without the folder there is no such app
	var dirs []string
	for _, app := range installed {
		if strings.HasPrefix(app.Name(), "Claude_") {
			cache := filepath.Join(packages, app.Name(), "LocalCache")
			dirs = append(dirs, filepath.Join(cache, "Roaming"), filepath.Join(cache, "Local"))
		}
	}
	return dirs
}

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

// isHome knows the client's own folder, and the usual names for that of a second login.
func isHome(name string) bool {
	return name == ".claude" || strings.HasPrefix(name, ".claude-") || strings.HasPrefix(name, ".claude_")
}

func ignores(file string) bool {
	dir, name := path.Split(file)
	switch {
	case name == ".credentials.json" || strings.HasPrefix(name, ".claude.json"):
		return true
	case isHome(path.Base(dir)) || strings.HasSuffix(dir, ".config/claude/"):
		return strings.HasPrefix(name, "settings.") || slices.Contains([]string{
			"history.jsonl", "stats-cache.json", "backups", "cache", "debug", "file-history", "ide", "paste-cache", "plans",
			"plugins", "session-env", "sessions", "shell-snapshots", "skills", "statsig", "tasks", "telemetry", "todos",
		}, name)
	case name == "tool-results" || name == "memory" || name == "sessions-index.json":
		// Below a root of another name, a project's folder is told by its leading dash.
		return strings.Contains(path.Dir(file), "claude/projects/") || strings.Contains(file, "/projects/-")
	case name == "outputs" || name == "uploads":
		// These hold the person's own documents.
		return strings.Contains(file, "/"+record.CoworkFolder+"/")
	case name == "journal.jsonl":
		return strings.Contains(file, "/subagents/workflows/")
	}
	return false
}
