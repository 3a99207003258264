package live

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/current"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
)

// loadPatience is the longest that a client is kept waiting for one load.
const loadPatience = 3 * time.Second

var errSlowLoad = errors.New("the history is busy or not yet built; run convo doctor")

// A Caller is the session for which a client runs a command, as its input names it.
type Caller struct {
	SessionID      Lenient[string] `json:"session_id"`
	TranscriptPath Lenient[string] `json:"transcript_path"`
}

// A Glance is what could be read while a client waited.
type Glance struct {
	// Ledger is nil if nothing could be read, and Session if the caller's is not in it.
	Ledger  *ledger.Ledger
	Session *current.Standing
	// Problem says why the ledger holds no more than the caller's own files.
	Problem error
}

// Glance reads everything or, if that fails or takes longer than patience, the caller's files alone.
func (c Caller) Glance(ctx context.Context, con *console.Console, reader *query.Reader, patience time.Duration) Glance {
	load := func(options parse.Options, patience time.Duration) (*parse.Corpus, error) {
		return Within(ctx, patience, func(ctx context.Context) (*parse.Corpus, error) { return parse.Open(ctx, options) })
	}
	con.TuneHeap()
	own := sessionFiles(c.TranscriptPath.Value)
	reader.Parse.Extra, reader.Parse.KeepWarnings = own, true
	loaded, problem := load(reader.Parse, patience)
	if errors.Is(problem, context.DeadlineExceeded) {
		// The load may still be using the history, which is safe to leave open.
		con.Runner.Abandon()
		problem = errSlowLoad
	}
	if problem != nil && own != nil {
		loaded, _ = load(parse.Options{Paths: own}, loadPatience)
	}
	if loaded == nil {
		return Glance{Problem: problem}
	}
	l := reader.DataOf(loaded).Ledger
	return Glance{Ledger: l, Session: c.sessionIn(l), Problem: problem}
}

// LimitsFilter picks the usage limits that the caller's session counts against.
func (c Caller) LimitsFilter(l *ledger.Ledger, agent string) analyze.Filter {
	account := ""
	if l.Options.AccountOf != nil && c.TranscriptPath.Value != "" {
		account = l.Options.AccountOf(c.TranscriptPath.Value)
	}
	return analyze.Filter{Where: []analyze.Condition{{Dimension: "agent", Value: agent}, {Dimension: "account", Value: account}, {Dimension: "user"}}}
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

// sessionIn finds the session by the id that the client gives or, failing that, by its transcript.
func (c Caller) sessionIn(l *ledger.Ledger) *current.Standing {
	if standing := current.StandingOf(l, c.SessionID.Value); standing != nil {
		return standing
	}
	for _, t := range l.Read(func(s *transcript.Source) bool { return s.Path == c.TranscriptPath.Value }) {
		for _, thread := range slices.Backward(t.Threads) {
			if standing := current.StandingOf(l, thread.ID); standing != nil {
				return standing
			}
		}
	}
	return nil
}
