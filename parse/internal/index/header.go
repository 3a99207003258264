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

// Outdated is a [Source.Version] that no parser has, so that the source is read again.
const Outdated = -1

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
	// Zone is a hash of the time zone in which times without one were read, or 0.
	Zone uint64
	// Masking is the version of the rules by which credentials were masked, or 0.
	Masking int

	// earlierSum is what format 1 stored in place of [Body.EarlierCosts].
	earlierSum transcript.Money
}

// A Header is what every run knows of an entry. It tells whether the source has changed, and whether
// a report can concern it. All of it can be worked out again from the body.
type Header struct {
	Source
	// Path, Part, Gone and Problems are those of the transcript, and Threads counts its threads.
	Path, Part string
	Gone       bool
	Problems   []transcript.Problem
	Threads    int
	transcript.Outline
	// OnlyTitles is true for a list of many conversations' titles, which joins no families.
	OnlyTitles bool

	// families are those of the entry's keys. They are nil until it is indexed.
	families []familyID
	// bodySize and bodySum are the length and the checksum of the stored body.
	bodySize int
	bodySum  uint64
}

// Describe brings the header of an open entry in line with its transcript.
func (e *Entry) Describe() {
	t := e.Transcript
	e.Path, e.Part, e.Gone, e.Problems, e.Threads = t.Path, t.Part, t.Gone, t.Problems, len(t.Threads)
	e.Outline = transcript.OutlineOf(t.Threads)
	e.OnlyTitles = len(t.Threads) > 1 && !slices.ContainsFunc(t.Threads, saysMoreThanTitle)
}

func saysMoreThanTitle(t *transcript.Thread) bool {
	if !t.Sidecar || t.Subagent || t.Start != 0 || len(t.Calls)+len(t.Totals)+len(t.Limits)+len(t.PullRequests) > 0 {
		return true
	}
	// Its own name is one key.
	links := 0
	t.EachKey(func(key transcript.Key) {
		if !key.IsZero() {
			links++
		}
	})
	return links > 1
}

// The order of these fields is the stored format, as in model.go.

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
	number(c, &s.earlierSum)
	number(c, &s.Zone)
	number(c, &s.Masking)
}

func (c *coder) header(h *Header) {
	c.string(&h.Path)
	record(c, &h.Source, (*coder).source)
	c.string(&h.Part)
	c.flag(&h.Gone)
	list(c, &h.Problems, (*coder).problem)
	number(c, &h.Threads)
	record(c, &h.Outline, (*coder).outline)
	list(c, &h.families, number)
	number(c, &h.bodySize)
	number(c, &h.bodySum)
	c.flag(&h.OnlyTitles)
}

func (c *coder) outline(o *transcript.Outline) {
	number(c, &o.First)
	number(c, &o.Last)
	c.flag(&o.Undated)
	list(c, &o.Conversations, (*coder).conversation)
	number(c, &o.Calls)
	list(c, &o.Projects, (*coder).spelling)
	list(c, &o.Subjects, (*coder).string)
	c.flag(&o.Linked)
	list(c, &o.Runs, (*coder).run)
	number(c, &o.LastCall)
	c.flag(&o.Metered)
}

func (c *coder) run(r *transcript.Run) {
	c.string(&r.Agent)
	number(c, &r.From)
	number(c, &r.Until)
}

func (c *coder) spelling(s *transcript.Spelling) {
	c.string(&s.Name)
	c.flag(&s.Typed)
	number(c, &s.Since)
}
