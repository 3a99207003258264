package cmd

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/live"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// windDown is how long a watch has to end by itself after a signal.
const windDown = 2 * time.Second

func (a *app) watchCommand() *cobra.Command {
	var budget live.Budget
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
		RunE: func(c *cobra.Command, paths []string) error {
			if c.Flags().Changed("max-cost") {
				return a.watch(c.Context(), paths, &budget)
			}
			return a.watch(c.Context(), paths, nil)
		},
	}
	a.commonFlags(c, report.Terminal, report.NDJSON)
	c.Flags().Var(&checkedValue{set: func(text string) error {
		amount, err := gate.ParseDollars(text)
		if err == nil {
			budget.Limit = transcript.Money(gate.Round(amount))
		}
		return err
	}}, "max-cost", "exit 3 once spend since the start passes `DOLLARS`, and 4 if that cannot be known")
	c.Flags().BoolVar(&budget.AllowIncomplete, "allow-incomplete", false, "judge --max-cost on what is known when usage is missing or unpriced")
	return c
}

func (a *app) watch(ctx context.Context, paths []string, budget *live.Budget) error {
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
	// A reader that has stalled could keep the watch from ending, so signals get their usual effect
	// back. That waits a little, since one Ctrl-C often arrives as two signals.
	context.AfterFunc(ctx, func() { time.AfterFunc(windDown, stop) })
	a.announceAbsent(paths, s)
	progress := a.startProgress()
	endProgress := sync.OnceFunc(progress.stop)
	defer endProgress()
	w := live.Watch{Parse: s.parse, Analyze: s.analyze, Filter: filter, Budget: budget, Console: live.Console{
		Out: a.Stdout, Style: a.style(), FullScreen: a.StdoutIsTerminal && a.flags.format == report.Terminal,
		Size: a.Size, Now: a.now, Loaded: endProgress, Warn: a.warn, Strict: a.checkStrict,
	}}
	w.Parse.Progress = progress.report
	if a.flags.demo {
		w.SampleNotice = demoNotice
		a.remark(demoNotice)
	}
	// Each update leaves its family's earlier ledger behind as garbage.
	a.pacer.KeepSmall()
	switch err := w.Run(ctx); {
	case errors.As(err, new(*live.OverBudgetError)):
		return &exitError{exitNotMet, err}
	case errors.As(err, new(*live.UndecidedError)):
		return &exitError{exitUndecided, err}
	default:
		return err
	}
}

// announceAbsent names the paths, or else the roots of config.toml, that a watch must wait for.
func (a *app) announceAbsent(paths []string, s *source) {
	if len(paths) == 0 && !a.flags.demo {
		paths = s.config.MissingRoots()
	}
	for _, path := range paths {
		if _, err := os.Stat(path); path != "-" && errors.Is(err, fs.ErrNotExist) {
			a.remark("waiting for %s, which does not exist yet", report.Text(path))
		}
	}
}
