package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// hookTable is the table [hooks] of config.toml. It may list hooks as hooks.json does.
type hookTable struct {
	SessionStart, UserPromptSubmit, PreToolUse []format.HookGroup
	// State has a key such as "FILE:pre_tool_use:0:0" for each hook that the person has looked at.
	State map[string]struct {
		TrustedHash string `toml:"trusted_hash"`
	} `toml:"state"`
}

// hookSettings reads the user's hooks, if Codex is installed.
func hookSettings(home format.Home) []transcript.HookSettings {
	dir := homeDir(home)
	if _, err := os.Stat(dir); err != nil {
		return nil
	}
	var config struct {
		Hooks hookTable `toml:"hooks"`
	}
	// Codex itself reports a config.toml that cannot be read, and does not start.
	_ = toml.Unmarshal(format.SmallFile(filepath.Join(dir, "config.toml")), &config)
	table := &config.Hooks
	found := format.ReadHooks(filepath.Join(dir, "hooks.json"), table.trustIn(dir, "hooks.json"))
	found.Hooks = append(found.Hooks, format.ListHooks(map[string][]format.HookGroup{
		"SessionStart": table.SessionStart, "UserPromptSubmit": table.UserPromptSubmit, "PreToolUse": table.PreToolUse,
	}, table.trustIn(dir, "config.toml"))...)
	return []transcript.HookSettings{found}
}

// trustIn says which hooks of a file have been approved. It cannot tell if one was edited since.
func (t *hookTable) trustIn(dir, name string) format.Trust {
	// Codex may name the folder by its real path, and writes an event's name with underscores.
	realDir, _ := filepath.EvalSymlinks(dir)
	plain := func(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "")) }
	trusted := map[string]bool{}
	for key, state := range t.State {
		trusted[plain(key)] = state.TrustedHash != ""
	}
	return func(event string, group, index int) bool {
		place := fmt.Sprintf("%s:%s:%d:%d", name, event, group, index)
		return trusted[plain(filepath.Join(dir, place))] || trusted[plain(filepath.Join(realDir, place))]
	}
}
