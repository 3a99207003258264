package cmd

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/cmd/internal/testtool"
)

// A pane is a real terminal of 80 by 24, in a tmux server of its own. It runs one shell script, in
// which convo is this test's program.
type pane struct {
	t            *testing.T
	tmux, folder string
}

func startPane(t *testing.T, script string) *pane {
	t.Helper()
	folder, err := os.MkdirTemp("", "pane") //nolint:usetesting // The path of a socket must be shorter than that of t.TempDir.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(folder) })
	p := &pane{t, testtool.Find(t, "tmux"), folder}
	p.do("new-session", "-d", "-x", "80", "-y", "24", "-c", folder, "sh", "-c", script+"; echo finished; read line")
	t.Cleanup(func() { p.do("kill-server") })
	return p
}

func (p *pane) do(args ...string) string {
	p.t.Helper()
	command := exec.Command(p.tmux, append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(p.folder, "socket")}, args...)...)
	command.Env = []string{"HOME=" + p.folder, "PATH=" + os.Getenv("PATH"), "TZ=UTC", "LC_CTYPE=C.UTF-8"}
	out, err := command.CombinedOutput()
	if err != nil {
		p.t.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

// waitFor returns the screen once it holds a text, and no query is still at work for it.
func (p *pane) waitFor(text string) (screen string) {
	p.t.Helper()
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if screen = p.do("capture-pane", "-p"); strings.Contains(screen, text) && !strings.Contains(screen, "working…") {
			return screen
		}
	}
	p.t.Fatalf("%q never came on\n%s", text, screen)
	return ""
}

func (p *pane) press(key, awaited string) string {
	p.t.Helper()
	p.do("send-keys", key)
	return p.waitFor(awaited)
}

func TestExploreInATerminalShowsWhatItsCommandPrints(t *testing.T) {
	t.Parallel()
	type answer struct {
		Rows []struct {
			Day   string
			Carry float64 `json:"carry_usd"`
		}
	}
	day := decodeAnswer[answer](t, Env{}, "daily", "--demo", "--sort", "cost").Rows[0].Day
	carry := fmt.Sprintf("$%.2f", decodeAnswer[answer](t, Env{}, "results", "--demo", "--since", day, "--until", day).Rows[0].Carry)

	p := startPane(t, "convo explore --demo")
	p.waitFor("Calls")
	p.press("s", "Sort by")
	p.press("Enter", "> "+day)
	p.press("Enter", "Project")
	screen := p.press("t", "Carry")
	lines := strings.Split(strings.TrimSpace(screen), "\n")
	body, command := lines[1:len(lines)-3], strings.Fields(lines[len(lines)-2])
	printed := strings.Split(succeed(t, Env{Getenv: variables("COLUMNS=78")}, command[1:]...), "\n")
	for i, line := range body {
		if line[min(2, len(line)):] != printed[i] {
			t.Errorf("the screen has %q, and %s prints %q", line, command, printed[i])
		}
		if strings.HasPrefix(line, ">") && !strings.Contains(line, carry) {
			t.Errorf("the top result cost %s, but the screen has %q", carry, line)
		}
	}
	if text := p.press("Enter", "│ "); !strings.Contains(text, carry) {
		t.Errorf("the result's own screen lacks %s:\n%s", carry, text)
	}
	p.press("Escape", "convo results")
	p.press("q", "finished")
}

func TestExploreGivesTheTerminalBack(t *testing.T) {
	t.Parallel()
	for _, ending := range []string{"q", "C-c", "-INT", "-TERM", "-HUP", "-QUIT"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			p := startPane(t, `before=$(stty -g); sh -c 'echo $$ >pid; exec convo explore "$0"' `+writeBill(t)+
				`; echo "exit $?"; [ "$before" = "$(stty -g)" ] && echo "modes as before"`)
			if p.waitFor("$15.00"); ending[0] != '-' {
				p.do("send-keys", ending)
			} else if err := exec.Command("sh", "-c", "kill "+ending+" "+readText(t, filepath.Join(p.folder, "pid"))).Run(); err != nil {
				t.Fatal(err)
			}
			got := strings.TrimSpace(p.waitFor("finished")) + "\n" + p.do("display-message", "-p", "#{alternate_on} #{cursor_flag}")
			if want := "exit 0\nmodes as before\nfinished\n0 1\n"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

// A library for full screens may ask the terminal about itself as the program starts. In a hook or a
// status line, the answer would be typed into the agent's prompt.
func TestHookAndStatusLineSendNothingToTheTerminal(t *testing.T) {
	t.Parallel()
	p := startPane(t, `read line; for command in hook statusline; do echo '{}' | convo $command --no-color; done`)
	record := filepath.Join(p.folder, "record")
	p.do("pipe-pane", "cat >"+record)
	p.press("Enter", "finished")
	var sent []byte
	for end := time.Now().Add(time.Minute); !strings.Contains(string(sent), "finished") && time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		sent, _ = os.ReadFile(record) // It may not exist yet.
	}
	if !strings.Contains(string(sent), "finished") || strings.Contains(string(sent), "\x1b") || strings.Contains(string(sent), "not found") {
		t.Errorf("the terminal was sent %q", sent)
	}
}

func TestExploreSaysWhatToUseInstead(t *testing.T) {
	t.Parallel()
	if got := runConvo(t, Env{}, "explore", "--since", "7d"); got.code != exitFailed || got.stdout != "" || !strings.Contains(got.stderr, "convo results --since 7d") {
		t.Errorf("without a terminal: %+v", got)
	}
	for words, args := range map[string][]string{"save that to a file": {"-"}, "ambiguous": {writeBill(t), "--session", "aaaaaaaa"}} {
		if got := runConvo(t, Env{StdoutIsTerminal: true}, append([]string{"explore"}, args...)...); got.code != exitUsage || got.stdout != "" || !strings.Contains(got.stderr, words) {
			t.Errorf("explore %v: %+v", args, got)
		}
	}
}
