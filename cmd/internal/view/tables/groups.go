package tables

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Breakdown returns a row for each combination of the dimensions' values.
func Breakdown(r *view.Request, dimensions []string) (report.Document, error) {
	groups, err := group(r, dimensions)
	if err != nil {
		return report.Document{}, err
	}
	return view.List(r, view.Listing[analyze.Group]{
		Noun: RowNoun(groups), Rows: analyze.RowsOf(groups), Dated: slices.ContainsFunc(dimensions, IsPeriod),
		Columns: append(GroupColumns(r.IDs, dimensions...), view.BarColumn(3, groups, GroupCost)),
		Total:   view.TotalFields(&r.Totals().Spend), Cost: GroupCost,
	})
}

// group takes the days, which are the explorer's first screen, from the overview's stored sums where it can.
func group(r *view.Request, dimensions []string) ([]analyze.Group, error) {
	if slices.Equal(dimensions, []string{"day"}) {
		if days := r.View.RememberedDays(view.UsualRows); days != nil {
			return days, nil
		}
	}
	return r.View.Group(dimensions...)
}

// BreakdownFields returns the fields that [Breakdown] can be sorted by.
func BreakdownFields(dimensions []string) []string {
	return view.FieldsOf(GroupColumns(view.IDs{}, dimensions...))
}

// RowNoun names the rows of a breakdown. Without any it is "calls", as in "No calls."
func RowNoun[R any](rows []R) string {
	if len(rows) == 0 {
		return "calls"
	}
	return "rows"
}

// GroupCost gives a group's cost to a column of bars or shares.
func GroupCost(g *analyze.Group) transcript.Money { return g.Cost }

// IsPeriod reports whether a dimension cuts time.
func IsPeriod(dimension string) bool {
	return slices.Contains([]string{"hour", "day", "week", "month", "block"}, dimension)
}

// GroupColumns returns the fields of a breakdown.
func GroupColumns(ids view.IDs, dimensions ...string) []report.Column[analyze.Group] {
	type row = analyze.Group
	var columns []report.Column[row]
	for i, name := range dimensions {
		cell := DimensionCell(ids, name)
		columns = append(columns, report.Column[row]{Name: name, Heading: DimensionHeading(name), Width: 30, Cell: func(g *row) report.Cell {
			if g.Values[i] == "" {
				return view.AbsentCell(DimensionNoun(name))
			}
			return cell(g.Values[i])
		}})
	}
	spend := func(g *row) *analyze.Spend { return &g.Spend }
	return slices.Concat(columns,
		[]report.Column[row]{{Name: "calls", Heading: "Calls", Drop: 1, Cell: func(g *row) report.Cell { return view.CallsCell(&g.Spend) }}},
		view.Lift(view.TokenKindColumns(2), spend), view.RowSpendColumns(4, spend))
}

// DimensionNoun is what a sentence calls a dimension.
func DimensionNoun(name string) string {
	switch {
	case name == "pr":
		return "PR"
	case IsPeriod(name):
		return "date"
	default:
		return name
	}
}

// DimensionHeading heads a dimension's column.
func DimensionHeading(name string) string {
	switch name {
	case "pr":
		return "PR"
	case "week":
		return "Week of"
	default:
		return strings.ToUpper(name[:1]) + name[1:]
	}
}

// DimensionCell returns the function that shows a dimension's values.
func DimensionCell(ids view.IDs, name string) func(value string) report.Cell {
	switch name {
	case "session":
		return ids.Cell
	case "pr":
		return func(value string) report.Cell {
			number, err := strconv.Atoi(value)
			return report.Int(number).If(err == nil).Shown("#" + value)
		}
	case "hour", "block":
		return func(value string) report.Cell {
			at, err := time.Parse(time.RFC3339, value)
			return report.Time(transcript.Time(at.UnixMilli())).If(err == nil)
		}
	default:
		return report.Text
	}
}
