package explore

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/goccy/go-json"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
)

// patience only ends a test that would otherwise hang.
const patience = 2 * time.Minute

// A user presses keys and reads the screen. It runs the model's commands as Bubble Tea would.
type user struct {
	testing.TB
	*model
	messages chan tea.Msg
}

// explore opens the first screen of a query, in a terminal of 80 by 24.
func explore(tb testing.TB, env console.Env, q query.Query) *user {
	tb.Helper()
	if env.StdoutIsTerminal = true; env.Home == "" {
		env.Home = tb.TempDir()
	}
	if env.Now == nil {
		env.Now = func() time.Time { return time.Date(2026, time.December, 31, 12, 0, 0, 0, time.UTC) }
	}
	q = firstQuery(q)
	src, err := openSource(tb.Context(), console.New(env), q)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := src.close(); err != nil {
			tb.Error(err)
		}
	})
	u := &user{tb, newModel(src, q), make(chan tea.Msg, 100)}
	u.start(u.Init())
	u.waitFor("the first screen", func() bool { return u.page().screen != nil })
	return u
}

func explorePath(t *testing.T, path string) *user {
	t.Helper()
	return explore(t, console.Env{}, query.Query{Source: query.Source{Paths: []string{path}}})
}

func (u *user) start(command tea.Cmd) {
	if command != nil {
		go func() { u.messages <- command() }()
	}
}

func (u *user) send(message tea.Msg) {
	if batch, isBatch := message.(tea.BatchMsg); isBatch {
		for _, command := range batch {
			u.start(command)
		}
		return
	}
	_, command := u.Update(message)
	u.start(command)
}

func (u *user) waitFor(what string, done func() bool) {
	u.Helper()
	for !done() {
		select {
		case message := <-u.messages:
			u.send(message)
		case <-time.After(patience):
			u.Fatalf("waited in vain for %s on\n%s", what, u.text())
		}
	}
}

func (u *user) waitForScreen() {
	u.Helper()
	u.waitFor("an answer", func() bool { return u.place() != "working…" })
}

// hit presses a key that has a name, or else types the letters, and waits for nothing.
func (u *user) hit(key string) {
	named := map[string]rune{"Enter": tea.KeyEnter, "Esc": tea.KeyEscape, "Down": tea.KeyDown, "Home": tea.KeyHome, "End": tea.KeyEnd}
	if code, isNamed := named[key]; isNamed {
		u.send(tea.KeyPressMsg{Code: code})
		return
	}
	for _, letter := range key {
		u.send(tea.KeyPressMsg{Code: letter, Text: string(letter)})
	}
}

// keys hits each key, and waits for the screen that it leads to.
func (u *user) keys(keys ...string) *user {
	u.Helper()
	for _, key := range keys {
		u.hit(key)
		u.waitForScreen()
	}
	return u
}

func (u *user) text() string { return ansi.Strip(u.View().Content) }

func (u *user) sees(texts ...string) {
	u.Helper()
	for _, text := range texts {
		if !strings.Contains(u.text(), text) {
			u.Fatalf("%q is not on\n%s", text, u.text())
		}
	}
}

// isOn checks that the line with the cursor holds some texts.
func (u *user) isOn(texts ...string) {
	u.Helper()
	_, rest, _ := strings.Cut(u.text(), "\n"+atCursor)
	line, _, _ := strings.Cut(rest, "\n")
	for _, text := range texts {
		if !strings.Contains(line, text) {
			u.Fatalf("the cursor is not on %q in\n%s", text, u.text())
		}
	}
}

// A session is a transcript that grows as Claude Code would write it. Its model costs $5 for a
// million tokens of input, and $25 for a million of output.
type session struct {
	t                   *testing.T
	folder, id, project string
	lines               int
}

func (s *session) write(at, kind, message string) {
	s.t.Helper()
	parent := "null"
	if s.lines++; s.lines > 1 {
		parent = fmt.Sprintf(`"%s-%d"`, s.id, s.lines-1)
	}
	file, err := os.OpenFile(filepath.Join(s.folder, s.id+".jsonl"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		s.t.Fatal(err)
	}
	defer file.Close()
	if _, err := fmt.Fprintf(file, `{"type":%q,"uuid":"%s-%d","parentUuid":%s,"sessionId":%[2]q,"timestamp":"2026-%[5]s:00Z","cwd":%s,`+
		`"version":"2.1.71","message":{"role":%[1]q,%[7]s}}`+"\n", kind, s.id, s.lines, parent, at, quoted("/work/"+s.project), message); err != nil {
		s.t.Fatal(err)
	}
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // Every string can be encoded.
	return string(encoded)
}

func (s *session) ask(at, prompt string) { s.write(at, "user", `"content":`+quoted(prompt)) }

func (s *session) call(at, content, stop string, input, output int) {
	s.write(at, "assistant", fmt.Sprintf(`"id":"msg_%s_%d","model":"claude-opus-4-6","content":[%s],"stop_reason":%q,`+
		`"usage":{"input_tokens":%d,"output_tokens":%d}`, s.id, s.lines, content, stop, input, output))
}

func (s *session) reply(at string, input, output int) {
	s.call(at, `{"type":"text","text":"Done"}`, "end_turn", input, output)
}

// run has a call of 100 tokens of output run a command, which prints a result.
func (s *session) run(at string, input int, command, result string) {
	id := fmt.Sprintf("toolu_%s_%d", s.id, s.lines)
	s.call(at, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%s}}`, id, quoted(command)), "tool_use", input, 100)
	s.write(at, "user", fmt.Sprintf(`"content":[{"type":"tool_result","tool_use_id":%q,"content":%s}]`, id, quoted(result)))
}

// projectFolder is where Claude Code keeps a project's sessions, within a home.
const projectFolder = "/.claude/projects/p"

// writeShop returns a session in a folder of three days. The second is the most expensive, and its two
// calls both send a log of 100,000 tokens that was read on the first.
func writeShop(t *testing.T) *session {
	t.Helper()
	shop := &session{t: t, folder: t.TempDir() + projectFolder, id: "aaaaaaaa", project: "shop"}
	if err := os.MkdirAll(shop.folder, 0o700); err != nil {
		t.Fatal(err)
	}
	shop.ask("12-01T23:50", "Read the log")
	shop.run("12-01T23:51", 1000, "cat big.log", "first line of the log\n"+strings.Repeat("and one more line\n", 20_000)+"last line of the log")
	shop.reply("12-01T23:52", 101_100, 100)
	shop.ask("12-02T00:10", "Mend the cart")
	shop.run("12-02T00:11", 101_300, "ls", "cart.go")
	shop.reply("12-02T00:12", 101_410, 100)
	site := &session{t: t, folder: shop.folder, id: "bbbbbbbb", project: "site"}
	site.ask("12-03T10:00", "Write the footer")
	site.reply("12-03T10:01", 1000, 3800)
	return shop
}
