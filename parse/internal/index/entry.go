package index

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A Name identifies a source: a file, or one part of a store. It is made of hashes, so that the
// entry of a forgotten session can be recognised without keeping its path.
type Name struct{ File, Part transcript.Key }

// NameOf returns the name of a source. A file as a whole has the empty part.
func NameOf(path, part string) Name {
	name := Name{File: transcript.KeyOf([]byte(path))}
	if part != "" {
		name.Part = transcript.KeyOf([]byte(part))
	}
	return name
}

// A Stat is what the file system says of a file. It differs whenever the file may have changed.
type Stat struct {
	Size int64
	// Modified and Changed are the times of the content and of the inode, in nanoseconds.
	Modified, Changed int64
	Inode             uint64
}

// A Source says how and how far a source was read.
type Source struct {
	Name Name
	// Root is the folder in which the source was found.
	Root string
	// Format is empty for a file that is no transcript.
	Format  string
	Version int
	Stat    Stat
	// Digest is a hash of the content: of a file, or of a store's token.
	Digest uint64
	// Offset and Line are where reading resumes. Offset is 0 for a source that is always read whole.
	Offset int64
	Line   int
	// NoExcerpts marks an entry whose excerpts are not stored.
	NoExcerpts bool
	// Carried is what the source's stated cost had reached when it last started again. The entry's
	// call includes it.
	Carried transcript.Money
	// Zone is a hash of the time zone in which times without one were read, or 0.
	Zone uint64
	// Masking is the version of the rules by which credentials were masked, or 0.
	Masking int
}

// An Entry is what the history holds of one source. A stored entry never changes: a [Change]
// replaces it with another.
type Entry struct {
	Source
	Transcript *transcript.Transcript

	// db and row say where the entry is stored. Until it is, row is zero, and db is
	// at most that of the entry which it is a copy of.
	db  *DB
	row int64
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

func (c *coder) entry(e *Entry) {
	record(c, &e.Source, (*coder).source)
	if c.reading {
		e.Transcript = new(transcript.Transcript)
	}
	record(c, e.Transcript, (*coder).transcript)
	record(c, &e.statePage, (*coder).page)
	list(c, &e.pools, func(c *coder, p *threadPages) {
		list(c, &p.ids, (*coder).page)
		list(c, &p.texts, (*coder).page)
	})
}

func (c *coder) source(s *Source) {
	c.key(&s.Name.File)
	c.key(&s.Name.Part)
	c.string(&s.Root)
	c.string(&s.Format)
	number(c, &s.Version)
	number(c, &s.Stat.Size)
	number(c, &s.Stat.Modified)
	number(c, &s.Stat.Changed)
	number(c, &s.Stat.Inode)
	number(c, &s.Digest)
	number(c, &s.Offset)
	number(c, &s.Line)
	c.flag(&s.NoExcerpts)
	number(c, &s.Carried)
	number(c, &s.Zone)
	number(c, &s.Masking)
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

func (db *DB) decodeEntry(row int64, blob []byte) (*Entry, error) {
	e := &Entry{db: db, row: row}
	if err := decode(blob, e, (*coder).entry); err != nil {
		return nil, err
	}
	if len(e.pools) != len(e.Transcript.Threads) {
		return nil, errMalformed
	}
	for i, thread := range e.Transcript.Threads {
		e.pools[i].thread = thread
		thread.IDs = storedPool[transcript.ID](db, e.pools[i].ids)
		thread.Texts = storedPool[transcript.Text](db, e.pools[i].texts)
	}
	return e, nil
}

// Stored reports whether the entry was read from a history or written to one.
func (e *Entry) Stored() bool { return e.row != 0 }

// SetState gives a new entry the state from which its parser resumes.
func (e *Entry) SetState(state []byte) { e.state = state }

// State returns the state from which the parser resumes, and whether there is one.
func (e *Entry) State() ([]byte, bool) {
	if e.state != nil || e.statePage.row == 0 {
		return e.state, e.state != nil
	}
	// Another convo that has read further has deleted the page, so its absence is no damage.
	state, err := e.db.readPage(e.statePage)
	return state, err == nil
}

// With returns a successor to e that holds t, whose threads are some or all of e's own.
// It cannot be resumed.
func (e *Entry) With(t *transcript.Transcript) *Entry {
	next := &Entry{Source: e.Source, Transcript: t, pools: e.pools}
	next.Offset, next.Line = 0, 0
	return next
}

// Succeed lets a new reading of a source keep those pages of the old one that it repeats.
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

// Copy returns a successor to e that a parser may add to, while others go on using e's transcript.
func (e *Entry) Copy() *Entry {
	next := &Entry{Source: e.Source, Transcript: new(transcript.Transcript), db: e.db}
	blob := encode(e.Transcript, (*coder).transcript, make([]byte, encodedSize(e.Transcript)))
	_ = decode(blob, next.Transcript, (*coder).transcript) // What was just encoded is sound.
	for i, thread := range next.Transcript.Threads {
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
