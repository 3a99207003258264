package hook

import (
	"regexp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// Settings is the text that installs the hook. Every client takes the same.
const Settings = `  {"hooks": {
    "SessionStart": [{"hooks": [{"type": "command", "command": "convo hook"}]}],
    "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "convo hook"}]}],
    "PreToolUse": [{"hooks": [{"type": "command", "command": "convo hook"}]}]
  }}`

// An Installation is how far one agent's settings run the hook.
type Installation struct {
	// Events are those that the hook serves and is installed for.
	Events []string
	// SeesPrompts is true if they include the one at which it warns and blocks.
	SeesPrompts bool
	// Untrusted is true if the client would skip it for some event.
	Untrusted bool
}

// InstallationOf picks this hook from among an agent's.
func InstallationOf(hooks []transcript.Hook) Installation {
	runsConvo := regexp.MustCompile(`(?i)(^|[\s/\\"'])convo(\.exe)?["']?\s+(-\S+\s+)*hook($|[\s"';&|])`)
	var found Installation
	for _, name := range []string{sessionStart, userPromptSubmit, preToolUse} {
		ours := slices.DeleteFunc(slices.Clone(hooks), func(h transcript.Hook) bool { return h.Event != name || !runsConvo.MatchString(h.Command) })
		if len(ours) == 0 {
			continue
		}
		found.Events = append(found.Events, name)
		found.Untrusted = found.Untrusted || slices.ContainsFunc(ours, func(h transcript.Hook) bool { return h.Untrusted })
		found.SeesPrompts = found.SeesPrompts || name == userPromptSubmit
	}
	return found
}
