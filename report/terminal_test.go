package report_test

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

type item struct {
	name string
	cost transcript.Money
}

var itemColumns = []report.Column[item]{
	{Name: "name", Heading: "Name", Cell: func(i *item) report.Cell { return report.Text(i.name).In(report.Accent) }},
	{Heading: "Count", Drop: 1, Cell: func(*item) report.Cell { return report.Int(7_654_321) }},
	{Heading: "Empty", Drop: 1, Cell: func(*item) report.Cell { return report.Cell{} }},
	{Heading: "Share", Drop: 2, Width: 8, Cell: func(i *item) report.Cell { return report.Bar(float64(i.cost) / 2e13) }},
	{Name: "cost_usd", Heading: "Cost", Cell: func(i *item) report.Cell { return report.Money(i.cost) }},
}

func TestTableFitsEveryWidthAndCutsNoFigure(t *testing.T) {
	table := report.TableOf(itemColumns, []item{
		{strings.Repeat("請求書を直す", 9), 12_345_670_000_000},
		{strings.Repeat("👩‍💻 e\u0301 🇯🇵 ❤️ ", 9), 12_345_670_000_000},
		{strings.Repeat("/請求書", 30), 12_345_670_000_000},
		{strings.Repeat("plain ", 30), 12_345_670_000_000},
	})
	colour := regexp.MustCompile("\x1b\\[[0-9]+m")
	for _, width := range []int{16, 17, 28, 29, 38, 39, 40, 41, 79, 80, 81, 200} {
		plain := render(t, documentOf(table), report.Options{Width: width})
		lines := strings.Split(strings.TrimSuffix(plain, "\n"), "\n")
		for _, line := range lines {
			if got := twwidth.Width(line); got > width || got != twwidth.Width(lines[0]) {
				t.Fatalf("at %d columns a line takes %d:\n%s", width, got, plain)
			}
		}
		if strings.Count(plain, "$12,345.67") != 4 || strings.Contains(plain, "Count") != strings.Contains(plain, "7,654,321") {
			t.Fatalf("at %d columns a figure is cut:\n%s", width, plain)
		}
		if painted := render(t, documentOf(table), report.Options{Width: width, Color: true}); painted == plain || colour.ReplaceAllString(painted, "") != plain {
			t.Fatalf("at %d columns colour changes the layout:\n%s", width, painted)
		}
	}
}

func TestLayout(t *testing.T) {
	table := report.TableOf(itemColumns, []item{{"first", 2e13}, {"  second", 5e12}})
	total := table.Footer(report.Text("Total"), report.Field{Name: "cost_usd", Value: report.Money(25e12)})
	pane := []report.Block{report.Heading("Pane"), table.Top(1).Bare().Block()}
	points := []report.Point{{Label: "Mon", Value: report.Money(4e9)}, {Label: "Tue", Value: report.Money(0), Mark: 'x'}, {Label: "Wed", Value: report.Money(1e9)}}
	for name, c := range map[string]struct {
		width int
		block report.Block
		want  string
	}{
		"a table": {80, total.Block(), `
Name          Count                  Cost
─────────────────────────────────────────
first     7,654,321  ████████  $20,000.00
  second  7,654,321  ██         $5,000.00
─────────────────────────────────────────
Total                          $25,000.00
`},
		"a figure too wide for the terminal": {5, table.Top(1).Bare().Block(), "\nfir…  $20,000.00\n"},
		"panes with room": {80, report.Beside(pane, pane), `
Pane                                     Pane
first  7,654,321  ████████  $20,000.00   first  7,654,321  ████████  $20,000.00
`},
		"panes without": {30, report.Beside(pane, pane), `
Pane
first  7,654,321  $20,000.00

Pane
first  7,654,321  $20,000.00
`},
		"a long line": {16, report.Line(report.Text("  it cost about "), report.Money(2e13), report.Text(" so try averyveryverylongword "), report.Code("convo results --top 1")), `
  it cost about
  $20,000.00 so
  try
  averyveryveryl
  ongword
  convo results --top 1
`},
		"a chart": {22, report.Chart(2, points), `
$4.00 ┤████
      │████      ▄▄▄▄
            x
       Mon  Tue  Wed
`},
	} {
		if got := "\n" + render(t, report.Document{Body: []report.Block{c.block}}, report.Options{Width: c.width}); got != c.want {
			t.Errorf("%s:%s\nwant:%s", name, got, c.want)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	table := report.NewTable(itemColumns, 10_000, func(i int) item { return item{"a name", transcript.Money(i) * 1e7} })
	for _, format := range everyFormat {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				if err := report.Write(io.Discard, documentOf(table), report.Options{Format: format}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
