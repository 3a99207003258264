package cmd

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/cmd/internal/testtool"
	"github.com/convo/convo/parse/transcript"
)

// documentedSQL returns the manual's blocks of SQL, by the comment that opens each.
func documentedSQL(t *testing.T) map[string]string {
	t.Helper()
	page, err := os.ReadFile("../docs/teams.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := map[string]string{}
	for _, match := range regexp.MustCompile("(?s)```sql\r?\n-- ([^\r\n]*)(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks[match[1]] = match[2]
	}
	return blocks
}

// exportThreeHomes writes overlapping tables into costs under dir, and returns the same data as exports.
func exportThreeHomes(t *testing.T, dir string) (exports []string) {
	t.Helper()
	for user, names := range map[string][]string{
		"one":   {"claude-subagents", "claude-compaction", "codex-code-mode", "claude-stdout-tools"},
		"two":   {"claude-compaction", "claude-pricing", "codex-subagent-forked", "codex-v0-140-forks"},
		"three": {"claude-pricing", "codex-code-mode", "pi-fork", "gestura-legacy", "claude-pitfall-advisor"},
	} {
		args := []string{"--user", user}
		for _, name := range names {
			args = append(args, filepath.Join(casesFolder, name, "home"))
		}
		succeed(t, Env{}, slices.Concat([]string{"export", "--format", "parquet", "-o", filepath.Join(dir, "costs")}, args)...)
		exports = append(exports, exportTo(t, Env{}, args...))
	}
	return exports
}

func TestDocumentedSQL(t *testing.T) {
	t.Run("DuckDB", func(t *testing.T) {
		checkSQL(t, "DuckDB", testtool.Find(t, "duckdb"), "-list", "-noheader", "-separator", "\t", "-nullvalue", "NULL", "-f")
	})
	t.Run("Spark", func(t *testing.T) {
		spark, err := exec.LookPath("spark-sql")
		if err != nil {
			t.Skip("spark-sql is not on PATH; docs/teams.md says how to run this check")
		}
		checkSQL(t, "Spark", spark, "--silent", "--master", "local[1]", "--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.ui.enabled=false",
			"--conf", "spark.sql.catalogImplementation=in-memory", "--conf", "spark.sql.shuffle.partitions=2", "-f")
	})
}

// checkSQL runs the manual's queries in an engine that prints rows with tabs, and takes a script's name last.
func checkSQL(t *testing.T, engine, program string, args ...string) {
	dir, sql := t.TempDir(), documentedSQL(t)
	exports := exportThreeHomes(t, dir)
	queries := map[string]string{"Cost by user": "stats --by user", "Cost by project": "stats --by project", "Cost by tool": "tools", "Cost by part of the context": "context"}
	script := sql[engine] + sql["Each call once"]
	for name := range queries {
		script += "SELECT '== " + name + "';" + sql[name]
	}
	if err := os.WriteFile(filepath.Join(dir, "check.sql"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	run := exec.CommandContext(t.Context(), program, append(args, "check.sql")...)
	run.Dir, run.Stderr, run.Env = dir, &stderr, append(os.Environ(), "HOME="+dir, "SPARK_LOCAL_IP=127.0.0.1")
	out, err := run.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, stderr.String())
	}

	sections := strings.Split(string(out), "== ")[1:]
	if len(sections) != len(queries) {
		t.Fatalf("%s printed\n%s", engine, out)
	}
	for _, section := range sections {
		name, rows, _ := strings.Cut(section, "\n")
		got, want := costsOfRows(t, rows), costsOfReport(t, queries[name], exports)
		if queries[name] == "context" {
			// The parts are rounded apart from convo's own, and their total is not.
			got, want = totalOf(got), totalOf(want)
		}
		if len(want) == 0 || !maps.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}
}

func costsOfRows(t *testing.T, rows string) map[string]transcript.Money {
	t.Helper()
	costs := map[string]transcript.Money{}
	for row := range strings.Lines(strings.ReplaceAll(rows, "NULL", "")) {
		last := strings.LastIndexByte(row, '\t')
		var cost transcript.Money
		if text := strings.TrimSpace(row[last+1:]); last >= 0 && text != "" {
			if err := cost.UnmarshalJSON([]byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		if cost != 0 {
			costs[strings.Join(strings.Fields(row[:last]), "")] = cost
		}
	}
	return costs
}

func costsOfReport(t *testing.T, command string, sources []string) map[string]transcript.Money {
	t.Helper()
	costs := map[string]transcript.Money{}
	for _, row := range decodeAnswer[struct {
		Rows []struct {
			User, Project, Bucket, Part, Label string
			Cost                               transcript.Money `json:"cost_usd"`
		}
	}](t, Env{}, slices.Concat(strings.Fields(command), sources)...).Rows {
		if row.Cost != 0 {
			costs[strings.ReplaceAll(row.User+row.Project+row.Bucket+row.Part+row.Label, " ", "")] = row.Cost
		}
	}
	return costs
}

func totalOf(costs map[string]transcript.Money) map[string]transcript.Money {
	total := map[string]transcript.Money{}
	for _, cost := range costs {
		total["all"] += cost
	}
	return total
}
