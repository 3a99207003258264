package report_test

import (
	"encoding/csv"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func render(t testing.TB, d report.Document, options report.Options) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, d, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func documentOf(table report.Table) report.Document {
	return report.Document{Fields: []report.Field{{Name: "rows", Value: table.Cell()}}, Rows: table, Body: []report.Block{table.Block()}}
}

func cellTable(cells ...report.Cell) report.Table {
	return report.TableOf([]report.Column[report.Cell]{
		{Name: "v", Heading: "V", Cell: func(c *report.Cell) report.Cell { return *c }},
	}, cells)
}

var everyFormat = []report.Format{report.Terminal, report.JSON, report.NDJSON, report.CSV, report.Markdown}

func TestCellsAreExactForProgramsAndRoundedForPeople(t *testing.T) {
	noon := transcript.Time(time.Date(2026, 12, 24, 12, 0, 0, 250e6, time.UTC).UnixMilli())
	for _, c := range []struct {
		cell        report.Cell
		json, words string
	}{
		{report.Cell{}, `null`, "–"},
		{report.Text(""), `null`, "–"},
		{report.Blank(), `""`, ""},
		{report.Text("abcdef").Shown("abc"), `"abcdef"`, "abc"},
		{report.Int(-1234567), `-1234567`, "-1,234,567"},
		{report.Int(-123), `-123`, "-123"},
		{report.Quantity(9999), `9999`, "9,999"},
		{report.Quantity(69522), `69522`, "69.5K"},
		{report.Quantity(999_600), `999600`, "1.0M"},
		{report.Quantity(161_400_000), `161400000`, "161M"},
		{report.Money(115_174_800), `0.1151748`, "$0.12"},
		{report.Money(0), `0`, "$0.00"},
		{report.Money(1), `0.000000001`, "<$0.01"},
		{report.Money(-1_999_995_000_000), `-1999.995`, "-$2,000.00"},
		{report.Money(math.MinInt64), `-9223372036.854775808`, "-$9,223,372,036.85"},
		{report.FineMoney(115_174_800), `0.1151748`, "$0.1152"},
		{report.Money(2e9).Marked(true, true), `2`, "~≥$2.00"},
		{report.Money(2e9).If(false).Shown("unpriced"), `null`, "unpriced"},
		{report.Time(0), `null`, "–"},
		{report.Time(noon), `"2026-12-24T17:30:00.25+05:30"`, "2026-12-24 12:00"},
		{report.Elapsed(0), `null`, "–"},
		{report.Elapsed(transcript.Millis(0)), `0`, "0ms"},
		{report.Millis(3_725_000), `3725000`, "1h02m"},
		{report.Bool(false), `false`, "no"},
		{report.Share(0.999), `0.999`, ">99%"},
		{report.Share(math.NaN()), `null`, "–"},
		{report.List(nil, report.Text), `[]`, ""},
		{report.List([]string{"a", "b"}, report.Text), `["a","b"]`, "a, b"},
		{report.Object(report.Field{Name: "n", Value: report.Int(1)}), `{"n":1}`, "n 1"},
		{
			report.Tokens(transcript.Usage{Input: 1, Output: 20, Reasoning: 5, CacheRead: 300, CacheWrite5m: 4000, CacheWrite1h: 50000}, 54321),
			`{"input":1,"output":20,"reasoning":5,"cache_read":300,"cache_write_5m":4000,"cache_write_1h":50000,"total":54321}`, "54.3K",
		},
	} {
		got := render(t, documentOf(cellTable(c.cell)), report.Options{Format: report.NDJSON, Zone: time.FixedZone("", 19800)})
		if want := `{"v":` + c.json + "}\n"; got != want {
			t.Errorf("NDJSON is %q, want %q", got, want)
		}
		if got := c.cell.String(); got != c.words {
			t.Errorf("%s reads %q, want %q", c.json, got, c.words)
		}
	}
}

func TestEmptyTables(t *testing.T) {
	table := report.TableOf([]report.Column[transcript.Usage]{
		{Name: "tokens", Keys: report.TokenKeys(), Cell: func(u *transcript.Usage) report.Cell { return report.Tokens(*u, u.Total()) }},
	}, nil)
	for format, want := range map[report.Format]string{
		report.JSON:   "{\n  \"schema\": 1,\n  \"rows\": [],\n  \"currency\": null\n}\n",
		report.NDJSON: "",
		report.CSV:    "tokens_input,tokens_output,tokens_reasoning,tokens_cache_read,tokens_cache_write_5m,tokens_cache_write_1h,tokens_total\n",
	} {
		if got := render(t, documentOf(table), report.Options{Format: format}); got != want {
			t.Errorf("%s is %q, want %q", format, got, want)
		}
	}
}

var hostile = []string{
	"\x1b[2J\x1b]0;title\x07", "\u009b31m \u0085", "a\u202eb\u2066c", "one\ntwo\r\tthree\u2028", "bad \xff\xc3 bytes", "\x00\x7f",
	"a | b \\| c", "</table><script>alert(1)</script>", "[x](https://example.com) ![y](z) www.example.com", "@someone #12",
	"`code` **bold** _it_ &#64;you", `=1+1`, `+1`, `-1`, `@SUM(A1)`, "\t=cmd", ` =x`, `"quoted", comma`,
}

func checkTextStaysText(t *testing.T, text string) {
	t.Helper()
	d := documentOf(cellTable(report.Text(text)))
	d.Body = append(d.Body, report.Heading(text), report.Line(report.Text(text)))
	outputs := map[report.Format]string{}
	for _, format := range everyFormat {
		out := render(t, d, report.Options{Format: format, Width: 40})
		outputs[format] = out
		if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool {
			return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		}) {
			t.Errorf("%s lets a control through: %q", format, out)
		}
	}

	var decoded struct{ Rows []struct{ V string } }
	if err := json.Unmarshal([]byte(outputs[report.JSON]), &decoded); err != nil || decoded.Rows[0].V != string([]rune(text)) {
		t.Errorf("JSON does not keep %q: %v, %q", text, err, outputs[report.JSON])
	}
	records, err := csv.NewReader(strings.NewReader(outputs[report.CSV])).ReadAll()
	if err != nil || len(records) != 2 || strings.IndexAny(strings.TrimSpace(records[1][0]), "=+-@") == 0 {
		t.Errorf("CSV does not hold %q as text: %v, %q", text, err, records)
	}
	unescaped := regexp.MustCompile(`\\.`).ReplaceAllString(outputs[report.Markdown], "x")
	if markup := regexp.MustCompile("[<>`*\\[]|[@#]\\w|&#|://|(?i)www\\.\\w").FindString(unescaped); markup != "" || strings.Count(unescaped, "|") != 6 {
		t.Errorf("Markdown has the markup %q or a stray pipe: %q", markup, outputs[report.Markdown])
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range hostile {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text != "" {
			checkTextStaysText(t, text)
		}
	})
}

func TestNegativeMoneyIsNoFormula(t *testing.T) {
	if got := render(t, documentOf(cellTable(report.Money(-5e8))), report.Options{Format: report.CSV}); got != "v\n-0.5\n" {
		t.Errorf("got %q", got)
	}
}

func TestCodeCannotLeaveItsSpan(t *testing.T) {
	got := render(t, documentOf(cellTable(report.Code("a `b` | c"))), report.Options{Format: report.Markdown})
	if want := "| `` a `b` \\| c `` |\n"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}

type fullDisk struct{}

var errFull = errors.New("full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorsAreReturned(t *testing.T) {
	for _, format := range everyFormat {
		if err := report.Write(fullDisk{}, documentOf(cellTable(report.Int(1))), report.Options{Format: format}); !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestSort(t *testing.T) {
	figures := cellTable(report.Int(2), report.Int(0).If(false), report.Int(3), report.Int(1))
	words := cellTable(report.Text("b"), report.Text(""), report.Text("C"), report.Text("a"))
	for want, table := range map[string]report.Table{
		"3 2 1 null":       figures.Sort("v", report.Natural),
		"1 2 3 null":       figures.Sort("v", report.Reversed),
		"1 2":              figures.Sort("v", report.Ascending).Top(2),
		"1 3 null 2":       figures.Reverse(),
		"2 null 3 1":       figures.Sort("nothing", report.Natural),
		`"a" "b" "C" null`: words.Sort("v", report.Natural),
		`"C" "b" "a" null`: words.Sort("v", report.Descending),
	} {
		lines := render(t, documentOf(table), report.Options{Format: report.NDJSON})
		got := strings.Fields(strings.NewReplacer(`{"v":`, "", "}", "").Replace(lines))
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
