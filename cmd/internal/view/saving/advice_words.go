package saving

import (
	"fmt"

	"github.com/convo/convo/analyze/advice"
	"github.com/convo/convo/analyze/timeline/lever"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// adviceWords say what to do, why it would help, and what is given up.
type adviceWords struct {
	action   string
	evidence report.Cell
	tradeoff string
}

func wordsOf(a *advice.Advice) adviceWords {
	change, size := &a.Change, report.Quantity(a.Tokens)
	calls := report.Text(view.Counted(change.Touched, "call"))
	costing := report.Phrase("%s cost %s", calls, report.Money(change.TouchedCost))
	switch l := a.Set.Levers()[0].Change.(type) {
	case lever.CompactAt:
		return adviceWords{
			fmt.Sprintf("Compact at %s tokens", report.Int(l.Tokens)), report.Phrase("Prompts grew to %s tokens.", size),
			"Detail is lost in " + view.Counted(max(0, change.Compactions), "more compaction") + ".",
		}
	case lever.CapResults:
		return adviceWords{
			fmt.Sprintf("Limit tool results to %s tokens", report.Int(l.Tokens)),
			report.Phrase("Results of up to %s tokens went with %s.", size, calls), "The agent must ask for the rest.",
		}
	case lever.CacheTTL:
		return lifetimeWords(l, change)
	case lever.StandardTier:
		return adviceWords{"Turn the fast tier off", report.Phrase("%s at that tier.", costing), "Replies come more slowly."}
	case lever.SubagentModel:
		return adviceWords{"Run subagents on " + l.Model, report.Phrase("%s in subagents.", costing), "A smaller model may miss things."}
	case lever.SwapModel:
		return adviceWords{"Work on " + l.To, report.Phrase("%s on %s.", costing, report.Text(leverNames(a))), "Another model works differently."}
	case lever.Drop:
		return dropWords(l, leverNames(a), fmt.Sprintf("%s tokens in %s", size, calls))
	case lever.Trim:
		return adviceWords{"Shorten " + l.File, report.Phrase("Up to %s tokens went with %s.", size, calls), "The agent must look up what you cut."}
	case lever.FreshAfter:
		return freshWords(fmt.Sprintf("Start anew after a break of %.0f minutes", l.Pause.Minutes()), change)
	default:
		return freshWords("Start anew for each task", change)
	}
}

func lifetimeWords(l lever.CacheTTL, change *advice.Figures) adviceWords {
	if l.Long() {
		return adviceWords{
			"Keep the cache for an hour", report.Text("It expired in " + view.Counted(-change.Misses, "pause") + " of under an hour."),
			"Every write to it costs more.",
		}
	}
	return adviceWords{
		"Keep the cache for five minutes", report.Text("An hour costs more, and outlived only " + view.Counted(change.Misses, "pause") + "."),
		"A longer pause means a cache miss.",
	}
}

func dropWords(l lever.Drop, names, carried string) adviceWords {
	unused := report.Text("Never used: " + names + " (" + carried + ").")
	switch l.Kind {
	case lever.Server:
		return adviceWords{"Turn off unused MCP servers", unused, "Their tools are gone."}
	case lever.Skill:
		return adviceWords{"Turn off unused skills", unused, "The agent cannot pick them."}
	}
	return adviceWords{"Silence the " + l.Name + " hook", report.Text("Its text stays in the context (" + carried + ")."), "The agent no longer sees it."}
}

func freshWords(action string, change *advice.Figures) adviceWords {
	return adviceWords{action, report.Text(view.Counted(change.Restarts, "prompt") + " sent all that came before."), "The agent forgets it, so the task must be new."}
}

// leverNames lists the models or the extensions that some advice acts on.
func leverNames(a *advice.Advice) string {
	const most = 2
	var names []string
	for _, l := range a.Set.Levers() {
		switch change := l.Change.(type) {
		case lever.SwapModel:
			names = append(names, change.From)
		case lever.Drop:
			names = append(names, change.Name)
		}
	}
	if len(names) > most+1 {
		names = append(names[:most], view.Counted(len(names)-most, "other"))
	}
	return view.Joined(names, "and")
}
