package query

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/config"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

func runnerFor(t *testing.T) *Runner {
	t.Helper()
	r := &Runner{
		System:     config.System{Home: t.TempDir(), OS: "linux", Getenv: func(string) string { return "" }},
		Now:        func() time.Time { return time.Date(2026, 12, 24, 12, 0, 0, 0, time.UTC) },
		SystemZone: time.UTC,
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

func where(dimension, value string) Filter {
	return Filter{Where: []analyze.Condition{{Dimension: dimension, Value: value}}}
}

func TestMistakesAreFoundBeforeAnythingIsRead(t *testing.T) {
	r := runnerFor(t)
	r.Loading = func() (func(int64, int64), func()) {
		t.Error("a wrong query began to load")
		return nil, func() {}
	}
	for says, q := range map[string]Query{
		`no report "bill"`:      {Report: "bill"},
		`no dimension "colour"`: {Report: "daily", Options: Options{By: []string{"colour"}}},
		`no dimension "tag."`:   {Report: "calls", Filter: where("tag.", "x")},
		`no agent "nobody"`:     {Report: "calls", Filter: where("agent", "nobody")},
		`no bucket "tea"`:       {Report: "calls", Filter: where("bucket", "tea")},
		`"tea" for "--bucket"`:  {Report: "tools", Options: Options{Bucket: "tea"}},
		`"delta" for "--sort"`:  {Report: "stats", Order: view.Order{Sort: "delta"}},
		`"size" for "--sort"`:   {Report: "show", Operand: "last", Order: view.Order{Sort: "size"}},
		`"-1" for "--top"`:      {Report: "turns", Order: view.Order{Top: new(-1)}},
		`"xml" for "--format"`:  {Report: "calls", Format: "xml"},
		`"soon" for "--since"`:  {Report: "turns", Filter: Filter{Since: "soon"}},
		"is after --until":      {Report: "turns", Filter: Filter{Since: "today", Until: "yesterday"}},
		"--compare needs":       {Report: "stats", Options: Options{Compare: "previous"}},
		"needs --session":       {Report: "tools", Filter: Filter{Turn: new(2)}},
		"name a session":        {Report: "show"},
		"so it takes no path":   {Report: "stats", Source: Source{Demo: true, Paths: []string{"."}}},
		"want an IANA name":     {Report: "stats", Source: Source{ZoneName: "Mars"}},
	} {
		if _, err := r.Run(t.Context(), q); err == nil || exit.Code(err) != exit.Usage || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want wrong usage that says %s", q.CommandLine("linux"), err, says)
		}
	}
}

// The fields that a query is checked against must be those that its rows turn out to have.
func TestEveryReportSortsByEachOfItsFields(t *testing.T) {
	reader, err := runnerFor(t).Prepare(Query{Source: Source{Demo: true}})
	if err != nil {
		t.Fatal(err)
	}
	data, err := reader.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	queries := []Query{{Report: "stats", Filter: Filter{Since: "7d"}, Options: Options{Compare: "previous", By: []string{"day"}}}}
	for _, r := range Reports() {
		// The rows of a report about one thing are not what it sorts.
		if r.Operand == "" {
			queries = append(queries, Query{Report: r.Name})
		}
	}
	for _, q := range queries {
		q.Demo, q.Format = true, report.CSV
		answer, err := data.Answer(t.Context(), q)
		if err != nil {
			t.Fatal(err)
		}
		r, _ := Find(q.Report)
		if got, want := r.fields(&q), answer.Document.Rows.Fields(); !slices.Equal(got, want) {
			t.Errorf("%s is checked against %v, and its rows have %v", q.CommandLine("linux"), got, want)
		}
	}
}

func TestNarrowLeavesTheOriginalAlone(t *testing.T) {
	all := Query{Report: "turns"}.Narrow("project", "shop").Narrow("day", "2026-12-01")
	one := all.Narrow("project", "site")
	if got, want := all.CommandLine("linux")+"; "+one.CommandLine("linux"),
		"convo turns --project shop --where day=2026-12-01; convo turns --project site --where day=2026-12-01"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCommandLine(t *testing.T) {
	q := Query{Report: "show", Operand: "last", Format: report.Terminal, Source: Source{Paths: []string{"a b"}}}
	for _, flag := range [][2]string{{"turn", "#3"}, {"full", "true"}, {"model", "a,b"}, {"where", "model="}, {"where", "branch=main"}, {"top", "all"}} {
		if err := q.Set(flag[0], flag[1]); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := q.CommandLine("linux"), "convo show last --turn 3 --full --branch main --model a --model b --where model= --top 0 'a b'"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if err := q.Set("by", "day"); err == nil {
		t.Error("show took --by")
	}
}

func TestRelatedCommandsAreQuoted(t *testing.T) {
	q := Query{Filter: Filter{Since: "7d"}, Source: Source{Paths: []string{"-x", "a b", `c\d`}, NoHistory: true}}
	q = q.Narrow("project", "it's $HOME").Narrow("session", "old")
	for system, want := range map[string]string{
		"linux":   `convo results --session new --project 'it'\''s $HOME' --since 7d -- -x 'a b' 'c\d'`,
		"windows": `convo results --session new --project 'it''s $HOME' --since 7d -- -x 'a b' c\d`,
	} {
		if got := q.related([]string{"results", "--session", "new"}, system); got != want {
			t.Errorf("on %s: got %s, want %s", system, got, want)
		}
	}
}
