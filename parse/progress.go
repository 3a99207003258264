package parse

import "sync"

// progress sums what the workers have read.
type progress struct {
	tell func(done, total int64)

	mu          sync.Mutex
	done, total int64
}

// A meter counts what is read of one source, up to the size that it was expected to have.
type meter struct {
	progress *progress
	left     int64
}

func (p *progress) meter(size int64) *meter { return &meter{progress: p, left: size} }

// finish counts the part of the source that did not need reading.
func (m *meter) finish() { m.advance(m.left) }

func (m *meter) advance(n int64) {
	p, n := m.progress, min(n, m.left)
	if n == 0 || p.tell == nil {
		return
	}
	m.left -= n
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += n
	p.tell(p.done, p.total)
}
