package index

import (
	"github.com/cespare/xxhash/v2"

	"github.com/convo/convo/parse/transcript"
)

// A pageWrite is a row to insert or, if it is not new, to lengthen.
type pageWrite struct {
	page  *page
	data  []byte
	isNew bool
}

// A draft is an entry as it will be stored.
type draft struct {
	Entry
	writes []pageWrite
}

func draftsOf(changes []Change) map[*Entry]*draft {
	drafts := make(map[*Entry]*draft, len(changes))
	for _, change := range changes {
		for _, e := range change.Add {
			drafts[e] = draftOf(e)
		}
	}
	return drafts
}

// draftOf works out which of an entry's pages must be written. It may read the history.
func draftOf(e *Entry) *draft {
	d := &draft{Entry: Entry{Header: e.Header, Body: &Body{Transcript: e.Transcript, EarlierCosts: e.EarlierCosts}}}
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
	d.writes = append(d.writes, pageWrite{p, data, p.row == 0})
}

// markStored makes e the stored entry that d describes, and lets its body go. An entry whose excerpts
// were not stored stays open, so that this run can show them.
func (d *draft) markStored(db *DB, e *Entry) {
	e.db, e.row, e.families, e.bodySize, e.bodySum = db, d.row, d.families, d.bodySize, d.bodySum
	if !e.NoExcerpts || e.Version == Outdated {
		e.Body = nil
		return
	}
	for i, thread := range e.Transcript.Threads {
		d.pools[i].thread = thread
	}
	e.pools = d.pools
}
