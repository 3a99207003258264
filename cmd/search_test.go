package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type hit struct {
	Session, Subagent, Source, Snippet, Command, Prompt string
	Turn                                                int
	FoundIn                                             string  `json:"found_in"`
	Cost                                                float64 `json:"cost_usd"`
}

type searched struct {
	Rows   []hit
	Search struct {
		Turns, Matches int
		Excerpted      int     `json:"excerpt_turns"`
		Cost           float64 `json:"cost_usd"`
	}
}

// homeToSearch returns a user with four prompts, whose costs tell which of them a search found.
func homeToSearch(t *testing.T) (env Env, folder string) {
	t.Helper()
	env = Env{Home: t.TempDir(), OS: "linux"}
	folder = filepath.Join(env.Home, ".claude", "projects", "p")
	written := writeExchanges(t,
		exchange{session: "a", project: "shop", time: "2026-12-01T10:00:00Z", prompt: "Refactor the ÜBERSICHT", cents: 100},
		exchange{session: "a", project: "shop", time: "2026-12-01T11:00:00Z", prompt: "Begin " + strings.Repeat("and so on ", 900) + "then refactor it", cents: 200},
		exchange{session: "b", project: "site", time: "2026-12-02T10:00:00Z", prompt: "Say \"hi\" in C:\\tmp <b>\x1b[2J --force", cents: 400},
		exchange{session: "b", project: "site", time: "2026-12-03T10:00:00Z", prompt: "Deploy with " + madeUpKey + " today", cents: 800},
	)
	if err := os.CopyFS(folder, os.DirFS(written)); err != nil {
		t.Fatal(err)
	}
	return env, folder
}

func TestSearchFindsWholeTexts(t *testing.T) {
	t.Parallel()
	env, folder := homeToSearch(t)
	for _, c := range []struct {
		args    []string
		dollars float64
	}{
		{[]string{"REFACTOR"}, 3}, {[]string{"übersicht"}, 1}, {[]string{`"hi" in c:\tmp <b>`}, 4}, {[]string{"re.actor"}, 0},
		{[]string{"--regex", "^re.actor|today$"}, 9}, {[]string{"done"}, 0}, {[]string{"done", "--in", "replies"}, 15},
		{[]string{"refactor", "--in", "tools"}, 3}, {[]string{"e", "--project", "site"}, 12}, {[]string{"refactor", "--session", "a", "--turn", "2"}, 2},
		{[]string{madeUpKey}, 0}, {[]string{"--regex", "with " + madeUpKey[:4]}, 0}, {[]string{"with *** today"}, 8},
	} {
		for _, source := range [][]string{nil, {"--no-history"}, {folder}} {
			got, sum := decodeAnswer[searched](t, env, slices.Concat([]string{"search"}, c.args, source)...), 0.0
			for _, row := range got.Rows {
				if sum += row.Cost; row.Source != "transcript" || row.Snippet == "" || strings.Contains(row.Snippet, madeUpKey[:7]) {
					t.Errorf("%v %v: %+v", c.args, source, row)
				}
			}
			if sum != c.dollars || got.Search.Cost != c.dollars || got.Search.Matches != len(got.Rows) || got.Search.Excerpted != 0 {
				t.Errorf("%v %v: got %+v, want turns for $%v", c.args, source, got, c.dollars)
			}
		}
	}
	piped := Env{Stdin: strings.NewReader(readText(t, filepath.Join(folder, "a.jsonl")))}
	if got := decodeAnswer[searched](t, piped, "search", "then refactor", "-"); got.Search.Cost != 2 {
		t.Errorf("from standard input: %+v", got)
	}
}

func TestAHitsCommandOpensItsTurn(t *testing.T) {
	t.Parallel()
	env, _ := homeToSearch(t)
	found := decodeAnswer[searched](t, env, "search", "then refactor").Rows[0]
	opened := decodeAnswer[shown](t, env, strings.Fields(found.Command)[1:]...)
	if len(opened.Turns) != 1 || opened.Turns[0].Turn != 2 || opened.Session.ID != "a" {
		t.Errorf("%s opens %+v", found.Command, opened)
	}
	if out := succeed(t, env, "search", "then refactor"); !strings.Contains(out, found.Command) || !strings.Contains(out, found.Snippet) || !strings.Contains(out, "$2.00") {
		t.Errorf("the table lacks the command, the snippet or the cost:\n%s", out)
	}
}

func TestSearchKeepsTextInert(t *testing.T) {
	t.Parallel()
	env, _ := homeToSearch(t)
	for format, harmful := range map[string]string{"table": "\x1b", "markdown": " <b>", "csv": "\x1b"} {
		if out := succeed(t, env, "search", "--format", format, "--", "--force"); strings.Contains(out, harmful) || !strings.Contains(out, "force") {
			t.Errorf("as %s:\n%s", format, out)
		}
	}
}

func TestSearchSaysWhereOnlyExcerptsAreLeft(t *testing.T) {
	t.Parallel()
	env, folder := homeToSearch(t)
	exported := exportTo(t, env, "--with-text")
	if err := os.Remove(filepath.Join(folder, "a.jsonl")); err != nil {
		t.Fatal(err)
	}
	for excerpted, args := range map[int][]string{2: {"search", "refactor"}, 4: {"search", "refactor", exported}} {
		got := decodeAnswer[searched](t, env, args...)
		if len(got.Rows) != 1 || got.Rows[0].Cost != 1 || got.Rows[0].Source != "excerpt" || got.Search.Excerpted != excerpted {
			t.Errorf("%v: got %+v", args, got)
		}
		if out := succeed(t, env, args...); !strings.Contains(out, fmt.Sprintf("In %d of 4 turns only excerpts", excerpted)) {
			t.Errorf("%v does not say so:\n%s", args, out)
		}
	}
}

func TestSearchWithoutTextFindsTheSameTurns(t *testing.T) {
	t.Parallel()
	env, folder := homeToSearch(t)
	for _, source := range []string{"--no-history=false", folder, exportTo(t, env, "--with-text")} {
		got := decodeAnswer[searched](t, env, "search", "übersicht", "--no-text", source).Rows
		if len(got) != 1 || got[0].Cost != 1 || got[0].Snippet+got[0].Prompt != "" {
			t.Errorf("%s: got %+v", source, got)
		}
	}
}

func TestSearchRefusesWrongUsage(t *testing.T) {
	t.Parallel()
	for says, args := range map[string][]string{
		"is empty": {" "}, "missing closing ) in `a(b`": {"a(b", "--regex"}, "prompts, replies or tools": {"a", "--in", "files"}, "UTF-8": {"\xff"},
	} {
		// The path does not exist, which would be another error once reading began.
		if got := runConvo(t, Env{}, slices.Concat([]string{"search"}, args, []string{"absent"})...); got.code != exitUsage || !strings.Contains(got.stderr, says) {
			t.Errorf("%q: got %+v, want it to say %s", args, got, says)
		}
	}
}

// Whatever show tells of a turn must lead back to that turn, for every agent, and with forks and subagents.
func TestSearchFindsWhatShowTells(t *testing.T) {
	t.Parallel()
	inEveryCase(t, func(t *testing.T, c *recordedCase) {
		for _, session := range decodeAnswer[struct{ Rows []shownSession }](t, c.env, c.args("sessions")...).Rows {
			c.checkFound(t, session.ID, session.ID)
		}
		type subagent struct{ ID, Session string }
		for _, row := range decodeAnswer[struct{ Rows []subagent }](t, c.env, c.args("subagents")...).Rows {
			c.checkFound(t, row.ID, row.Session)
		}
	})
}

// checkFound searches for the last text of each kind in a conversation.
func (c *recordedCase) checkFound(t *testing.T, conversation, session string) {
	if conversation == "" {
		return
	}
	last := map[string]shownRow{}
	for _, step := range decodeAnswer[shown](t, c.env, c.args("show --full "+conversation)...).Thread {
		if strings.TrimSpace(step.Text) != "" {
			last[step.Kind] = step
		}
	}
	places := map[string]string{"prompt": "prompts", "text": "replies", "tool_call": "tools", "tool_result": "tools"}
	for _, kind := range c.rota.share("prompt", "text", "tool_call", "tool_result") {
		step, told := last[kind]
		if !told {
			continue
		}
		pattern := "(?:" + regexp.QuoteMeta(step.Text) + ")"
		rows := decodeAnswer[searched](t, c.env, slices.Concat([]string{"search", pattern}, c.args("--regex --in "+places[kind]))...).Rows
		if !slices.ContainsFunc(rows, func(h hit) bool { return h.Session == session && h.Turn == step.Turn }) {
			t.Errorf("%s %.80q of %s, turn %d, is found in %+v", kind, step.Text, conversation, step.Turn, rows)
		}
	}
}

// With a history the sources are read a second time, and without one they are searched as they load.
func TestSearchIsTheSameWithAndWithoutTheHistory(t *testing.T) {
	t.Parallel()
	env := Env{OS: "linux", Home: homeOfCases(t,
		"claude-subagents", "codex-resume-fork-revert", "opencode-upgraded", "pi-fork", "openswarm-with-claude", "gestura-activity")}
	for _, text := range []string{"e", "1", "/"} {
		args := []string{"search", text, "--in", "replies,tools", "--json"}
		if with := succeed(t, env, args...); with != succeed(t, env, append(args, "--no-history")...) || !strings.Contains(with, "snippet") {
			t.Errorf("the search for %q differs, or finds nothing:\n%s", text, with)
		}
	}
}

func TestACopiedPromptIsFoundOnce(t *testing.T) {
	t.Parallel()
	env := Env{OS: "linux", Home: homeOfCases(t, "claude-resume-fork", "codex-resume-fork-revert", "pi-fork")}
	turns := decodeAnswer[searched](t, env, "turns").Rows
	for _, turn := range turns {
		if turn.Prompt == "" {
			continue
		}
		holding := slices.DeleteFunc(slices.Clone(turns), func(other hit) bool {
			return !strings.Contains(strings.ToLower(other.Prompt), strings.ToLower(turn.Prompt))
		})
		if got := decodeAnswer[searched](t, env, "search", turn.Prompt); len(got.Rows) != len(holding) {
			t.Errorf("%q is the prompt of %d turns, and is found in %+v", turn.Prompt, len(holding), got.Rows)
		}
	}
}
