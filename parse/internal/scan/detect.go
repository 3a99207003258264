package scan

import (
	"bytes"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

const (
	// headSize is the length of [format.Probe.Head].
	headSize = 4 * kib
	// The search for a format ends after probeRecords records, or after probeBytes unless those
	// held only a few long lines.
	probeRecords = 500
	probeBytes   = 8 * mib
	fewLines     = 16
)

// A Reason says why a source is no transcript.
type Reason uint8

// The reasons. The zero Reason belongs to a source that was recognised or could not be read.
const (
	// Empty is a source with nothing but space.
	Empty Reason = iota + 1
	// Unfinished is a source whose first record is not whole yet.
	Unfinished
	// NoRecords is a source in which no JSON object parses.
	NoRecords
	// Foreign is JSON of another program.
	Foreign
	// Database is a SQLite file that is no agent's, or that cannot be opened where it is.
	Database
)

func (r Reason) String() string {
	return [...]string{
		0:          "not a transcript",
		Empty:      "not a transcript: it is empty",
		Unfinished: "not a transcript yet: its first record is unfinished",
		NoRecords:  "not a transcript: it holds no valid JSON record",
		Foreign:    "not a transcript: its JSON is in no format of a supported agent",
		Database:   "not a transcript: a SQLite database is read only if it is an agent's, and given by path as an uncompressed file",
	}[r]
}

// recognise returns the first format of records that says yes to a probe, and its agent.
func recognise(agents []format.Agent, p format.Probe) (*format.Agent, *format.Format) {
	return format.Find(agents, func(f *format.Format) bool { return f.Records != nil && f.Recognises(p) })
}

// A detector stands in for a parser's batch, and shows each record to the formats.
type detector struct {
	Result
	agents  []format.Agent
	probe   format.Probe
	records int
	// line is the line on which the window starts.
	line int
}

func (d *detector) Decode(c *jsonl.Cursor, _ int) error {
	d.probe.Record = c.Raw()
	return c.Err()
}

func (d *detector) Drop() {}

func (d *detector) Fold() {
	d.records++
	if d.Format == nil {
		d.Agent, d.Format = recognise(d.agents, d.probe)
	}
}

func (d *detector) decided() bool { return d.Format != nil || d.records >= probeRecords }

func (d *detector) isRecord(record []byte) bool {
	_, f := recognise(d.agents, format.Probe{Path: d.probe.Path, Record: record})
	return f != nil
}

// detect tells the format. It widens the window as far as it must, and consumes only lines that
// are too long to be read.
func (s *Scanner) detect(path string, win *window, t *transcript.Transcript) *detector {
	d := &detector{Result: Result{Transcript: t}, agents: s.agents, probe: format.Probe{Path: path}, line: 1}
	defer d.attribute(win)
	d.probe.Head = bytes.TrimPrefix(win.data[:min(len(win.data), headSize)], []byte(byteOrderMark))
	d.Agent, d.Format = format.Find(s.agents, func(f *format.Format) bool { return f.Records == nil && f.Recognises(d.probe) })
	if d.Format != nil && d.Format.Store != nil && win.recoded && sqlite.IsDatabase(win.data) {
		d.Agent, d.Format = nil, nil
		t.Problems = append(t.Problems, Unreadable(ErrPackedStore))
		return d
	}
	if d.Format != nil {
		return d
	}
	if sqlite.IsDatabase(win.data) {
		// The rows of a database may look like records, but only some of them would be found.
		d.Unrecognised = Database
		return d
	}
	f := d.search(win)
	if d.Format == nil && d.records == 0 {
		// A damaged document may still be known by its beginning.
		d.probe.Record = nil
		d.Agent, d.Format = recognise(s.agents, d.probe)
	}
	if d.Format == nil {
		d.explain(win, f)
	}
	return d
}

// attribute picks, among the agents that write the source's dialect, the one whose source it is.
func (d *detector) attribute(win *window) {
	probe := format.Probe{Path: d.probe.Path, Head: win.data[:min(len(win.data), format.ClaimReach)]}
	var sure bool
	d.Agent, d.Format, sure = format.Attribute(d.agents, d.Agent, d.Format, probe)
	d.agentMayChange = !sure
}

func (d *detector) search(win *window) *framer {
	f := &framer{batch: d, transcript: new(transcript.Transcript), isRecord: d.isRecord, satisfied: d.decided}
	for seen := 0; ; win.fill() {
		d.probe.Head = win.data[:min(len(win.data), headSize)]
		seen += f.frame(win.lines()[seen:], win.ended())
		if d.decided() || win.ended() || seen >= probeBytes && f.line+d.records > fewLines {
			return f
		}
		if win.overflows() {
			// The lines before the long one are dropped with it. No format recognised any of them.
			win.consume(seen)
			long := framer{transcript: d.Transcript, line: d.line + f.line}
			long.skipLongRecord(win)
			d.line, f.line, seen = long.line, 0, 0
		}
	}
}

// explain says why no format was found.
func (d *detector) explain(win *window, f *framer) {
	switch {
	case win.failure() != nil:
		win.report(d.Transcript)
		d.Incomplete = true
	case len(d.Transcript.Problems) > 0:
	case d.records > 0:
		d.Unrecognised = Foreign
	case f.halfDocument():
		d.Transcript.Warn(KindIncomplete, CutMessage, 0)
		d.Incomplete = true
	case f.sawText || len(f.transcript.Problems) > 0:
		d.Unrecognised, d.Cut = NoRecords, f.stump != nil && d.isRecord(f.stump)
	case f.torn:
		d.Unrecognised, d.Incomplete, d.Cut = Unfinished, true, f.stump != nil && d.isRecord(f.stump)
	default:
		d.Unrecognised = Empty
	}
}
