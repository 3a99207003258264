package export

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

const headerType = "convo_export"

// TooNew is the kind of the problem that an export of a later version gives. None of it is read.
const TooNew = "newer_export"

// CarriedPrefix begins the message of a problem that was found in the sources of an export.
const CarriedPrefix = "when this export was made: "

// Agent returns the format of exports. Its threads are those of other agents, and keep their names.
func Agent() format.Agent {
	return format.Agent{
		Name:  "export",
		Roots: func(format.Home) []string { return nil },
		Formats: []format.Format{{
			Name: "export", Version: 4, Records: format.Parse[fact](begin),
			Recognises: func(p format.Probe) bool {
				recordType := typeOf(p.Record)
				return recordType == headerType ||
					newFact(recordType) != nil && format.HasField(p.Record, "thread") && format.HasField(p.Record, "n", "agent")
			},
		}},
	}
}

// A fact is a decoded record.
type fact interface {
	decode(record []byte) error
	addTo(r *reader)
}

func newFact(recordType string) fact {
	switch recordType {
	case headerType:
		return new(header)
	case "warning":
		return new(warning)
	case "thread":
		return new(thread)
	case "turn":
		return new(turn)
	case "call":
		return new(call)
	case "tool":
		return new(tool)
	case "arrival":
		return new(arrival)
	case "compaction":
		return new(compaction)
	case "rewind":
		return new(rewind)
	case "clearing":
		return new(clearing)
	case "commit":
		return new(commit)
	case "launch":
		return new(launch)
	case "spawn":
		return new(spawn)
	case "api_error":
		return new(apiError)
	case "total":
		return new(total)
	case "limit":
		return new(limit)
	case "end":
		return new(end)
	}
	return nil
}

func typeOf(record []byte) string {
	c := jsonl.NewCursor(record)
	for key := range c.Fields() {
		if string(key) == "type" {
			return c.String().String()
		}
	}
	return ""
}

type reader struct {
	into *transcript.Transcript
	line int
	// refused is true within an export of a later version, and open between a header and its end.
	refused, open bool
	// thread is the one being read, and number is its number in the export.
	thread *transcript.Thread
	number int
	// standIns is how many more missing records may be filled in.
	standIns int
}

func begin(_ format.Source, t *transcript.Transcript, state []byte) (format.Parser[fact], error) {
	if state != nil || len(t.Threads) > 0 {
		return nil, format.ErrStaleState
	}
	const mostStandIns = 1 << 20
	return &reader{into: t, standIns: mostStandIns}, nil
}

func (r *reader) Decode(c *jsonl.Cursor, f *fact) error {
	record := c.Raw()
	// A later release may add types of record that an earlier one can do without.
	if *f = newFact(typeOf(record)); *f == nil || c.Err() != nil {
		return nil
	}
	return (*f).decode(record)
}

func (r *reader) Fold(f *fact, line int) {
	if _, opens := (*f).(*header); *f != nil && (opens || !r.refused) {
		r.line = line
		(*f).addTo(r)
	}
	*f = nil
}

func (r *reader) Save() ([]byte, error) {
	r.close()
	return []byte{version}, nil
}

// close notes an export that stops before its end.
func (r *reader) close() {
	if r.open {
		const cause = "an export stops before its end"
		r.into.Warn("cut_export", cause+", so calls may be missing", r.line)
		if r.thread != nil {
			r.thread.Incomplete, r.thread.Log = cause, true
		}
	}
	r.begin(nil, 0)
	r.open = false
}

// begin ends the thread being read and starts t, if there is one. It frees the unused capacity of
// the old thread's lists, since one export may hold thousands of threads.
func (r *reader) begin(t *transcript.Thread, number int) {
	if old := r.thread; old != nil {
		// Whatever wrote the export may have masked less.
		mask.Thread(old)
		for i := 1; i < len(old.Arrivals); i++ {
			// An export that was edited or shuffled may have them out of order.
			old.Arrivals[i].Calls = max(old.Arrivals[i].Calls, old.Arrivals[i-1].Calls)
		}
		old.Calls, old.Tools, old.Arrivals = slices.Clone(old.Calls), slices.Clone(old.Tools), slices.Clone(old.Arrivals)
	}
	if r.thread, r.number = t, number; t != nil {
		r.into.Threads = append(r.into.Threads, t)
	}
}

// threadOf returns the thread that a record belongs to. If its first line was lost, its usage still counts.
func (r *reader) threadOf(at place) *transcript.Thread {
	if r.thread == nil || r.number != at.Thread {
		r.into.Warn("bad_line", "the line that describes this record's session is missing", r.line)
		r.begin(&transcript.Thread{ID: "unknown-" + strconv.Itoa(at.Thread)}, at.Thread)
	}
	return r.thread
}

// insert puts a record at its index in a list. Where earlier lines were lost, it fills the gap with
// stand-ins that add nothing to any total, so that references by index stay right.
func insert[T any](r *reader, list *[]T, at place, value T, standIn func() T) {
	if lost := at.N - len(*list); lost > 0 && lost <= r.standIns {
		r.into.Warn("bad_line", "records are missing before this "+at.Type, r.line)
		r.standIns -= lost
		*list = append(*list, slices.Repeat([]T{standIn()}, lost)...)
	}
	if at.N >= 0 && at.N < len(*list) {
		(*list)[at.N] = value
		return
	}
	*list = append(*list, value)
}

func (h *header) decode(record []byte) error { return format.Unmarshal(record, h) }

func (h *header) addTo(r *reader) {
	r.close()
	if r.refused = h.Version > version; r.refused {
		r.into.Warn(TooNew, fmt.Sprintf("this export is of version %d, and this convo reads up to version %d; upgrade convo to read it", h.Version, version), r.line)
	}
	r.open = !r.refused
}

func (w *warning) decode(record []byte) error { return format.Unmarshal(record, w) }

func (w *warning) addTo(r *reader) {
	kind := w.Kind
	if kind == "" || kind == TooNew {
		kind = "unreadable"
	}
	const highestCount = 1 << 30
	r.into.Problems = append(r.into.Problems, transcript.Problem{
		Kind: kind, Message: CarriedPrefix + mask.Text(w.Message), Line: r.line, Count: max(1, min(w.Count, highestCount)),
	})
}

func (e *end) decode(record []byte) error { return format.Unmarshal(record, e) }

func (e *end) addTo(r *reader) {
	r.open = false
	r.close()
}
