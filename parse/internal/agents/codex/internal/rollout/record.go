package rollout

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A record is one line of a rollout. It points into the line's bytes.
type record struct {
	kind recordKind
	time transcript.Time
	// ordinal is the line's place in its thread, or 0 in a file that numbers none.
	ordinal int64
	// payload is a cursor at the start of the payload. Fields of rare records are read through it when
	// they are folded.
	payload jsonl.Cursor
	// bare marks an item without an envelope, as version 0.29 wrote them.
	bare  bool
	item  item
	event event
}

type recordKind uint8

const (
	recordOther recordKind = iota
	recordMeta
	recordItem
	recordEvent
	recordContext
	recordUsage
	recordCompacted
)

func recordKindOf(name []byte) recordKind {
	switch string(name) {
	case "response_item":
		return recordItem
	case "event_msg":
		return recordEvent
	case "token_usage_record":
		return recordUsage
	case "turn_context":
		return recordContext
	case "session_meta":
		return recordMeta
	case "compacted":
		return recordCompacted
	}
	return recordOther
}

func (r *record) decode(c *jsonl.Cursor) error {
	r.kind, r.time, r.ordinal, r.bare = recordOther, 0, 0, false
	whole := *c
	var typed, enveloped, decoded, header bool
	var err error
	for key := range c.Fields() {
		switch string(key) {
		case "timestamp":
			r.time = format.RecordTime(c)
		case "ordinal":
			r.ordinal = c.OptionalInt()
		case "type":
			r.kind, typed = recordKindOf(keyword(c)), true
		case "instructions":
			header = true
		case "payload":
			r.payload, enveloped, decoded = *c, true, typed
			if typed {
				err = r.decodePayload(c)
			}
		}
	}
	switch {
	case decoded:
		return err
	case enveloped:
		// The type came after the payload, as it does once keys are sorted.
		again := r.payload
		return r.decodePayload(&again)
	case typed:
		r.kind, r.bare = recordItem, true
		r.item.decode(&whole)
	case header:
		r.kind, r.bare, r.payload = recordMeta, true, whole
	}
	return nil
}

func (r *record) decodePayload(c *jsonl.Cursor) error {
	switch r.kind {
	case recordItem:
		r.item.decode(c)
	case recordEvent, recordContext, recordUsage:
		return r.event.decode(c, r.kind)
	}
	return nil
}

// recognises knows a rollout by any of its lines, as the first may be damaged.
func recognises(probe format.Probe) bool {
	var kind recordKind
	var enveloped, typed, id, timestamp, instructions, state bool
	c := jsonl.NewCursor(probe.Record)
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			kind, typed = recordKindOf(keyword(c)), true
		case "payload":
			enveloped = c.Peek() == jsonl.KindObject
		case "id":
			id = true
		case "timestamp":
			timestamp = true
		case "instructions":
			instructions = true
		case "record_type":
			state = c.String().Is("state")
		}
	}
	return enveloped && kind != recordOther || !typed && (state || id && timestamp && instructions)
}

// keyword is [jsonl.Cursor.Word] for a string that is only compared, and so need not be valid UTF-8.
func keyword(c *jsonl.Cursor) []byte {
	text := c.String()
	if len(text.Raw) == text.Size {
		return text.Raw
	}
	return text.Bytes()
}
