package cmd

import (
	"bytes"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var jumbleSeed = flag.Uint64("jumble-seed", 1, "the seed with which the cases are jumbled")

func filesEndingIn(t *testing.T, folder string, suffixes ...string) (files []string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.Contains(suffixes, filepath.Ext(path)) {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

var (
	smallNumber   = regexp.MustCompile(`":\d{1,6}[,}]`)
	exportVersion = regexp.MustCompile(`^.{0,20}"convo_export","version":\d+`)
)

// jumble drops, repeats and swaps a few lines of a file, and changes a few of its numbers.
func jumble(t *testing.T, dice *rand.Rand, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	numbers := []string{"0", "1", "-1", "7", "900", "250000", "99999999999"}
	// An export of a later version is rightly refused, which would leave nothing to add up.
	spared := len(exportVersion.Find(data))
	changed := smallNumber.ReplaceAllFunc(data[spared:], func(field []byte) []byte {
		if dice.IntN(25) > 0 {
			return field
		}
		return append([]byte(`":`+numbers[dice.IntN(len(numbers))]), field[len(field)-1])
	})
	lines := slices.Collect(bytes.Lines(slices.Concat(data[:spared], changed)))
	for i := 0; i < 4 && len(lines) > 1; i++ {
		switch a, b := dice.IntN(len(lines)), dice.IntN(len(lines)); dice.IntN(3) {
		case 0:
			lines = slices.Delete(lines, a, a+1)
		case 1:
			lines = slices.Insert(lines, a, lines[b])
		default:
			lines[a], lines[b] = lines[b], lines[a]
		}
	}
	if err := os.WriteFile(path, bytes.Join(lines, nil), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestJumbledFilesStillAddUp(t *testing.T) {
	t.Parallel()
	inEveryCase(t, func(t *testing.T, c *recordedCase) {
		dice := rand.New(rand.NewPCG(*jumbleSeed, uint64(len(t.Name()))))
		if dice.IntN(2) == 0 {
			export := exportTo(t, c.env, c.env.Home)
			jumble(t, dice, export)
			c.Args = []string{export}
		}
		for _, path := range filesEndingIn(t, c.env.Home, ".jsonl", ".record") {
			jumble(t, dice, path)
		}
		c.checkSums(t, c.rota.share(splitsOfTheBill...)...)
		for _, command := range c.rota.share("stats", "cache", "subagents", "compactions", "results", "blocks", "export") {
			succeed(t, c.env, c.args(command)...)
		}
		if got := runConvo(t, c.env, c.args("show last --json")...); got.code > exitFailed {
			t.Errorf("show gave %+v", got)
		}
	})
}

func TestFileOrderCopiesAndWorkersChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	dice, copies := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	var files []string
	for _, name := range []string{"claude-interactive", "claude-compaction", "claude-resume-fork", "claude-v2-0", "codex-resume-fork-revert", "codex-v0-140-forks", "pi-fork"} {
		home := filepath.Join(casesFolder, name, "home")
		if err := os.CopyFS(filepath.Join(copies, name), os.DirFS(home)); err != nil {
			t.Fatal(err)
		}
		files = append(files, filesEndingIn(t, home, ".jsonl", ".json", ".record")...)
	}
	for _, workers := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(workers)
		mixed := slices.Concat(files, slices.DeleteFunc(filesEndingIn(t, copies, ".jsonl", ".json", ".record"), func(string) bool { return dice.IntN(2) == 0 }))
		dice.Shuffle(len(mixed), func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })
		checkSameReports(t, Env{}, files, mixed, strings.Fields("sessions turns calls tools context results subagents")...)
	}
}
