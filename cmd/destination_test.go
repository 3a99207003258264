package cmd

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/convo/convo/cmd/internal/console"
)

// commandsWithOutput returns the name of every command that has -o.
func commandsWithOutput(t *testing.T) (names []string) {
	t.Helper()
	for _, c := range rootCommand(console.New(console.Env{})).Commands() {
		if c.Flags().ShorthandLookup("o") != nil {
			names = append(names, c.Name())
		}
	}
	if len(names) < 2 {
		t.Fatalf("only %v have -o", names)
	}
	return names
}

func TestOutputNeverReplacesATranscriptOrTheHistory(t *testing.T) {
	t.Parallel()
	home, elsewhere := t.TempDir(), t.TempDir()
	env := Env{Home: home, Getenv: variables("CONVO_DATA_DIR=" + filepath.Join(home, "data"))}
	for name, into := range map[string]string{
		"claude-subagents": home, "codex-archived-compressed": elsewhere, "opencode-json-tree": elsewhere, "opencode-v1-tools": elsewhere,
		"pi-tools": elsewhere, "gestura-legacy": elsewhere, "openswarm-alone": elsewhere, "codex-exec-json": elsewhere,
	} {
		if into == elsewhere {
			into = filepath.Join(into, name)
		}
		if err := os.CopyFS(into, os.DirFS(filepath.Join(casesFolder, name, "home"))); err != nil {
			t.Fatal(err)
		}
	}
	succeed(t, env, "stats")
	history := filepath.Join(home, "data", "history.db")
	protected := []string{history, history + "-wal", history + ".damaged-1"}
	for _, dir := range []string{filepath.Join(home, ".claude", "projects"), elsewhere} {
		_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
			// A copy of a spilled tool result is plain text, which nothing marks as an agent's.
			if err == nil && !entry.IsDir() && (dir != elsewhere || filepath.Ext(path) != ".txt") {
				protected = append(protected, path)
			}
			return err
		})
	}
	for _, target := range []string{history, history + "-journal", protected[len(protected)-1]} {
		if link := filepath.Join(t.TempDir(), "link"); os.Symlink(target, link) == nil {
			protected = append(protected, link)
		}
	}
	for _, command := range commandsWithOutput(t) {
		for _, path := range protected {
			before, _ := os.ReadFile(path)
			got := runConvo(t, env, command, "--demo", "-o", path)
			if after, _ := os.ReadFile(path); got.code != exitUsage || string(after) != string(before) {
				t.Errorf("%s -o %s: %+v", command, path, got)
			}
		}
	}
}

func TestOutputReplacesAnExportOnlyWithAnExport(t *testing.T) {
	bill := writeBill(t)
	early, late := exportTo(t, Env{}, bill, "--until", "2026-11"), exportTo(t, Env{}, bill, "--since", "2026-12")
	for _, args := range [][]string{{"profile", bill}, {"export", early, "--project", "shop"}} {
		if got := runConvo(t, Env{}, append(args, "-o", early)...); got.code != exitUsage {
			t.Errorf("%v: %+v", args, got)
		}
	}
	succeed(t, Env{}, "export", early, late, "-o", early)
	checkSameReports(t, Env{}, []string{bill}, []string{early}, "calls")
}

func TestOutputKeepsModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	for _, command := range commandsWithOutput(t) {
		for _, mode := range []os.FileMode{0o600, 0o666} {
			path, link := saveAs(t, "out", "old"), filepath.Join(t.TempDir(), "link")
			if os.Chmod(path, mode) != nil || os.Symlink(path, link) != nil {
				t.Fatal("cannot prepare the file")
			}
			succeed(t, Env{}, command, writeBill(t), "-o", link)
			if info, err := os.Stat(path); err != nil || info.Mode() != mode || readText(t, path) == "old" {
				t.Errorf("%s through a link to a file of mode %v left %v, %v", command, mode, info, err)
			}
		}
	}
}

func TestEmptyOutputLeavesTheFileAsItWas(t *testing.T) {
	for _, command := range commandsWithOutput(t) {
		path := saveAs(t, "out", "old")
		got := runConvo(t, Env{}, command, writeBill(t), "--project", "typo", "-o", path)
		if got.code != exitDone || readText(t, path) != "old" || !strings.Contains(got.stderr, "left as it was") {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestOutputIsCheckedBeforeAnythingIsRead(t *testing.T) {
	missing, file := filepath.Join(t.TempDir(), "missing"), saveAs(t, "file", "")
	runs := [][]string{{"export", "--format", "parquet", "-o", file}, {"export", "--format", "parquet", "-o", filepath.Join(file, "costs")}}
	for _, command := range commandsWithOutput(t) {
		runs = append(runs, []string{command, "-o", filepath.Join(missing, "out")}, []string{command, "-o", t.TempDir()})
	}
	for _, args := range runs {
		input := strings.NewReader("unread")
		got := runConvo(t, Env{Stdin: input}, append(args, "-")...)
		if got.code != exitFailed || input.Len() == 0 || !strings.Contains(got.stderr, "folder") {
			t.Errorf("%v: %+v", args, got)
		}
	}
}
