package upkeep

import (
	"strings"

	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
)

// agents has a row for each agent that was found. The others share one, unless all are asked for.
func (e *examination) agents(all bool) []diagnosis {
	const check = "agents"
	groups, _ := e.View.Group("agent", "session") // Both dimensions exist.
	sessions := map[string]int{}
	for i := range groups {
		sessions[groups[i].Values[0]]++
	}
	var found, others []diagnosis
	var absent []string
	for _, agent := range parse.Installations(e.reader.Parse) {
		switch count := sessions[agent.Agent]; {
		case count > 0:
			detail := agent.Agent + ": " + view.Counted(count, "session") + " with usage"
			if all && e.usesDefaultFolders() {
				detail += "; " + describeRoots(agent.Roots)
			}
			found = append(found, diagnosis{check, healthOK, detail, ""})
		case !e.usesDefaultFolders():
		case agent.Setup != "":
			found = append(found, diagnosis{check, healthOK, agent.Agent + ": installed, and not counted; " + agent.Setup, ""})
		case all:
			others = append(others, diagnosis{check, healthOK, agent.Agent + ": no usage found; " + describeRoots(agent.Roots), ""})
		default:
			absent = append(absent, agent.Agent)
		}
	}
	if absent != nil {
		others = []diagnosis{{check, healthOK, "no usage found of " + strings.Join(absent, ", ") + "; --all says where convo looked", ""}}
	}
	return append(found, others...)
}

func describeRoots(roots []string) string {
	if len(roots) == 0 {
		return "it has no folder, so its files must be named"
	}
	return "looked in " + strings.Join(roots, ", ")
}
