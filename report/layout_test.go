package report_test

import (
	"strings"
	"testing"

	"github.com/convo/convo/report"
)

func TestALayoutKnowsTheLineOfEachRow(t *testing.T) {
	names := []string{"one", "two\x1b[2J"}
	table := report.TableOf([]report.Column[string]{
		{Name: "name", Heading: "Name", Cell: func(name *string) report.Cell { return report.Text(*name) }},
		{Name: "length", Cell: func(name *string) report.Cell { return report.Int(1000 * len(*name)) }},
	}, names)
	document := report.Document{Body: []report.Block{
		report.Note(strings.Repeat("wrapped ", 6)), table.Block(), report.Gap(), table.Reverse().Bare().Block(),
		report.Beside([]report.Block{table.Block()}), report.Line(report.Text("one again")).ForRow(table, 0),
	}}
	layout, err := report.Lay(document, report.Options{Width: 30})
	if err != nil || len(layout.Rows) != 5 {
		t.Fatalf("got %+v, %v", layout, err)
	}
	for i, want := range []struct {
		name, length string
		headings     int
	}{{names[0], "3000", 2}, {names[1], "7000", 2}, {names[1], "7000", -1}, {names[0], "3000", -1}, {names[0], "3000", -1}} {
		row := &layout.Rows[i]
		if row.Value("name") != want.name || row.Value("length") != want.length || row.Headings != want.headings ||
			!strings.HasPrefix(layout.Lines[row.Line], row.Words("name")) {
			t.Errorf("row %d is %+v, on the line %q", i, row, layout.Lines[row.Line])
		}
	}
}
