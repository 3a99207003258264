package explore

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// firstRows is how many rows of a list are asked for at first. More follow when the cursor reaches the last.
const firstRows = 100

// firstQuery returns the query of the first screen: the days, latest first.
func firstQuery(q query.Query) query.Query { return breakdown(q, "day") }

// asReport returns another report on the calls that a query is about, in that report's usual order.
func asReport(q query.Query, name string) query.Query {
	if q.Report == "steps" || q.Report == "show" {
		q = q.Narrow("session", q.Operand)
	}
	q.Report, q.Operand, q.Options, q.Order = name, "", query.Options{}, view.Order{}
	return q
}

// list is [asReport] with more rows than a command prints unasked.
func list(q query.Query, name string) query.Query {
	q = asReport(q, name)
	if !slices.Contains([]string{"stats", "advise", "daily", "weekly", "monthly", "blocks"}, name) {
		q.Order.Top = new(firstRows)
	}
	return q
}

// breakdown splits a query's calls by some dimensions. Periods are all listed, latest first.
func breakdown(q query.Query, dimensions ...string) query.Query {
	q = asReport(q, "stats")
	if q.By = dimensions; tables.IsPeriod(dimensions[0]) {
		q.Order.Reverse = true
	} else {
		q.Order.Top = new(firstRows)
	}
	return q
}

// ofSession returns show or steps for a session or subagent, and for one of its turns unless turn is empty.
func ofSession(q query.Query, name, id, turn string) query.Query {
	q = list(q, name)
	q.Where = slices.DeleteFunc(slices.Clone(q.Where), func(c analyze.Condition) bool { return c.Dimension == "session" })
	q.Operand, q.Turn = id, number(turn)
	return q
}

// number returns the value of a cell of whole numbers, or nil if it has none.
func number(value string) *int {
	n, err := strconv.Atoi(value)
	if err != nil {
		return nil
	}
	return &n
}

// opened returns the page that a row of a query's answer opens into, or nil if it has no parts.
func opened(q query.Query, row report.Row) *page {
	switch dimensions := dimensionsOf(q); {
	case q.Report == "steps" && q.OpensStep(), q.Report == "subagents" && row.Value("missing") == "true":
		return nil
	case q.Report == "steps":
		return openedStep(q, row)
	case q.Report == "sessions" || q.Report == "subagents":
		return &page{title: row.Words("id"), query: list(q.Narrow("session", row.Value("id")), "turns")}
	case row.Value("session") != "" && row.Value("turn") != "":
		return openedInTurn(q, row)
	case q.Report == "tools" && row.Value("bucket") != "":
		return resultsOf(q, row.Value("bucket"))
	case q.Report == "context" && row.Value("part") == transcript.PartToolResults.String():
		return resultsOf(q, row.Value("label"))
	case q.Report == "limits" && dimensions == nil:
		next := list(q.Narrow("agent", row.Value("agent")), "limits")
		next.By = []string{"session"}
		return &page{title: row.Words("agent") + " by session", query: next}
	case dimensions != nil && !slices.ContainsFunc(dimensions, func(name string) bool { return !row.Has(name) }):
		return openedGroup(q, row, dimensions)
	}
	return nil
}

// dimensionsOf returns the dimensions by which a query's rows are grouped.
func dimensionsOf(q query.Query) []string {
	if period := map[string]string{"daily": "day", "weekly": "week", "monthly": "month"}[q.Report]; period != "" {
		return append([]string{period}, q.By...)
	}
	return q.By
}

// openedGroup narrows a query to one row of a breakdown, and goes down to the next level that is still open.
func openedGroup(q query.Query, row report.Row, dimensions []string) *page {
	var names []string
	for _, dimension := range dimensions {
		q, names = q.Narrow(dimension, row.Value(dimension)), append(names, row.Words(dimension))
	}
	next := &page{title: strings.Join(names, ", ")}
	switch {
	case slices.Contains(dimensions, "session"):
		next.query = list(q, "turns")
	case narrows(q, "week", "month") && !narrows(q, "day", "hour", "block"):
		next.query = breakdown(q, "day")
	case !narrows(q, "project", "session"):
		next.query = breakdown(q, "project")
	default:
		next.query = list(q, "sessions")
	}
	return next
}

// narrows reports whether a query has a condition on any of some dimensions.
func narrows(q query.Query, dimensions ...string) bool {
	return slices.ContainsFunc(q.Where, func(c analyze.Condition) bool { return slices.Contains(dimensions, c.Dimension) })
}

// openedInTurn opens a turn into its steps. A tool result, call or cache miss opens into its own step.
func openedInTurn(q query.Query, row report.Row) *page {
	next := &page{
		title: "turn " + row.Value("turn"),
		query: ofSession(q, "steps", cmp.Or(row.Value("subagent"), row.Value("session")), row.Value("turn")),
	}
	if id := cmp.Or(row.Value("id"), row.Value("call")); id != "" {
		next.title += ", " + cmp.Or(row.Value("tool"), "call")
		next.query.Call, next.query.Order = id, view.Order{}
	}
	return next
}

// openedStep opens a step into its text, and a subagent's work into its own steps.
func openedStep(q query.Query, row report.Row) *page {
	if row.Value("kind") == "subagent" {
		return &page{title: cmp.Or(row.Value("name"), "subagent"), query: ofSession(q, "steps", row.Value("subagent"), row.Value("turn"))}
	}
	next := ofSession(q, "steps", q.Operand, row.Value("turn"))
	next.Step, next.Order = number(row.Value("step")), view.Order{}
	return &page{title: "step " + row.Value("step"), query: next}
}

// resultsOf lists the tool results of a bucket.
func resultsOf(q query.Query, bucket string) *page {
	next := list(q, "results")
	if next.Set("bucket", bucket) != nil {
		return nil
	}
	return &page{title: bucket + " results", query: next}
}

// summary returns what convo show says of a row's session or turn, or else of the query's own. It is nil if neither has one.
func summary(q query.Query, row *report.Row) *page {
	var id, turn string
	switch {
	case q.Report == "steps" && q.Turn != nil:
		id, turn = q.Operand, strconv.Itoa(*q.Turn)
	case row == nil:
	case q.Report == "sessions" || q.Report == "subagents":
		id = row.Value("id")
	default:
		id, turn = row.Value("session"), row.Value("turn")
	}
	if id == "" {
		return nil
	}
	next := ofSession(q, "show", id, turn)
	next.Order = view.Order{}
	return &page{title: "summary", query: next}
}
