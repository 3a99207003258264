package view

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const (
	// CostField is the name of the column that holds a row's cost.
	CostField = "cost_usd"
	// BarHeading heads a column of bars.
	BarHeading = "Share"
)

// Cost returns the cost of some usage, with its marks. It is null, and never zero, if none is priced.
func Cost(s *analyze.Spend) report.Cell { return CostAs(report.Money, s) }

// CostAs is [Cost] in another form of money, such as [report.FineMoney].
func CostAs(money func(transcript.Money) report.Cell, s *analyze.Spend) report.Cell {
	if !s.Priced && s.UnpricedTokens > 0 {
		return Unpriced()
	}
	return money(s.Cost).If(s.Priced).Marked(s.Estimated, s.LowerBound)
}

// Unpriced is the cost of usage that has no price.
func Unpriced() report.Cell { return report.Money(0).If(false).Shown("unpriced").In(report.Caution) }

// PartOf returns an amount that is a part of the cost of s. It is null if that cost is unknown.
func PartOf(s *analyze.Spend, amount transcript.Money) report.Cell {
	return report.Money(amount).If(s.Priced)
}

// SplitOf is PartOf for a part that is worked out from token counts. It is null without them too.
func SplitOf(s *analyze.Spend, amount transcript.Money) report.Cell {
	return PartOf(s, amount).If(s.Counted())
}

// CacheReadOf is PartOf for the cost of cache reads. It is null too where the source does not count those.
func CacheReadOf(s *analyze.Spend, amount transcript.Money) report.Cell {
	return PartOf(s, amount).If(s.CacheCounted())
}

// CallsCell returns the number of calls, which is null where the source did not count them.
func CallsCell(s *analyze.Spend) report.Cell { return report.Int(s.Calls).If(s.Counted()) }

// TokensCell returns the tokens by kind, or only their sum where the source gave no more.
func TokensCell(s *analyze.Spend) report.Cell {
	if undivided(s) {
		return report.TokenSum(s.TotalTokens)
	}
	return report.Tokens(s.Tokens, s.TotalTokens).If(s.Counted())
}

// undivided reports whether the tokens are known only as one sum.
func undivided(s *analyze.Spend) bool { return s.TotalTokens > 0 && s.Tokens.Total() == 0 }

// RowSpendColumns returns the columns that every row of usage has. drop says how soon a narrow
// table leaves out the tokens.
func RowSpendColumns[R any](drop int, spend func(*R) *analyze.Spend) []report.Column[R] {
	return Lift(SpendColumns(drop, report.Money), spend)
}

// LoggedSpendColumns is for work that surely used tokens: where none were logged, they are unknown.
func LoggedSpendColumns[R any](drop int, spend func(*R) *analyze.Spend) []report.Column[R] {
	columns := SpendColumns(drop, report.Money)
	columns[0].Cell = func(s *analyze.Spend) report.Cell { return TokensCell(s).If(s.Calls > 0 || s.TotalTokens > 0) }
	return Lift(columns, spend)
}

// SpendColumns returns the tokens and the cost, with the cost's marks. drop is as for [RowSpendColumns].
func SpendColumns(drop int, money func(transcript.Money) report.Cell) []report.Column[analyze.Spend] {
	type row = analyze.Spend
	return []report.Column[row]{
		{Name: "tokens", Heading: "Tokens", Keys: report.TokenKeys(), Drop: drop, Cell: TokensCell},
		{Heading: "Unpriced", Drop: 1, Cell: func(s *row) report.Cell {
			return report.Quantity(s.UnpricedTokens).If(s.Priced && s.UnpricedTokens > 0)
		}},
		{Name: CostField, Heading: "Cost", Cell: func(s *row) report.Cell { return CostAs(money, s) }},
		{Name: "unpriced_tokens", Cell: func(s *row) report.Cell { return report.Int(s.UnpricedTokens) }},
		{Name: "estimated", Cell: func(s *row) report.Cell { return report.Bool(s.Estimated) }},
		{Name: "lower_bound", Cell: func(s *row) report.Cell { return report.Bool(s.LowerBound) }},
	}
}

// TokenKindColumns give people a column for each kind of token. Programs find these inside "tokens".
func TokenKindColumns(drop int) []report.Column[analyze.Spend] {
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

// TotalFields fills a total line from the sum of some usage.
func TotalFields(s *analyze.Spend, others ...report.Field) []report.Field {
	fields := append([]report.Field{{Name: "calls", Value: CallsCell(s)}}, others...)
	for _, column := range slices.Concat(TokenKindColumns(0), SpendColumns(0, report.Money)) {
		if column.Heading != "" {
			fields = append(fields, report.Field{Name: column.Heading, Value: column.Cell(s)})
		}
	}
	return fields
}

// BarColumn draws each row's cost against the most expensive of the rows.
func BarColumn[R any](drop int, rows []R, cost func(*R) transcript.Money) report.Column[R] {
	var top transcript.Money
	for i := range rows {
		top = max(top, cost(&rows[i]))
	}
	return report.Column[R]{Heading: BarHeading, Drop: drop, Cell: func(row *R) report.Cell {
		return report.Bar(float64(cost(row)) / float64(top))
	}}
}

// ShareColumn gives each row's part of the bill.
func ShareColumn[R any](drop int, bill transcript.Money, cost func(*R) transcript.Money) report.Column[R] {
	return report.Column[R]{Heading: "%", Drop: drop, Cell: func(row *R) report.Cell {
		return report.Share(float64(cost(row)) / float64(bill)).If(cost(row) > 0).In(report.Faint)
	}}
}

// CountCell returns a count, in faint type if it is zero, so that the other counts stand out.
func CountCell[N int | int64](count N) report.Cell {
	if count == 0 {
		return report.Int(0).In(report.Faint)
	}
	return report.Quantity(count)
}

// Quantity returns a count that the source may not give.
func Quantity(count *int64) report.Cell {
	if count == nil {
		return report.Quantity(0).If(false)
	}
	return report.Quantity(*count)
}

// OptionalMoney returns an amount that may be unknown.
func OptionalMoney(amount *transcript.Money) report.Cell {
	if amount == nil {
		return report.Cell{}
	}
	return report.Money(*amount)
}

// CostKnown is true where nothing was used too, as nothing was then spent.
func CostKnown(s *analyze.Spend) bool { return s.Priced || s.UnpricedTokens == 0 && s.Counted() }

// CostOrZero is [Cost] for a period in which there may have been no usage.
func CostOrZero(s *analyze.Spend) report.Cell {
	if !s.Priced && CostKnown(s) {
		return report.Money(0)
	}
	return Cost(s)
}
