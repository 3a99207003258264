package cmd

import (
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// A front end that never touches flags must get the answer that its command line gets.
func TestAQuerysArgumentsGiveItsAnswer(t *testing.T) {
	t.Parallel()
	bill, clock := writeBill(t), func() time.Time { return time.Date(2026, 12, 8, 12, 0, 0, 0, time.UTC) }
	for _, r := range query.Reports() {
		if r.Operand != "" && r.Operand != "SESSION" {
			continue
		}
		q := query.Query{
			Report: r.Name, Operand: "last", Format: report.JSON, Order: view.Order{Reverse: true, Top: new(2)},
			Source:  query.Source{Paths: []string{bill}, ZoneName: "+09:00"},
			Filter:  query.Filter{Since: "7d", Turn: new(1)},
			Options: query.Options{By: []string{"branch", "model"}, Compare: "previous", Bucket: "bash", Full: true},
		}.Narrow("project", "s*").Narrow("purpose", "main").Narrow("session", "last")

		var direct strings.Builder
		con := console.New(console.Env{Stdout: &direct, Home: t.TempDir(), Now: clock})
		answer, err := con.Runner.Run(t.Context(), q)
		if err == nil {
			err = con.Print(answer)
		}
		if con.Close(); err != nil {
			t.Fatalf("%s: %v", r.Name, err)
		}
		if typed := succeed(t, Env{Now: clock}, q.Args()...); typed != direct.String() {
			t.Errorf("%s prints\n%s\nbut its query gives\n%s", q.CommandLine("linux"), typed, direct.String())
		}
	}
}
