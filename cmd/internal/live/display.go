package live

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/feed"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/term"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// refreshEvery is how often, in milliseconds, an idle screen is worked out again for the clock's sake.
const refreshEvery = 10_000

// A display turns each change into what the user is shown. It has either an output or a screen.
type display struct {
	*watcher

	// The rest is set by the first result.
	feed   *feed.Feed
	guard  *guard
	output *steadyOutput
	screen *screen

	board dashboard
	size  screenSize
	// frozen, unless it is zero, stands in for the clock.
	frozen transcript.Time
	// held are the warnings that wait for the screen to close.
	held []analyze.Warning
}

func (d *display) clock() transcript.Time {
	return cmp.Or(d.frozen, transcript.Time(d.reader.Now().UnixMilli()))
}

// take returns an error if the watch must end. A passed budget comes before any other reason,
// since a script may be waiting for it.
func (d *display) take(result *parse.Result) error {
	if d.feed == nil {
		return d.begin(result)
	}
	news, err := d.feed.Update(result.Transcripts, d.clock())
	if err != nil {
		return exit.Usagef("%w", err)
	}
	err = d.tell(&news)
	if d.guard == nil {
		return err
	}
	verdict := d.guard.judgeUpdate(result.Transcripts, &news, d.feed.Spent())
	if d.announceExcess(verdict) || term.PipeClosed(err) {
		return cmp.Or(verdict, err)
	}
	return cmp.Or(err, verdict)
}

func (d *display) begin(result *parse.Result) error {
	d.endProgress()
	var news feed.News
	var err error
	if d.feed, news.Warnings, err = feed.Follow(result.Transcripts, d.reader.Analyze, d.filter); err != nil {
		return exit.Usagef("%w", err)
	}
	picked, err := d.feed.View()
	if err != nil {
		return err
	}
	totals := picked.Totals()
	if d.budget != nil {
		d.guard = &guard{Budget: *d.budget, currency: d.reader.Config.Currency, sources: map[string]*transcript.Transcript{}}
		d.board.Limit = &d.budget.Limit
	}
	if d.board.Discount = totals.Discount; d.query.Demo {
		d.frozen, d.board.Notice = totals.Last, view.DemoNotice
	}
	switch style := d.style(); {
	case d.fullScreen():
		d.screen = &screen{Out: d.con.Stdout, Style: style}
		return d.tell(&news)
	case style.Format == report.NDJSON:
		d.output = &steadyOutput{output: &events{Out: d.con.Stdout, Style: style, Publishable: d.query.Publishable}, now: time.Now}
	default:
		d.output = &steadyOutput{output: newEventLog(d.con.Stdout, style.Currency, d.reader.Now, d.feed.IDs), now: time.Now}
	}
	if err := d.output.Ready(&totals); err != nil {
		return err
	}
	return d.tell(&news)
}

func (d *display) tell(news *feed.News) (err error) {
	if d.screen != nil {
		d.hold(news.Warnings)
		err = d.redraw(true)
	} else {
		err = d.output.News(news)
		d.con.Warn(news.Warnings)
	}
	return cmp.Or(err, d.query.FailOn(news.Warnings))
}

// conclude judges the budget of a watch that has found no reason to fail.
func (d *display) conclude(inputEnded bool) error {
	if d.guard == nil {
		return nil
	}
	picked, err := d.feed.View()
	if err != nil {
		return err
	}
	verdict := d.guard.judgeEnd(picked, d.feed.Spent(), inputEnded)
	d.announceExcess(verdict)
	return verdict
}

// announceExcess writes the last event if the verdict is that the budget was passed, and reports whether it is.
func (d *display) announceExcess(verdict error) bool {
	over, passed := errors.AsType[*overBudgetError](verdict)
	if passed && d.output != nil {
		// If nobody is listening, the exit code still tells.
		_ = d.output.Budget(over)
	}
	return passed
}

// hold keeps the latest of each warning, and puts the last of them on the screen.
func (d *display) hold(warnings []analyze.Warning) {
	if len(warnings) == 0 {
		return
	}
	d.held = slices.DeleteFunc(d.held, func(old analyze.Warning) bool {
		return slices.ContainsFunc(warnings, func(x analyze.Warning) bool {
			return x.Path == old.Path && x.Kind == old.Kind && x.Message == old.Message
		})
	})
	d.held = append(d.held, warnings...)
	d.board.Notice = fmt.Sprintf("%s, listed on exit: %s", view.Counted(len(d.held), "warning"), warnings[len(warnings)-1].Message)
}

// tick does what time alone calls for.
func (d *display) tick() error {
	if d.output != nil {
		return d.output.releaseDue()
	}
	return d.redraw(false)
}

// redraw brings the screen, if there is one, up to date with the ledger, the clock and its size.
func (d *display) redraw(changed bool) error {
	if d.screen == nil {
		return nil
	}
	var size screenSize
	size.Columns, size.Rows = d.con.Size()
	now := d.clock()
	if changed = changed || now/refreshEvery != d.board.Now/refreshEvery; changed {
		status, err := d.feed.Status(now)
		if err != nil {
			return err
		}
		d.board.Status, d.board.Now, d.board.IDs, d.board.Spent = status, now, view.NewIDs(d.feed.IDs), d.feed.Spent()
		d.board.Windows, d.board.Zone = limits.Latest(d.feed.Ledger(), d.filter, now-limits.LongestWindow, now), d.reader.Zone()
	}
	if !changed && size == d.size {
		return nil
	}
	d.size = size
	return d.screen.draw(&d.board, size)
}

// finish writes what was held back, or restores the terminal and leaves on it what would otherwise
// go with the screen.
func (d *display) finish() error {
	if d.output != nil {
		return d.output.releaseAll()
	}
	if d.screen == nil {
		return nil
	}
	err := d.screen.Close()
	d.con.Warn(d.held)
	spent := report.Line(report.Money(d.feed.Spent()).In(report.Strong), report.Text(" spent while watching."))
	return cmp.Or(err, d.con.Write(report.Document{Body: []report.Block{spent}}, d.style()))
}
