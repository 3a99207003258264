package history

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/convo/convo/parse/internal/index"
)

const (
	// batchBytes is about how much one transaction writes: enough to be worth its wait for the
	// disk, and little enough that other convos hardly wait for it.
	batchBytes = 4 << 20
	// leastBatch is what batches shrink to as reading ends, since nothing runs beside the last one.
	leastBatch = batchBytes / 8
	// mostPending is how much may wait for a slow disk before reading waits too.
	mostPending = 3 * batchBytes
	// retryAfter is how long a watch does without a history that has failed it.
	retryAfter = 5 * time.Minute
)

// A Saver writes changes to a history while sources are still being read. A failure never stops
// its user: it becomes a warning, and the entries that were not stored stay open in memory.
type Saver struct {
	// Unread is how many bytes of sources the user has yet to finish.
	Unread atomic.Int64

	// history is nil if nothing is stored.
	history *History
	db      *index.DB
	// behind is true if the history must be loaded again: it refused a change, or has an erasure to finish.
	behind bool
	// failure is why the history is not being written, since failed.
	failure error
	failed  time.Time
	// warnings have not been taken yet.
	warnings []string

	mu        sync.Mutex
	pending   []index.Change
	size      int
	postponed postponed
	writing   sync.WaitGroup
	// turn is held by the one batch that is being written.
	turn sync.Mutex
}

// NewSaver returns a saver for a history. With nil, it stores nothing.
func NewSaver(h *History) *Saver { return &Saver{history: h} }

// HasHistory reports whether the saver was given one.
func (s *Saver) HasHistory() bool { return s.history != nil }

// NoExcerpts reports whether excerpts are turned off, as of the last load.
func (s *Saver) NoExcerpts() bool { return s.history != nil && s.history.noExcerpts }

// DB returns the file as of the last load, or nil.
func (s *Saver) DB() *index.DB { return s.db }

// Behind reports whether the history must be loaded, and the last changes worked out again.
func (s *Saver) Behind() bool { return s.behind }

// MustLoad reports whether the history may differ from what the saver's user knows of it.
func (s *Saver) MustLoad(ctx context.Context) bool {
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

// Load returns what the history holds, or nil if it cannot be used. Those of the known entries that
// it still has come back as they are. keepWarnings leaves its stored warnings for a later run too.
func (s *Saver) Load(ctx context.Context, known []*index.Entry, keepWarnings bool) *Loaded {
	loaded, err := s.history.load(ctx, known)
	for _, warning := range s.history.takeWarnings(ctx, loaded, keepWarnings) {
		if !slices.Contains(s.warnings, warning) {
			s.warnings = append(s.warnings, warning)
		}
	}
	s.db, s.behind, s.failure = loaded.DB, false, nil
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

func (s *Saver) fail(what string, err error) {
	s.failure, s.failed, s.behind = err, time.Now(), false
	s.warnings = append(s.warnings, what+": "+err.Error())
}

// TakeWarnings returns what has gone wrong since it was last called.
func (s *Saver) TakeWarnings() []string {
	warnings := s.warnings
	s.warnings = nil
	return warnings
}

// Save queues a change, and starts to write a full batch unless one is being written. Until the next
// Flush, the bodies of the entries that it adds belong to the saver. Calls may overlap.
func (s *Saver) Save(change index.Change) {
	if s.history == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, change := range s.postponed.admit(change) {
		s.pending, s.size = append(s.pending, change), s.size+change.Size()
	}
	// A batch is written in about the time that sixteen times its size takes to read.
	full := min(max(s.Unread.Load()/16, leastBatch), batchBytes)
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

// Flush returns once every change has been written, given up or postponed. No Save may run beside it.
func (s *Saver) Flush() {
	s.writing.Wait()
	if len(s.pending) > 0 {
		s.write(s.pending)
	}
	s.pending, s.size = nil, 0
}

// FlushAll is Flush for the postponed changes too.
func (s *Saver) FlushAll() {
	s.pending = append(s.pending, s.postponed.takeAll()...)
	s.Flush()
}

// write takes no context: what has been read is worth storing even when the run is cut short.
func (s *Saver) write(batch []index.Change) {
	if s.failure != nil || s.db == nil {
		return
	}
	refused, err := s.db.Write(context.Background(), batch)
	s.history.writeError = err
	switch {
	case errors.Is(err, index.ErrDamaged):
		s.history.markDamaged(s.db, err)
		s.db, s.behind = nil, true
	case err != nil && s.db.Replaced():
		s.db, s.behind = nil, true
	case err != nil:
		s.fail("the history could not be written, so it lacks what is new", err)
	case refused, slices.ContainsFunc(batch, index.Change.Erases):
		s.behind = true
	}
}

// Outcome returns why the changes that were flushed have not all been stored, or nil.
func (s *Saver) Outcome(ctx context.Context) error {
	err := cmp.Or(s.failure, ctx.Err())
	if err == nil && s.behind {
		err = errContended
	}
	return s.history.explain(err)
}

// Compact is Outcome, and then makes the file as small as it can be.
func (s *Saver) Compact(ctx context.Context) error {
	if err := s.Outcome(ctx); err != nil {
		return err
	}
	s.behind = true
	return s.history.explain(s.db.Scrub(ctx))
}
