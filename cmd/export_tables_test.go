package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/convo/convo/parse/transcript"
)

func exportTablesTo(t *testing.T, dir string, args ...string) {
	t.Helper()
	succeed(t, Env{}, slices.Concat([]string{"export", "--format", "parquet", "--machine", "m", "-o", dir}, args)...)
}

// storedCosts returns what each day of a table adds up to, as in "2026-12-01=4".
func storedCosts(t *testing.T, dir, table string) (days string, total transcript.Money) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, table, "*", "*.parquet"))
	for _, file := range files {
		rows, err := parquet.ReadFile[struct {
			Cost int64 `parquet:"cost_usd,optional,decimal(9:18)"`
		}](file)
		if err != nil {
			t.Fatal(err)
		}
		var sum transcript.Money
		for _, row := range rows {
			sum += transcript.Money(row.Cost)
		}
		days += fmt.Sprintf(" %s=%d", strings.TrimPrefix(filepath.Base(filepath.Dir(file)), "day=2026-"), sum/transcript.Dollar)
		total += sum
	}
	return strings.TrimSpace(days), total
}

func TestParquetRunKeepsTheCallsThatItDidNotPick(t *testing.T) {
	dir, bill := t.TempDir(), writeBill(t)
	const whole = "11-30=1 12-01=4 12-02=8 12-07=2"
	for _, step := range []struct{ args, path, want string }{
		{"--project site", bill, "12-02=8"},
		{"--since 2026-12-01T23:00:00Z --project shop", bill, "12-01=4 12-02=8 12-07=2"},
		{"", bill, whole},
		{"--project nothing", bill, whole},
		{"--since 2026-12-02", bill, whole},
		{"", filepath.Join(bill, "bbbbbbbb-3333.jsonl"), whole},
		// In another zone a call moves to another day, which it shares with one that is not picked.
		{"--tz +01:00 --branch main --until 2026-12-01", bill, "12-01=5 12-02=8 12-07=2"},
		{"--tz +01:00 --branch fix/cart", bill, "12-01=5 12-02=8 12-07=2"},
		{"", bill, whole},
	} {
		exportTablesTo(t, dir, append(strings.Fields(step.args), step.path)...)
		for _, table := range []string{"calls", "activity", "context"} {
			if got, _ := storedCosts(t, dir, table); got != step.want {
				t.Errorf("after %q, %s has %s, want %s", step.args, table, got, step.want)
			}
		}
	}
	exportTablesTo(t, dir, "--machine", "other", "--project", "site", bill)
	if _, total := storedCosts(t, dir, "calls"); total != (15+8)*transcript.Dollar {
		t.Errorf("two machines' files hold %v", total)
	}
}

func TestKeptParquetRowsAreUnchanged(t *testing.T) {
	bill := writeExchanges(t,
		exchange{session: "a", project: "shop", time: "2026-12-01T10:00:00Z", model: "no-price", cents: 1},
		exchange{session: "b", project: "shop", branch: "main", time: "2026-12-01T11:00:00Z", cents: 2},
		exchange{session: "c", project: "site", time: "2026-12-01T12:00:00Z", cents: 4},
	)
	once, twice := t.TempDir(), t.TempDir()
	exportTablesTo(t, once, bill, "--tag", "team=a")
	exportTablesTo(t, twice, bill, "--tag", "team=a", "--project", "shop")
	exportTablesTo(t, twice, bill, "--tag", "team=a", "--project", "site")
	files, _ := filepath.Glob(filepath.Join(once, "*", "*", "*.parquet"))
	for _, file := range files {
		if readText(t, file) != readText(t, twice+strings.TrimPrefix(file, once)) {
			t.Errorf("%s differs when it is written in two runs", file)
		}
	}
	if len(files) != 3 {
		t.Errorf("the files are %v", files)
	}
}

func TestParquetCallsReplaceTheSumOfTheirSavedLog(t *testing.T) {
	const usage = `"usage":{"input_tokens":0,"output_tokens":40000}`
	log := saveAs(t, "run.json", `{"type":"result","subtype":"success","session_id":"s","uuid":"r","duration_api_ms":1,`+usage+
		`,"modelUsage":{"claude-opus-4-6":{"inputTokens":0,"outputTokens":40000}}}`+"\n")
	dir := t.TempDir()
	for _, source := range []string{log, writeExchanges(t, exchange{session: "s", time: "2026-12-01T10:00:00Z", cents: 100})} {
		exportTablesTo(t, dir, source)
		if days, total := storedCosts(t, dir, "calls"); total != transcript.Dollar {
			t.Errorf("after %s the days are %s, want $1 in all", source, days)
		}
	}
}

func TestParquetDaysAreWholeWhereClocksSkipMidnight(t *testing.T) {
	bill := writeExchanges(t,
		exchange{session: "a", time: "2026-09-05T12:00:00Z", cents: 100},
		exchange{session: "a", time: "2026-09-06T03:30:00Z", cents: 200}, // 23:30 on the 5th in Santiago
		exchange{session: "a", time: "2026-09-06T15:00:00Z", cents: 400},
	)
	for flag, want := range map[string]string{"--since=2026-09-06": "09-06=4", "--until=2026-09-05": "09-05=3"} {
		dir := t.TempDir()
		exportTablesTo(t, dir, bill, "--tz", "America/Santiago", flag)
		if got, _ := storedCosts(t, dir, "calls"); got != want {
			t.Errorf("%s wrote %s, want %s", flag, got, want)
		}
	}
}

func TestParquetUsesNoDeltaEncoding(t *testing.T) {
	dir := t.TempDir()
	exportTablesTo(t, dir, writeBill(t), "--tag", "team=a")
	files, _ := filepath.Glob(filepath.Join(dir, "*", "day=2026-12-01", "*.parquet"))
	for _, path := range files {
		data, _ := os.ReadFile(path)
		file, err := parquet.OpenFile(strings.NewReader(string(data)), int64(len(data)))
		if err != nil {
			t.Fatal(err)
		}
		for _, column := range file.Metadata().RowGroups[0].Columns {
			if slices.Contains(column.MetaData.Encoding, format.DeltaLengthByteArray) {
				t.Errorf("%s: %v is delta-encoded", path, column.MetaData.PathInSchema)
			}
		}
	}
	if len(files) != 3 {
		t.Errorf("the files are %v", files)
	}
}

func TestDamagedParquetFileIsNotReplaced(t *testing.T) {
	dir, bill := t.TempDir(), writeBill(t)
	exportTablesTo(t, dir, bill)
	files, _ := filepath.Glob(filepath.Join(dir, "calls", "*", "*.parquet"))
	if err := os.Truncate(files[1], 100); err != nil {
		t.Fatal(err)
	}
	got := runConvo(t, Env{}, "export", "--format", "parquet", "--machine", "m", "-o", dir, bill)
	if got.code != exitFailed || !strings.Contains(got.stderr, files[1]) {
		t.Errorf("got %+v", got)
	}
}

func storedRows[R any](t *testing.T, dir, table string) (all []R) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, table, "*", "*.parquet"))
	for _, file := range files {
		rows, err := parquet.ReadFile[R](file)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, rows...)
	}
	return all
}

func TestParquetHasEachWindowOfALimitOnce(t *testing.T) {
	type window struct {
		User    string  `parquet:"user,optional"`
		Minutes int32   `parquet:"window_minutes,optional"`
		Used    float64 `parquet:"used_percent"`
	}
	s, dir := subscriber{t, t.TempDir()}, t.TempDir()
	// In the second zone the readings fall on the next day.
	for i, zone := range []string{"UTC", "+14:00"} {
		used := 10 * (i + 1)
		s.work(".claude", "s", 2*i, used-1, used)
		succeed(t, s.env(10), "export", "--format", "parquet", "--user", "one", "--machine", "m", "--tz", zone, "-o", dir)
		if got, want := storedRows[window](t, dir, "limits"), []window{{"one", 300, float64(used)}}; !slices.Equal(got, want) {
			t.Errorf("in %s the table has %v, want %v", zone, got, want)
		}
	}
}

func TestParquetCallsHaveTheirBlockAndLauncher(t *testing.T) {
	type call struct {
		Agent    string `parquet:"agent,optional"`
		Block    string `parquet:"block,optional"`
		Launcher string `parquet:"launched_by_session,optional"`
		Turn     *int32 `parquet:"launched_by_turn"`
	}
	dir := t.TempDir()
	exportTablesTo(t, dir, writeReviewedWork(t))
	agents := map[string]bool{}
	for _, c := range storedRows[call](t, dir, "calls") {
		agents[c.Agent] = true
		if launched := c.Agent == "codex"; !strings.Contains(c.Block, ":00:00") || (c.Launcher != "") != launched || (c.Turn != nil) != launched {
			t.Errorf("a call has %+v", c)
		}
	}
	if len(agents) != 2 {
		t.Errorf("the calls are those of %v", agents)
	}
}
