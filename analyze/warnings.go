package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A Warning is something that could not be read, or that leaves a figure in doubt. Repeats are folded into Count.
type Warning struct {
	// Kind is a stable snake_case name.
	Kind    string
	Message string
	// Path and Line say where it first happened, if it has a place.
	Path  string
	Line  int
	Count int
}

// Warnings lists the problems of every source, and those of the picked calls.
func (v *View) Warnings() []Warning {
	var warnings []Warning
	for _, src := range v.ledger.sources {
		for _, p := range src.transcript.Problems {
			if p.Kind == transcript.NoResult && src.isCompleted() {
				continue
			}
			warnings = append(warnings, Warning{Kind: p.Kind, Message: p.Message, Path: src.transcript.Path, Line: p.Line, Count: max(1, p.Count)})
		}
	}
	warnings = append(append(warnings, v.unpricedWarnings()...), v.missingWarnings()...)
	for _, f := range v.excessive {
		const message = "a session is left out, as its usage would take the bill past $1 billion; its counts are probably damaged"
		first := slices.MinFunc(f.members, func(a, b *member) int { return cmp.Compare(a.source.Path, b.source.Path) })
		warnings = append(warnings, Warning{Kind: "excessive_cost", Message: message, Path: first.source.Path, Count: 1})
	}
	if v.undated > 0 {
		warnings = append(warnings, Warning{Kind: "undated", Message: "usage with no date is left out by the date filter", Count: v.undated})
	}
	slices.SortFunc(warnings, func(a, b Warning) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Message, b.Message), a.Line-b.Line)
	})

	folded := warnings[:0]
	for _, w := range warnings {
		if last := len(folded) - 1; last >= 0 && folded[last].Path == w.Path && folded[last].Kind == w.Kind && folded[last].Message == w.Message {
			folded[last].Count += w.Count
		} else {
			folded = append(folded, w)
		}
	}
	slices.SortStableFunc(folded, func(a, b Warning) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	return folded
}

// isCompleted reports whether other sources tell all that this one breaks off from.
func (s *source) isCompleted() bool {
	return len(s.members) > 0 && !slices.ContainsFunc(s.members, func(m *member) bool { return m.conversation.incomplete != "" })
}

func (v *View) unpricedWarnings() []Warning {
	type cause struct {
		model     string
		undivided bool
	}
	counts := map[cause]int{}
	for _, f := range v.families {
		if !f.unpriced {
			continue
		}
		for e := range v.picked(f) {
			if !e.is(entryPriced) && e.call.Usage.Total() > 0 {
				counts[cause{e.plan.model, e.call.Flags&transcript.Undivided != 0}]++
			}
		}
	}
	var warnings []Warning
	for c, count := range counts {
		message := fmt.Sprintf("the model %q has no price, so its cost is left out; run `convo prices update`, or price it in --prices FILE or config.toml", c.model)
		if c.undivided {
			message = "some usage is logged as one sum of input and output, which cannot be priced"
		} else if c.model == "" {
			message = "some usage names no model, so its cost is left out; price it with --assume-model ID"
		}
		warnings = append(warnings, Warning{Kind: "unpriced_model", Message: message, Count: count})
	}
	return warnings
}

func (v *View) missingWarnings() []Warning {
	var warnings []Warning
	for _, f := range v.families {
		for _, c := range f.conversations {
			if !c.missing || c.covered || !v.hasConversation(f, c, false) {
				continue
			}
			w := Warning{Kind: "missing_subagent", Message: "a subagent was started and its usage was not found, so the cost is a lower bound", Count: 1}
			if c.spawn != nil {
				w.Path = c.spawn.strand.source.Path
			} else {
				w.Path = c.strands[0].source.Path
			}
			warnings = append(warnings, w)
		}
	}
	return warnings
}
