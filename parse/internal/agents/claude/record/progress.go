package record

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// progress is the data of a progress record, which may wrap a subagent's record.
type progress struct {
	ofAgent     bool
	kind        Kind
	agent, uuid []byte
	time        transcript.Time
}

func (p *progress) decode(c *jsonl.Cursor, into *Message, detail bool) {
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			p.ofAgent = c.String().Is("agent_progress")
		case "agentId":
			p.agent = text(c)
		case "message":
			p.decodeWrapped(c, into, detail)
		}
	}
}

func (p *progress) decodeWrapped(c *jsonl.Cursor, into *Message, detail bool) {
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			p.kind = kindOf(token(c))
		case "uuid":
			p.uuid = text(c)
		case "timestamp":
			p.time = format.RecordTime(c)
		case "message":
			into.decode(c, detail)
		}
	}
}

// unwrap turns r into the subagent's record that it wraps, if there is one.
func (p *progress) unwrap(r *Record) {
	if !p.ofAgent || p.kind != KindUser && p.kind != KindAssistant || len(p.agent)+len(r.SpawnedBy) == 0 {
		r.Kind = KindIgnored
		return
	}
	r.Kind, r.Mirrored, r.Agent, r.UUID = p.kind, true, p.agent, p.uuid
	r.Parent, r.Root = 0, false
	if p.time != 0 {
		r.Time = p.time
	}
}
