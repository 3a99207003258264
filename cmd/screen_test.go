package cmd

import (
	"encoding/csv"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

var reportCommands = []string{
	"stats", "stats --by project,branch,model", "stats --compare previous --since 2026-12-19 --until 2026-12-23", "daily",
	"sessions", "turns", "calls", "tools", "context", "results", "subagents", "compactions", "cache",
}

func TestTablesFitTheTerminal(t *testing.T) {
	wide := writeExchanges(t,
		exchange{session: "a", project: strings.Repeat("請求", 30), time: "2026-12-20T10:00:00Z", prompt: strings.Repeat("直して 👩‍💻 ", 40), cents: 1_234_567},
		exchange{session: "b", project: "é", branch: strings.Repeat("long/", 40), time: "2026-12-22T10:00:00Z", prompt: "Go", cents: 1},
	)
	cutFigure := regexp.MustCompile(`\$[\d,.]*…`)
	for _, command := range reportCommands {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			for _, source := range []string{"--demo", wide} {
				for _, width := range []int{80, 200} {
					env := Env{Size: func() (int, int) { return width, 50 }}
					out := succeed(t, env, append(strings.Fields(command), source)...)
					for line := range strings.Lines(out) {
						// A command to paste is never broken, however long its paths.
						if twwidth.Width(line) > width && !strings.Contains(line, wide) || cutFigure.MatchString(line) {
							t.Fatalf("at %d columns, %q does not fit in:\n%s", width, line, out)
						}
					}
					if source == wide && command == "turns" && !strings.Contains(out, "$12,345.67") {
						t.Errorf("at %d columns the cost is missing:\n%s", width, out)
					}
				}
			}
		})
	}
}

func TestColourChangesNoLayout(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[\d+m`)
	for _, command := range []string{"stats", "tools"} {
		plain, painted := succeed(t, Env{}, command, "--demo"), succeed(t, Env{StdoutIsTerminal: true}, command, "--demo")
		if painted == plain || colour.ReplaceAllString(painted, "") != plain {
			t.Errorf("%s in colour is\n%q\nand without\n%q", command, painted, plain)
		}
	}
}

func TestColumnsOverridesTheTerminal(t *testing.T) {
	env := Env{Size: func() (int, int) { return 200, 50 }, Getenv: variables("COLUMNS=50")}
	for line := range strings.Lines(succeed(t, env, "sessions", writeBill(t))) {
		if twwidth.Width(line) > 50 {
			t.Errorf("%q is wider than COLUMNS", line)
		}
	}
}

func TestTranscriptTextStaysText(t *testing.T) {
	const attack = "=1+1\x1b[2J\u009b\u202e|<script>@all [a](b)"
	folder := writeExchanges(t,
		exchange{session: "a", project: attack, branch: attack, time: "2026-12-20T10:00:00Z", prompt: attack, cents: 100},
		exchange{session: "b", project: "shop", model: attack, time: "2026-12-21T10:00:00Z", prompt: "Go", cents: 100},
	)
	forbidden := map[string]string{"table": "", "json": "", "ndjson": "", "csv": "", "markdown": `|[^\\ ]\|&lt;|<script|@all|[^\\]\[a`}
	for format, markup := range forbidden {
		pattern := regexp.MustCompile(`[\x1b\x{9b}\x{202e}]` + markup)
		for _, command := range []string{"stats", "stats --by project,branch,model", "sessions", "turns", "calls"} {
			got := runConvo(t, Env{}, append(strings.Fields(command), "--format", format, folder)...)
			if !strings.Contains(got.stdout, "1+1") || pattern.MatchString(got.stdout) || strings.ContainsAny(got.stderr, "\x1b\u009b\u202e") {
				t.Errorf("%s as %s:\n%q\n%q", command, format, got.stdout, got.stderr)
			}
			if format == "csv" {
				checkNoFormula(t, got.stdout)
			}
		}
	}
}

func checkNoFormula(t *testing.T, out string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		for _, cell := range record {
			if strings.HasPrefix(cell, "=") {
				t.Errorf("%q is a formula", cell)
			}
		}
	}
}

func TestOnlyTablesAreCutAndNeverDates(t *testing.T) {
	var exchanges []exchange
	for day := 1; day <= 25; day++ {
		n := strconv.Itoa(100 + day)
		exchanges = append(exchanges, exchange{session: "s" + n, project: "p" + n, time: "2026-12-" + n[1:] + "T10:00:00Z", prompt: "Go", cents: day})
	}
	folder := writeExchanges(t, exchanges...)
	row := regexp.MustCompile(`(?m)^.*(s1\d\d|2026-12-\d\d).*$`)
	for command, want := range map[string]int{
		"sessions": 20, "sessions --format markdown": 20, "sessions --top 3": 3, "sessions --top all": 25, "sessions --top 0": 25, "daily": 25,
		"sessions --json": 25, "sessions --format csv": 25, "sessions --format ndjson --top 22": 22,
	} {
		if got := len(row.FindAllString(succeed(t, Env{}, append(strings.Fields(command), folder)...), -1)); got != want {
			t.Errorf("%s has %d rows, want %d", command, got, want)
		}
	}
	// The five cheapest cost 1 + 2 + 3 + 4 + 5 cents.
	if out := succeed(t, Env{}, "sessions", folder); !regexp.MustCompile(`5 more +\$0\.15\n`).MatchString(out) {
		t.Errorf("the rows left out are not summed:\n%s", out)
	}
	overview := decodeAnswer[struct{ Sessions, Turns, Projects, Days []costed }](t, Env{}, "--top", "2", folder)
	if got := [...]int{len(overview.Sessions), len(overview.Turns), len(overview.Projects), len(overview.Days)}; got != [...]int{20, 20, 2, 25} {
		t.Errorf("the overview has %v sessions, turns, projects and days", got)
	}
}
