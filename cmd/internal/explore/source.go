package explore

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/parse/watch"
)

const (
	// Work that is repeated for new data first waits restShare times as long as it last took, so that
	// following a busy agent uses a small part of a core. A load also waits for at least shortestRest.
	restShare    = 4
	shortestRest = 500 * time.Millisecond
	// keptCalls is how many calls stay in memory from one query to the next, which is about 50 MiB.
	keptCalls = 100_000
	// closeWait is how long quitting waits for background work. Ending the process in the middle of it loses nothing.
	closeWait = 300 * time.Millisecond
)

// A source answers queries from the latest load of some transcripts. Its methods that return a
// [tea.Cmd] do nothing until that is run, which may be on any goroutine.
type source struct {
	con    *console.Console
	query  query.Query
	ctx    context.Context
	cancel context.CancelFunc
	latest atomic.Pointer[load]
	// changed holds a value once a transcript has changed since the latest load began.
	changed chan struct{}
	// running is held for reading by every command at work, and for good by close.
	running  sync.RWMutex
	retiring sync.WaitGroup
}

// A load is the transcripts as they were at one moment. It has a connection of its own to the history,
// so that a slow query can go on reading it while the next load is made.
type load struct {
	// number counts the loads before it.
	number int
	data   *query.Data
	runner *query.Runner
	took   time.Duration
	// inUse is held for reading by every query on it, and for good once it is closed.
	inUse sync.RWMutex
}

// The messages in which a source's commands end.
type (
	reloaded     struct{ err error }
	followFailed struct{ err error }
	answered     struct {
		request request
		// screen is nil if the query was stopped.
		screen *screen
	}
)

// openSource makes the first load, whose progress and mistakes are told as those of any report are.
func openSource(ctx context.Context, con *console.Console, q query.Query) (*source, error) {
	s := &source{con: con, query: q, changed: make(chan struct{}, 1)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	runner := s.newRunner()
	runner.Loading = con.Runner.Loading
	first, err := s.loadWith(runner)
	if err == nil {
		if _, err = first.data.Select(q); err != nil {
			_ = first.close() // The mistake in the filter is what the user must hear of.
		}
	}
	if err != nil {
		s.cancel()
		return nil, err
	}
	s.latest.Store(first)
	return s, nil
}

// newRunner returns a runner that shows no progress, which would be written over the screen.
func (s *source) newRunner() *query.Runner {
	own := s.con.Runner
	return &query.Runner{System: own.System, Now: own.Now, SystemZone: own.SystemZone}
}

func (s *source) loadWith(runner *query.Runner) (*load, error) {
	began := time.Now()
	reader, err := runner.Prepare(s.query)
	if err != nil {
		return nil, err
	}
	reader.Analyze.KeepCalls = keptCalls
	data, err := reader.Load(s.ctx)
	if err != nil {
		_ = runner.Close() // Nothing was read from the history, so it has no failure to add.
		return nil, err
	}
	return &load{data: data, runner: runner, took: time.Since(began)}, nil
}

func (l *load) close() error {
	l.inUse.Lock()
	return l.runner.Close()
}

// command returns work as a command, which does nothing once the source is closed.
func (s *source) command(work func() tea.Msg) tea.Cmd {
	return func() tea.Msg {
		if !s.running.TryRLock() {
			return nil
		}
		defer s.running.RUnlock()
		return work()
	}
}

// now returns the time in the zone in which dates are read.
func (s *source) now() time.Time { return s.latest.Load().data.Reader.Now() }

// answer lays a query's answer out for the width of a request. Ending ctx stops a query that reads transcripts.
func (s *source) answer(ctx context.Context, r request, q query.Query) tea.Cmd {
	return s.command(func() tea.Msg {
		l := s.latest.Load()
		// A load is closed only after the next has taken its place.
		for !l.inUse.TryRLock() {
			l = s.latest.Load()
		}
		defer l.inUse.RUnlock()
		began := time.Now()
		q.Width = r.width
		var shown *screen
		switch answer, err := l.data.Answer(ctx, q); {
		case err == nil:
			shown = newScreen(q, answer, s.con.Colored(answer.Style))
		case ctx.Err() == nil:
			shown = failedScreen(err, s.con.Colored(q.PlainStyle()))
		default:
			return answered{request: r}
		}
		shown.request, shown.load, shown.took = r, l.number, time.Since(began)
		return answered{r, shown}
	})
}

// follow notes every change to the transcripts until the source is closed.
func (s *source) follow() tea.Cmd {
	return s.command(func() tea.Msg {
		runner := s.newRunner()
		defer runner.Close()
		reader, err := runner.Prepare(s.query)
		if err == nil {
			err = watch.Notify(s.ctx, reader.Parse, func() {
				select {
				case s.changed <- struct{}{}:
				default:
				}
			})
		}
		if err != nil {
			return followFailed{err}
		}
		return nil
	})
}

// reloadOnChange waits for the next change, and then makes a new load the latest.
func (s *source) reloadOnChange() tea.Cmd {
	return s.command(func() tea.Msg {
		old := s.latest.Load()
		select {
		case <-time.After(max(shortestRest, restShare*old.took)):
		case <-s.ctx.Done():
		}
		select {
		case <-s.changed:
		case <-s.ctx.Done():
			return nil
		}
		next, err := s.loadWith(s.newRunner())
		if err == nil {
			next.number = old.number + 1
			s.latest.Store(next)
			// What the old load failed to read does not matter, since its screens are replaced.
			s.retiring.Go(func() { _ = old.close() })
		}
		return reloaded{err}
	})
}

// close ends the background work and closes the history, unless a slow query is still reading it.
func (s *source) close() error {
	s.cancel()
	closed := make(chan error, 1)
	go func() {
		s.running.Lock()
		s.retiring.Wait()
		closed <- s.latest.Load().close()
	}()
	select {
	case err := <-closed:
		return err
	case <-time.After(closeWait):
		return nil
	}
}
