package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// An envelope is an event as a server sends it. 1.x calls the payload properties.
type envelope struct {
	ID         string          `json:"id"`
	Type       string          `json:"type"`
	Created    moment          `json:"created"`
	Metadata   metadataV2      `json:"metadata"`
	Data       json.RawMessage `json:"data"`
	Properties json.RawMessage `json:"properties"`
	Location   location        `json:"location"`
	Durable    *struct {
		Seq int64 `json:"seq"`
	} `json:"durable"`
}

func isStream(p format.Probe) bool {
	var e envelope
	if p.Record == nil || format.Unmarshal(p.Record, &e) != nil {
		return false
	}
	if e.Type != "server.connected" && eventName(e.Type) == "" {
		return false
	}
	return strings.HasPrefix(e.ID, "evt_") && e.Data != nil || e.Properties != nil
}

// A streamParser reads captured events. Any event may amend an earlier message, so it keeps the
// messages, without their texts, and builds the threads anew when it saves.
type streamParser struct {
	out  *transcript.Transcript
	from reading
	// sessions run parallel to out.Threads.
	sessions []*capture
	byID     map[string]*capture
}

// A capture is the events seen of one session.
type capture struct {
	Replay replay
	// Seen holds the sequence numbers in order. A client that reconnects may get events again.
	Seen    []int64
	changed bool
}

func (d dialect) beginStream(src format.Source, t *transcript.Transcript, state []byte) (format.Parser[event], error) {
	p := &streamParser{out: t, from: reading{d.Writer, src}, byID: map[string]*capture{}}
	if err := format.RestoreState(state, &p.sessions); err != nil {
		return nil, err
	}
	if len(p.sessions) != len(t.Threads) {
		return nil, format.ErrStaleState
	}
	for i, s := range p.sessions {
		s.Replay.attach(t.Threads[i], p.from)
		p.byID[s.Replay.Session.ID] = s
	}
	return p, nil
}

func (*streamParser) Decode(c *jsonl.Cursor, e *event) error {
	var wire envelope
	if err := format.Decode(c, &wire); err != nil {
		return err
	}
	*e = event{id: wire.ID, name: eventName(wire.Type), created: wire.Created, metadata: wire.Metadata, directory: wire.Location.Directory}
	if wire.Durable != nil {
		e.seq = &wire.Durable.Seq
	}
	if wire.Data == nil {
		wire.Data = wire.Properties
	}
	if err := e.decodeData(wire.Data); err != nil {
		return err
	}
	if e.name != "" && e.sessionID() == "" {
		return errNoSession
	}
	return nil
}

func (p *streamParser) Fold(e *event, _ int) {
	if e.name == "" {
		return
	}
	s := p.session(e.sessionID())
	if e.seq != nil {
		at, seen := slices.BinarySearch(s.Seen, *e.seq)
		if seen {
			return
		}
		s.Seen = slices.Insert(s.Seen, at, *e.seq)
	}
	s.changed = true
	s.Replay.apply(e)
	info := &s.Replay.Session
	info.Directory = cmp.Or(info.Directory, e.directory)
	if source := p.byID[e.data.ParentID]; e.name == "forked" && source != nil {
		info.continueFrom(&source.Replay, e)
	}
}

// continueFrom links a fork to the context that it took, which events do not repeat.
func (s *session) continueFrom(source *replay, forked *event) {
	s.Directory, s.Version = cmp.Or(s.Directory, source.Session.Directory), source.Session.Version
	boundary := forked.data.Boundary
	if m := source.find(boundary.MessageID); m != nil {
		s.Base = transcript.Base{Thread: source.Session.ID, Position: int64(m.Created)}
		if boundary.Type == "through" {
			s.Base.Position++
		}
	}
}

func (p *streamParser) session(id string) *capture {
	s := p.byID[id]
	if s == nil {
		s = &capture{Replay: replay{Session: session{ID: id}}}
		thread := new(transcript.Thread)
		s.Replay.attach(thread, p.from)
		p.byID[id], p.sessions, p.out.Threads = s, append(p.sessions, s), append(p.out.Threads, thread)
	}
	return s
}

func (p *streamParser) Save() ([]byte, error) {
	for _, s := range p.sessions {
		if !s.changed {
			continue
		}
		a := newAssembler(s.Replay.thread, &s.Replay.Session, p.from)
		for _, m := range s.Replay.Messages {
			a.add(m)
		}
		a.finish()
		s.changed = false
	}
	return format.SaveState(&p.sessions)
}
