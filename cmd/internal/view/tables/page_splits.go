package tables

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// pageLabels is how many labels a row of a split opens to.
const pageLabels = 25

// SplitCards shows both splits of the bill, with each row's change since previous unless that is nil.
func SplitCards(r *view.Request, previous *analyze.View) []report.Block {
	activity := split[analyze.Activity]{
		coarse: r.View.Buckets(), fine: r.View.Tools(), cost: ActivityCost, name: func(a *analyze.Activity) string { return a.Bucket },
		columns: view.Showing(ActivityColumns(), "label", "uses", "errors", "carry_usd", view.CostField),
	}
	parts := split[analyze.ContextShare]{
		coarse: r.View.Parts(), fine: r.View.Context(), cost: ContextCost, name: func(c *analyze.ContextShare) string { return c.Part },
		columns: view.Showing(ContextColumns(), "label", "carried_tokens", view.CostField),
	}
	r.SizesGuessed = slices.ContainsFunc(parts.fine, func(c analyze.ContextShare) bool { return c.Estimated })
	var bucketChanges []analyze.RowChange[analyze.Activity]
	var partChanges []analyze.RowChange[analyze.ContextShare]
	if previous != nil {
		bucketChanges, _ = r.View.CompareTools(previous)
		partChanges, _ = r.View.CompareContext(previous)
	}
	return view.Beside(
		view.Titled("Activity: what the agent was doing", activity.folds(r.Totals().Cost, bucketChanges)...),
		view.Titled("Context: what was paid for", parts.folds(r.Totals().Cost, partChanges)...),
	)
}

// folds gives each coarse row of a split a line, which opens to its most expensive labels. changes,
// unless they are nil, are the coarse rows of two periods.
func (s *split[R]) folds(bill transcript.Money, changes []analyze.RowChange[R]) []report.Block {
	if changes != nil {
		slices.SortStableFunc(changes, func(a, b analyze.RowChange[R]) int { return cmp.Compare(b.Cost, a.Cost) })
		s.coarse = nil
		for i := range changes {
			s.coarse = append(s.coarse, changes[i].Row)
		}
	}
	cost := s.columns[slices.IndexFunc(s.columns, func(c report.Column[R]) bool { return c.Name == view.CostField })]
	bar, share := view.BarColumn(0, s.coarse, s.cost), view.ShareColumn(0, bill, s.cost)
	var folds []report.Block
	for i := range s.coarse {
		coarse := &s.coarse[i]
		summary := []report.Cell{report.Text(s.name(coarse)), bar.Cell(coarse), share.Cell(coarse), cost.Cell(coarse)}
		if changes != nil {
			change := &changes[i].Change
			summary = append(summary, signed(report.Money(change.Delta), change.Delta).If(changeKnown(change)))
		}
		folds = append(folds, report.Fold(summary, s.labels(coarse)...))
	}
	return folds
}

// labels returns the table of a coarse row's labels, if it has any.
func (s *split[R]) labels(coarse *R) []report.Block {
	fine := slices.DeleteFunc(slices.Clone(s.fine), func(row R) bool { return s.name(&row) != s.name(coarse) })
	if len(fine) == 0 {
		return nil
	}
	table := report.TableOf(s.columns, fine).Top(pageLabels)
	if table.Len() < len(fine) {
		table = (&view.Listing[R]{Rows: analyze.RowsOf(fine), Cost: s.cost}).WithRest(table, &analyze.Spend{Cost: s.cost(coarse)})
	}
	return []report.Block{table.Block()}
}
