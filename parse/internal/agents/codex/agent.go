// Package codex reads what the Codex CLI writes: rollouts of every generation, the index of
// their titles, and the saved output of `codex exec --json`.
package codex

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/convo/convo/parse/internal/agents/codex/internal/execlog"
	"github.com/convo/convo/parse/internal/agents/codex/internal/rollout"
	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/format"
)

// Agent describes Codex to package parse.
func Agent() format.Agent {
	return format.Agent{
		Name:         wire.Agent,
		Roots:        roots,
		Ignores:      ignores,
		Classify:     toolcall.Classify,
		Client:       client,
		HookSettings: hookSettings,
		Formats: []format.Format{
			rollout.Format(),
			{Name: "codex-titles", Version: 1, Recognises: isTitleIndex, Records: format.Parse[title](beginTitles)},
			execlog.Format(),
		},
	}
}

// homeDir returns the folder of Codex, or "" for a user who has none.
func homeDir(home format.Home) string {
	if dir := home.Getenv("CODEX_HOME"); dir != "" || home.Dir == "" {
		return dir
	}
	return filepath.Join(home.Dir, ".codex")
}

func roots(home format.Home) []string {
	dir := homeDir(home)
	if dir == "" {
		return nil
	}
	return []string{
		filepath.Join(dir, "sessions"),
		filepath.Join(dir, "archived_sessions"),
		filepath.Join(dir, "session_index.jsonl"),
	}
}

// ignores names what lies beside the sessions in a Codex home. CODEX_HOME can give the home any name, so
// files of secrets are ignored in every folder.
func ignores(file string) bool {
	dir, name := path.Split(file)
	if name == "auth.json" || name == ".credentials.json" {
		return true
	}
	// A second login's home is usually named like ".codex-work".
	if home := path.Base(dir); home != ".codex" && !strings.HasPrefix(home, ".codex-") && !strings.HasPrefix(home, ".codex_") {
		return false
	}
	switch name {
	case "history.jsonl", "config.toml", "config.json", "version.json", "models_cache.json", ".codex-global-state.json",
		"log", "logs", "tmp", ".tmp", "cache", "secrets", "shell_snapshots", "skills", "plugins", "prompts", "rules",
		"memories", "worktrees", "vendor_imports", "sqlite":
		return true
	}
	return strings.Contains(name, ".sqlite")
}
