package transcript

import (
	"encoding/binary"
	"slices"
	"sync"
)

// An ID refers to a logged id in [Thread.IDs]. The zero ID is the empty string.
type ID uint32

// A Text refers to an excerpt in [Thread.Texts]. The zero Text is the empty string.
type Text uint32

const (
	pageBits   = 16
	pageSize   = 1<<pageBits - 1
	longestRef = pageSize - binary.MaxVarintLen16
)

// A Pool keeps many short strings in a few pages. Most reports show hardly any of them, so the
// pages of a stored pool are fetched only when they are read. The zero Pool is empty and ready.
type Pool[R ID | Text] struct {
	pages [][]byte
	lazy  *lazyPages
}

type lazyPages struct {
	mu    sync.Mutex
	fetch func(page int) []byte
}

// StoredPool returns a pool of count pages, which fetch supplies on demand. A page that fetch
// gives as nil reads as empty strings.
func StoredPool[R ID | Text](count int, fetch func(page int) []byte) Pool[R] {
	return Pool[R]{pages: make([][]byte, count), lazy: &lazyPages{fetch: fetch}}
}

// Add stores a copy of s and returns its reference. It cuts a string that is longer than a page.
func (p *Pool[R]) Add(s []byte) R {
	if len(s) == 0 {
		return 0
	}
	s = s[:min(len(s), longestRef)]
	last := len(p.pages) - 1
	// A stored page that could not be fetched reads as empty. Nothing is added to it, since older
	// references into it would then read the new strings.
	if last < 0 || len(p.Page(last)) == 0 || len(p.pages[last])+len(s) > longestRef {
		p.pages, last = append(p.pages, nil), last+1
	}
	page := p.pages[last]
	if needed := len(page) + binary.MaxVarintLen16 + len(s); needed > cap(page) {
		// Most pools stay small, and one that has filled a page will likely fill the next.
		room := min(max(2*needed, 512), pageSize)
		if last > 0 {
			room = pageSize
		}
		page = append(make([]byte, 0, room), page...)
	}
	p.pages[last] = append(binary.AppendUvarint(page, uint64(len(s))), s...)
	return R(last<<pageBits + len(page) + 1)
}

// Get returns the string that ref names. It is safe to call from several goroutines.
func (p *Pool[R]) Get(ref R) string {
	if ref == 0 {
		return ""
	}
	page, offset := p.Page(int(ref>>pageBits)), int(ref&pageSize)-1
	if offset < 0 || offset >= len(page) {
		return ""
	}
	size, width := binary.Uvarint(page[offset:])
	if width <= 0 || size > uint64(len(page)-offset-width) {
		return ""
	}
	return string(page[offset+width:][:size])
}

// Pages returns how many pages the pool has.
func (p *Pool[R]) Pages() int { return len(p.pages) }

// Page returns one page, for storing. Pages only ever grow at their end.
func (p *Pool[R]) Page(index int) []byte {
	if index >= len(p.pages) {
		return nil
	}
	if p.lazy == nil {
		return p.pages[index]
	}
	p.lazy.mu.Lock()
	defer p.lazy.mu.Unlock()
	if p.pages[index] == nil {
		p.pages[index] = p.lazy.fetch(index)
	}
	return p.pages[index]
}

// Rewrite offers each string to edit, even one that nothing refers to any more, and puts what edit
// returns in its place if edit reports a change. The new string is cut to the old one's length, and
// the rest of the old one is erased, so references stay valid. Rewrite reports whether anything changed.
func (p *Pool[R]) Rewrite(edit func(old []byte) (edited []byte, changed bool)) (changed bool) {
	for index := range p.pages {
		page, copied := p.Page(index), false
		for at := 0; at < len(page); {
			size, width := binary.Uvarint(page[at:])
			if width <= 0 || size > uint64(len(page)-at-width) {
				break
			}
			end := at + width + int(size)
			if edited, ok := edit(page[at+width : end]); ok {
				// A copy of the thread may share the page.
				if !copied {
					page, copied = slices.Clone(page), true
				}
				edited = edited[:min(len(edited), int(size))]
				entry := append(binary.AppendUvarint(nil, uint64(len(edited))), edited...)
				clear(page[at+copy(page[at:], entry) : end])
			}
			at = end
		}
		if copied {
			p.pages = slices.Clone(p.pages)
			p.pages[index], changed = page, true
		}
	}
	return changed
}
