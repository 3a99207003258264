package view

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Breakdown returns a row for each combination of the dimensions' values.
func Breakdown(r *Request, dimensions []string) (report.Document, error) {
	groups, err := r.group(dimensions)
	if err != nil {
		return report.Document{}, err
	}
	return List(r, Listing[analyze.Group]{
		Noun: rowNoun(groups), Rows: analyze.RowsOf(groups), Dated: slices.ContainsFunc(dimensions, IsPeriod),
		Columns: append(groupColumns(r.IDs, dimensions...), barColumn(3, groups, groupCost)),
		Total:   totalFields(&r.Totals().Spend), Cost: groupCost,
	})
}

// group takes the days, which are the explorer's first screen, from the overview's stored sums where it can.
func (r *Request) group(dimensions []string) ([]analyze.Group, error) {
	if slices.Equal(dimensions, []string{"day"}) {
		if days := r.View.RememberedDays(usualRows); days != nil {
			return days, nil
		}
	}
	return r.View.Group(dimensions...)
}

// BreakdownFields returns the fields that [Breakdown] can be sorted by.
func BreakdownFields(dimensions []string) []string {
	return fieldsOf(groupColumns(IDs{}, dimensions...))
}

func rowNoun[R any](rows []R) string {
	if len(rows) == 0 {
		return "calls"
	}
	return "rows"
}

func groupCost(g *analyze.Group) transcript.Money { return g.Cost }

// IsPeriod reports whether a dimension cuts time.
func IsPeriod(dimension string) bool {
	return slices.Contains([]string{"hour", "day", "week", "month", "block"}, dimension)
}

// groupColumns returns the fields of a breakdown.
func groupColumns(ids IDs, dimensions ...string) []report.Column[analyze.Group] {
	type row = analyze.Group
	var columns []report.Column[row]
	for i, name := range dimensions {
		cell := dimensionCell(ids, name)
		columns = append(columns, report.Column[row]{Name: name, Heading: dimensionHeading(name), Width: 30, Cell: func(g *row) report.Cell {
			if g.Values[i] == "" {
				return absentCell(dimensionNoun(name))
			}
			return cell(g.Values[i])
		}})
	}
	spend := func(g *row) *analyze.Spend { return &g.Spend }
	return slices.Concat(columns,
		[]report.Column[row]{{Name: "calls", Heading: "Calls", Drop: 1, Cell: func(g *row) report.Cell { return callsCell(&g.Spend) }}},
		Lift(tokenKindColumns(2), spend), rowSpendColumns(4, spend))
}

func dimensionNoun(name string) string {
	switch {
	case name == "pr":
		return "PR"
	case IsPeriod(name):
		return "date"
	default:
		return name
	}
}

func dimensionHeading(name string) string {
	switch name {
	case "pr":
		return "PR"
	case "week":
		return "Week of"
	default:
		return strings.ToUpper(name[:1]) + name[1:]
	}
}

func dimensionCell(ids IDs, name string) func(value string) report.Cell {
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
