package codex

import (
	"encoding/binary"
	"fmt"
	"slices"

	json "github.com/goccy/go-json"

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

// A logRecord is one line of `codex exec --json`. It has no time, model or prompt.
type logRecord struct {
	kind, threadID []byte
	usage          counts
	// whole stands before the record, and item before its item.
	whole, item jsonl.Cursor
}

func isExecLog(probe format.Probe) bool {
	record := *jsonl.NewCursor(probe.Record)
	switch string(word(field(record, "type"))) {
	case "thread.started":
		return !field(record, "thread_id").String().IsZero()
	case "turn.completed":
		return field(record, "usage", "cached_input_tokens").Peek() == jsonl.KindNumber
	case "item.started", "item.completed":
		return field(record, "item", "id").String().HasPrefix("item_")
	}
	return false
}

// An execLog folds the saved output of one run or of several, appended to one file.
type execLog struct {
	threadIndex
	detail bool
	// thread is that of the run in hand, or nil before the first.
	thread *transcript.Thread
	logState
	turnKeys map[*transcript.Thread]*keySet
	invoker  invoker
}

type logState struct {
	Thread string
	// Open is true between a turn's start and its end.
	Open bool
	// Tools is how many tool uses the thread had when the turn started.
	Tools int
	// Digest is a hash of what the turn has done, for want of an id.
	Digest transcript.Key
	// Searches counts the turn's web searches.
	Searches int64
	// Restarted holds, by thread, what had been used when its running total last began again.
	Restarted map[string]transcript.Usage
}

func beginExecLog(src format.Source, t *transcript.Transcript, saved []byte) (format.Parser[logRecord], error) {
	p := &execLog{threadIndex: indexThreads(t), detail: src.Detail, turnKeys: map[*transcript.Thread]*keySet{}}
	if len(saved) > 0 {
		if err := json.Unmarshal(saved, &p.logState); err != nil {
			return nil, fmt.Errorf("reading the saved state of a Codex exec log: %w", err)
		}
		p.thread = p.byID[p.Thread]
	}
	return p, nil
}

func (p *execLog) Decode(c *jsonl.Cursor, r *logRecord) error {
	*r = logRecord{whole: *c}
	counted := false
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			r.kind = word(c)
		case "thread_id":
			r.threadID = word(c)
		case "usage":
			counted = r.usage.decode(c)
		case "item":
			r.item = *c
		}
	}
	switch {
	case string(r.kind) == "thread.started" && len(r.threadID) == 0:
		return errNoThreadID
	case string(r.kind) == "turn.completed" && !counted:
		return errNoUsage
	}
	return r.usage.check()
}

func (p *execLog) Fold(r *logRecord, line int) {
	switch string(r.kind) {
	case "thread.started":
		p.enterThread(string(r.threadID))
	case "turn.started":
		p.startTurn(line)
	case "item.started":
		p.needTurn(line)
		p.noticeItem(r.item)
		p.startItem(r.item)
	case "item.completed":
		// A warning can come as an item, even before the turn.
		if !field(r.item, "type").String().Is("error") {
			p.needTurn(line)
			p.noticeItem(r.item)
			p.foldItem(r.item)
		}
	case "turn.completed":
		p.needTurn(line)
		p.completeTurn(r.usage)
	case "turn.failed":
		p.needTurn(line)
		p.failTurn(*field(r.whole, "error"))
	}
}

// Save marks the threads whose last run has not ended. More lines may yet end it.
func (p *execLog) Save() ([]byte, error) {
	const noResult = transcript.NoResult
	all := p.transcript
	all.Problems = slices.DeleteFunc(all.Problems, func(problem transcript.Problem) bool { return problem.Kind == noResult })
	for _, t := range all.Threads {
		cause := whyShort(t)
		if t.Incomplete != logSpawned {
			t.Incomplete = cause
		}
		if cause != "" {
			all.Warn(noResult, cause+", so that turn's usage is missing", 0)
		}
	}
	return json.Marshal(&p.logState)
}

// whyShort says why a thread's last total lacks some of its usage, if it does.
func whyShort(t *transcript.Thread) string {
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

func (p *execLog) enterThread(id string) {
	p.abandonTurn()
	p.thread, p.Thread = p.threadNamed(id), id
	p.thread.Log, p.thread.Origin, p.thread.State = true, "headless", transcript.StateRunning
	p.thread.Touch(format.UUIDTime(id))
}

// needTurn makes up for a log whose beginning is lost.
func (p *execLog) needTurn(line int) {
	if !p.Open {
		p.startTurn(line)
	}
}

func (p *execLog) startTurn(line int) {
	if p.thread == nil {
		p.transcript.Warn("no_thread", "the saved log lacks its thread.started line, so its session and date are unknown", line)
		p.enterThread("unknown")
	}
	p.abandonTurn()
	t := p.thread
	p.Open, p.Tools, p.Digest, p.Searches = true, len(t.Tools), transcript.KeyOf([]byte(t.ID)), 0
	t.Turns = append(t.Turns, transcript.Turn{Key: p.Digest, Outcome: transcript.OutcomeOpen})
	t.State = transcript.StateRunning
}

func (p *execLog) turnIndex() int32 { return int32(len(p.thread.Turns) - 1) }

func (p *execLog) turn() *transcript.Turn { return &p.thread.Turns[p.turnIndex()] }

// digest adds to what the open turn is known by.
func (p *execLog) digest(content []byte) {
	p.Digest = derive(p.Digest, content)
	p.turn().Key = p.Digest
}

// derive returns a key made from another and some content.
func derive(key transcript.Key, content []byte) transcript.Key {
	return transcript.KeyOf(append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, key.Hi), key.Lo), content...))
}

// endTurn settles the keys of the turn and its tools. Item ids restart with each run, so only the
// way that a turn ended tells it from another run's.
func (p *execLog) endTurn(key transcript.Key, outcome transcript.Outcome) {
	t := p.thread
	p.turn().Key, p.turn().Outcome, p.Open = key, outcome, false
	for i := range t.Tools[p.Tools:] {
		t.Tools[p.Tools+i].Key = derive(key, binary.AppendUvarint(nil, uint64(i)))
	}
}

// claim returns a key for the last turn, and whether an earlier turn has the same content.
func (p *execLog) claim(id []byte) (key transcript.Key, repeated bool) {
	t := p.thread
	if p.turnKeys[t] == nil {
		p.turnKeys[t] = &keySet{}
	}
	first := transcript.KeyOf(id)
	_, key = p.turnKeys[t].claim(id, len(t.Turns)-1, func(i int) transcript.Key { return t.Turns[i].Key })
	return key, key != first
}

func (p *execLog) digestKey() transcript.Key {
	key, _ := p.claim(fmt.Appendf(nil, "%x", p.Digest))
	return key
}

func (p *execLog) abandonTurn() {
	if p.Open {
		p.endTurn(p.digestKey(), transcript.OutcomeInterrupted)
	}
}

func (p *execLog) failTurn(failure jsonl.Cursor) {
	t, kind, message := p.thread, errorKind(failure), field(failure, "message").String()
	p.digest(message.Bytes())
	key := p.digestKey()
	t.Errors = append(t.Errors, transcript.APIError{Key: derive(key, []byte("error")), Turn: p.turnIndex(), Kind: kind})
	p.show(transcript.MessageError, kind.String(), message.String(), transcript.None)
	p.endTurn(key, transcript.OutcomeFailed)
	t.State = transcript.StateFailed
}

func (p *execLog) completeTurn(logged counts) {
	t := p.thread
	p.dropStarted()
	id := logged.appendTo([]byte(t.ID))
	key := transcript.KeyOf(id)
	// A total that was seen before is the same run, saved twice.
	if _, repeated := p.claim(id); !repeated {
		p.addTotal(logged.usage())
	}
	p.endTurn(key, transcript.OutcomeCompleted)
	t.State = transcript.StateFinished
}

// addTotal books the thread's running total. One that falls has begun again, as version 0.45's
// does with each run, and then comes on top of what was used before.
func (p *execLog) addTotal(logged transcript.Usage) {
	t := p.thread
	var before transcript.ModelTotal
	if len(t.Totals) > 0 {
		before = t.Totals[len(t.Totals)-1].Models[0]
	}
	total := plus(logged, p.Restarted[t.ID])
	if total.Input < before.Usage.Input || total.CacheRead < before.Usage.CacheRead || total.Output < before.Usage.Output {
		if p.Restarted == nil {
			p.Restarted = map[string]transcript.Usage{}
		}
		p.Restarted[t.ID], total = before.Usage, plus(logged, before.Usage)
	}
	t.Totals = append(t.Totals, transcript.Total{
		Turn: p.turnIndex(), Billed: true, Grain: transcript.GrainTurn,
		Models: []transcript.ModelTotal{{Usage: total, Searches: before.Searches + p.Searches}},
	})
}

func plus(a, b transcript.Usage) transcript.Usage {
	return transcript.Usage{
		Input: a.Input + b.Input, CacheRead: a.CacheRead + b.CacheRead, CacheWrite5m: a.CacheWrite5m + b.CacheWrite5m,
		Output: a.Output + b.Output, Reasoning: a.Reasoning + b.Reasoning,
	}
}
