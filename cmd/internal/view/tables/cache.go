package tables

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// Cache lists the cache misses, under the hit rate and the bill with no cache and at either lifetime.
func Cache(r *view.Request) (report.Document, error) {
	cache := r.View.Cache(r.RowsNeeded())
	extra := report.Money(cache.Extra).If(r.Totals().Priced || cache.Misses.Count == 0)
	document, err := view.List(r, view.Listing[analyze.Miss]{
		Noun: "cache misses", Columns: MissColumns(r.IDs), Rows: cache.Misses,
		Total: []report.Field{{Name: "extra_usd", Value: extra}}, Legend: "Extra is what a miss cost over a hit.",
	})
	hitRate := report.Cell{}
	if cache.HitRate != nil {
		hitRate = report.Share(*cache.HitRate)
	}
	document.Fields = slices.Insert(document.Fields, 0,
		report.Field{Name: "hit_rate", Value: hitRate},
		report.Field{Name: "extra_usd", Value: extra},
		report.Field{Name: "if_5m_usd", Value: view.OptionalMoney(cache.If5m)},
		report.Field{Name: "if_1h_usd", Value: view.OptionalMoney(cache.If1h)},
		report.Field{Name: "if_uncached_usd", Value: view.OptionalMoney(cache.IfUncached)})

	if cache.HitRate != nil {
		document.Body = slices.Concat(cacheSummary(r, &cache, hitRate), document.Body)
	} else if r.Totals().Tokens.Prompt() > 0 {
		document.Body = []report.Block{report.Line(report.Text("These sessions do not record what was cached."))}
	}
	return document, err
}

// MissFields returns the fields that [Cache] can be sorted by.
func MissFields() []string { return view.FieldsOf(MissColumns(view.IDs{})) }

func cacheSummary(r *view.Request, cache *analyze.Cache, hitRate report.Cell) []report.Block {
	blocks := []report.Block{report.Line(
		report.Text("Hit rate "), hitRate.In(report.Strong), report.Text(": "), report.Quantity(r.Totals().Tokens.CacheRead),
		report.Text(" of "), report.Quantity(r.Totals().Tokens.Prompt()), report.Text(" prompt tokens were read from the cache."),
	)}
	if cache.IfUncached != nil {
		blocks = append(blocks, report.Line(
			report.Text("The bill is "), view.Cost(&r.Totals().Spend).In(report.Strong),
			report.Text(". With no cache it would be "), report.Money(*cache.IfUncached).In(report.Strong), report.Text("."),
		))
	}
	if cache.If5m != nil && cache.If1h != nil {
		blocks = append(blocks, report.Line(
			report.Text("With every write kept for 5 minutes it would be about "), report.Money(*cache.If5m).In(report.Strong),
			report.Text(", and for 1 hour about "), report.Money(*cache.If1h).In(report.Strong), report.Text("."),
		))
	}
	return append(blocks, report.Gap())
}

// MissColumns returns the fields of a cache miss. Its tokens and cost are those of the call.
func MissColumns(ids view.IDs) []report.Column[analyze.Miss] {
	type row = analyze.Miss
	spend := view.RowSpendColumns(0, func(m *row) *analyze.Spend { return &m.Spend })
	for i := range spend {
		spend[i].Heading = ""
	}
	return slices.Concat([]report.Column[row]{
		{Name: "session", Heading: "Session", Cell: func(m *row) report.Cell { return ids.Cell(m.Session) }},
		{Name: "subagent", Heading: "Subagent", Drop: 4, Cell: func(m *row) report.Cell { return ids.Cell(m.Subagent) }},
		{Name: "turn", Heading: "Turn", Drop: 2, Cell: func(m *row) report.Cell { return report.Int(m.Turn) }},
		{Name: "call", Cell: func(m *row) report.Cell { return report.Text(m.Call) }},
		{Name: "time", Heading: "Time", Drop: 1, Cell: func(m *row) report.Cell { return report.Time(m.Time) }},
		{Name: "model", Heading: "Model", Drop: 3, Cell: func(m *row) report.Cell { return report.Text(m.Model) }},
		{Name: "cause", Heading: "Cause", Cell: func(m *row) report.Cell { return report.Text(m.Cause) }},
		{Name: "idle_ms", Heading: "Idle", Drop: 1, Cell: func(m *row) report.Cell { return report.Elapsed(m.Idle) }},
		{Name: "rewritten_tokens", Heading: "Rewritten", Drop: 1, Cell: func(m *row) report.Cell { return report.Quantity(m.RewrittenTokens) }},
		{Name: "extra_usd", Heading: "Extra", Cell: func(m *row) report.Cell {
			if !m.Priced {
				return view.Unpriced()
			}
			return report.Money(m.Extra).Marked(m.Estimated, false)
		}},
	}, spend)
}
