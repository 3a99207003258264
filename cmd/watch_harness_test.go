package cmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/transcript"
)

// A watching is a run of convo watch beside a test.
type watching struct {
	*testing.T
	interrupt context.CancelFunc
	// wrote is nudged by each write, and done is closed once code and stderr are final.
	wrote, done chan struct{}
	code        int
	stderr      strings.Builder

	mu     sync.Mutex
	stdout strings.Builder
}

// startWatch returns once the watch has printed something, and so has read what was there.
func startWatch(t *testing.T, env Env, args ...string) *watching {
	t.Helper()
	signalled, interrupt := context.WithCancel(t.Context())
	w := &watching{T: t, interrupt: interrupt, wrote: make(chan struct{}, 1), done: make(chan struct{})}
	env = isolated(t, env)
	env.Stdout, env.Stderr = w, &w.stderr
	env.Interruptible = func(context.Context) (context.Context, context.CancelFunc) { return context.WithCancel(signalled) }
	go func() {
		defer close(w.done)
		w.code = Run(t.Context(), append([]string{"watch"}, args...), env)
	}()
	t.Cleanup(func() { <-w.done })
	w.await("output", func() bool { return w.printed() != "" })
	return w
}

func (w *watching) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case w.wrote <- struct{}{}:
	default:
	}
	return w.stdout.Write(p)
}

func (w *watching) printed() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stdout.String()
}

// await has a limit only so that a fault is reported with what was printed.
func (w *watching) await(what string, seen func() bool) {
	w.Helper()
	for limit := time.After(time.Minute); !seen(); {
		select {
		case <-w.wrote:
			continue
		case <-w.done:
		case <-limit:
		}
		if !seen() {
			w.Fatalf("no %s came in:\n%s", what, w.printed())
		}
	}
}

func (w *watching) awaitText(text string) {
	w.Helper()
	w.await(text, func() bool { return strings.Contains(w.printed(), text) })
}

// ends waits for the exit code. Only a watch that is to exit 0 is interrupted.
func (w *watching) ends(code int) {
	w.Helper()
	if code == exitDone {
		w.interrupt()
	}
	if <-w.done; w.code != code {
		w.Fatalf("watch exited %d, want %d: %s", w.code, code, w.stderr.String())
	}
}

type watchEvent struct {
	Event, ID string
	Calls     int
	Cost      transcript.Money `json:"cost_usd"`
	line      string
}

func (w *watching) events(kind string) (events []watchEvent) {
	w.Helper()
	for line := range strings.Lines(w.printed()) {
		event := watchEvent{line: line}
		if !strings.HasSuffix(line, "\n") {
			break
		}
		if err := json.Unmarshal([]byte(line), &event); err != nil || event.ID == "" {
			w.Fatalf("%q is no event with an id: %v", line, err)
		}
		if event.Event == kind {
			events = append(events, event)
		}
	}
	return events
}

func (w *watching) checkCalls(want string) {
	w.Helper()
	var got []string
	for _, call := range w.events("call") {
		got = append(got, call.ID+"=$"+call.Cost.String())
	}
	if strings.Join(got, " ") != want {
		w.Errorf("the calls are %v, want %s", got, want)
	}
}

// callLine is a record of a call that cost so many dollars, long ago.
func callLine(session, id string, dollars int) string {
	const tokensPerDollar = 40_000 // of output; five tokens of input cost as much as one
	return fmt.Sprintf(`{"type":"assistant","uuid":"%[2]s-%[3]d","sessionId":%[1]q,"timestamp":"2026-03-01T10:00:00Z","cwd":"/work/%[1]s",`+
		`"message":{"id":%[2]q,"role":"assistant","model":"claude-opus-4-6","content":[{"type":"text","text":"Done"}],`+
		`"stop_reason":"end_turn","usage":{"input_tokens":5,"output_tokens":%[3]d}}}`+"\n", session, id, dollars*tokensPerDollar-1)
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		t.Fatal(err)
	}
}
