package cline

import (
	"cmp"
	"fmt"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// The kinds of entry that hold usage.
const (
	requestStarted = "api_req_started"
	// requestFinished held a request's usage in the earliest versions.
	requestFinished = "api_req_finished"
	subagentUsage   = "subagent_usage"
	clineDeleted    = "deleted_api_reqs"
	rooDeleted      = "api_req_deleted"
)

// An entry is one thing that the person saw or typed.
type entry struct {
	Timestamp float64 `json:"ts"`
	Say       string  `json:"say"`
	Ask       string  `json:"ask"`
	Text      string  `json:"text"`
	Model     model   `json:"modelInfo"`
	Condensed *struct {
		Cost    float64 `json:"cost"`
		Before  int64   `json:"prevContextTokens"`
		Summary string  `json:"summary"`
	} `json:"contextCondense"`

	// bill is decoded from Text, for the kinds that hold usage.
	bill bill
	// replies are the messages of the conversation that answered a request.
	replies []*message
}

type model struct {
	ID       string `json:"modelId"`
	Provider string `json:"providerId"`
}

// A bill is the usage of a request, or a sum over several.
type bill struct {
	// Input may or may not include the cached tokens. See [task.settleCaching].
	Input       int64   `json:"tokensIn"`
	Output      int64   `json:"tokensOut"`
	CacheWrites int64   `json:"cacheWrites"`
	CacheReads  int64   `json:"cacheReads"`
	Cost        float64 `json:"cost"`

	CancelReason string `json:"cancelReason"`
	Failure      string `json:"streamingFailedMessage"`
	// Request is the message that was sent, in the versions that repeat it here.
	Request string `json:"request"`
}

func (b *bill) logged() transcript.Usage {
	return transcript.Usage{Input: b.Input, Output: b.Output, CacheWrite5m: b.CacheWrites, CacheRead: b.CacheReads}
}

func (b *bill) hasTokens() bool { return b.logged() != transcript.Usage{} }

func (e *entry) kind() string { return cmp.Or(e.Say, e.Ask) }

func (e *entry) time() transcript.Time { return format.TimeOfMillis(e.Timestamp) }

// A parser gathers entries, and builds their tasks at the end. It cannot resume, as the file is rewritten.
type parser struct {
	agent string
	src   format.Source
	into  *transcript.Transcript
	tasks [][]*entry
	// request is the latest entry that began one.
	request *entry
}

func beginFor(agent string) func(format.Source, *transcript.Transcript, []byte) (format.Parser[entry], error) {
	return func(src format.Source, t *transcript.Transcript, state []byte) (format.Parser[entry], error) {
		if state != nil {
			return nil, format.ErrStaleState
		}
		return &parser{agent: agent, src: src, into: t}, nil
	}
}

func (*parser) Decode(c *jsonl.Cursor, e *entry) error {
	if err := format.Decode(c, e); err != nil {
		return err
	}
	if e.Timestamp != 0 && e.time() == 0 {
		c.NoteBadTime()
	}
	switch e.Say {
	case requestStarted, requestFinished, subagentUsage, clineDeleted, rooDeleted:
		if err := format.Unmarshal([]byte(cmp.Or(e.Text, "{}")), &e.bill); err != nil {
			return fmt.Errorf("the usage in an entry's text cannot be read: %w", err)
		}
		// For many providers the client gets this count by subtraction, which can leave it negative.
		e.Text, e.bill.Input = "", max(0, e.bill.Input)
	}
	return format.CheckUsage(new(e.bill.logged()))
}

func (p *parser) Fold(e *entry, _ int) {
	// Only files that were joined have a second task.
	if len(p.tasks) == 0 || e.Say == "task" {
		p.tasks = append(p.tasks, nil)
	}
	if e.Say == requestFinished && p.request != nil {
		e.bill.Request = p.request.bill.Request
		p.request.bill = e.bill
		return
	}
	kept, last := new(*e), len(p.tasks)-1
	if p.tasks[last] = append(p.tasks[last], kept); e.Say == requestStarted {
		p.request = kept
	}
}

func (p *parser) Save() ([]byte, error) {
	for _, entries := range p.tasks {
		var beside folder
		if len(p.tasks) == 1 {
			beside = readFolder(p.src.Path, p.into)
		}
		p.into.Threads = append(p.into.Threads, buildTask(p.agent, p.src, entries, &beside)...)
	}
	return []byte("whole"), nil
}
