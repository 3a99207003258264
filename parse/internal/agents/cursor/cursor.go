// Package cursor reads the usage that a person exports from Cursor's dashboard as CSV. Cursor keeps no
// token counts on disk, so it has no folder of its own.
//
// A row is one run of the agent, with its tokens and nothing of its conversation. Such a file is often
// opened and saved again by a spreadsheet, which spells separators, dates and numbers in its own way.
package cursor

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
)

const name = "cursor"

// Agent describes Cursor.
func Agent() format.Agent {
	return format.Agent{
		Name:     name,
		Ignores:  ignores,
		Opens:    opens,
		Classify: arguments.Buckets{}.Classify,
		Setup:    setup,
		Formats:  []format.Format{{Name: "cursor-usage", Version: 2, Recognises: recognises, Text: read}},
	}
}

// ignores names the login, the settings and the chats, which have no counts.
func ignores(file string) bool {
	switch _, inside, _ := strings.Cut(file, "/.cursor/"); inside {
	case "auth.json", "cli-config.json", "mcp.json", "chats", "projects", "extensions", "ai-tracking":
		return true
	}
	return strings.HasSuffix(file, "/.config/cursor/auth.json")
}

func opens(file string) bool {
	file = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(file), ".gz"), ".zst")
	return strings.HasSuffix(file, ".csv") || strings.HasSuffix(file, ".tsv")
}

func setup(home format.Home) string {
	if _, err := os.Stat(filepath.Join(home.Dir, ".cursor")); home.Dir == "" || err != nil {
		return ""
	}
	return "export the CSV from the usage page of Cursor's dashboard, then name it as a path or list its folder under roots in config.toml"
}

// recognises looks for the header among the first lines, since a title may stand above it.
func recognises(p format.Probe) bool {
	if len(p.Head) == 0 || p.Head[0] == '{' {
		return false
	}
	for _, line := range lines(string(p.Head)) {
		if _, found := headerOf(line); found {
			return true
		}
	}
	return false
}
