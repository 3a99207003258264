package live

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/watch"
	"github.com/convo/convo/report"
)

const (
	// tickEvery is how often a watch looks at the terminal's size, the clock and its reader.
	tickEvery = 250 * time.Millisecond
	// windDown is how long a watch has to end by itself after a signal.
	windDown = 2 * time.Second
)

// A watcher follows the calls that a query picks.
type watcher struct {
	con    *console.Console
	query  query.Query
	reader *query.Reader
	filter analyze.Filter
	budget *Budget
	// endProgress erases the progress line of the first reading.
	endProgress func()
}

// Watch follows spend as it happens, until the user stops it, the input ends or the reader of the
// output has gone. A budget, unless it is nil, ends it with the exit codes of convo check.
func Watch(ctx context.Context, con *console.Console, q query.Query, budget *Budget) error {
	reader, err := con.Runner.Prepare(q)
	if err != nil {
		return err
	}
	filter, err := q.Resolve(reader.Now())
	if err != nil {
		return err
	}
	ctx, stop := con.Interruptible(ctx)
	defer stop()
	// A reader that has stalled could keep the watch from ending, so signals get their usual effect
	// back. That waits a little, since one Ctrl-C often arrives as two signals.
	context.AfterFunc(ctx, func() { time.AfterFunc(windDown, stop) })
	w := &watcher{con: con, query: q, reader: reader, filter: filter, budget: budget}
	w.announce()
	progress, finish := con.StartProgress()
	reader.Parse.Progress, w.endProgress = progress, sync.OnceFunc(finish)
	defer w.endProgress()
	// Each update leaves its family's earlier ledger behind as garbage.
	return withExitCode(w.run(ctx))
}

// announce says that the data is the sample, or names the paths or roots that do not exist yet.
func (w *watcher) announce() {
	if w.query.Demo {
		w.con.Remark(view.DemoNotice)
		return
	}
	paths := w.query.Paths
	if len(paths) == 0 {
		paths = w.reader.Config.Roots
	}
	for _, path := range paths {
		if _, err := os.Stat(path); path != "-" && errors.Is(err, fs.ErrNotExist) {
			w.con.Remark("waiting for %s, which does not exist yet", report.Text(path))
		}
	}
}

func (w *watcher) style() report.Options { return w.con.Colored(w.reader.Style(&w.query)) }

// fullScreen reports whether the watch shows a dashboard, in place of a line for each event.
func (w *watcher) fullScreen() bool {
	return w.con.StdoutIsTerminal && w.style().Format == report.Terminal
}

func (w *watcher) run(ctx context.Context) error {
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	results, outcome := make(chan *parse.Result), make(chan error, 1)
	go func() {
		defer close(results)
		outcome <- w.read(reading, results)
	}()
	d := &display{watcher: w}
	drained, err := d.serve(results)
	inputEnded := drained && ctx.Err() == nil && !w.query.Demo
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
func (w *watcher) read(ctx context.Context, results chan<- *parse.Result) error {
	if !w.query.Demo {
		return watch.Run(ctx, w.reader.Parse, func(changed *parse.Result) error {
			results <- changed
			return nil
		})
	}
	loaded, err := parse.Load(context.WithoutCancel(ctx), w.reader.Parse)
	if err != nil {
		return err
	}
	// The sample never changes, so there is nothing to wait for but the person who looks at it.
	if results <- loaded; w.fullScreen() {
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
			if hungUp(d.con.Stdout) {
				return false, nil
			}
			err = d.tick()
		}
	}
	return false, err
}
