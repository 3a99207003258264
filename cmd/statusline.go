package cmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/live"
	"github.com/convo/convo/parse"
)

// How long a status line waits for its input, and for the transcripts, before it does without.
const (
	inputPatience = time.Second
	loadPatience  = 3 * time.Second
)

var errSlowLoad = errors.New("the history is busy or not yet built; run convo doctor")

func (a *app) statuslineCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "statusline [PATH...]",
		Short:   "One line for Claude Code's status line",
		GroupID: groupLive,
		Long: `Read Claude Code's status line input on stdin, and print the model, the cost of
the turn, the session and the day, the size of the context, and for how long the
prompt cache stays warm. It always prints one line and exits 0. What is unknown
is a dash. To use it, put this in ~/.claude/settings.json:

  "statusLine": {"type": "command", "command": "convo statusline", "refreshInterval": 30}`,
		Example: `  convo statusline < input.json`,
		RunE: func(c *cobra.Command, paths []string) error {
			line := &live.StatusLine{Input: a.statusInput(c.Context()), Now: a.moment()}
			line.Problem = a.fillStatus(c.Context(), line, paths)
			return a.printStatus(line)
		},
	}
	a.sourceFlags(c)
	c.Flags().Lookup("strict").Hidden = true
	// The line is all that the user sees of a run, so that is where a mistake is told.
	c.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return a.printStatus(&live.StatusLine{Input: a.statusInput(c.Context()), Now: a.moment(), Problem: err})
	})
	return c
}

// printStatus never fails: a client shows nothing at all of a command that does.
func (a *app) printStatus(line *live.StatusLine) error {
	fmt.Fprintln(a.Stdout, line)
	return nil
}

// statusInput reads nothing from a terminal, and gives up on a pipe that stays silent.
func (a *app) statusInput(ctx context.Context) live.Input {
	if file, ok := a.Stdin.(fs.File); ok {
		if info, err := file.Stat(); err != nil || info.Mode()&fs.ModeCharDevice != 0 {
			return live.Input{}
		}
	}
	input, _ := within(ctx, inputPatience, func(context.Context) (live.Input, error) { return live.ReadInput(a.Stdin), nil })
	return input
}

// fillStatus works out the line's figures. If reading everything takes too long, it reads the
// session alone and leaves the day unknown.
func (a *app) fillStatus(ctx context.Context, line *live.StatusLine, paths []string) error {
	s, err := a.source(paths)
	if err != nil {
		return err
	}
	load := func(options parse.Options) (*parse.Result, error) {
		return within(ctx, loadPatience, func(ctx context.Context) (*parse.Result, error) { return parse.Load(ctx, options) })
	}
	a.pacer.ExpectLoad()
	s.parse.Progress = func(_, total int64) { a.pacer.ExpectReading(total) }
	own := sessionFiles(line.Input.TranscriptPath.Value)
	s.parse.Extra, s.parse.KeepWarnings = own, true
	loaded, problem := load(s.parse)
	if errors.Is(problem, context.DeadlineExceeded) {
		// The load may still be using the history, which is safe to leave open.
		a.history, problem = nil, errSlowLoad
	}
	if problem != nil && own != nil {
		loaded, _ = load(parse.Options{Paths: own})
	}
	if loaded == nil {
		return problem
	}
	ledger := analyze.New(loaded.Transcripts, s.analyze)
	for _, id := range sessionIDs(&line.Input, loaded) {
		if line.Session == nil {
			line.Session = ledger.Standing(id)
		}
	}
	if problem == nil && len(ledger.IDs()) > 0 {
		line.Today = new(ledger.Today(line.Now))
		line.Today.LowerBound = line.Today.LowerBound || line.Session == nil && line.Input.Cost.Value.Total > 0
	}
	return problem
}

// sessionFiles returns a transcript and the folder of its subagents, as far as they exist.
func sessionFiles(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	subagents := filepath.Join(strings.TrimSuffix(path, filepath.Ext(path)), "subagents")
	if info, err := os.Stat(subagents); err != nil || !info.IsDir() {
		return []string{path}
	}
	return []string{path, subagents}
}

// sessionIDs lists what the session may be called: as the client says, or as its transcript does.
func sessionIDs(input *live.Input, loaded *parse.Result) []string {
	ids := []string{input.SessionID.Value}
	for _, t := range loaded.Transcripts {
		if t.Path == input.TranscriptPath.Value {
			for _, thread := range slices.Backward(t.Threads) {
				ids = append(ids, thread.ID)
			}
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}

// within returns what work does, or the context's error if that takes too long. Work that cannot
// be interrupted is left behind.
func within[T any](ctx context.Context, patience time.Duration, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}
