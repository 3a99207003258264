package cmd

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/transcript"
)

type plainAnswer struct{ Totals, Rows json.RawMessage }

type costAnswer struct {
	Totals struct {
		Calls      int
		Cost       transcript.Money `json:"cost_usd"`
		LowerBound bool             `json:"lower_bound"`
	}
	Warnings []struct{ Kind string }
}

// exportTo writes an export into a folder of its own and returns its path.
func exportTo(t *testing.T, env Env, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "export.ndjson")
	succeed(t, env, slices.Concat([]string{"export", "-o", path}, args)...)
	return path
}

func checkSameReports(t *testing.T, env Env, want, got []string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		a := decodeAnswer[plainAnswer](t, env, slices.Concat(strings.Fields(command), want)...)
		b := decodeAnswer[plainAnswer](t, env, slices.Concat(strings.Fields(command), got)...)
		if string(a.Totals) != string(b.Totals) || string(a.Rows) != string(b.Rows) {
			t.Errorf("%s of %v is\n%s %s\nand of %v is\n%s %s", command, want, a.Totals, a.Rows, got, b.Totals, b.Rows)
		}
	}
}

func TestExportOfEveryCaseReadsBackTheSame(t *testing.T) {
	t.Parallel()
	inEveryCase(t, func(t *testing.T, c *recordedCase) {
		source := []string{c.env.Home}
		plain, withText := exportTo(t, c.env, source...), exportTo(t, c.env, c.env.Home, "--with-text")
		checkSameReports(t, c.env, source, []string{plain}, c.rota.share("tools", "context", "calls", "cache", "compactions")...)
		checkSameReports(t, c.env, source, []string{withText}, c.rota.share("sessions", "turns", "results", "subagents")...)
		checkSameReports(t, c.env, source, []string{plain, withText, c.env.Home}, c.rota.share("turns", "calls", "tools", "context")...)
		c.checkExportedRanges(t, plain)
	})
}

// checkExportedRanges tries a range that begins within the work, and one that ends just before that.
func (c *recordedCase) checkExportedRanges(t *testing.T, whole string) {
	source := []string{c.env.Home}
	calls := decodeAnswer[struct{ Rows []struct{ Time string } }](t, c.env, "calls", c.env.Home).Rows
	if len(calls) < 2 || calls[len(calls)/2].Time == "" {
		return
	}
	since, until := []string{"--since", calls[len(calls)/2].Time}, []string{"--until", calls[len(calls)/2].Time}
	late, early := exportTo(t, c.env, append(since, source...)...), exportTo(t, c.env, append(until, source...)...)
	checkSameReports(t, c.env, append(since, source...), append(since, whole), c.rota.share("tools", "context")...)
	checkSameReports(t, c.env, append(since, source...), []string{late}, c.rota.share("calls", "tools", "context")...)
	checkSameReports(t, c.env, append([]string{"--since", "2000-01"}, source...), []string{late, early}, c.rota.share("context", "tools")...)
}

func TestExportHoldsNoPrivateTextUnlessAsked(t *testing.T) {
	t.Parallel()
	home := filepath.Join(casesFolder, "claude-subagents", "home")
	plain, withText := succeed(t, Env{}, "export", home), succeed(t, Env{}, "export", home, "--with-text")
	for _, private := range []string{"Review this repository", "Proofread the README", "No typos", "README.md", "/home/dev"} {
		if strings.Contains(plain, private) || !strings.Contains(withText, private) {
			t.Errorf("%q should be only in the export with text", private)
		}
	}
	all := succeed(t, Env{}, "export", casesFolder)
	for _, absolute := range []string{`"/`, `"C:`} {
		if at := strings.Index(all, absolute); at >= 0 {
			t.Errorf("the export holds a path: %s", all[max(0, at-60):at+40])
		}
	}
	if late := succeed(t, Env{}, "export", writeBill(t), "--with-text", "--since", "2026-12-01"); strings.Contains(late, "First") {
		t.Error("a prompt from before the range is in the export")
	}
}

func TestExportsKeepTheirStampsWhenMerged(t *testing.T) {
	bill := writeBill(t)
	november := exportTo(t, Env{}, bill, "--until", "2026-11", "--user", "one", "--tag", "team=a")
	december := exportTo(t, Env{}, bill, "--since", "2026-12", "--user", "two", "--machine", "m")
	merged := exportTo(t, Env{}, november, december, december, "--user", "merger", "--tag", "team=rest")
	got := succeed(t, Env{}, "stats", "--by", "user,machine,tag.team", "--format", "csv", merged)
	rows := strings.Split(got, "\n")
	if len(rows) != 4 || !strings.HasPrefix(rows[1], "two,m,rest,3,") || !strings.HasPrefix(rows[2], "one,,a,1,") {
		t.Errorf("the rows are\n%s", got)
	}
}

func TestExportIsPricedAfresh(t *testing.T) {
	prices := filepath.Join(t.TempDir(), "prices.toml")
	if err := os.WriteFile(prices, []byte("[prices.claude-opus-4-6]\ninput = 10\noutput = 50\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := decodeAnswer[costAnswer](t, Env{}, "stats", "--prices", prices, exportTo(t, Env{}, writeBill(t))).Totals.Cost; got != 30*transcript.Dollar {
		t.Errorf("at twice the price, $15 became %v", got)
	}
}

func TestDamagedExportLosesOnlyItsDamagedLines(t *testing.T) {
	t.Parallel()
	lines := strings.SplitAfter(succeed(t, Env{}, "export", filepath.Join(casesFolder, "claude-compaction", "home")), "\n")
	for i := range len(lines) - 1 {
		damaged := slices.Clone(lines)
		damaged[i] = lines[i][:20] + "\n"
		got := decodeAnswer[costAnswer](t, Env{Stdin: strings.NewReader(strings.Join(damaged, ""))}, "stats", "-")
		want := 8
		if strings.Contains(lines[i], `"type":"call"`) {
			want--
		}
		if got.Totals.Calls != want || len(got.Warnings) == 0 {
			t.Errorf("with line %d damaged: %+v, want %d calls and a warning", i+1, got, want)
		}
	}
	cut := decodeAnswer[costAnswer](t, Env{Stdin: strings.NewReader(strings.Join(lines[:8], ""))}, "stats", "-")
	if !cut.Totals.LowerBound || len(cut.Warnings) != 1 || cut.Warnings[0].Kind != "cut_export" {
		t.Errorf("a cut export gave %+v", cut)
	}
}

func TestNewerExportIsRefused(t *testing.T) {
	newer := strings.Replace(succeed(t, Env{}, "export", writeBill(t)), `"version":1,`, `"version":2,`, 1)
	got := runConvo(t, Env{Stdin: strings.NewReader(newer)}, "stats", "-")
	if got.code != exitFailed || got.stdout != "" || !strings.Contains(got.stderr, "version 2") || !strings.Contains(got.stderr, "upgrade") {
		t.Errorf("got %+v", got)
	}
}

// The file is what users have stored. It is never written again.
func TestVersion1ExportOpens(t *testing.T) {
	var homes []string
	var bill transcript.Money
	for _, name := range []string{"claude-compaction", "claude-interactive", "claude-errors", "claude-stdout-tools", "codex-resume-fork-revert", "codex-subagent-forked", "pi-fork", "openswarm-with-claude"} {
		folder := filepath.Join(casesFolder, name)
		var expect costAnswer
		data, err := os.ReadFile(filepath.Join(folder, "expect.json"))
		if err != nil || json.Unmarshal(data, &expect) != nil {
			t.Fatalf("cannot read the expectations of %s: %v", name, err)
		}
		homes, bill = append(homes, filepath.Join(folder, "home")), bill+expect.Totals.Cost
	}
	const stored = "../testdata/exports/v1.ndjson"
	if got := decodeAnswer[costAnswer](t, Env{}, "stats", stored, "--where", "user=sample", "--where", "tag.team=docs"); got.Totals.Cost != bill || len(got.Warnings) > 0 {
		t.Errorf("got %+v, want a bill of %v", got, bill)
	}
	// Its keys still match those that the parsers make.
	checkSameReports(t, Env{}, homes, append(homes, stored), "stats --by agent,model")
}

func TestExportRefusesWrongUsage(t *testing.T) {
	for _, args := range []string{"--format parquet", "--format parquet -o x --with-text", "--tag team", "--where bucket=bash", "--format csv", "--user Jos\xe9", "--tag a=\xff"} {
		if got := runConvo(t, Env{}, strings.Fields("export --demo "+args)...); got.code != exitUsage {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}

func TestExportsOfEachModelAddUpToTheirSource(t *testing.T) {
	t.Parallel()
	inEveryCase(t, func(t *testing.T, c *recordedCase) {
		models := decodeAnswer[struct{ Rows []struct{ Model string } }](t, c.env, "stats", "--by", "model", c.env.Home).Rows
		if len(models) < 2 {
			return
		}
		var pieces []string
		for _, row := range models {
			pieces = append(pieces, exportTo(t, c.env, c.env.Home, "--where", "model="+row.Model))
		}
		want := decodeAnswer[costAnswer](t, c.env, "stats", c.env.Home).Totals
		for range 2 {
			merged := exportTo(t, c.env, append(pieces, "--where", "agent=*")...)
			for _, sources := range [][]string{pieces, {merged}} {
				if got := decodeAnswer[costAnswer](t, c.env, append([]string{"stats"}, sources...)...).Totals; got != want {
					t.Errorf("%d exports give %+v, and their source %+v", len(sources), got, want)
				}
			}
			// Sources are read in the order of their names.
			first, last := readText(t, pieces[0]), readText(t, pieces[len(pieces)-1])
			pieces[len(pieces)-1], pieces[0] = saveAs(t, "a.ndjson", last), saveAs(t, "z.ndjson", first)
		}
	})
}

func TestCheckOfAnExportIsAsUndecidedAsOfItsSources(t *testing.T) {
	t.Parallel()
	log := readText(t, filepath.Join(casesFolder, "claude-stdout-tools", "home", "run.jsonl"))
	session := readText(t, filepath.Join(writeBill(t), "aaaaaaaa-1111.jsonl"))
	for name, c := range map[string]struct {
		sources []string
		want    int
	}{
		"sound":                        {[]string{log, session}, exitDone},
		"a whole log with stderr":      {[]string{log + "warning: slow\n", session}, exitDone},
		"a bad line":                   {[]string{"{\"type\":\"assist\n" + session}, exitUndecided},
		"no transcript":                {[]string{session, ""}, exitUndecided},
		"a log without its result":     {[]string{log[:strings.LastIndexByte(log[:len(log)-1], '\n')+1]}, exitUndecided},
		"a whole log and a lost title": {[]string{log, `{"type":"summary","leafUuid":"a"}` + "\n{\"type\":\"assist\n"}, exitUndecided},
	} {
		var paths []string
		for _, text := range c.sources {
			paths = append(paths, saveAs(t, "private-name.jsonl", text))
		}
		plain, withText := exportTo(t, Env{}, paths...), exportTo(t, Env{}, append(paths, "--with-text")...)
		stripped := exportTo(t, Env{}, withText)
		for i, sources := range [][]string{paths, {plain}, {withText}, {stripped}} {
			if got := runConvo(t, Env{}, append([]string{"check", "--max-cost", "100"}, sources...)...); got.code != c.want {
				t.Errorf("%s, form %d: got %+v, want exit %d", name, i, got, c.want)
			}
		}
		if strings.Contains(readText(t, plain)+readText(t, stripped), "private-name") {
			t.Errorf("%s: an export without text names its source", name)
		}
		if named := strings.Contains(readText(t, withText), "private-name"); named != (c.want == exitUndecided) {
			t.Errorf("%s: the export with text names its source: %v", name, named)
		}
	}
}
