package index

import (
	"github.com/cespare/xxhash/v2"

	"github.com/convo/convo/parse/transcript"
)

// A page refers to the first size bytes of a row of the pages table. A row only grows at its end
// and its number is never used again, so the reference outlives whatever other convos write.
type page struct {
	row  int64
	size int
	sum  uint64
}

func (c *coder) page(p *page) {
	number(c, &p.row)
	number(c, &p.size)
	number(c, &p.sum)
}

// begins reports whether data starts with the page's bytes.
func (p page) begins(data []byte) bool {
	return p.size >= 0 && len(data) >= p.size && xxhash.Sum64(data[:p.size]) == p.sum
}

type reference interface {
	transcript.ID | transcript.Text
}

func storedPool[R reference](db *DB, pages []page) transcript.Pool[R] {
	if len(pages) == 0 {
		return transcript.Pool[R]{}
	}
	return transcript.StoredPool[R](len(pages), func(index int) []byte { return db.poolPage(pages[index]) })
}

// poolPage keeps a failure for [DB.Fault].
func (db *DB) poolPage(p page) []byte {
	data, err := db.readPage(p)
	if db.noteFault(err) != nil {
		// An empty page, unlike nil, is not asked for again with each of its strings.
		return []byte{}
	}
	return data
}

// copyPool returns a pool that can grow without disturbing the readers of the original, which began
// as the stored pages. If it has grown since, the last of those is out of date.
func copyPool[R reference](db *DB, pool *transcript.Pool[R], stored []page, grown bool) transcript.Pool[R] {
	if grown && len(stored) > 0 {
		stored = stored[:len(stored)-1]
	}
	if len(stored) == pool.Pages() {
		return storedPool[R](db, stored)
	}
	var rest [][]byte
	for i := len(stored); i < pool.Pages(); i++ {
		rest = append(rest, pool.Page(i))
	}
	return transcript.StoredPool[R](pool.Pages(), func(index int) []byte {
		if index < len(stored) {
			return db.poolPage(stored[index])
		}
		return rest[index-len(stored)]
	})
}

// poolPages yields the pages of the entry's pools.
func (b *Body) poolPages(yield func(page) bool) {
	for _, pages := range b.pools {
		for _, pool := range [][]page{pages.ids, pages.texts} {
			for _, p := range pool {
				if !yield(p) {
					return
				}
			}
		}
	}
}
