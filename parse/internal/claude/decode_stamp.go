package claude

import (
	"bytes"

	"github.com/convo/convo/parse/internal/jsonl"
)

// A stamp is the run of fields that the client repeats on line after line. Comparing its bytes is
// much quicker than decoding it again.
type stamp struct {
	// text runs from the value of userType to that of gitBranch.
	text                                 []byte
	cwd                                  jsonl.String
	entrypoint, session, version, branch []byte
}

// decodeStamp starts at the value of userType. It consumes nothing if what follows is no stamp.
func (r *record) decodeStamp(c *jsonl.Cursor) {
	if r.stamp == nil || !c.SkipKnown(r.stamp.text) {
		fresh := readStamp(*c)
		if fresh == nil {
			return
		}
		r.stamp = fresh
		c.SkipKnown(fresh.text)
	}
	s := r.stamp
	r.cwd, r.session, r.version, r.branch = s.cwd, s.session, s.version, s.branch
	if len(s.entrypoint) > 0 {
		r.entrypoint = s.entrypoint
	}
}

// readStamp looks ahead with a copy of the cursor, and returns a stamp that outlives the line.
func readStamp(ahead jsonl.Cursor) *stamp {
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
	var s stamp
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
