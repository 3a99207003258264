package overview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// evidence puts a finding's figures into one line, which may quote a transcript.
func evidence(f *analyze.Finding, ids view.IDs) string {
	switch f.Kind {
	case analyze.OversizedResult:
		return oversizedEvidence(f)
	case analyze.CacheMisses:
		return missEvidence(f)
	case analyze.UnusedMCP:
		return view.Counted(len(f.Labels), "MCP server") + " carried and never used: " + listed(f.Labels, labelName)
	case analyze.UnusedSkills:
		return view.Counted(len(f.Labels), "skill") + " carried and never used: " + listed(f.Labels, labelName)
	case analyze.HeavyInstructions:
		return instructionEvidence(f)
	case analyze.HeavyHooks:
		return "text from hooks stays in the context: " + listed(f.Labels, labelName)
	case analyze.RepeatedRead:
		return rereadEvidence(f)
	case analyze.Polling:
		return fmt.Sprintf("%s calls waited or polled, %s of them in one turn", report.Int(f.Count), report.Int(f.Top.Times))
	case analyze.LongContext:
		return longContextEvidence(f, ids.Short(f.Top.Session))
	}
	return string(f.Kind)
}

func longContextEvidence(f *analyze.Finding, session string) string {
	where := "in session " + session
	if f.Top.Times < int64(f.Count) {
		where = report.Int(f.Top.Times).String() + " of them " + where
	}
	return fmt.Sprintf("%s sent over %s tokens, %s, which reached %s",
		view.Counted(f.Count, "call"), report.Int(analyze.LongPromptTokens), where, report.Int(f.Top.Tokens))
}

func oversizedEvidence(f *analyze.Finding) string {
	sent := view.Counted(int(f.Top.Times), "time")
	if f.Count == 1 {
		return fmt.Sprintf("one result of %s tokens, %s, was sent %s", report.Int(f.Top.Tokens), quoteTool(&f.Top), sent)
	}
	return fmt.Sprintf("%s results of over %s tokens; the most expensive, %s, was sent %s",
		report.Int(f.Count), report.Int(analyze.OversizedTokens), quoteTool(&f.Top), sent)
}

func missEvidence(f *analyze.Finding) string {
	words := report.Int(f.Count).String() + " cache misses"
	if f.Count == 1 {
		words = "1 cache miss"
	}
	for _, cause := range [...]struct{ name, words string }{
		{"pause", "after a pause"}, {"model_switch", "after a switch of model"}, {"context_changed", "after tools or instructions changed"},
	} {
		switch at := slices.IndexFunc(f.Labels, func(l analyze.Label) bool { return l.Name == cause.name }); {
		case at < 0:
		case len(f.Labels) == 1:
			words += " " + cause.words
		default:
			words += fmt.Sprintf(", %s %s", report.Int(f.Labels[at].Figure), cause.words)
		}
	}
	return words
}

func instructionEvidence(f *analyze.Finding) string {
	files := listed(f.Labels, func(l analyze.Label) string { return fmt.Sprintf("%s (%s tokens)", l.Name, report.Int(l.Figure)) })
	if len(f.Labels) == 1 {
		return files + " is sent with every call"
	}
	return files + " are sent with every call"
}

func rereadEvidence(f *analyze.Finding) string {
	file := "one file"
	if f.Top.IsPath {
		file = quoteTool(&f.Top)
	}
	words := fmt.Sprintf("%s was read %d times with no edit between", file, f.Top.Times)
	if f.Count > 1 {
		words += ", and " + view.Counted(f.Count-1, "other file") + " likewise"
	}
	return words
}

// quoteTool names a tool use in a few words. Of a long path it keeps the end, which names the file.
func quoteTool(instance *analyze.Instance) string {
	const longest = 40
	text := strings.Join(strings.Fields(instance.Tool), " ")
	if runes := []rune(text); instance.IsPath && len(runes) > longest {
		text = "…" + string(runes[len(runes)-longest+1:])
	}
	return "`" + view.CutTo(text, longest) + "`"
}

func labelName(l analyze.Label) string { return l.Name }

// listed joins the first few labels, as in "a, b and c" or "a, b, c and 2 more".
func listed(labels []analyze.Label, word func(analyze.Label) string) string {
	const most = 3
	var words []string
	for _, label := range labels[:min(len(labels), most)] {
		words = append(words, word(label))
	}
	if len(labels) > most {
		words = append(words, fmt.Sprintf("%d more", len(labels)-most))
	}
	return view.Joined(words, "and")
}
