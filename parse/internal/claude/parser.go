package claude

import (
	"fmt"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A parser folds the records of one source into its conversations.
type parser struct {
	out    *transcript.Transcript
	path   string
	detail bool
	kept   func(transcript.Message) transcript.Message
	state

	// byName and bySpawn find conversations. They are rebuilt from the threads on resuming.
	byName  map[name]*conversation
	bySpawn map[transcript.Key]*conversation
	// logged lists the subagents of each session that the source holds only in part.
	logged map[string][]*conversation
	// headline is a title that came before any conversation, and headlineLeaf the record it is for.
	headline     []byte
	headlineLeaf link
	scratch      []byte
}

// state is what must be saved, beside the threads, to carry on with a source.
type state struct {
	// Conversations has an entry for each thread, in the same order.
	Conversations []*conversation `json:"conversations"`
	// Current is the one that the last record of the source's own belonged to.
	Current int `json:"current,omitempty"`
	// Reread is true for a source that has only a headline so far. The state holds no text, since
	// a history may be told to keep none.
	Reread bool `json:"reread,omitempty"`
	// Requests and SideCalls were sent, and their answers may be yet to come.
	Requests  []request     `json:"requests,omitempty"`
	SideCalls []sentRequest `json:"side_calls,omitempty"`
}

func begin(src format.Source, t *transcript.Transcript, saved []byte) (format.Parser[record], error) {
	p := &parser{out: t, path: src.Path, detail: src.Detail, kept: src.Kept}
	p.byName, p.bySpawn = map[name]*conversation{}, map[transcript.Key]*conversation{}
	p.logged = map[string][]*conversation{}
	if saved == nil {
		return p, nil
	}
	if err := json.Unmarshal(saved, &p.state); err != nil {
		return nil, fmt.Errorf("reading the saved state: %w", err)
	}
	if p.Reread || len(p.Conversations) != len(t.Threads) || p.Current < 0 || p.Current > max(0, len(t.Threads)-1) {
		return nil, format.ErrStaleState
	}
	for i, c := range p.Conversations {
		if c == nil {
			return nil, format.ErrStaleState
		}
		c.thread, c.index = t.Threads[i], i
		p.register(c)
		if c.Role == roleLog && c.thread.Subagent {
			p.logged[c.thread.Session] = append(p.logged[c.thread.Session], c)
		}
	}
	return p, nil
}

// Save implements [format.Parser].
func (p *parser) Save() ([]byte, error) {
	p.reportMissingResults()
	p.Reread = len(p.Conversations) == 0 && len(p.headline) > 0
	saved, err := json.Marshal(&p.state)
	if err != nil {
		return nil, fmt.Errorf("saving the parser's state: %w", err)
	}
	return saved, nil
}

// Fold implements [format.Parser].
func (p *parser) Fold(r *record, line int) {
	switch {
	case r.kind <= kindIgnored:
	case string(r.agent) == sideCallsAgent:
		p.foldSideCall(r)
	case r.kind == kindSummary:
		p.foldSummary(r.more())
	case r.kind == kindRequest:
		p.Requests = keepLast(p.Requests, request{Link: r.request, Time: r.time}, 4)
	default:
		c := p.conversationOf(r)
		p.foldInto(c, r, line)
		c.passed(r, p.path)
	}
}

func (p *parser) foldInto(c *conversation, r *record, line int) {
	switch r.kind {
	case kindAssistant:
		p.foldAssistant(c, r, line)
	case kindUser:
		p.foldUser(c, r)
	case kindAttachment:
		p.foldAttachment(c, r)
	case kindSystem:
		p.foldSystem(c, r)
	case kindShape:
		if s := r.more().shape; s != nil {
			c.foldShape(s, true)
		}
	case kindCostState:
		c.foldCostState(&r.more().totals)
	case kindResult:
		p.foldResult(c, r)
	case kindTitle:
		p.foldTitle(c, r.more())
	case kindPullRequest:
		c.foldPullRequest(r.more().pull)
	case kindForkRef:
		c.thread.Forked, c.thread.Base.Thread = true, r.more().forkOf
	default:
	}
}

// keepLast appends item to a list that holds only the latest few.
func keepLast[T any](list []T, item T, limit int) []T {
	if len(list) >= limit {
		list = list[:copy(list, list[len(list)-limit+1:])]
	}
	return append(list, item)
}
