package format

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// ErrParser is the cause of a warning that is a parser's mistake, and not the source's.
var ErrParser = errors.New("a fault in convo, which is worth reporting")

// Unreadable is the kind of the problem of a source that could not be read, or not all of it.
const Unreadable = "unreadable"

// Recover turns a parser's panic into an error about the source. It must be deferred.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		*err = fmt.Errorf("%w: %w", ErrParser, cause)
	default:
		// Any other value may hold transcript text.
		*err = fmt.Errorf("%w: a parser panicked with a %T", ErrParser, cause)
	}
}

// Validate checks the threads that a parser made, and reports whether all were valid. Of one that is
// not, it warns and keeps only the calls, so that the bill loses as little as it can.
func Validate(read *transcript.Transcript) (valid bool) {
	valid = true
	for _, t := range read.Threads {
		if err := t.Validate(); err != nil {
			read.Warn(Unreadable, fmt.Sprintf("%v: %v, so only the session's calls are counted", ErrParser, err), 0)
			keepOnlyCalls(t)
			valid = false
		}
	}
	read.Threads = slices.DeleteFunc(read.Threads, func(t *transcript.Thread) bool { return t == nil })
	return valid
}

func keepOnlyCalls(t *transcript.Thread) {
	if t == nil {
		return
	}
	t.Turns, t.Tools, t.Arrivals, t.Spawns, t.Errors, t.Totals, t.Messages = nil, nil, nil, nil, nil, nil, nil
	t.Compactions, t.Rewinds, t.Clearings, t.Commits, t.Launches = nil, nil, nil, nil, nil
	t.Incomplete = "convo could not read all of a session"
	t.Calls = slices.DeleteFunc(t.Calls, func(c transcript.Call) bool { return c.Usage.IsNegative() })
	for i := range t.Calls {
		c := &t.Calls[i]
		c.Turn, c.Stated, c.Searches, c.ReplyBytes, c.Context = transcript.None, max(0, c.Stated), max(0, c.Searches), 0, max(0, c.Context)
		if c.Setting < 0 || int(c.Setting) >= len(t.Settings) {
			c.Setting = t.AddSetting(transcript.Setting{})
		}
	}
}

// ReadStore is [Store.Read] with each part validated, and a panic turned into an error.
func ReadStore(ctx context.Context, store Store, src Source, want func(part, token string) bool, yield func(*transcript.Transcript)) (err error) {
	defer Recover(&err)
	return store.Read(ctx, src, want, func(read *transcript.Transcript) {
		Validate(read)
		yield(read)
	})
}
