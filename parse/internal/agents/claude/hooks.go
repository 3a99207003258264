package claude

import (
	"os"
	"path/filepath"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// hookSettings reads the user's hooks in each configuration folder that exists.
func hookSettings(home format.Home) []transcript.HookSettings {
	var all []transcript.HookSettings
	for _, root := range roots(home) {
		dir := filepath.Dir(root)
		if _, err := os.Stat(dir); err == nil && filepath.Base(root) == "projects" {
			all = append(all, format.ReadHooks(filepath.Join(dir, "settings.json"), nil))
		}
	}
	return all
}

// isAutomatic tells the report of a background task, and a message from another agent.
func isAutomatic(prompt string) bool {
	label := record.ClientLabel(jsonl.String{Raw: []byte(prompt), Size: len(prompt)})
	return label == record.LabelNotification || label == record.LabelTeammate
}
