package scan

import (
	"bytes"
	"context"
	"sync"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
)

const (
	// More than maxHelpers would not speed a source up, since only one worker at a time reads or folds.
	maxHelpers = 7
	// Chunks are larger than blocks so that handing one over costs little.
	blocksPerChunk = 2
	chunksPerCore  = 2
)

// A chunk is a run of whole lines that is decoded apart from the others.
type chunk struct {
	buf   []byte
	lines []byte
	// firstLine and nextLine are the numbers of its first line and of the line after it.
	firstLine, nextLine int
	batch               format.Batch
	records             int
	// clean is set if every line held sound records.
	clean   bool
	decoded bool
}

// A relay decodes chunks on several cores and folds them in order. It takes only clean lines: at
// the first chunk with anything else it stops, and the framer carries on from there.
type relay struct {
	// reading guards the window and line. It is taken before mu.
	reading sync.Mutex
	win     *window
	line    int
	// partial is the unfinished line at the end of the last chunk.
	partial []byte

	free chan *chunk
	done chan struct{}
	stop func()

	mu sync.Mutex
	// queue holds the chunks that were read and not yet folded.
	queue   []*chunk
	folding bool
	framer  *framer
	folded  int64
}

// share lets idle workers, if there are any, help with the source for as long as it is clean.
func (s *Scanner) share(ctx context.Context, reader format.Reader, win *window, f *framer) {
	size := blocksPerChunk * s.limits.block
	if len(win.data) > size/2 {
		return
	}
	helpers := s.borrow()
	if len(helpers) == 0 {
		return
	}
	r := &relay{win: win, line: f.line, framer: f, done: make(chan struct{})}
	r.stop = sync.OnceFunc(func() { close(r.done) })
	defer context.AfterFunc(ctx, r.stop)()
	for len(win.chunks) < chunksPerCore*(len(helpers)+1) {
		win.chunks = append(win.chunks, &chunk{buf: make([]byte, size), batch: reader.NewBatch()})
	}
	r.free = make(chan *chunk, len(win.chunks))
	for _, c := range win.chunks {
		r.free <- c
	}
	var wg sync.WaitGroup
	for _, helper := range helpers {
		wg.Go(func() {
			defer s.release(helper)
			r.work()
		})
	}
	r.work()
	wg.Wait()
	r.handBack()
}

// Lend says whether a large source may borrow idle workers, as it may at first. While other
// sources wait, a worker does more on one of its own.
func (s *Scanner) Lend(idle bool) { s.reserved.Store(!idle) }

func (s *Scanner) borrow() (helpers []*worker) {
	for len(helpers) < maxHelpers && !s.reserved.Load() {
		select {
		case w := <-s.idle:
			helpers = append(helpers, w)
		default:
			return helpers
		}
	}
	return helpers
}

func (r *relay) work() {
	var cursor jsonl.Cursor
	for {
		select {
		case <-r.done:
			return
		case c := <-r.free:
			if r.read(c) {
				c.clean = c.decode(&cursor)
				r.deliver(c)
			}
		}
	}
}

// read fills a chunk with the next lines, and reports whether there were any.
func (r *relay) read(c *chunk) bool {
	r.reading.Lock()
	defer r.reading.Unlock()
	data := r.win.readInto(c.buf)
	c.lines = wholeLines(data)
	r.partial = append(r.partial[:0], data[len(c.lines):]...)
	r.win.data = r.partial
	if len(c.lines) == 0 {
		r.stop()
		return false
	}
	c.firstLine = r.line
	r.line += bytes.Count(c.lines, []byte{'\n'})
	c.nextLine, c.records, c.decoded = r.line, 0, false
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = append(r.queue, c)
	return true
}

// decode reports whether all of the chunk's lines were clean.
func (c *chunk) decode(cursor *jsonl.Cursor) bool {
	for rest, line := c.lines, c.firstLine; len(rest) > 0; {
		if isFiller(rest[0]) {
			if rest[0] == '\n' {
				line++
			}
			rest = rest[1:]
			continue
		}
		if rest[0] != '{' || decode(c.batch, cursor, rest, line) != nil {
			return false
		}
		if c.records++; cursor.LineBreaks() > 0 || cursor.BadTime() {
			return false
		}
		rest = rest[cursor.Offset():]
	}
	return true
}

// deliver marks a chunk as decoded, and folds the decoded chunks at the head of the queue. If
// another worker is folding, that worker folds these too, so that nobody waits.
func (r *relay) deliver(c *chunk) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c.decoded = true
	if !c.clean {
		r.stop()
	}
	for !r.folding && len(r.queue) > 0 && r.queue[0].decoded && r.queue[0].clean {
		next := r.queue[0]
		r.queue, r.folding = r.queue[1:], true
		r.mu.Unlock()
		next.batch.Fold()
		r.mu.Lock()
		r.folding = false
		r.folded += int64(len(next.lines))
		r.framer.line = next.nextLine
		r.free <- next
	}
}

// handBack returns to the window whatever was read and not folded.
func (r *relay) handBack() {
	var rest []byte
	for _, c := range r.queue {
		for range c.records {
			c.batch.Drop()
		}
		rest = append(rest, c.lines...)
	}
	r.win.data = append(rest, r.win.data...)
	r.win.offset += r.folded
}
