package scan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// joinedName is the format of a source that holds records of several formats, as when the logs
// of two agents are joined with cat.
const joinedName = "joined"

var errOtherFormat = errors.New("the record is in another format")

// joinedFormat returns the format under which a joined source is stored. Its version rises with
// that of any other format, so that the source is read again when any of its parsers changes.
func joinedFormat(agents []format.Agent) *format.Format {
	joined := &format.Format{Name: joinedName}
	for _, agent := range agents {
		for _, f := range agent.Formats {
			joined.Version += f.Version
			joined.LocalTimes = joined.LocalTimes || f.LocalTimes
		}
	}
	return joined
}

// A part is the records of one format in a source, with their parser.
type part struct {
	agent  *format.Agent
	reader format.Reader
	batch  format.Batch
	// transcript is the part's own, since a parser takes all of its threads to be its own.
	transcript *transcript.Transcript
	guard      guard
}

// A router is a batch that hands each record to the parser of its format. A record that no format
// recognises goes where the one before it went.
type router struct {
	agents  []format.Agent
	src     format.Source
	parts   []*part
	current *part
	// err is why a parser could not be started.
	err error
}

func newRouter(agents []format.Agent, src format.Source, res *Result, reader format.Reader) *router {
	r := &router{agents: agents, src: src}
	r.add(res.Agent, res.Format, reader, res.Transcript)
	return r
}

func (r *router) add(agent *format.Agent, f *format.Format, reader format.Reader, t *transcript.Transcript) {
	r.current = &part{agent: agent, reader: reader, batch: reader.NewBatch(), transcript: t, guard: newGuard(r.agents, f, r.src.Path)}
	r.parts = append(r.parts, r.current)
}

func (r *router) isJoined() bool { return len(r.parts) > 1 }

// isRecord tells a record of any format from an object that was nested in one.
func (r *router) isRecord(record []byte) bool {
	_, f := recognise(r.agents, format.Probe{Path: r.src.Path, Record: record})
	return f != nil
}

func (r *router) Decode(c *jsonl.Cursor, line int) error {
	if agent, f := r.current.guard.otherFormat(c); f != nil {
		r.turnTo(agent, f)
	}
	return r.current.batch.Decode(c, line)
}

func (r *router) Drop() { r.current.batch.Drop() }
func (r *router) Fold() { r.current.batch.Fold() }

func (r *router) turnTo(agent *format.Agent, f *format.Format) {
	if i := slices.IndexFunc(r.parts, func(p *part) bool { return p.guard.format == f }); i >= 0 {
		r.current = r.parts[i]
		return
	}
	t := &transcript.Transcript{Path: r.src.Path}
	reader, err := f.Records.Begin(r.src, t, nil)
	if r.err = cmp.Or(r.err, err); err == nil {
		r.add(agent, f, reader, t)
	}
}

// save gathers what all parts found in the first one's transcript, and returns that part's state.
func (r *router) save() ([]byte, error) {
	whole := r.parts[0].transcript
	state, err := r.parts[0].reader.Save()
	for _, p := range r.parts[1:] {
		_, failure := p.reader.Save()
		err = cmp.Or(err, failure)
		for _, thread := range p.transcript.Threads {
			thread.Agent = cmp.Or(thread.Agent, p.agent.Name)
		}
		whole.Threads = append(whole.Threads, p.transcript.Threads...)
		whole.Problems = append(whole.Problems, p.transcript.Problems...)
	}
	return state, cmp.Or(r.err, err)
}

// A guard finds the records that are not in the format being read.
//
// Asking the formats about every record would take longer than parsing it. But a program writes
// few shapes of record, so the guard asks only about the first record of each shape.
type guard struct {
	agents []format.Agent
	format *format.Format
	path   string
	// familiar holds the shapes of the records that belonged to no other format.
	familiar jsonl.Shapes
}

func newGuard(agents []format.Agent, f *format.Format, path string) guard {
	return guard{agents: agents, format: f, path: path}
}

// otherFormat returns the format of the record at the cursor, or nil if that is the guard's own or
// is unknown. It does not move the cursor.
func (g *guard) otherFormat(c *jsonl.Cursor) (*format.Agent, *format.Format) {
	if g.familiar.Has(c) {
		return nil, nil
	}
	ahead := *c
	probe := format.Probe{Path: g.path, Record: ahead.Raw()}
	if probe.Record == nil {
		return nil, nil
	}
	if !g.format.Recognises(probe) && (g.format.Continues == nil || !g.format.Continues(probe.Record)) {
		// Without the path, a format that goes by a file's name does not claim the record.
		if agent, f := recognise(g.agents, format.Probe{Record: probe.Record}); f != nil {
			agent, f, _ = format.Attribute(g.agents, agent, f, format.Probe{Head: probe.Record})
			return agent, f
		}
	}
	g.familiar.Add(c)
	return nil, nil
}

// helperReader returns a reader for the workers that help with a source of one format. Its batches
// refuse a record of another format, which leaves that record to the framer.
func (r *router) helperReader() format.Reader {
	return guardedReader{r.parts[0].reader, r.parts[0].guard}
}

type guardedReader struct {
	format.Reader
	guard guard
}

func (r guardedReader) NewBatch() format.Batch {
	return &guardedBatch{r.Reader.NewBatch(), newGuard(r.guard.agents, r.guard.format, r.guard.path)}
}

type guardedBatch struct {
	format.Batch
	guard guard
}

func (b *guardedBatch) Decode(c *jsonl.Cursor, line int) error {
	if _, other := b.guard.otherFormat(c); other != nil {
		return errOtherFormat
	}
	return b.Batch.Decode(c, line)
}
