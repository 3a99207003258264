package mcp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/cmd/internal/query"
)

// The arguments that are not flags of a report.
const (
	nameArgument = "name"
	lineArgument = "from-line"
	helpArgument = "help"
)

// A tool answers with one report, or with any of several that its argument "name" chooses from.
type tool struct {
	name, description string
	reports           []query.Report
}

// tools gives a few reports a tool of their own, and leaves all others to the tool "report". The user
// pays for this list in every request of the agent, so it says only enough for the usual questions.
// The argument "help" gives the rest.
func tools() []tool {
	descriptions := map[string]string{
		"search": `Turns whose prompts hold a text, with their cost. Set in to "replies,tools" to look there too.`,
		"advise": "Settings that would have saved most, with the text to paste.",
		"whatif": "The bill for the same work under other settings, such as compact-at 120k, cap-results 4k, cache-ttl 5m or 1h, " +
			"fresh-after 1h, drop mcp:NAME, trim CLAUDE.md=50 (percent kept), swap-model FROM=TO.",
	}
	general := tool{
		name: "report",
		description: "What coding agents spent, and why. Start with stats, the overview. Then: turns (by prompt), tools (by activity), " +
			"context (by what was sent), results (tool results), cache (misses), show and steps (need session), limits (subscription). " +
			"Where an answer suggests `convo NAME --flag value`, pass the flags as arguments.",
	}
	var own []tool
	for _, r := range query.Reports() {
		if description, found := descriptions[r.Name]; found {
			own = append(own, tool{name: r.Name, description: description + " Takes report's filters and help.", reports: []query.Report{r}})
		} else {
			general.reports = append(general.reports, r)
		}
	}
	return append(own, general)
}

// offered returns the parameters of a report that a model may set. Those that say what to read and
// how to write are not among them.
func offered(r *query.Report) (params []query.Param) {
	for _, p := range slices.Concat(r.Own, query.FilterParams(), query.OrderParams()) {
		// A report's own parameter takes the place of a common one of that name.
		if !slices.Contains(namesOf(params), p.Name) {
			params = append(params, p)
		}
	}
	return params
}

func namesOf(params []query.Param) (names []string) {
	for _, p := range params {
		names = append(names, p.Name)
	}
	return names
}

// operandArgument returns the name of the argument that holds a report's operand, or "" if it has none.
func operandArgument(r *query.Report) string { return strings.ToLower(r.Operand) }

// help returns what `convo help` says of a report, with only the flags that are offered.
func help(r *query.Report) string {
	lines := []string{r.Name + ": " + r.Short, r.Long, "Arguments:"}
	operand := operandArgument(r)
	if operand != "" {
		lines = append(lines, fmt.Sprintf("  %s: %s, which is required", operand, r.Operand))
	}
	for _, p := range offered(r) {
		if p.Name != operand {
			lines = append(lines, fmt.Sprintf("  %s: %s", p.Name, strings.ReplaceAll(p.Usage, "`", "")))
		}
	}
	return strings.Join(append(lines, "As commands:", r.Example), "\n")
}
