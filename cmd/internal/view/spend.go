package view

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const (
	costField  = "cost_usd"
	barHeading = "Share"
)

// Cost returns the cost of some usage, with its marks. It is null, and never zero, if none is priced.
func Cost(s *analyze.Spend) report.Cell { return costAs(report.Money, s) }

func costAs(money func(transcript.Money) report.Cell, s *analyze.Spend) report.Cell {
	if !s.Priced && s.UnpricedTokens > 0 {
		return unpriced()
	}
	return money(s.Cost).If(s.Priced).Marked(s.Estimated, s.LowerBound)
}

func unpriced() report.Cell { return report.Money(0).If(false).Shown("unpriced").In(report.Caution) }

// partOf returns an amount that is a part of the cost of s. It is null if that cost is unknown.
func partOf(s *analyze.Spend, amount transcript.Money) report.Cell {
	return report.Money(amount).If(s.Priced)
}

// splitOf is partOf for a part that is worked out from token counts. It is null without them too.
func splitOf(s *analyze.Spend, amount transcript.Money) report.Cell {
	return partOf(s, amount).If(s.Counted())
}

func cacheReadOf(s *analyze.Spend, amount transcript.Money) report.Cell {
	return partOf(s, amount).If(s.CacheCounted())
}

func callsCell(s *analyze.Spend) report.Cell { return report.Int(s.Calls).If(s.Counted()) }

func tokensCell(s *analyze.Spend) report.Cell {
	if undivided(s) {
		return report.TokenSum(s.TotalTokens)
	}
	return report.Tokens(s.Tokens, s.TotalTokens).If(s.Counted())
}

// undivided reports whether the tokens are known only as one sum.
func undivided(s *analyze.Spend) bool { return s.TotalTokens > 0 && s.Tokens.Total() == 0 }

// rowSpendColumns returns the columns that every row of usage has. drop says how soon a narrow
// table leaves out the tokens.
func rowSpendColumns[R any](drop int, spend func(*R) *analyze.Spend) []report.Column[R] {
	return Lift(spendColumns(drop, report.Money), spend)
}

// loggedSpendColumns is for work that surely used tokens: where none were logged, they are unknown.
func loggedSpendColumns[R any](drop int, spend func(*R) *analyze.Spend) []report.Column[R] {
	columns := spendColumns(drop, report.Money)
	columns[0].Cell = func(s *analyze.Spend) report.Cell { return tokensCell(s).If(s.Calls > 0 || s.TotalTokens > 0) }
	return Lift(columns, spend)
}

func spendColumns(drop int, money func(transcript.Money) report.Cell) []report.Column[analyze.Spend] {
	type row = analyze.Spend
	return []report.Column[row]{
		{Name: "tokens", Heading: "Tokens", Keys: report.TokenKeys(), Drop: drop, Cell: tokensCell},
		{Heading: "Unpriced", Drop: 1, Cell: func(s *row) report.Cell {
			return report.Quantity(s.UnpricedTokens).If(s.Priced && s.UnpricedTokens > 0)
		}},
		{Name: costField, Heading: "Cost", Cell: func(s *row) report.Cell { return costAs(money, s) }},
		{Name: "unpriced_tokens", Cell: func(s *row) report.Cell { return report.Int(s.UnpricedTokens) }},
		{Name: "estimated", Cell: func(s *row) report.Cell { return report.Bool(s.Estimated) }},
		{Name: "lower_bound", Cell: func(s *row) report.Cell { return report.Bool(s.LowerBound) }},
	}
}

// tokenKindColumns give people a column for each kind of token. Programs find these inside "tokens".
func tokenKindColumns(drop int) []report.Column[analyze.Spend] {
	kind := func(heading string, count func(*transcript.Usage) int64) report.Column[analyze.Spend] {
		return report.Column[analyze.Spend]{Heading: heading, Drop: drop, Tied: true, Cell: func(s *analyze.Spend) report.Cell {
			return report.Quantity(count(&s.Tokens)).If(s.Counted() && !undivided(s))
		}}
	}
	return []report.Column[analyze.Spend]{
		kind("Input", func(u *transcript.Usage) int64 { return u.Input }),
		kind("Cache write", func(u *transcript.Usage) int64 { return u.CacheWrite5m + u.CacheWrite1h }),
		kind("Cache read", func(u *transcript.Usage) int64 { return u.CacheRead }),
		kind("Output", func(u *transcript.Usage) int64 { return u.Output }),
	}
}

// totalFields fills a total line from the sum of some usage.
func totalFields(s *analyze.Spend, others ...report.Field) []report.Field {
	fields := append([]report.Field{{Name: "calls", Value: callsCell(s)}}, others...)
	for _, column := range slices.Concat(tokenKindColumns(0), spendColumns(0, report.Money)) {
		if column.Heading != "" {
			fields = append(fields, report.Field{Name: column.Heading, Value: column.Cell(s)})
		}
	}
	return fields
}

// Lift returns the columns of a part of a row as columns of the whole.
func Lift[R, P any](columns []report.Column[P], part func(*R) *P) []report.Column[R] {
	lifted := make([]report.Column[R], len(columns))
	for i, c := range columns {
		lifted[i] = report.Column[R]{
			Name: c.Name, Heading: c.Heading, Keys: c.Keys, Drop: c.Drop, Tied: c.Tied, Width: c.Width,
			Cell: func(row *R) report.Cell { return c.Cell(part(row)) },
		}
	}
	return lifted
}

// barColumn draws each row's cost against the most expensive of the rows.
func barColumn[R any](drop int, rows []R, cost func(*R) transcript.Money) report.Column[R] {
	var top transcript.Money
	for i := range rows {
		top = max(top, cost(&rows[i]))
	}
	return report.Column[R]{Heading: barHeading, Drop: drop, Cell: func(row *R) report.Cell {
		return report.Bar(float64(cost(row)) / float64(top))
	}}
}

// shareColumn gives each row's part of the bill.
func shareColumn[R any](drop int, bill transcript.Money, cost func(*R) transcript.Money) report.Column[R] {
	return report.Column[R]{Heading: "%", Drop: drop, Cell: func(row *R) report.Cell {
		return report.Share(float64(cost(row)) / float64(bill)).If(cost(row) > 0).In(report.Faint)
	}}
}

// countCell returns a count, in faint type if it is zero, so that the other counts stand out.
func countCell[N int | int64](count N) report.Cell {
	if count == 0 {
		return report.Int(0).In(report.Faint)
	}
	return report.Quantity(count)
}

// quantity returns a count that the source may not give.
func quantity(count *int64) report.Cell {
	if count == nil {
		return report.Quantity(0).If(false)
	}
	return report.Quantity(*count)
}
