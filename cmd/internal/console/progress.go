package console

import (
	"fmt"
	"strings"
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

// loading tunes the heap for a load, and shows its progress.
func (c *Console) loading() (report func(done, total int64), finish func()) {
	c.TuneHeap()
	return c.StartProgress()
}

// StartProgress shows the progress of a scan that takes long. Any goroutine may tell report how many
// bytes have been read, and how many there are. finish returns once the line has been erased.
func (c *Console) StartProgress() (report func(done, total int64), finish func()) {
	return c.showProgress((*progress).line)
}

// working shows a bar for a task that takes long.
func (c *Console) working(task string) (report func(done, total int64), finish func()) {
	return c.showProgress(func(p *progress) string {
		const width = 20
		filled := int(min(width, p.done.Load()*width/max(1, p.total.Load())))
		return task + "… " + strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
	})
}

func (c *Console) showProgress(line func(*progress) string) (report func(done, total int64), finish func()) {
	p := &progress{quit: make(chan struct{}), stopped: make(chan struct{})}
	if !c.StderrIsTerminal {
		close(p.stopped)
		return p.report, p.stop
	}
	go func() {
		defer close(p.stopped)
		erase := ""
		for wait := progressDelay; ; wait = progressEvery {
			select {
			case <-p.quit:
				fmt.Fprint(c.Stderr, erase)
				return
			case <-time.After(wait):
				erase = "\r\x1b[K"
				fmt.Fprint(c.Stderr, erase+line(p))
			}
		}
	}()
	return p.report, p.stop
}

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

func (p *progress) stop() {
	close(p.quit)
	<-p.stopped
}
