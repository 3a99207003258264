package format

import (
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A Document is what one record of [Documents] holds.
type Document struct {
	Threads []*transcript.Thread
	// BadTime is true if it has a time that cannot be used.
	BadTime bool
}

// Documents makes [Records] for a format in which each record holds whole conversations, so that
// nothing is carried from one record to the next.
func Documents(read func(src Source, document []byte) (Document, error)) Records {
	return Parse[Document](func(src Source, t *transcript.Transcript, _ []byte) (Parser[Document], error) {
		return documentParser{read: read, src: src, into: t}, nil
	})
}

type documentParser struct {
	read func(Source, []byte) (Document, error)
	src  Source
	into *transcript.Transcript
}

func (p documentParser) Decode(c *jsonl.Cursor, d *Document) (err error) {
	text := c.Raw()
	if c.Err() != nil {
		return c.Err()
	}
	if *d, err = p.read(p.src, text); d.BadTime {
		c.NoteBadTime()
	}
	return err
}

func (p documentParser) Fold(d *Document, _ int) {
	p.into.Threads = append(p.into.Threads, d.Threads...)
}

func (documentParser) Save() ([]byte, error) { return nil, nil }
