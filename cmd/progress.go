package cmd

import (
	"fmt"
	"sync/atomic"
	"time"
)

const (
	progressDelay = 500 * time.Millisecond
	progressEvery = 100 * time.Millisecond
)

// A progress tells the user that a long scan is going on. A terminal gets one line that is redrawn
// and then erased. Logs get nothing, so that stderr does not depend on the machine's speed.
type progress struct {
	done, total   atomic.Int64
	quit, stopped chan struct{}
}

func (a *app) startProgress() *progress {
	p := &progress{quit: make(chan struct{}), stopped: make(chan struct{})}
	if !a.StderrIsTerminal {
		close(p.stopped)
		return p
	}
	go func() {
		defer close(p.stopped)
		erase := ""
		for wait := progressDelay; ; wait = progressEvery {
			select {
			case <-p.quit:
				fmt.Fprint(a.Stderr, erase)
				return
			case <-time.After(wait):
				erase = "\r\x1b[K"
				fmt.Fprint(a.Stderr, erase+p.line())
			}
		}
	}()
	return p
}

// report takes the bytes read so far and in all. Any goroutine may call it.
func (p *progress) report(done, total int64) {
	p.done.Store(done)
	p.total.Store(total)
}

func (p *progress) line() string {
	done, total := p.done.Load(), p.total.Load()
	if total <= 0 {
		return "Reading transcripts…"
	}
	return fmt.Sprintf("Reading transcripts… %d%% of %d MB", min(100, done*100/total), max(1, total/1e6))
}

// stop returns once the line is erased.
func (p *progress) stop() {
	close(p.quit)
	<-p.stopped
}
