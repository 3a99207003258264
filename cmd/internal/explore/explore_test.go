package explore

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
)

func demo() query.Query { return query.Query{Source: query.Source{Demo: true}} }

func TestKeysLeadToTheTopResultOfTheTopDay(t *testing.T) {
	t.Parallel()
	u := explorePath(t, writeShop(t).folder)
	u.isOn("2026-12-03", "$0.10")
	u.keys("s", "Enter").isOn("2026-12-02", "$1.02")
	// The day's two calls each sent 100,000 tokens of it, at $5 a million.
	u.keys("Enter", "t").isOn("cat big.log", "$1.00")
	u.keys("Enter").sees("$1.00", "cat big.log", "first line of the log")
	u.keys("End").sees("last line of the log")
	u.keys("Esc", "Esc", "Esc").isOn("2026-12-02")
}

func TestEachRowOpensIntoItsParts(t *testing.T) {
	t.Parallel()
	u := explorePath(t, writeShop(t).folder)
	u.keys("d", "month", "Enter").isOn("2026-12", "$1.63")
	u.keys("Enter", "Down").isOn("2026-12-02", "$1.02")
	u.keys("Enter").isOn("shop", "$1.02")
	u.keys("Enter").isOn("aaaaaaaa", "$1.02")
	u.keys("Enter").isOn("Mend the cart", "$1.02")
	u.keys("Enter", "Down").isOn("→ Bash", "$0.5090")
	u.keys("Enter").sees("│ cart.go")
	u.keys("Esc").isOn("→ Bash")
	u.keys("i").sees("convo show aaaaaaaa --turn 2")
}

func TestFiltersAndTheirMistakes(t *testing.T) {
	t.Parallel()
	u := explorePath(t, writeShop(t).folder)
	u.keys("f", "colour=red", "Enter").sees(`there is no dimension "colour"`)
	u.keys("Esc", "f", "since=soon", "Enter").sees(`"soon"`)
	u.keys("Esc", "f", "project=sh*", "Enter").sees("1/2", "$1.53")
	u.keys("r").isOn("2026-12-01")
	u.keys("f", "model=gpt*", "Enter").sees("No calls.", "some have claude-opus-4-6")
	u.keys("Esc", "Esc").sees("1/3", "$1.63")
}

func TestSearchFindsATurnAndOpensIt(t *testing.T) {
	t.Parallel()
	u := explorePath(t, writeShop(t).folder)
	u.keys("/", "CART", "Enter").isOn("2026-12-02 00:10", "$1.02")
	u.keys("Enter").sees("convo steps aaaaaaaa --turn 2")
	u.keys("Esc", "Esc", "/", "big.log", "Enter", "f", "in=tools", "Enter").isOn("tool call", "$0.52")
}

func TestLimitsAndAdviceAreShownWhole(t *testing.T) {
	t.Parallel()
	u := explore(t, console.Env{}, demo())
	u.keys("Enter", "l").sees("5 hours", "convo limits --demo")
	u.keys("Enter").sees("Points")
	u.keys("Esc", "Esc", "Esc", "a").sees("What to change")
	for _, line := range u.page().screen.Lines {
		if ansi.StringWidth(line) > u.width-len(noCursor) {
			t.Errorf("the end of this line cannot be read: %s", line)
		}
	}
}

// Each report is opened as far down as its first row goes.
func TestEveryScreenFitsAndIsWhatItsQueryPrints(t *testing.T) {
	t.Parallel()
	u := explore(t, console.Env{}, demo())
	for _, report := range reportDialog(u.model).choices {
		u.keys("v", report.answer, "Enter")
		for depth := 0; depth < len(u.pages); u.keys("Enter") {
			depth = len(u.pages)
			checkScreen(u)
		}
		u.pages = u.pages[:1]
	}
}

func checkScreen(u *user) {
	u.Helper()
	checkSize(u)
	q := u.page().query
	q.Width = u.width - len(noCursor)
	answer, err := u.source.latest.Load().data.Answer(u.Context(), q)
	var printed strings.Builder
	if err == nil {
		err = console.New(console.Env{Stdout: &printed}).Write(answer.Document, answer.Style)
	}
	// The screen wraps some lines that the command leaves to the terminal.
	shown, joined := ansi.Strip(strings.Join(u.page().screen.Lines, "\n")), strings.NewReplacer("\n", "").Replace
	if err != nil || !strings.HasPrefix(joined(shown), joined(printed.String())) {
		u.Fatalf("%s prints\n%s%v\nbut the screen has\n%s", u.command(), printed.String(), err, shown)
	}
}

func checkSize(u *user) {
	u.Helper()
	lines := strings.Split(u.text(), "\n")
	if len(lines) != u.height || slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > u.width }) {
		u.Fatalf("this is not %d by %d:\n%s", u.width, u.height, u.text())
	}
}

func TestResizingKeepsThePlace(t *testing.T) {
	t.Parallel()
	u := explorePath(t, writeShop(t).folder).keys("End")
	for _, size := range [][2]int{{200, 60}, {1, 1}, {20, 5}, {80, 24}} {
		u.send(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
		u.waitForScreen()
		for _, key := range []string{"?", "x", "d", "Esc"} {
			checkSize(u.keys(key))
		}
	}
	u.isOn("2026-12-01")
}

func TestALongListGrowsUnderItsHeadings(t *testing.T) {
	t.Parallel()
	s := &session{t: t, folder: t.TempDir(), id: "aaaaaaaa", project: "shop"}
	for i := range firstRows + 10 {
		at := fmt.Sprintf("12-01T%02d:%02d", i/60, i%60)
		s.ask(at, fmt.Sprint("Task ", i+1))
		s.reply(at, 10, 1000-i)
	}
	u := explorePath(t, s.folder).keys("v", "turns", "Enter")
	u.sees("1/100+")
	u.keys("End").isOn("Task 100")
	u.keys("End").isOn("Task 110")
	u.sees("110/110", "Prompt", "Total")
}

func TestNewWorkComesInWithoutLosingThePlace(t *testing.T) {
	t.Parallel()
	for _, through := range []string{"a path", "the history"} {
		shop, env, q := writeShop(t), console.Env{OS: "linux"}, query.Query{}
		if env.Home = strings.TrimSuffix(shop.folder, projectFolder); through == "a path" {
			q.Paths = []string{shop.folder}
		}
		u := explore(t, env, q).keys("Down")
		for _, day := range []string{"12-04", "12-05"} {
			shop.ask(day+"T10:00", "Go on")
			shop.reply(day+"T10:01", 200_000, 0)
			u.waitFor(day+" through "+through, func() bool { return strings.Contains(u.text(), day) })
			u.isOn("2026-12-02")
		}
		u.sees("$3.63")
		u.keys("Home", "Enter", "Enter", "Enter").isOn("Go on", "$1.00")
	}
}

func TestAPanicGivesTheScreenBack(t *testing.T) {
	t.Parallel()
	u := explorePath(t, writeShop(t).folder)
	u.waitFor("the selected row", func() bool { return len(u.prepared) > 1 })
	u.running = nil // The next query will write to this map.
	keys, keyboard := io.Pipe()
	defer keyboard.Close()
	terminal := &terminal{entered: func() { go fmt.Fprint(keyboard, "a") }}
	if err := browse(t.Context(), console.New(console.Env{Stdin: keys, Stdout: terminal}), u.model); !errors.Is(err, tea.ErrProgramPanic) {
		t.Errorf("got %v, want the panic", err)
	}
	if !terminal.left.Load() {
		t.Error("the terminal is still on the other screen")
	}
}

// A terminal notes when a program goes to the other screen, and when it comes back.
type terminal struct {
	entered func()
	left    atomic.Bool
}

func (t *terminal) Write(p []byte) (int, error) {
	if strings.Contains(string(p), ansi.SetModeAltScreenSaveCursor) {
		t.entered()
	}
	if strings.Contains(string(p), ansi.ResetModeAltScreenSaveCursor) {
		t.left.Store(true)
	}
	return len(p), nil
}

func TestKeysWorkWhileAQueryRuns(t *testing.T) {
	t.Parallel()
	u := explorePath(t, writeShop(t).folder)
	// The model is given no answer in this test, as if every query took for ever.
	u.hit("a")
	u.sees("working…", "convo advise")
	u.hit("?")
	u.sees("Reverse the order")
	u.hit("Esc")
	u.hit("Esc")
	u.hit("Down")
	u.isOn("2026-12-02")
}

func TestTranscriptTextOnlyShows(t *testing.T) {
	t.Parallel()
	// The key is put together so that secret scanners pass over this file.
	const key, codes = "ghp_" + "Zq7Lm2Xc9Vb4Nw8Rt5Yp3Hd6Kf1Gs0JaUeIo", "\x1b]52;c;aGk=\a\x1b[2J\u009b31m\u202e<b>"
	s := &session{t: t, folder: t.TempDir(), id: "aaaaaaaa", project: "shop" + codes}
	s.ask("12-01T10:00", key+" "+codes)
	s.run("12-01T10:01", 1000, "echo "+key+" "+codes, codes+"\r\n"+strings.Repeat("padding ", 100)+key)
	s.reply("12-01T10:02", 2000, 100)
	for colour, ours := range map[string]*regexp.Regexp{"": regexp.MustCompile(`\x1b\[(\d|3[1236])?m`), "1": regexp.MustCompile(`\x1b\[7?m`)} {
		env := console.Env{Getenv: func(name string) string { return map[string]string{"NO_COLOR": colour}[name] }}
		u := explore(t, env, query.Query{Source: query.Source{Paths: []string{s.folder}}})
		for _, pressed := range strings.Fields("Enter Enter Enter Enter Enter Esc Down Enter c x t Enter") {
			all := ours.ReplaceAllString(u.keys(pressed).View().Content, "") + u.command()
			if strings.ContainsAny(all, "\x1b\a\r\u009b\u202e") || strings.Contains(all, key[:7]) {
				t.Fatalf("with NO_COLOR=%s the screen has %q", colour, all)
			}
		}
		u.keys("End").sees("<b>", "padding ***")
	}
}
