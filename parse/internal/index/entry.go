package index

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// An Entry is what the history holds of one source. A stored entry never changes: a [Change]
// replaces it with another.
//
// It has a small header, which is always in memory, and a body with the transcript, which is let
// go once it is stored. [Entry.Open] fetches the body again.
type Entry struct {
	Header
	// Body is nil unless the entry is open.
	*Body

	// db and row say where the entry is stored. Until it is, row is zero, and db is
	// at most that of the entry which it is a copy of.
	db  *DB
	row int64
	// closed is the entry that this one was opened from, or nil.
	closed *Entry
}

// A Body is all that a source said, and what is needed to read on from there.
type Body struct {
	Transcript *transcript.Transcript
	// EarlierCosts are the last readings of the source's running cost before each time that it
	// started again. The transcript has only the present reading.
	EarlierCosts []transcript.Money

	// state is the parser's state, until it is stored as statePage.
	state     []byte
	statePage page
	// pools are the stored pages of the entry's threads. Before it is stored, they are those
	// that it may take over from the entry which it replaces.
	pools []threadPages
}

type threadPages struct {
	ids, texts []page
	// thread is the one whose pools began as these pages. It is nil for pages of another reading.
	thread *transcript.Thread
}

// NewEntry returns an open entry that is not stored yet. If t changes later, call [Entry.Describe].
func NewEntry(source Source, t *transcript.Transcript) *Entry {
	e := &Entry{Header: Header{Source: source}, Body: &Body{Transcript: t}}
	e.Describe()
	return e
}

// entry codes a body. It repeats the header's Source, so that a salvage needs nothing else.
func (c *coder) entry(e *Entry) {
	if c.reading {
		e.Body = &Body{Transcript: new(transcript.Transcript)}
	}
	record(c, &e.Source, (*coder).source)
	record(c, e.Transcript, (*coder).transcript)
	record(c, &e.statePage, (*coder).page)
	list(c, &e.pools, func(c *coder, p *threadPages) {
		list(c, &p.ids, (*coder).page)
		list(c, &p.texts, (*coder).page)
	})
	list(c, &e.EarlierCosts, number)
}

// encodedSize is a little more than a transcript's blob usually takes.
func encodedSize(t *transcript.Transcript) int {
	size := 512
	for _, thread := range t.Threads {
		size += 512 + 40*len(thread.Calls) + 40*len(thread.Tools) + 8*len(thread.Arrivals) +
			72*len(thread.Turns) + 32*len(thread.Kinds)
	}
	return size
}

// decodeBody returns an entry with its Source and its body, but no pools and no other part of its header.
func decodeBody(blob []byte) (*Entry, error) {
	e := new(Entry)
	if err := decode(blob, e, (*coder).entry); err != nil {
		return nil, err
	}
	threads := e.Transcript.Threads
	if len(e.pools) != len(threads) {
		return nil, errMalformed
	}
	// Format 1 added the earlier costs to the source's one call.
	if e.earlierSum != 0 && len(threads) == 1 && len(threads[0].Calls) == 1 {
		threads[0].Calls[0].Stated -= e.earlierSum
		e.EarlierCosts = []transcript.Money{e.earlierSum}
	}
	e.earlierSum = 0
	return e, nil
}

// decodeEntry is decodeBody for a row of db, from which the entry's pools then read.
func (db *DB) decodeEntry(row int64, blob []byte) (*Entry, error) {
	e, err := decodeBody(blob)
	if err != nil {
		return nil, err
	}
	e.db, e.row = db, row
	for i, thread := range e.Transcript.Threads {
		e.pools[i].thread = thread
		thread.IDs = storedPool[transcript.ID](db, e.pools[i].ids)
		thread.Texts = storedPool[transcript.Text](db, e.pools[i].texts)
	}
	return e, nil
}

// Open returns the entry with its body: e itself if that is open, and otherwise a twin, which a
// [Change] takes for e. It may be called from any goroutine, unless e is being written.
//
// The error is [ErrReplaced] if another convo has dropped the entry.
func (e *Entry) Open() (*Entry, error) {
	if e.Body != nil {
		return e, nil
	}
	blob, err := e.db.readBody(e)
	if err != nil {
		return nil, err
	}
	twin, err := e.db.decodeEntry(e.row, blob)
	if err != nil {
		return nil, e.db.noteFault(err)
	}
	twin.Header, twin.closed = e.Header, e
	return twin, nil
}

// Original returns the entry that e was opened from, or e itself if it is no twin.
func (e *Entry) Original() *Entry {
	if e.closed != nil {
		return e.closed
	}
	return e
}

// Stored reports whether the entry was read from a history or written to one.
func (e *Entry) Stored() bool { return e.row != 0 }

// SetState gives a new entry the state from which its parser resumes.
func (e *Entry) SetState(state []byte) { e.state = state }

// State returns the state from which the parser of an open entry resumes, and whether there is one.
func (e *Entry) State() ([]byte, bool) {
	if e.state != nil || e.statePage.row == 0 {
		return e.state, e.state != nil
	}
	// Another convo that has read further has deleted the page, so its absence is no damage.
	state, err := e.db.readPage(e.statePage)
	return state, err == nil
}

// With returns a successor to an open entry that holds t, whose threads are some or all of e's own.
// It cannot be resumed.
func (e *Entry) With(t *transcript.Transcript) *Entry {
	next := NewEntry(e.Source, t)
	next.Offset, next.Line, next.pools, next.EarlierCosts = 0, 0, e.pools, e.EarlierCosts
	return next
}

// Succeed lets a new reading of a source keep those pages of the old, open one that it repeats.
// A copy of the old one has them already.
func (e *Entry) Succeed(old *Entry) {
	if e.pools != nil {
		return
	}
	e.pools = slices.Clone(old.pools)
	for i := range e.pools {
		e.pools[i].thread = nil
	}
}

// Copy returns a successor to an open entry that may be changed, while others go on using e's
// transcript. Like a stored entry, it has no buckets for its tools.
func (e *Entry) Copy() *Entry {
	copied := new(transcript.Transcript)
	blob := encode(e.Transcript, (*coder).transcript, make([]byte, encodedSize(e.Transcript)))
	_ = decode(blob, copied, (*coder).transcript) // What was just encoded is sound.
	next := NewEntry(e.Source, copied)
	next.db, next.EarlierCosts = e.db, e.EarlierCosts
	for i, thread := range copied.Threads {
		old, stored := e.Transcript.Threads[i], threadPages{}
		if e.db != nil && i < len(e.pools) && e.pools[i].thread == old {
			stored = e.pools[i]
		}
		thread.IDs = copyPool(e.db, &old.IDs, stored.ids, !e.Stored())
		thread.Texts = copyPool(e.db, &old.Texts, stored.texts, !e.Stored())
		stored.thread = thread
		next.pools = append(next.pools, stored)
	}
	return next
}
