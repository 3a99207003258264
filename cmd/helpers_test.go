package cmd

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"
)

const casesFolder = "../testdata/cases"

// The exit codes, as the manual promises them.
const (
	exitDone = iota
	exitFailed
	exitUsage
	exitNotMet
	exitUndecided
)

type outcome struct {
	stdout, stderr string
	code           int
}

// afterTheCases is a clock that stands still, later than every recorded case and the demo.
func afterTheCases() time.Time { return time.Date(2026, time.December, 31, 12, 0, 0, 0, time.UTC) }

// isolated gives env an empty home and a clock that stands still, unless it has its own, so that no
// test depends on the machine or on the day on which it runs.
func isolated(t *testing.T, env Env) Env {
	if env.Home == "" {
		env.Home = t.TempDir()
	}
	if env.Now == nil {
		env.Now = afterTheCases
	}
	return env
}

// runConvo runs a command in this process.
func runConvo(t *testing.T, env Env, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	env.Stdout, env.Stderr = &stdout, &stderr
	code := Run(t.Context(), args, isolated(t, env))
	return outcome{stdout.String(), stderr.String(), code}
}

// succeed returns what a command that must succeed printed.
func succeed(t *testing.T, env Env, args ...string) string {
	t.Helper()
	got := runConvo(t, env, args...)
	if got.code != exitDone {
		t.Fatalf("convo %s exited %d: %s", strings.Join(args, " "), got.code, got.stderr)
	}
	return got.stdout
}

// decodeAnswer runs a command with --json and decodes what it printed.
func decodeAnswer[T any](t *testing.T, env Env, args ...string) (answer T) {
	t.Helper()
	out := succeed(t, env, append(args[:len(args):len(args)], "--json")...)
	if err := json.Unmarshal([]byte(out), &answer); err != nil {
		t.Fatalf("convo %s: %v in %s", strings.Join(args, " "), err, out)
	}
	return answer
}

// variables returns a Getenv that knows only the given NAME=VALUE pairs.
func variables(pairs ...string) func(string) string {
	return func(name string) string {
		for _, pair := range pairs {
			if value, found := strings.CutPrefix(pair, name+"="); found {
				return value
			}
		}
		return ""
	}
}

// An exchange is one prompt, and the one call that answered it with so many cents' worth of output.
type exchange struct {
	session, project, branch, model, time, prompt string
	cents                                         int
}

// writeExchanges returns a folder that holds the exchanges as Claude Code would have written them.
func writeExchanges(t *testing.T, exchanges ...exchange) string {
	t.Helper()
	quoted := func(text string) []byte {
		encoded, err := json.Marshal(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	folder, files, parents := t.TempDir(), map[string][]byte{}, map[string]string{}
	for i, e := range exchanges {
		const tokensPerCent = 400 // at claude-opus-4-6's $25 a million; five tokens of input cost as much as one
		common := fmt.Sprintf(`"sessionId":%q,"timestamp":%q,"cwd":%s,"gitBranch":%s,"version":"2.1.71"`,
			e.session, e.time, quoted("/work/"+e.project), quoted(e.branch))
		files[e.session] = fmt.Appendf(files[e.session],
			`{"type":"user","uuid":"u%[1]d","parentUuid":%[2]s,%[3]s,"message":{"role":"user","content":%[4]s}}
{"type":"assistant","uuid":"a%[1]d","parentUuid":"u%[1]d",%[3]s,"requestId":"req_%[1]d","message":{"id":"msg_%[1]d","role":"assistant",`+
				`"model":%[5]s,"content":[{"type":"text","text":"Done"}],"stop_reason":"end_turn","usage":{"input_tokens":5,"output_tokens":%[6]d}}}
`, i, cmp.Or(parents[e.session], "null"), common, quoted(e.prompt), quoted(cmp.Or(e.model, "claude-opus-4-6")), max(0, e.cents*tokensPerCent-1))
		parents[e.session] = fmt.Sprintf(`"a%d"`, i)
	}
	for session, lines := range files {
		if err := os.WriteFile(filepath.Join(folder, session+".jsonl"), lines, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// writeBill returns a folder that cost $15. The costs are powers of two, so a sum says which calls are in it.
func writeBill(t *testing.T) string {
	t.Helper()
	return writeExchanges(t,
		exchange{session: "aaaaaaaa-1111", project: "shop", branch: "main", time: "2026-11-30T23:30:00Z", prompt: "First", cents: 100},
		exchange{session: "aaaaaaaa-1111", project: "shop", branch: "fix/cart", time: "2026-12-01T10:00:00Z", prompt: "Second", cents: 400},
		exchange{session: "aaaaaaaa-2222", project: "site", branch: "main", time: "2026-12-02T10:00:00Z", prompt: "Third", cents: 800},
		exchange{session: "bbbbbbbb-3333", project: "shop", branch: "main", time: "2026-12-07T23:59:59.999Z", prompt: "Fourth", cents: 200},
	)
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// saveAs writes text to a file in a folder of its own.
func saveAs(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
