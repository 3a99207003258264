package parse

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

const (
	// batchBytes is about how much one transaction writes: enough to be worth its wait for the
	// disk, and little enough that other convos hardly wait for it.
	batchBytes = 4 << 20
	// leastBatch is what batches shrink to as reading ends, since nothing runs beside the last one.
	leastBatch = batchBytes / 8
	// mostPending is how much may wait for a slow disk before reading does too.
	mostPending = 3 * batchBytes
	// retryAfter is how long a watch does without a history that has failed it.
	retryAfter = 5 * time.Minute
)

// A saver writes a tracker's changes to the history while sources are still being read. A failure
// never stops the tracker: it becomes a warning, and the rest is kept in memory.
type saver struct {
	// history is nil if nothing is stored.
	history *History
	db      *index.DB
	// behind is true if the history must be loaded again: it refused a change, or has an erasure to finish.
	behind bool
	// failure is why the history is not being written, since failed.
	failure error
	failed  time.Time
	// problems have not been handed out yet.
	problems []transcript.Problem

	// unread is how many bytes of sources the current update has yet to finish.
	unread atomic.Int64

	mu        sync.Mutex
	pending   []index.Change
	size      int
	postponed postponed
	writing   sync.WaitGroup
	// turn is held by the one batch that is being written.
	turn sync.Mutex
}

func (s *saver) noExcerpts() bool { return s.history != nil && s.history.noExcerpts }

func (s *saver) mustLoad(ctx context.Context) bool {
	switch {
	case s.history == nil:
		return false
	case s.failure != nil:
		return time.Since(s.failed) > retryAfter
	case s.db == nil, s.behind, s.db.Unlocked():
		return true
	}
	return s.db.Replaced() || s.db.Outdated(ctx) || errors.Is(s.db.Fault(), index.ErrDamaged)
}

// load returns nil if the history cannot be used.
func (s *saver) load(ctx context.Context, known []*index.Entry, keepWarnings bool) *loadedHistory {
	loaded, err := s.history.load(ctx, known)
	for _, warning := range s.history.takeWarnings(ctx, loaded, keepWarnings) {
		if problem := historyProblem(warning); !slices.Contains(s.problems, problem) {
			s.problems = append(s.problems, problem)
		}
	}
	s.db, s.behind, s.failure = loaded.db, false, nil
	switch {
	case errors.Is(err, index.ErrNewer):
		s.fail("the history is left untouched and not used", err)
	case err != nil:
		s.fail("the history cannot be used, so nothing is added to it and sessions without a file are missing", err)
	case loaded.writeError != nil:
		s.fail("the history could not be written, so it lacks what is new and may hold text that is due to be erased", loaded.writeError)
	}
	if err != nil {
		return nil
	}
	return loaded
}

func (s *saver) fail(what string, err error) {
	s.failure, s.failed, s.behind = err, time.Now(), false
	s.problems = append(s.problems, historyProblem(what+": "+err.Error()))
}

// save queues a change, and starts to write a full batch unless one is being written.
func (s *saver) save(change index.Change) {
	if s.history == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, change := range s.postponed.admit(change) {
		s.pending, s.size = append(s.pending, change), s.size+change.Size()
	}
	// A batch is written in about the time that sixteen times its size takes to read.
	full := min(max(s.unread.Load()/16, leastBatch), batchBytes)
	if s.size >= mostPending {
		s.turn.Lock()
	} else if int64(s.size) < full || !s.turn.TryLock() {
		return
	}
	batch := s.pending
	s.pending, s.size = nil, 0
	s.writing.Go(func() {
		defer s.turn.Unlock()
		s.write(batch)
	})
}

// flush returns once every change has been written, given up or postponed. No save may run beside it.
func (s *saver) flush() {
	s.writing.Wait()
	if len(s.pending) > 0 {
		s.write(s.pending)
	}
	s.pending, s.size = nil, 0
}

// flushAll is flush for the postponed changes too.
func (s *saver) flushAll() {
	s.pending = append(s.pending, s.postponed.takeAll()...)
	s.flush()
}

// write takes no context: what has been read is worth storing even when the run is cut short.
func (s *saver) write(batch []index.Change) {
	if s.failure != nil || s.db == nil {
		return
	}
	refused, err := s.db.Write(context.Background(), batch)
	s.history.writeError = err
	switch {
	case errors.Is(err, index.ErrDamaged):
		s.history.condemn(s.db, err)
		s.db, s.behind = nil, true
	case err != nil && s.db.Replaced():
		s.db, s.behind = nil, true
	case err != nil:
		s.fail("the history could not be written, so it lacks what is new", err)
	case refused, slices.ContainsFunc(batch, func(c index.Change) bool { return len(c.Notes) > 0 }):
		s.behind = true
	}
}

// outcome returns why the changes so far have not all been stored, or nil.
func (s *saver) outcome(ctx context.Context) error {
	err := cmp.Or(s.failure, ctx.Err())
	if err == nil && s.behind {
		err = errContended
	}
	return s.history.explain(err)
}

func (s *saver) news() []*transcript.Transcript {
	if len(s.problems) == 0 {
		return nil
	}
	t := &transcript.Transcript{Path: s.history.path, Problems: s.problems}
	s.problems = nil
	return []*transcript.Transcript{t}
}
