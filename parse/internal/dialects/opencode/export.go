package opencode

import (
	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// isExport tells the document that `opencode export` prints. It may be longer than the probe.
func isExport(p format.Probe) bool {
	start := p.Record
	if start == nil {
		start = p.Head
	}
	c := jsonl.NewCursor(start)
	for name := range c.Fields() {
		if string(name) != "info" {
			continue
		}
		for name := range c.Fields() {
			if string(name) == "id" {
				return c.String().HasPrefix(sessionPrefix)
			}
		}
	}
	return false
}

// An export is one exported session, without its subagents.
type export struct {
	thread *transcript.Thread
	// skipped holds the fault of each message or part that could not be read.
	skipped []error
}

// An exportParser needs no state, since each record is a whole session.
type exportParser struct {
	out  *transcript.Transcript
	from reading
}

func (d dialect) beginExport(src format.Source, t *transcript.Transcript, _ []byte) (format.Parser[export], error) {
	return exportParser{out: t, from: reading{d.Writer, src}}, nil
}

func (p exportParser) Decode(c *jsonl.Cursor, e *export) error {
	var document struct {
		Info     sessionInfo       `json:"info"`
		Messages []json.RawMessage `json:"messages"`
	}
	if err := format.Decode(c, &document); err != nil {
		return err
	}
	if document.Info.ID == "" {
		return errNoSession
	}
	*e = export{thread: new(transcript.Thread)}
	a := newAssembler(e.thread, new(document.Info.session()), p.from)
	for _, data := range document.Messages {
		m, err := e.decodeMessage(data)
		if err != nil {
			e.skipped = append(e.skipped, err)
			continue
		}
		a.add(m)
	}
	a.finish()
	return nil
}

func (e *export) decodeMessage(data json.RawMessage) (*message, error) {
	var v1 struct {
		Info  json.RawMessage   `json:"info"`
		Parts []json.RawMessage `json:"parts"`
	}
	if err := format.Unmarshal(data, &v1); err != nil {
		return nil, err
	}
	if v1.Info == nil {
		return decodeV2("", "", data)
	}
	m, err := decodeV1("", v1.Info)
	if err != nil {
		return nil, err
	}
	for _, part := range v1.Parts {
		if err := m.decodePart("", part); err != nil {
			e.skipped = append(e.skipped, err)
		}
	}
	return m, nil
}

func (p exportParser) Fold(e *export, line int) {
	p.out.Threads = append(p.out.Threads, e.thread)
	for _, err := range e.skipped {
		p.out.Warn(badRecord, "in the exported messages: "+err.Error(), line)
	}
}

func (exportParser) Save() ([]byte, error) { return nil, nil }
