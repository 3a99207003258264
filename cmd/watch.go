package cmd

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/live"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const (
	// tickEvery is how often a watch looks at the terminal's size, the clock and its reader.
	tickEvery = 250 * time.Millisecond
	// windDown is how long it has to end by itself after a signal.
	windDown = 2 * time.Second
)

func (a *app) watchCommand() *cobra.Command {
	var limit *transcript.Money
	c := &cobra.Command{
		Use:     "watch [PATH...]",
		Short:   "Follow spend as it happens",
		GroupID: groupLive,
		Long: `Follow transcripts as they are written, until Ctrl-C. A PATH need not exist yet.

A terminal shows today's cost, the pace, logged limits and each active session.
A pipe gets a line for each event. With --format ndjson each line has "event"
and, beside it, the row of the command that lists its kind; a line whose "id"
has come before replaces the earlier one.`,
		Example: `  convo watch
  convo watch --project shop --max-cost 20
  convo watch --format ndjson | jq 'select(.event == "call") | .cost_usd'`,
		RunE: func(c *cobra.Command, paths []string) error { return a.watch(c.Context(), paths, limit) },
	}
	a.commonFlags(c, report.Terminal, report.NDJSON)
	c.Flags().Var(&checkedValue{set: func(text string) error {
		amount, err := gate.ParseDollars(text)
		if err == nil {
			limit = new(transcript.Money(gate.Round(amount)))
		}
		return err
	}}, "max-cost", "exit 3 once spend since the start passes `DOLLARS`")
	return c
}

func (a *app) watch(ctx context.Context, paths []string, limit *transcript.Money) error {
	filter, err := a.filter()
	if err != nil {
		return err
	}
	s, err := a.source(paths)
	if err != nil {
		return err
	}
	ctx, stop := a.Interruptible(ctx)
	defer stop()
	// A reader that has stalled must not make the process deaf for good. Signals often come in pairs,
	// so only a later one may kill it.
	context.AfterFunc(ctx, func() { time.AfterFunc(windDown, stop) })
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, path := range paths {
		if _, err := os.Stat(path); path != "-" && errors.Is(err, fs.ErrNotExist) {
			a.remark("waiting for %s, which does not exist yet", report.Text(path))
		}
	}

	w := &watch{app: a, options: s.analyze, filter: filter, limit: limit}
	results, outcome := make(chan *parse.Result), make(chan error, 1)
	go func() {
		defer close(results)
		outcome <- a.follow(ctx, s, w.hasScreen(), results)
	}()
	err = w.serve(results)
	cancel()
	for range results {
		continue // The reader must be done with the history before that is closed.
	}
	return cmp.Or(err, <-outcome, w.finish())
}

// follow sends everything that a source holds, and then each change, until ctx or the input ends.
func (a *app) follow(ctx context.Context, s *source, onScreen bool, results chan<- *parse.Result) error {
	if a.flags.demo {
		// The sample never changes, so there is nothing to wait for but the person who looks at it.
		loaded, err := parse.Load(context.WithoutCancel(ctx), s.parse)
		if err != nil {
			return err
		}
		if results <- loaded; onScreen {
			<-ctx.Done()
		}
		return nil
	}
	progress := a.startProgress()
	endProgress := sync.OnceFunc(progress.stop)
	defer endProgress()
	options, first := s.parse, true
	options.Progress = progress.report
	return parse.Watch(ctx, options, func(changed *parse.Result) error {
		if first {
			first = false
			endProgress()
			// All that arrives on standard input is new, however soon it came.
			piped := func(t *transcript.Transcript) bool { return t.Path == "-" }
			results <- &parse.Result{Transcripts: slices.DeleteFunc(slices.Clone(changed.Transcripts), piped), Searched: changed.Searched}
			changed = &parse.Result{Transcripts: slices.DeleteFunc(slices.Clone(changed.Transcripts), func(t *transcript.Transcript) bool { return !piped(t) })}
		}
		results <- changed
		return nil
	})
}

// serve takes results until there are no more, or there is a reason to stop.
func (w *watch) serve(results <-chan *parse.Result) (err error) {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	// Each update leaves its family's earlier ledger behind as garbage.
	w.pacer.KeepSmall()
	for err == nil {
		select {
		case result, open := <-results:
			if !open {
				return nil
			}
			err = w.take(result)
		case <-ticker.C:
			if live.HungUp(w.Stdout) {
				return nil
			}
			err = w.redraw(false)
		}
	}
	return err
}
