package cmd

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

type shownRow struct {
	Turn                             int
	Kind, Name, Text, Call, Subagent string
	Cost                             *float64 `json:"cost_usd"`
	Failed, Clipped                  bool
}

type shownSession struct {
	ID   string
	Cost float64 `json:"cost_usd"`
}

type shown struct {
	Totals, Session shownSession
	Parents         []struct{ ID, Relation string }
	Tasks           []struct{ Subject, Status string }
	Turns           []struct{ Turn int }
	Thread          []shownRow
	Warnings        []struct{ Kind string }
}

func nanos(dollars float64) int64 { return int64(math.Round(dollars * 1e9)) }

// checkCosts wants each call paid for once, and the thread to add up to the session.
func (s *shown) checkCosts(t *testing.T) {
	t.Helper()
	var sum int64
	paid := map[string]bool{}
	for _, row := range s.Thread {
		if row.Cost == nil {
			continue
		}
		if sum += nanos(*row.Cost); row.Call != "" && paid[row.Call] {
			t.Errorf("%s: call %s is paid for twice", s.Session.ID, row.Call)
		}
		paid[row.Call] = true
	}
	if sum != nanos(s.Session.Cost) || sum != nanos(s.Totals.Cost) {
		t.Errorf("%s: the thread costs %d, the session %v and the totals %v", s.Session.ID, sum, s.Session.Cost, s.Totals.Cost)
	}
}

func TestShowEveryConversation(t *testing.T) {
	inEveryCase(t, func(t *testing.T, c *recordedCase) {
		for _, list := range []string{"sessions", "subagents"} {
			for _, row := range decodeAnswer[struct{ Rows []shownSession }](t, c.env, c.args(list)...).Rows {
				if row.ID != "" {
					c.checkShown(t, row, list == "subagents")
				}
			}
		}
	})
}

func (c *recordedCase) checkShown(t *testing.T, row shownSession, subagent bool) {
	s := decodeAnswer[shown](t, c.env, c.args("show "+row.ID)...)
	if s.checkCosts(t); s.Session != row || subagent && len(s.Parents) == 0 {
		t.Errorf("showing %v gave %v, below %v", row, s.Session, s.Parents)
	}
	if slices.ContainsFunc(s.Warnings, func(w struct{ Kind string }) bool { return w.Kind == "source_missing" }) {
		t.Errorf("%s could not be read again", row.ID)
	}
	narrow := c.env
	narrow.StdoutIsTerminal, narrow.Size = true, func() (int, int) { return 80, 24 }
	if screen := succeed(t, narrow, c.args("show "+row.ID)...); len(s.Tasks) > 0 != strings.Contains(screen, "Tasks") {
		t.Errorf("%s has %d tasks, and shows:\n%s", row.ID, len(s.Tasks), screen)
	}
	for line := range strings.Lines(succeed(t, narrow, c.args("show --no-color --full "+row.ID)...)) {
		if utf8.RuneCountInString(line) > 81 {
			t.Errorf("%s: too wide: %s", row.ID, line)
		}
	}
}

func TestShowFindsASession(t *testing.T) {
	bill := writeBill(t)
	for words, want := range map[string]shownSession{
		"b": {"bbbbbbbb-3333", 2}, "last": {"bbbbbbbb-3333", 2}, "aaaaaaaa-1": {"aaaaaaaa-1111", 5},
		"last --project site": {"aaaaaaaa-2222", 8}, "aaaaaaaa-1 --branch fix/cart": {"aaaaaaaa-1111", 4},
	} {
		s := decodeAnswer[shown](t, Env{}, append(strings.Fields("show "+words), bill)...)
		if s.checkCosts(t); s.Session != want {
			t.Errorf("show %s gave %v, want %v", words, s.Session, want)
		}
	}
	for _, wrong := range []struct {
		words string
		code  int
		said  []string
	}{
		{"aaaa", exitUsage, []string{"aaaaaaaa-1111", "aaaaaaaa-2222"}},
		{"cccc", exitFailed, []string{`"cccc"`, "convo sessions"}},
		{"b --project site", exitFailed, []string{"filters"}},
		{"aaaaaaaa-1 --turn 3", exitUsage, []string{"no turn 3", "1 to 2"}},
		{"last --turn two", exitUsage, []string{"number of a turn"}},
	} {
		got := runConvo(t, Env{}, append(strings.Fields("show "+wrong.words), bill)...)
		if got.code != wrong.code || got.stdout != "" || slices.ContainsFunc(wrong.said, func(s string) bool { return !strings.Contains(got.stderr, s) }) {
			t.Errorf("show %s: got %+v, want %+v", wrong.words, got, wrong)
		}
	}
	if got := runConvo(t, Env{}, "show"); got.code != exitUsage {
		t.Errorf("without a session: %+v", got)
	}
}

func TestShowOpensOneTurn(t *testing.T) {
	s := decodeAnswer[shown](t, Env{}, "show", "aaaaaaaa-1", "--turn", "2", writeBill(t))
	if len(s.Turns) != 1 || len(s.Thread) != 2 || s.Thread[0].Text != "Second" || s.Thread[1].Text != "Done" || *s.Thread[1].Cost != 4 {
		t.Errorf("turn 2 is %+v", s)
	}
}

func TestShowOpensATurnWhoseClockRanBackwards(t *testing.T) {
	folder := writeExchanges(t,
		exchange{session: "s", project: "p", time: "2026-12-01T10:00:00Z", prompt: "First", cents: 1},
		exchange{session: "s", project: "p", time: "2026-12-01T11:00:00Z", prompt: "Second", cents: 1})
	path := filepath.Join(folder, "s.jsonl")
	lines, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	reply := strings.LastIndex(string(lines), "T11:")
	copy(lines[reply:], "T09:")
	if err := os.WriteFile(path, lines, 0o600); err != nil {
		t.Fatal(err)
	}
	if s := decodeAnswer[shown](t, Env{}, "show", "s", "--turn", "2", path); len(s.Thread) != 2 || s.Thread[1].Text != "Done" {
		t.Errorf("turn 2 is %+v", s.Thread)
	}
}

func TestShowClipsUnlessFull(t *testing.T) {
	for name, prompt := range map[string]string{
		"long": strings.Repeat("é ", 2000) + "THE-END", "tall": strings.Repeat("line\n", 40) + "THE-END",
		"padded": "start" + strings.Repeat(" ", 9000) + "THE-END",
	} {
		folder := writeExchanges(t, exchange{session: "s", project: "p", time: "2026-12-01T10:00:00Z", prompt: prompt, cents: 1})
		if row := decodeAnswer[shown](t, Env{}, "show", "s", folder).Thread[0]; !row.Clipped || !strings.HasSuffix(row.Text, "…") {
			t.Errorf("%s: not clipped: %+v", name, row)
		}
		if row := decodeAnswer[shown](t, Env{}, "show", "s", "--full", folder).Thread[0]; row.Clipped || row.Text != prompt {
			t.Errorf("%s: not whole: %+v", name, row)
		}
		for _, format := range []string{"table", "markdown", "html"} {
			args := []string{"show", "s", "--turn", "1", "--format", format, folder}
			if !strings.Contains(succeed(t, Env{}, args...), "--full") || !strings.Contains(succeed(t, Env{}, append(args, "--full")...), "THE-END") {
				t.Errorf("%s as %s: it does not say that it clips, or clips with --full", name, format)
			}
		}
	}
}

func TestShowReadsEverySource(t *testing.T) {
	path := filepath.Join(writeBill(t), "aaaaaaaa-1111.jsonl")
	lines, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	piped := decodeAnswer[shown](t, Env{Stdin: strings.NewReader(string(lines))}, "show", "last", "-")
	if piped.checkCosts(t); len(piped.Thread) != 4 || piped.Thread[1].Text != "Done" {
		t.Errorf("from standard input: %+v", piped.Thread)
	}
	exported := decodeAnswer[shown](t, Env{Stdin: strings.NewReader(succeed(t, Env{}, "export", path))}, "show", "last", "-")
	if exported.checkCosts(t); exported.Session.Cost != 5 {
		t.Errorf("from an export: %+v", exported)
	}

	env := Env{Home: t.TempDir(), OS: "linux"}
	project := filepath.Join(env.Home, ".claude", "projects", "shop")
	if err := os.CopyFS(project, os.DirFS(filepath.Dir(path))); err != nil {
		t.Fatal(err)
	}
	succeed(t, env, "stats")
	if err := os.Remove(filepath.Join(project, filepath.Base(path))); err != nil {
		t.Fatal(err)
	}
	stored := decodeAnswer[shown](t, env, "show", "aaaaaaaa-1")
	if stored.checkCosts(t); stored.Session.Cost != 5 || len(stored.Warnings) != 1 || stored.Warnings[0].Kind != "source_missing" {
		t.Errorf("from the history: %+v", stored)
	}
	if got := runConvo(t, env, "show", "aaaaaaaa-1"); !strings.Contains(got.stdout, "$5.00") || !strings.Contains(got.stderr, "gone") {
		t.Errorf("from the history: %+v", got)
	}
}

const hostileMarkup = `</script></pre></title><script>console.log(1)</script>"><img src=absent onerror=console.log(2)>`

// writeHostile returns a folder whose every text tries to act.
func writeHostile(t *testing.T) string {
	t.Helper()
	const text = "=1+1 \x1b]0;title\a\u009b2J " + hostileMarkup + "\n```\n| a | b |\n# heading\r<b>"
	first := exchange{
		session: "s", project: `" onmouseover="x` + "\x1b[2J", branch: text, time: "2026-12-01T10:00:00Z", prompt: text + strings.Repeat("w", 300), cents: 1,
	}
	second := first
	second.time, second.model = "2026-12-02T10:00:00Z", "<img src=absent>"
	return writeExchanges(t, first, second)
}

func TestShowKeepsTextAsText(t *testing.T) {
	folder := writeHostile(t)
	show := func(format string) string {
		return succeed(t, Env{}, "show", "s", "--full", "--format", format, folder)
	}
	for _, format := range []string{"table", "markdown", "html"} {
		if out := show(format); strings.ContainsAny(out, "\x1b\a\r\u009b") {
			t.Errorf("%s holds a control character: %q", format, out)
		}
	}
	if page := show("html"); strings.Contains(page, "<script>console") || strings.Contains(page, "<img") {
		t.Errorf("the page holds markup: %s", page)
	}
	for line := range strings.Lines(show("markdown")) {
		if !strings.HasPrefix(line, "    ") && (strings.ContainsRune(line, '<') || strings.Contains(line, "```") || strings.Contains(line, "| a |")) {
			t.Errorf("Markdown holds markup: %s", line)
		}
	}
	records, err := csv.NewReader(strings.NewReader(show("csv"))).ReadAll()
	if err != nil || len(records) != 5 || slices.ContainsFunc(slices.Concat(records...), func(field string) bool { return strings.HasPrefix(field, "=") }) {
		t.Errorf("CSV: %v in %q", err, records)
	}
}

func TestPageOfALongSessionIsBounded(t *testing.T) {
	exchanges := make([]exchange, 700)
	for i := range exchanges {
		exchanges[i] = exchange{session: "s", project: "p", time: "2026-12-01T10:00:00Z", prompt: "Prompt " + strconv.Itoa(i) + ".", cents: i + 1}
	}
	page := succeed(t, Env{}, "show", "s", "--format", "html", writeExchanges(t, exchanges...))
	if !strings.Contains(page, "500 of 700 turns") || strings.Contains(page, "Prompt 199.") || !strings.Contains(page, "Prompt 200.") {
		t.Error("the page does not list just the top 500 turns")
	}
}

func TestMarkdownHasNoHeadingForAChartThatItCannotDraw(t *testing.T) {
	for format, want := range map[string]bool{"table": true, "markdown": false} {
		if got := succeed(t, Env{}, "show", "last", "--demo", "--format", format); strings.Contains(got, "Context size") != want {
			t.Errorf("as %s:\n%s", format, got)
		}
	}
}
