package analyze

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convo/convo/analyze/ledger"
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
	sum := v.summarised()
	var warnings []Warning
	for _, p := range v.ledger.Problems() {
		warnings = append(warnings, Warning{Kind: p.Kind, Message: p.Message, Path: p.Path, Line: p.Line, Count: max(1, p.Count)})
	}
	for w, count := range sum.warnings {
		w.Count = count
		warnings = append(warnings, w)
	}
	if sum.doubts.undated > 0 {
		warnings = append(warnings, Warning{Kind: "undated", Message: "usage with no date is left out by the date filter", Count: sum.doubts.undated})
	}
	if sum.doubts.straddling > 0 {
		const message = "the date filter cuts through a session whose usage is known only as a sum, which counts whole on the day that it last grew"
		warnings = append(warnings, Warning{Kind: "coarse_usage", Message: message, Count: sum.doubts.straddling})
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

func (s *summary) addUnpriced(p *Picked) {
	if !p.Family.Unpriced {
		return
	}
	type cause struct {
		model     string
		undivided bool
	}
	counts := map[cause]int{}
	for e := range p.Calls() {
		if !e.Is(ledger.Priced) && e.Call.Usage.Total() > 0 {
			counts[cause{e.Terms.ModelID, e.Call.Flags&transcript.Undivided != 0}]++
		}
	}
	for c, count := range counts {
		message := fmt.Sprintf("the model %q has no price, so its cost is left out; run `convo prices update`, or price it in --prices FILE or config.toml", c.model)
		if c.undivided {
			message = "some usage is logged as one sum of input and output, which cannot be priced"
		} else if c.model == "" {
			message = "some usage names no model, so its cost is left out; price it with --assume-model ID"
		}
		s.warnings[Warning{Kind: "unpriced_model", Message: message}] += count
	}
}

// MissingSubagent is the kind of the warning about a subagent that was started and left no usage.
const MissingSubagent = "missing_subagent"

func (s *summary) addMissing(p *Picked) {
	for _, c := range p.Family.Conversations {
		if !c.Missing || c.Covered || !p.hasConversation(c, false) {
			continue
		}
		w := Warning{Kind: MissingSubagent, Message: "a subagent was started and its usage was not found, so the cost is a lower bound"}
		if c.Spawn != nil {
			w.Path = c.Spawn.Holder.Source.Path
		} else {
			w.Path = c.Threads[0].Source.Path
		}
		s.warnings[w]++
	}
}
