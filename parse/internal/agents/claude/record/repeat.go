package record

import (
	"bytes"

	"github.com/convo/convo/parse/internal/jsonl"
)

// lastUsage is the usage that was decoded last. The client writes a line for each block of a reply
// and repeats the usage on all of them, and comparing its bytes is much quicker than decoding them.
type lastUsage struct {
	text []byte
	// usage points into names, since its line may be gone.
	usage Usage
	names []byte
}

// decode consumes a usage. The result lasts until the next call.
func (l *lastUsage) decode(c *jsonl.Cursor) Usage {
	isObject := c.Peek() == jsonl.KindObject
	if c.SkipKnown(l.text) {
		return l.usage
	}
	start, breaks := c.Offset(), c.LineBreaks()
	l.text, l.usage, l.names = l.text[:0], Usage{}, l.names[:0]
	l.usage.decode(c)
	if isObject && c.Err() == nil && c.LineBreaks() == breaks {
		l.text = append(l.text, c.Since(start)...)
		l.usage.speed, l.usage.tier, l.usage.Region = l.keep(l.usage.speed), l.keep(l.usage.tier), l.keep(l.usage.Region)
	}
	return l.usage
}

func (l *lastUsage) keep(name []byte) []byte {
	l.names = append(l.names, name...)
	return l.names[len(l.names)-len(name) : len(l.names) : len(l.names)]
}

// sessionFields are a run of fields that the client repeats on line after line. Comparing their bytes
// is much quicker than decoding them again.
type sessionFields struct {
	// text runs from the value of userType to that of gitBranch.
	text                                 []byte
	cwd                                  jsonl.String
	entrypoint, session, version, branch []byte
}

// decodeSessionFields starts at the value of userType. It consumes nothing unless the usual fields follow.
func (r *Record) decodeSessionFields(c *jsonl.Cursor) {
	if r.lastFields == nil || !c.SkipKnown(r.lastFields.text) {
		fresh := readSessionFields(*c)
		if fresh == nil {
			return
		}
		r.lastFields = fresh
		c.SkipKnown(fresh.text)
	}
	s := r.lastFields
	r.CWD, r.Session, r.Version, r.Branch = s.cwd, s.session, s.version, s.branch
	if len(s.entrypoint) > 0 {
		r.Entrypoint = s.entrypoint
	}
}

// readSessionFields looks ahead with a copy of the cursor. What it returns outlives the line.
func readSessionFields(ahead jsonl.Cursor) *sessionFields {
	start, whole := ahead.Offset(), true
	value := func() jsonl.String {
		whole = whole && ahead.Peek() == jsonl.KindString
		s := ahead.String()
		s.Raw = bytes.Clone(s.Raw)
		return s
	}
	after := func(key string) jsonl.String {
		if whole = whole && ahead.SkipKnown([]byte(key)); !whole {
			return jsonl.String{}
		}
		return value()
	}
	var s sessionFields
	value()
	// Older clients name no entrypoint.
	if ahead.SkipKnown([]byte(`,"entrypoint":`)) {
		s.entrypoint = value().Bytes()
	}
	s.cwd, s.session = after(`,"cwd":`), after(`,"sessionId":`).Bytes()
	s.version, s.branch = after(`,"version":`).Bytes(), after(`,"gitBranch":`).Bytes()
	if !whole || ahead.Err() != nil || ahead.LineBreaks() > 0 {
		return nil
	}
	s.text = bytes.Clone(ahead.Since(start))
	return &s
}
