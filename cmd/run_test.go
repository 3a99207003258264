package cmd

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/parse/transcript"
)

func TestDateForms(t *testing.T) {
	bill := writeBill(t)
	now := func() time.Time { return time.Date(2026, 12, 2, 12, 0, 0, 0, time.UTC) }
	for flags, dollars := range map[string]transcript.Money{
		"":                                      1 + 4 + 8 + 2,
		"--since 2026-12-01 --until 2026-12-02": 4 + 8,
		"--since 20261202":                      8 + 2,
		"--until 2026-12-07":                    1 + 4 + 8 + 2,
		"--until 2026-11":                       1,
		"--since 2026-12 --until 2026-12":       4 + 8 + 2,
		"--since today --until today":           8,
		"--since yesterday --until yesterday":   4,
		"--since 2h --until today":              8,
		"--since 2d --until 1d":                 1 + 4,
		"--until 1970-01-01T00:00:00Z":          0,
		"--until 2026-11 --tz Asia/Tokyo":       0,
		"--until 2026-11-30 --timezone +00:30":  0,
		"--since 2026-12-01T11:00:00+01:00 --until 2026-12-02T10:00:00Z": 4 + 8,
		"--since today --until today --tz Pacific/Kiritimati":            8,
	} {
		args := append([]string{"daily", bill}, strings.Fields(flags)...)
		if got := decodeAnswer[struct{ Totals costed }](t, Env{Now: now}, args...).Totals.Cost; got != dollars*transcript.Dollar {
			t.Errorf("%s picks $%v, want $%d", flags, got, dollars)
		}
	}
}

func TestZoneComesFromTheFlagThenTZThenTheSystem(t *testing.T) {
	bill, system := writeBill(t), time.FixedZone("", -3*3600)
	for _, c := range []struct{ tz, flag, want string }{
		{"", "", "2026-11-30T20:30:00-03:00"},
		{"Asia/Tokyo", "", "2026-12-01T08:30:00+09:00"},
		{"Asia/Tokyo", "--tz=utc", "2026-11-30T23:30:00Z"},
	} {
		args := append([]string{"calls", bill}, strings.Fields(c.flag)...)
		rows := decodeAnswer[struct{ Rows []struct{ Time string } }](t, Env{Zone: system, Getenv: variables("TZ=" + c.tz)}, args...).Rows
		if rows[0].Time != c.want {
			t.Errorf("TZ=%s %s gives %s, want %s", c.tz, c.flag, rows[0].Time, c.want)
		}
	}
}

func TestColourOnlyOnATerminalThatWantsIt(t *testing.T) {
	bill := writeBill(t)
	for name, c := range map[string]struct {
		terminal, want bool
		variable, flag string
	}{
		"a terminal":      {terminal: true, want: true},
		"a pipe":          {},
		"NO_COLOR":        {terminal: true, variable: "NO_COLOR=1"},
		"a dumb terminal": {terminal: true, variable: "TERM=dumb"},
		"--no-color":      {terminal: true, flag: "--no-color"},
		"JSON":            {terminal: true, flag: "--json"},
		"Markdown":        {terminal: true, flag: "--format=markdown"},
	} {
		out := succeed(t, Env{StdoutIsTerminal: c.terminal, Getenv: variables(c.variable)}, append([]string{bill}, strings.Fields(c.flag)...)...)
		if got := strings.Contains(out, "\x1b["); got != c.want {
			t.Errorf("%s: colour is %t, want %t", name, got, c.want)
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestOutputThatCannotBeWritten(t *testing.T) {
	reader, closedPipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer closedPipe.Close()

	bill := writeBill(t)
	for _, args := range [][]string{{"calls", bill}, {"--json", bill}, {"--help"}, {"--version"}, {"completion", "bash"}} {
		for stdout, want := range map[io.Writer]outcome{
			closedPipe: {},
			failingWriter{errors.New("no space left")}: {stderr: "convo: no space left\n", code: exitFailed},
		} {
			var stderr strings.Builder
			code := Run(t.Context(), args, Env{Stdout: stdout, Stderr: &stderr, Home: t.TempDir()})
			if got := (outcome{stderr: stderr.String(), code: code}); got != want {
				t.Errorf("%v: got %+v, want %+v", args, got, want)
			}
		}
	}
}

func TestEveryFindingsCommandRuns(t *testing.T) {
	type answer struct {
		Totals   costed
		Findings []struct{ Command string }
	}
	overview := decodeAnswer[answer](t, Env{}, "--demo", "--since", "2026-12-15", "--where", "agent=claude")
	if len(overview.Findings) == 0 {
		t.Fatal("the sample has no findings")
	}
	for _, finding := range overview.Findings {
		got := decodeAnswer[answer](t, Env{}, strings.Fields(finding.Command)[1:]...).Totals
		if narrowed := strings.Contains(finding.Command, "--session"); got.Cost == 0 || !narrowed && got != overview.Totals {
			t.Errorf("%s looks at $%v, and the overview at $%v", finding.Command, got.Cost, overview.Totals.Cost)
		}
	}
}

func TestOneFaultInManyFilesIsFolded(t *testing.T) {
	var exchanges []exchange
	for _, session := range strings.Fields("a b c d e") {
		exchanges = append(exchanges, exchange{session: session, time: "2026-12-01T10:00:00Z", prompt: "Go", cents: 1})
	}
	folder := writeExchanges(t, exchanges...)
	for _, e := range exchanges {
		path := filepath.Join(folder, e.session+".jsonl")
		lines, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, append(lines, "{\"type\":oops}\n{\"type\":oops}\n"...), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	got := runConvo(t, Env{}, "daily", folder).stderr
	if strings.Count(got, ".jsonl:3: ") != 3 || strings.Count(got, "(2 times)") != 3 || !strings.Contains(got, "the same in 2 more files") {
		t.Errorf("stderr is:\n%s", got)
	}
	// No format of check lists the paths, so its stderr names them all.
	if got := runConvo(t, Env{}, "check", "--max-cost", "1", folder).stderr; strings.Count(got, ".jsonl:3: ") != 5 {
		t.Errorf("the stderr of check is:\n%s", got)
	}
}
