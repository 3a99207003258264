package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// How long a status line waits for its input, and for the transcripts, before it does without.
const (
	inputPatience = time.Second
	loadPatience  = 3 * time.Second
)

var errSlowLoad = errors.New("the history is busy or not yet built; run convo doctor")

// PrintStatus reads a client's input and prints its status line. It cannot fail, since a client
// shows nothing at all of a command that does. What goes wrong is told in the line.
func PrintStatus(ctx context.Context, con *console.Console, q query.Query) {
	line := newStatusLine(ctx, con)
	line.Problem = line.fill(ctx, con, q)
	fmt.Fprintln(con.Stdout, line)
}

// PrintStatusProblem prints a status line that has no figures from the transcripts, and says why.
func PrintStatusProblem(ctx context.Context, con *console.Console, problem error) {
	line := newStatusLine(ctx, con)
	line.Problem = problem
	fmt.Fprintln(con.Stdout, line)
}

func newStatusLine(ctx context.Context, con *console.Console) *statusLine {
	return &statusLine{Input: statusInput(ctx, con.Stdin), Now: transcript.Time(con.Now().UnixMilli())}
}

// statusInput reads nothing from a terminal, and gives up on a pipe that stays silent.
func statusInput(ctx context.Context, stdin io.Reader) clientInput {
	if file, ok := stdin.(fs.File); ok {
		if info, err := file.Stat(); err != nil || info.Mode()&fs.ModeCharDevice != 0 {
			return clientInput{}
		}
	}
	input, _ := within(ctx, inputPatience, func(context.Context) (clientInput, error) { return readInput(stdin), nil })
	return input
}

// fill works out the line's figures. If reading everything takes too long, it reads the
// session alone and leaves the day unknown.
func (s *statusLine) fill(ctx context.Context, con *console.Console, q query.Query) error {
	reader, err := con.Runner.Prepare(q)
	if err != nil {
		return err
	}
	load := func(options parse.Options) (*parse.Corpus, error) {
		return within(ctx, loadPatience, func(ctx context.Context) (*parse.Corpus, error) { return parse.Open(ctx, options) })
	}
	con.TuneHeap()
	own := sessionFiles(s.Input.TranscriptPath.Value)
	reader.Parse.Extra, reader.Parse.KeepWarnings = own, true
	loaded, problem := load(reader.Parse)
	if errors.Is(problem, context.DeadlineExceeded) {
		// The load may still be using the history, which is safe to leave open.
		con.Runner.Abandon()
		problem = errSlowLoad
	}
	if problem != nil && own != nil {
		loaded, _ = load(parse.Options{Paths: own})
	}
	if loaded == nil {
		return problem
	}
	l := reader.DataOf(loaded).Ledger
	s.Session = sessionOf(&s.Input, l)
	if problem == nil && !l.IsEmpty() {
		s.Today = new(analyze.Today(l, s.Now))
		s.Today.LowerBound = s.Today.LowerBound || s.Session == nil && s.Input.Cost.Value.Total > 0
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

// sessionOf finds the session by the id that the client gives or, failing that, by its transcript.
func sessionOf(input *clientInput, l *ledger.Ledger) *analyze.Standing {
	if standing := analyze.StandingOf(l, input.SessionID.Value); standing != nil {
		return standing
	}
	for _, t := range l.Read(func(s *transcript.Source) bool { return s.Path == input.TranscriptPath.Value }) {
		for _, thread := range slices.Backward(t.Threads) {
			if standing := analyze.StandingOf(l, thread.ID); standing != nil {
				return standing
			}
		}
	}
	return nil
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
