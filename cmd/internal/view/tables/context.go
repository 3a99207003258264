package tables

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Context splits the bill by what the calls paid to send. A part, unless it is empty, keeps only its rows.
func Context(r *view.Request, part string) (report.Document, error) {
	s := split[analyze.ContextShare]{
		coarse: r.View.Parts(), fine: r.View.Context(), columns: ContextColumns(), cost: ContextCost,
		name: func(c *analyze.ContextShare) string { return c.Part }, noun: "part",
		label:  func(c *analyze.ContextShare) string { return c.Label },
		total:  []report.Field{{Name: view.CostField, Value: view.Cost(&r.Totals().Spend)}},
		legend: "Carried counts a token once for every call that sent it.",
	}
	hidesPart := (part == "" || mayBeInStartup(part)) && slices.ContainsFunc(s.coarse, isStartup)
	document, err := s.document(r, part)
	if hidesPart && r.ForPeople() {
		document.Body = append(document.Body, report.Note(startupNote))
	}
	r.SizesGuessed = slices.ContainsFunc(s.fine, func(c analyze.ContextShare) bool { return c.Estimated })
	return document, err
}

const startupNote = "The part startup holds the system prompt, tool definitions and instruction files wherever a transcript does not itemise them."

func isStartup(c analyze.ContextShare) bool { return c.Part == transcript.PartStartup.String() }

func mayBeInStartup(part string) bool {
	return part == transcript.PartSystem.String() || part == transcript.PartToolDefinitions.String() || part == transcript.PartInstructions.String()
}

// WithWholeStartup adds to startup the parts that cost less than it and may lie mostly inside it. In a
// summary, which has no room to explain, their own small figures would pass for their whole cost.
func WithWholeStartup(parts []analyze.ContextShare) []analyze.ContextShare {
	var kept []analyze.ContextShare
	for _, part := range parts {
		if startup := slices.IndexFunc(kept, isStartup); startup >= 0 && mayBeInStartup(part.Part) {
			kept[startup].Cost += part.Cost
		} else {
			kept = append(kept, part)
		}
	}
	slices.SortStableFunc(kept, func(a, b analyze.ContextShare) int { return cmp.Compare(b.Cost, a.Cost) })
	return kept
}

// ContextFields returns the fields that [Context] can be sorted by.
func ContextFields() []string { return view.FieldsOf(ContextColumns()) }

// ContextCost gives a part's cost to a column of bars or shares.
func ContextCost(c *analyze.ContextShare) transcript.Money { return c.Cost }

func contextCostCell(c *analyze.ContextShare) report.Cell {
	if !c.Priced {
		return view.Unpriced()
	}
	return report.Money(c.Cost).Marked(c.Estimated, false)
}

// tokensKnown is false for a cost that a source only stated.
func tokensKnown(c *analyze.ContextShare) bool {
	return c.CarriedTokens+c.OutputTokens > 0 || c.Part != transcript.PartUnexplained.String()
}

// ContextColumns returns the fields of a row of the context split.
func ContextColumns() []report.Column[analyze.ContextShare] {
	type row = analyze.ContextShare
	return []report.Column[row]{
		{Name: "part", Heading: "Part", Cell: func(c *row) report.Cell { return report.Text(c.Part) }},
		{Name: "label", Heading: "Label", Width: 22, Cell: func(c *row) report.Cell { return report.Text(c.Label) }},
		{Name: "carried_tokens", Heading: "Carried", Drop: 1, Cell: func(c *row) report.Cell { return view.CountCell(c.CarriedTokens).If(tokensKnown(c)) }},
		{Name: "output_tokens", Cell: func(c *row) report.Cell { return report.Quantity(c.OutputTokens).If(tokensKnown(c)) }},
		{Name: view.CostField, Heading: "Cost", Cell: contextCostCell},
		{Name: "estimated", Cell: func(c *row) report.Cell { return report.Bool(c.Estimated) }},
	}
}
