// Package execlog reads the saved output of `codex exec --json`.
//
// Such a log has no times, models or prompts, and no usage of single calls: each turn ends with the
// thread's running total. Turns have no ids either, so a completed turn is known by that total, and
// any other by a hash of what it did. Several runs may be appended to one file.
package execlog

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// Why a saved log's usage is only a lower bound.
const (
	logUnfinished = "the saved log ends before its last turn does"
	logFailed     = "the saved log ends with a turn that failed after some work"
	logSpawned    = "a Codex exec log leaves out what its subagents used"
)

// A record is one line of `codex exec --json`. It has no time, model or prompt.
type record struct {
	kind, threadID []byte
	usage          wire.Counts
	// whole is a cursor at the start of the record, and item at the start of its item.
	whole, item jsonl.Cursor
}

func recognises(probe format.Probe) bool {
	record := *jsonl.NewCursor(probe.Record)
	switch string(record.Field("type").Word()) {
	case "thread.started":
		return !record.Field("thread_id").String().IsZero()
	case "turn.completed":
		return record.Field("usage", "cached_input_tokens").Peek() == jsonl.KindNumber
	case "item.started", "item.completed":
		return record.Field("item", "id").String().HasPrefix("item_")
	}
	return false
}

// A parser folds the saved output of one run or of several, appended to one file.
type parser struct {
	transcript *transcript.Transcript
	threads    *build.Threads
	// thread is that of the run in hand, or nil before the first.
	thread *build.Builder
	state
	tools toolcall.Reader
}

type state struct {
	Thread string
	// Open is true between a turn's start and its end.
	Open bool
	// Tools is how many tool uses the thread had when the turn started.
	Tools int
	// Digest is a hash of what the turn has done so far. A turn has no id, so this is its key until it
	// ends.
	Digest transcript.Key
	// Searches counts the turn's web searches.
	Searches int64
	// Restarted holds, by thread, what had been used when its running total last began again.
	Restarted map[string]transcript.Usage
}

// Format describes saved logs to package parse.
func Format() format.Format {
	return format.Format{Name: "codex-exec", Version: 3, Recognises: recognises, Records: format.Parse[record](begin)}
}

func begin(src format.Source, t *transcript.Transcript, saved []byte) (format.Parser[record], error) {
	p := &parser{transcript: t, threads: build.NewThreads(src, t, wire.Agent)}
	if err := format.RestoreState(saved, &p.state); err != nil {
		return nil, err
	}
	if p.Thread != "" {
		p.thread = p.threads.Named(p.Thread)
	}
	return p, nil
}

func (p *parser) Decode(c *jsonl.Cursor, r *record) error {
	*r = record{whole: *c}
	counted := false
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			r.kind = c.Word()
		case "thread_id":
			r.threadID = c.Word()
		case "usage":
			counted = r.usage.Decode(c)
		case "item":
			r.item = *c
		}
	}
	switch {
	case string(r.kind) == "thread.started" && len(r.threadID) == 0:
		return wire.ErrNoThreadID
	case string(r.kind) == "turn.completed" && !counted:
		return wire.ErrNoUsage
	}
	return r.usage.Check()
}

func (p *parser) Fold(r *record, line int) {
	switch string(r.kind) {
	case "thread.started":
		p.enterThread(string(r.threadID))
	case "turn.started":
		p.startTurn(line)
	case "item.started":
		p.needTurn(line)
		p.noticeSpawn(r.item)
		p.startItem(r.item)
	case "item.completed":
		// A warning can come as an item, even before the turn.
		if !r.item.Field("type").String().Is("error") {
			p.needTurn(line)
			p.noticeSpawn(r.item)
			p.foldItem(r.item)
		}
	case "turn.completed":
		p.needTurn(line)
		p.completeTurn(r.usage)
	case "turn.failed":
		p.needTurn(line)
		p.failTurn(*r.whole.Field("error"))
	}
}

// Save marks the threads whose last run has not ended. More lines may yet end it.
func (p *parser) Save() ([]byte, error) {
	const noResult = transcript.NoResult
	all := p.transcript
	all.Problems = slices.DeleteFunc(all.Problems, func(problem transcript.Problem) bool { return problem.Kind == noResult })
	for _, t := range all.Threads {
		cause := whyIncomplete(t)
		if t.Incomplete != logSpawned {
			t.Incomplete = cause
		}
		if cause != "" {
			all.Warn(noResult, cause+", so that turn's usage is missing", 0)
		}
	}
	return format.SaveState(&p.state)
}

// whyIncomplete says why a thread's last total lacks some of its usage. It is empty if none is missing.
func whyIncomplete(t *transcript.Thread) string {
	if t.State == transcript.StateFinished {
		return ""
	}
	if t.State != transcript.StateFailed {
		return logUnfinished
	}
	// A request that fails is not billed, but those that led to tools before it were.
	if n := len(t.Tools); n > 0 && (len(t.Totals) == 0 || t.Tools[n-1].Turn > t.Totals[len(t.Totals)-1].Turn) {
		return logFailed
	}
	return ""
}

func (p *parser) enterThread(id string) {
	p.abandonTurn()
	p.thread, p.Thread = p.threads.Named(id), id
	p.thread.Log, p.thread.Origin, p.thread.State = true, "headless", transcript.StateRunning
	p.thread.Touch(format.UUIDTime(id))
}

// needTurn starts a turn if none is open, as in a log whose first lines are lost.
func (p *parser) needTurn(line int) {
	if !p.Open {
		p.startTurn(line)
	}
}

func (p *parser) startTurn(line int) {
	if p.thread == nil {
		p.transcript.Warn("no_thread", "the saved log lacks its thread.started line, so its session and date are unknown", line)
		p.enterThread("unknown")
	}
	p.abandonTurn()
	t := p.thread
	p.Open, p.Tools, p.Digest, p.Searches = true, len(t.Tools), transcript.KeyOf([]byte(t.ID)), 0
	t.AddTurn(transcript.Turn{Key: p.Digest})
}

// digest mixes content into the open turn's key.
func (p *parser) digest(content []byte) {
	p.Digest = derive(p.Digest, content)
	p.thread.Turn().Key = p.Digest
}

// derive returns a key made from another and some content.
func derive(key transcript.Key, content []byte) transcript.Key {
	return transcript.KeyOf(append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, key.Hi), key.Lo), content...))
}

// endTurn gives the turn and its tools their final keys. Item ids restart with each run, so a tool's key
// is derived from its turn's key and its place in the turn.
func (p *parser) endTurn(key transcript.Key, outcome transcript.Outcome) {
	t := p.thread
	p.thread.Turn().Key, p.thread.Turn().Outcome, p.Open = key, outcome, false
	for i := range t.Tools[p.Tools:] {
		t.Tools[p.Tools+i].Key = derive(key, binary.AppendUvarint(nil, uint64(i)))
	}
}

func (p *parser) digestKey() transcript.Key {
	_, key := p.thread.UniqueKey(build.Turns, fmt.Appendf(nil, "%x", p.Digest))
	return key
}

func (p *parser) abandonTurn() {
	if p.Open {
		p.endTurn(p.digestKey(), transcript.OutcomeInterrupted)
	}
}

func (p *parser) failTurn(failure jsonl.Cursor) {
	t, kind, message := p.thread, wire.ErrorKind(failure), failure.Field("message").String()
	p.digest(message.Bytes())
	key := p.digestKey()
	t.AddError(transcript.APIError{Key: derive(key, []byte("error")), Kind: kind})
	t.Note(0, transcript.MessageError, kind.String(), message.String())
	p.endTurn(key, transcript.OutcomeFailed)
	t.State = transcript.StateFailed
}

func (p *parser) completeTurn(logged wire.Counts) {
	t := p.thread
	p.dropStarted()
	id := logged.AppendTo([]byte(t.ID))
	key := transcript.KeyOf(id)
	// A total that was seen before is the same run, saved twice.
	if _, unique := t.UniqueKey(build.Turns, id); unique == key {
		p.addTotal(logged.Usage())
	}
	p.endTurn(key, transcript.OutcomeCompleted)
	t.State = transcript.StateFinished
}

// addTotal adds the thread's running total. Version 0.45 restarts the count with each run. So a total
// that falls is a new count, and is added to what was used before.
func (p *parser) addTotal(logged transcript.Usage) {
	t := p.thread
	var before transcript.ModelTotal
	if len(t.Totals) > 0 {
		before = t.Totals[len(t.Totals)-1].Models[0]
	}
	total := p.Restarted[t.ID]
	total.Add(&logged)
	if total.Input < before.Usage.Input || total.CacheRead < before.Usage.CacheRead || total.Output < before.Usage.Output {
		if p.Restarted == nil {
			p.Restarted = map[string]transcript.Usage{}
		}
		p.Restarted[t.ID], total = before.Usage, before.Usage
		total.Add(&logged)
	}
	t.AddTotal(transcript.Total{
		Billed: true, Grain: transcript.GrainTurn,
		Models: []transcript.ModelTotal{{Usage: total, Searches: before.Searches + p.Searches}},
	})
}
