package cmd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/live"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// refreshEvery is how often, in milliseconds, an idle screen is worked out again for the clock's sake.
const refreshEvery = 10_000

// A watch turns each change into what the user is shown. It has either an output or a screen.
type watch struct {
	*app
	options analyze.Options
	filter  analyze.Filter
	limit   *transcript.Money

	// The rest is set by the first result.
	ledger *analyze.Ledger
	feed   *analyze.Feed
	output live.Output
	screen *live.Screen

	board live.Dashboard
	size  live.Size
	// frozen, unless it is zero, stands in for the clock.
	frozen transcript.Time
	// held are the warnings that wait for the screen to close.
	held []analyze.Warning
}

func (w *watch) hasScreen() bool { return w.StdoutIsTerminal && w.flags.format == report.Terminal }

func (w *watch) clock() transcript.Time { return cmp.Or(w.frozen, w.moment()) }

func (w *watch) take(result *parse.Result) error {
	if w.feed == nil {
		return w.begin(result)
	}
	news, err := w.feed.Update(result.Transcripts, w.clock())
	if err != nil {
		return &exitError{exitUsage, err}
	}
	return w.tell(&news)
}

func (w *watch) begin(result *parse.Result) error {
	w.ledger = analyze.New(result.Transcripts, w.options)
	picked, err := pick(w.ledger, w.filter)
	if err != nil {
		return err
	}
	totals := picked.Totals()
	var news analyze.News
	if w.feed, news.Warnings, err = w.ledger.Follow(w.filter); err != nil {
		return err
	}
	if w.flags.demo {
		w.frozen, w.board.Notice = totals.Last, demoNotice
		w.remark(demoNotice)
	}
	switch {
	case w.hasScreen():
		w.screen = &live.Screen{Out: w.Stdout, Style: w.style()}
		return w.tell(&news)
	case w.flags.format == report.NDJSON:
		w.output = &live.Events{Out: w.Stdout, Style: w.style()}
	default:
		w.output = live.NewLog(w.Stdout, w.now, w.ledger.IDs)
	}
	if err := w.output.Ready(&totals); err != nil {
		return err
	}
	return w.tell(&news)
}

// tell passes news on, and returns an error if the watch must end. A passed budget comes before
// any other reason, since a script may be waiting for it.
func (w *watch) tell(news *analyze.News) (err error) {
	if w.screen != nil {
		w.hold(news.Warnings)
		err = w.redraw(true)
	} else {
		err = w.output.News(news)
		w.warn(news.Warnings)
	}
	if spent := w.feed.Spent(); w.limit != nil && spent > *w.limit {
		if w.output != nil {
			// If nobody is listening, the exit code still tells.
			_ = w.output.Budget(spent, *w.limit)
		}
		return exitErrorf(exitNotMet, "%s", live.Overspent(spent, *w.limit))
	}
	return cmp.Or(err, w.checkStrict(news.Warnings))
}

// hold keeps the latest of each warning, and puts the last of them on the screen.
func (w *watch) hold(warnings []analyze.Warning) {
	if len(warnings) == 0 {
		return
	}
	w.held = slices.DeleteFunc(w.held, func(old analyze.Warning) bool {
		return slices.ContainsFunc(warnings, func(x analyze.Warning) bool {
			return x.Path == old.Path && x.Kind == old.Kind && x.Message == old.Message
		})
	})
	w.held = append(w.held, warnings...)
	w.board.Notice = fmt.Sprintf("%s, listed on exit: %s", view.Counted(len(w.held), "warning"), warnings[len(warnings)-1].Message)
}

// redraw brings the screen, if there is one, up to date with the ledger, the clock and its size.
func (w *watch) redraw(changed bool) error {
	if w.screen == nil {
		return nil
	}
	var size live.Size
	size.Columns, size.Rows = w.Size()
	now := w.clock()
	if changed = changed || now/refreshEvery != w.board.Now/refreshEvery; changed {
		status, err := w.feed.Status(now)
		if err != nil {
			return err
		}
		w.board.Status, w.board.Now, w.board.IDs = status, now, view.NewIDs(w.ledger.IDs)
		w.board.Spent, w.board.Limit = w.feed.Spent(), w.limit
	}
	if !changed && size == w.size {
		return nil
	}
	w.size = size
	return w.screen.Draw(&w.board, size)
}

// finish restores the terminal, and leaves on it what would otherwise go with the screen.
func (w *watch) finish() error {
	if w.screen == nil {
		return nil
	}
	err := w.screen.Close()
	w.warn(w.held)
	return cmp.Or(err, w.write(report.Document{Body: []report.Block{
		report.Line(report.Money(w.feed.Spent()).In(report.Strong), report.Text(" spent while watching.")),
	}}))
}
