package live

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/report"
)

// tickEvery is how often a watch looks at the terminal's size, the clock and its reader.
const tickEvery = 250 * time.Millisecond

// A Watch follows spend as it happens.
type Watch struct {
	Parse   parse.Options
	Analyze analyze.Options
	Filter  analyze.Filter
	// Budget is nil for a watch without a limit.
	Budget *Budget
	// SampleNotice is set for sample data, which is read once and shown as of its last call.
	SampleNotice string
	Console      Console
}

// A Console is where a watch shows what it sees.
type Console struct {
	Out   io.Writer
	Style report.Options
	// FullScreen asks for a dashboard in place of a line for each event. Size is then its room.
	FullScreen bool
	Size       func() (columns, rows int)
	Now        func() time.Time
	// Loaded is called once the sources have first been read, before anything is written.
	Loaded func()
	// Warn prints warnings. Strict returns an error if they must end the watch.
	Warn   func([]analyze.Warning)
	Strict func([]analyze.Warning) error
}

// Run goes on until ctx or the input ends, or the reader of the output has gone. A budget ends it
// with an [OverBudgetError] or an [UndecidedError].
func (w *Watch) Run(ctx context.Context) error {
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	results, outcome := make(chan *parse.Result), make(chan error, 1)
	go func() {
		defer close(results)
		outcome <- w.read(reading, results)
	}()
	d := &display{Watch: w}
	drained, err := d.serve(results)
	inputEnded := drained && ctx.Err() == nil && w.SampleNotice == ""
	cancel()
	for range results {
		continue // The reader must be done with the history before that is closed.
	}
	if err = cmp.Or(err, <-outcome); err == nil {
		err = d.conclude(inputEnded)
	}
	return cmp.Or(err, d.finish())
}

// read sends everything that the sources hold, and then each change, until ctx or the input ends.
func (w *Watch) read(ctx context.Context, results chan<- *parse.Result) error {
	if w.SampleNotice == "" {
		return parse.Watch(ctx, w.Parse, func(changed *parse.Result) error {
			results <- changed
			return nil
		})
	}
	loaded, err := parse.Load(context.WithoutCancel(ctx), w.Parse)
	if err != nil {
		return err
	}
	// The sample never changes, so there is nothing to wait for but the person who looks at it.
	if results <- loaded; w.Console.FullScreen {
		<-ctx.Done()
	}
	return nil
}

// serve takes results until there is a reason to stop, and reports whether that was their end.
func (d *display) serve(results <-chan *parse.Result) (drained bool, err error) {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for err == nil {
		select {
		case result, open := <-results:
			if !open {
				return true, nil
			}
			err = d.take(result)
		case <-ticker.C:
			if hungUp(d.Console.Out) {
				return false, nil
			}
			err = d.redraw(false)
		}
	}
	return false, err
}
