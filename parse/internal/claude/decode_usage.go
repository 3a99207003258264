package claude

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

var (
	errNoID     = errors.New("a reply has usage but no id")
	errSearches = errors.New("a count of web searches is negative or above the limit of a million")
)

const (
	mostSearches = 1_000_000
	mostStated   = 1_000_000 * transcript.Dollar
	// wideSuffix on a model's name asks for the context window of a million tokens.
	wideSuffix = "[1m]"
	wideWindow = 1_000_000
)

// usage is the API's account of one request.
type usage struct {
	logged              bool
	tokens              transcript.Usage
	searches            int64
	speed, tier, region []byte
	passes, largestPass int64
	// extra are the billed steps of the request that tokens leaves out.
	extra []iteration
	err   error
}

// An iteration is one step that the server took within a request.
type iteration struct {
	purpose transcript.Purpose
	// fallback is true for the answer of a model that took over after another had declined.
	fallback bool
	model    string
	tokens   transcript.Usage
}

// name is a part of the id of the iteration's call.
func (i *iteration) name() string {
	if i.purpose == transcript.PurposeOther {
		return "declined"
	}
	return i.purpose.String()
}

// counts are token counts as logged, where cache writes come both as a sum and by lifetime.
type counts struct {
	transcript.Usage
	written int64
}

func (n *counts) decodeField(c *jsonl.Cursor, key []byte) {
	switch string(key) {
	case "input_tokens", "inputTokens":
		n.Input = c.Int()
	case "output_tokens", "outputTokens":
		n.Output = c.Int()
	case "cache_read_input_tokens", "cacheReadInputTokens":
		n.CacheRead = c.Int()
	case "cache_creation_input_tokens", "cacheCreationInputTokens":
		n.written = c.Int()
	case "cache_creation", "output_tokens_details":
		for key := range c.Fields() {
			n.decodeField(c, key)
		}
	case "ephemeral_5m_input_tokens", "cacheCreationEphemeral5mInputTokens":
		n.CacheWrite5m = c.Int()
	case "ephemeral_1h_input_tokens", "cacheCreationEphemeral1hInputTokens":
		n.CacheWrite1h = c.Int()
	case "thinking_tokens", "thinkingTokens":
		n.Reasoning = c.Int()
	}
}

// settle returns the counts as usage. Writes of no stated lifetime are for five minutes.
func (n *counts) settle() (transcript.Usage, error) {
	u := n.Usage
	// A gateway gets the input by taking the cached tokens from its provider's count, and may go below 0.
	u.Input = max(0, u.Input)
	if err := cmp.Or(format.CheckUsage(&u), format.CheckUsage(&transcript.Usage{Input: n.written})); err != nil {
		return transcript.Usage{}, err
	}
	if n.written > 0 {
		u.CacheWrite1h = min(u.CacheWrite1h, n.written)
		u.CacheWrite5m = n.written - u.CacheWrite1h
	}
	u.Reasoning = min(u.Reasoning, u.Output)
	return u, nil
}

func (u *usage) decode(c *jsonl.Cursor) {
	var n counts
	var room [2]iteration
	steps := room[:0]
	u.logged = c.Peek() == jsonl.KindObject
	for key := range c.Fields() {
		switch string(key) {
		case "speed":
			u.speed = text(c)
		case "service_tier":
			u.tier = text(c)
		case "inference_geo":
			u.region = text(c)
		case "server_tool_use":
			for key := range c.Fields() {
				if string(key) == "web_search_requests" {
					u.searches = c.Int()
				}
			}
		case "iterations":
			for range c.Items() {
				if step, known := u.decodeIteration(c); known {
					steps = append(steps, step)
				}
			}
		default:
			n.decodeField(c, key)
		}
	}
	var err error
	u.tokens, err = n.settle()
	u.err = cmp.Or(u.err, err, checkSearches(u.searches))
	u.sortIterations(steps)
}

func checkSearches(count int64) error {
	if count < 0 || count > mostSearches {
		return errSearches
	}
	return nil
}

func (u *usage) decodeIteration(c *jsonl.Cursor) (step iteration, known bool) {
	var n counts
	var kind, model jsonl.String
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			kind = c.String()
		case "model":
			model = c.String()
		default:
			n.decodeField(c, key)
		}
	}
	tokens, err := n.settle()
	u.err = cmp.Or(u.err, err)
	step = iteration{model: model.String(), tokens: tokens, fallback: kind.Is("fallback_message")}
	switch {
	case kind.Is("advisor_message"):
		step.purpose = transcript.PurposeAdvisor
	case kind.Is("compaction"):
		step.purpose = transcript.PurposeCompaction
	case !step.fallback && !kind.Is("message"):
		return step, false
	}
	return step, true
}

// sortIterations tells the passes that make up the request's own usage from the steps that it leaves
// out: advice, a compaction, and an attempt that a model declined.
func (u *usage) sortIterations(steps []iteration) {
	answer := -1
	for i := range steps {
		if steps[i].fallback {
			answer = i
		}
	}
	var passes transcript.Usage
	for i, step := range steps {
		declined := i < answer && (!step.fallback || step.model != steps[answer].model)
		switch {
		case step.purpose != transcript.PurposeWork:
			u.extra = append(u.extra, step)
		case !declined:
			u.passes, u.largestPass = u.passes+1, max(u.largestPass, step.tokens.Prompt())
			addUsage(&passes, &step.tokens)
		case step.tokens.Output > 0:
			// An attempt that is declined before any output is mostly free.
			step.purpose = transcript.PurposeOther
			u.extra = append(u.extra, step)
		}
	}
	if u.tokens.Total() == 0 {
		u.tokens = passes
	}
}

// chosenTier is the speed, unless only the service tier departs from the standard.
func (u *usage) chosenTier() []byte {
	if len(u.speed) == 0 || string(u.speed) == "standard" && len(u.tier) > 0 {
		return u.tier
	}
	return u.speed
}

// totals are the client's running totals, from a cost-state record or a result event.
type totals struct {
	since  transcript.Time
	models []modelTotal
	// last is a result's account of the main thread's last turn.
	last   usage
	stated transcript.Money
	failed bool
	err    error
}

type modelTotal struct {
	transcript.ModelTotal
	window int64
	// unsplit is true when cache writes came without their lifetimes.
	unsplit bool
}

func (t *totals) check() error { return cmp.Or(t.err, t.last.err) }

func (t *totals) decodeModels(c *jsonl.Cursor) {
	for name := range c.Fields() {
		var m modelTotal
		var n counts
		m.Model = strings.TrimSuffix(string(name), wideSuffix)
		for key := range c.Fields() {
			switch string(key) {
			case "webSearchRequests":
				m.Searches = c.Int()
			case "costUSD":
				m.Stated = dollars(c)
			case "contextWindow":
				m.window = number(c)
			default:
				n.decodeField(c, key)
			}
		}
		var err error
		m.Usage, err = n.settle()
		m.unsplit = n.CacheWrite5m+n.CacheWrite1h == 0
		t.err = cmp.Or(t.err, err, checkSearches(m.Searches))
		t.models = append(t.models, m)
	}
	slices.SortStableFunc(t.models, func(a, b modelTotal) int { return strings.Compare(a.Model, b.Model) })
}
