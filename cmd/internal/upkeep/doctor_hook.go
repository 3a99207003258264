package upkeep

import (
	"fmt"
	"strings"

	"github.com/convo/convo/cmd/internal/hook"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// hooks says for each agent whether it runs convo hook. It quotes nothing from their settings.
func (e *examination) hooks() []diagnosis {
	if !e.usesDefaultFolders() {
		return []diagnosis{{"hook", healthOK, "not checked, since the agents' own folders were not read", ""}}
	}
	var rows []diagnosis
	for agent, settings := range parse.HookSettings(e.reader.Parse) {
		rows = append(rows, e.hookOf(agent, &settings))
	}
	if rows == nil {
		return []diagnosis{{"hook", healthOK, "not installed, as no agent that could run it was found", ""}}
	}
	return rows
}

func (e *examination) hookOf(agent string, settings *transcript.HookSettings) diagnosis {
	found := hook.InstallationOf(settings.Hooks)
	paste := "add what `convo hook --help` shows to " + settings.File
	d := diagnosis{"hook", healthWarn, fmt.Sprintf("installed in %s, for %s", agent, strings.Join(found.Events, ", ")), ""}
	switch {
	case found.Events == nil:
		d.detail, d.fix = "not installed in "+agent, paste
		if settings.Damaged {
			d.detail = fmt.Sprintf("unknown for %s, since the hooks in %s cannot be read", agent, settings.File)
		}
		// The hook is optional, unless a budget depends on it.
		if !e.reader.Config.Guard.HasBudget() {
			d.status, d.fix = healthOK, ""
			d.detail += "; see `convo hook --help`"
		}
	case found.Untrusted:
		d.detail, d.fix = d.detail+", but skipped until it is trusted", "approve it with /hooks in "+agent
	case !found.SeesPrompts:
		d.detail, d.fix = d.detail+", but not for prompts", paste
	default:
		d.status = healthOK
	}
	return d
}
