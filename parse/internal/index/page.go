package index

import (
	"context"
	"database/sql"
	"errors"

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

var errNoPage = errors.New("a page was erased while it was in use")

// readPage has no context, since pools are read wherever a report needs a string.
func (db *DB) readPage(p page) ([]byte, error) {
	var data blob
	err := db.patiently(func() error {
		err := db.selectPage.QueryRowContext(context.Background(), p.row).Scan(&data)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return errNoPage
		case err == nil && !p.begins(data):
			return errChecksum
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return data[:p.size], nil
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
	if err != nil {
		db.fault.CompareAndSwap(nil, &err)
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

// A pageWrite is a row to insert or, if the page has one already, to lengthen.
type pageWrite struct {
	page *page
	data []byte
}

// A draft is an entry as it will be stored.
type draft struct {
	Entry
	writes []pageWrite
}

// draftOf works out which of an entry's pages must be written. It may read the history.
func draftOf(e *Entry) *draft {
	d := &draft{Entry: Entry{Source: e.Source, Transcript: e.Transcript}}
	continued := make(map[*transcript.Thread]threadPages, len(e.pools))
	for _, pages := range e.pools {
		continued[pages.thread] = pages
	}
	for i, thread := range e.Transcript.Threads {
		old, same := continued[thread]
		if !same && i < len(e.pools) && e.pools[i].thread == nil {
			old = e.pools[i]
		}
		pages := threadPages{ids: planPool(d, &thread.IDs, old.ids, same)}
		if !e.NoExcerpts {
			pages.texts = planPool(d, &thread.Texts, old.texts, same)
		}
		d.pools = append(d.pools, pages)
	}
	// A parser's state may quote the transcript.
	if e.state != nil && !e.NoExcerpts {
		d.write(&d.statePage, e.state)
	}
	return d
}

// planPool returns the pages that will hold pool. If the pool began as the old pages, only the last
// of them can have changed, and the others are not even read.
func planPool[R reference](d *draft, pool *transcript.Pool[R], old []page, beganAsOld bool) []page {
	pages := make([]page, pool.Pages())
	copy(pages, old)
	first := 0
	if beganAsOld {
		first = max(0, len(old)-1)
	}
	for i := first; i < len(pages); i++ {
		data, p := pool.Page(i), &pages[i]
		switch {
		case p.row != 0 && beganAsOld && len(data) == 0:
			// It could not be read just now, so nothing was added to it.
		case p.row == 0 || !p.begins(data):
			p.row = 0
			d.write(p, data)
		case len(data) > p.size:
			d.write(p, data)
		}
	}
	return pages
}

func (d *draft) write(p *page, data []byte) {
	if data == nil {
		data = []byte{}
	}
	p.size, p.sum = len(data), xxhash.Sum64(data)
	d.writes = append(d.writes, pageWrite{p, data})
}

// settle makes e the stored entry that d describes, and frees the pages that it held in memory.
// The threads are replaced and not changed, because e may share them with an entry in use.
func (d *draft) settle(db *DB, e *Entry) {
	t := *e.Transcript
	t.Threads = nil
	for i, old := range e.Transcript.Threads {
		thread := *old
		thread.IDs = storedPool[transcript.ID](db, d.pools[i].ids)
		if !e.NoExcerpts {
			thread.Texts = storedPool[transcript.Text](db, d.pools[i].texts)
		}
		d.pools[i].thread = &thread
		t.Threads = append(t.Threads, &thread)
	}
	e.Transcript, e.db, e.row, e.pools, e.statePage = &t, db, d.row, d.pools, d.statePage
	if d.statePage.row != 0 {
		e.state = nil
	}
}

// poolPages yields the pages of the entry's pools.
func (e *Entry) poolPages(yield func(page) bool) {
	for _, pages := range e.pools {
		for _, pool := range [][]page{pages.ids, pages.texts} {
			for _, p := range pool {
				if !yield(p) {
					return
				}
			}
		}
	}
}
