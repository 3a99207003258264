package vscode

import (
	"bytes"
	"errors"
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// The kinds of change in a log.
const (
	kindInitial = iota
	kindSet
	kindAppend
	kindDelete
)

const (
	requestsField = "requests"
	deepestPath   = 32
	keepAll       = -1
)

var errUnknownChange = errors.New("the line is no change to a session that convo knows")

// A change is one line of a log. A whole document is read as the change that begins a session.
type change struct {
	kind  int64
	path  []step
	value []byte
	// keep is the length to which a list is cut before it is appended to, or keepAll.
	keep int
}

// A parser replays changes. It cannot resume: any line may change what an earlier one said, and a
// parser's saved state may hold no text.
type parser struct {
	src      format.Source
	into     *transcript.Transcript
	sessions []*session
}

// A session is a document, with the requests that were ever cut from it. Those were billed too.
type session struct {
	root *node
	// requests has every request that was seen, in the order in which they were first seen.
	requests []*node
	seen     map[*node]bool
}

func begin(src format.Source, t *transcript.Transcript, state []byte) (format.Parser[change], error) {
	if state != nil {
		return nil, format.ErrStaleState
	}
	return &parser{src: src, into: t}, nil
}

func (*parser) Decode(c *jsonl.Cursor, r *change) (err error) {
	record := c.Raw()
	*r = change{kind: -1, keep: keepAll}
	fields := jsonl.NewCursor(record)
	for key := range fields.Fields() {
		switch string(key) {
		case requestsField:
			*r = change{kind: kindInitial, value: record}
			return nil
		case "kind":
			r.kind = fields.Int()
		case "v":
			r.value = fields.Raw()
		case "i":
			if fields.Peek() != jsonl.KindNull {
				r.keep, err = decodeIndex(fields, err)
			}
		case "k":
			for range fields.Items() {
				var s step
				if fields.Peek() == jsonl.KindString {
					s.field = fields.String().String()
				} else {
					s.index, err = decodeIndex(fields, err)
				}
				r.path = append(r.path, s)
			}
		}
	}
	switch {
	case fields.Err() != nil || r.kind < kindInitial || r.kind > kindDelete:
		return errUnknownChange
	case r.kind != kindInitial && len(r.path) == 0 || len(r.path) > deepestPath:
		return errBadPath
	}
	return err
}

// decodeIndex returns the index at the cursor, and keeps an earlier error.
func decodeIndex(c *jsonl.Cursor, earlier error) (int, error) {
	const largest = 1 << 24
	index := c.Int()
	if index < 0 || index > largest {
		return 0, errBadPath
	}
	return int(index), earlier
}

func (p *parser) Fold(r *change, line int) {
	if r.kind == kindInitial || len(p.sessions) == 0 {
		p.sessions = append(p.sessions, &session{root: new(node), seen: map[*node]bool{}})
	}
	if err := p.sessions[len(p.sessions)-1].apply(r, line); err != nil {
		p.into.Warn("bad_line", err.Error(), line)
	}
}

func (s *session) apply(r *change, line int) error {
	value := node{text: bytes.Clone(r.value), line: line}
	if r.kind == kindInitial {
		*s.root = value
		s.noteRequests(0)
		return nil
	}
	known := len(s.current())
	target, err := s.root.reach(r.path, line)
	if err != nil {
		return err
	}
	ofRequests := r.path[0].field == requestsField
	if ofRequests && len(r.path) == 2 && r.path[1].field == "" {
		// The request that is replaced must stay as it was.
		target, known = new(node), min(known, r.path[1].index)
		s.current()[r.path[1].index] = target
	}
	switch r.kind {
	case kindSet:
		*target = value
	case kindDelete:
		*target = node{line: line}
	case kindAppend:
		if r.keep != keepAll {
			err = target.resize(r.keep)
		}
		target.items = append(target.openList(), value.openList()...)
	}
	if ofRequests && len(r.path) == 1 {
		known = min(known, len(s.current())-len(value.openList()))
	}
	s.noteRequests(max(known, 0))
	return err
}

// current returns the requests that the session has at this point.
func (s *session) current() []*node {
	if list := s.root.openObject()[requestsField]; list != nil {
		return list.openList()
	}
	return nil
}

// noteRequests remembers the current requests from an index on.
func (s *session) noteRequests(from int) {
	current := s.current()
	for _, request := range current[min(from, len(current)):] {
		if !s.seen[request] {
			s.seen[request], s.requests = true, append(s.requests, request)
		}
	}
}

func (p *parser) Save() ([]byte, error) {
	for _, s := range p.sessions {
		if requests := p.decodeRequests(s); len(requests) > 0 {
			p.into.Threads = append(p.into.Threads, buildThread(p.src, s.root, requests))
		}
	}
	return []byte("whole"), nil
}

// decodeRequests returns each request once. To change one in the middle of its list, a log cuts the
// list and appends the rest again, so a later version takes the place of an earlier one.
func (p *parser) decodeRequests(s *session) (requests []*request) {
	kept := map[*node]bool{}
	for _, n := range s.current() {
		kept[n] = true
	}
	places := map[string]int{}
	var text []byte
	for _, n := range s.requests {
		if text = n.appendTo(text[:0]); string(text) == "null" {
			continue
		}
		r := &request{cut: !kept[n]}
		if err := r.decode(slices.Clone(text)); err != nil {
			p.into.Warn("bad_line", "a request is left out: "+err.Error(), n.line)
			continue
		}
		if r.Timestamp != 0 && format.TimeOfMillis(r.Timestamp) == 0 {
			p.into.Warn("bad_time", "a request's time is not from 2000 to 2199; it counts, without that time", n.line)
		}
		if at, known := places[r.ID]; known && r.ID != "" && r.supersedes(requests[at]) {
			requests[at] = r
		} else {
			places[r.ID], requests = len(requests), append(requests, r)
		}
	}
	return requests
}
