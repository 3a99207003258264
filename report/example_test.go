package report_test

import (
	"fmt"
	"os"

	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func Example() {
	type project struct {
		name string
		cost transcript.Money
	}
	table := report.TableOf([]report.Column[project]{
		{Name: "project", Heading: "Project", Cell: func(p *project) report.Cell { return report.Text(p.name) }},
		{Name: "cost_usd", Heading: "Cost", Cell: func(p *project) report.Cell { return report.Money(p.cost) }},
	}, []project{{"billing", 1_234_500_000_000}, {"site", 115_174_800}})
	document := report.Document{Rows: table, Body: []report.Block{table.Block()}}

	for _, format := range []report.Format{report.Terminal, report.NDJSON} {
		if err := report.Write(os.Stdout, document, report.Options{Format: format}); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// Project       Cost
	// ──────────────────
	// billing  $1,234.50
	// site         $0.12
	// {"project":"billing","cost_usd":1234.5}
	// {"project":"site","cost_usd":0.1151748}
}
