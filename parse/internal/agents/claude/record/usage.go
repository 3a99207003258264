package record

import (
	"cmp"
	"errors"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

var (
	errNoID     = errors.New("a reply has usage but no id")
	errSearches = errors.New("a count of web searches is negative or above the limit of a million")
)

const (
	// MostSearches is the limit of a count of web searches.
	MostSearches = 1_000_000
	mostStated   = 1_000_000 * transcript.Dollar
	// WideSuffix on a model's name asks for the long context window.
	WideSuffix = "[1m]"
	// WideWindow is the size of the long context window.
	WideWindow = 1_000_000
)

// Usage is the API's account of one request.
type Usage struct {
	Logged              bool
	Tokens              transcript.Usage
	Searches            int64
	speed, tier, Region []byte
	// Passes counts the times that the server ran the model, and LargestPass is the longest of their prompts.
	Passes, LargestPass int64
	// Extra are the billed steps of the request that Tokens leaves out.
	Extra []Iteration
	err   error
}

// An Iteration is one step that the server took within a request.
type Iteration struct {
	Purpose transcript.Purpose
	// fallback is true for the answer of a model that took over after another had declined.
	fallback bool
	Model    string
	Tokens   transcript.Usage
}

// Name is a part of the id of the iteration's call.
func (i *Iteration) Name() string {
	if i.Purpose == transcript.PurposeOther {
		return "declined"
	}
	return i.Purpose.String()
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

// usage returns the counts as usage. Writes of no stated lifetime are for five minutes.
func (n *counts) usage() (transcript.Usage, error) {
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

func (u *Usage) decode(c *jsonl.Cursor) {
	var n counts
	var room [2]Iteration
	steps := room[:0]
	u.Logged = c.Peek() == jsonl.KindObject
	for key := range c.Fields() {
		switch string(key) {
		case "speed":
			u.speed = text(c)
		case "service_tier":
			u.tier = text(c)
		case "inference_geo":
			u.Region = text(c)
		case "server_tool_use":
			for key := range c.Fields() {
				if string(key) == "web_search_requests" {
					u.Searches = c.Int()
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
	u.Tokens, err = n.usage()
	u.err = cmp.Or(u.err, err, checkSearches(u.Searches))
	u.sortIterations(steps)
}

func checkSearches(count int64) error {
	if count < 0 || count > MostSearches {
		return errSearches
	}
	return nil
}

func (u *Usage) decodeIteration(c *jsonl.Cursor) (step Iteration, known bool) {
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
	tokens, err := n.usage()
	u.err = cmp.Or(u.err, err)
	step = Iteration{Model: model.String(), Tokens: tokens, fallback: kind.Is("fallback_message")}
	switch {
	case kind.Is("advisor_message"):
		step.Purpose = transcript.PurposeAdvisor
	case kind.Is("compaction"):
		step.Purpose = transcript.PurposeCompaction
	case !step.fallback && !kind.Is("message"):
		return step, false
	}
	return step, true
}

// sortIterations tells the passes that make up the request's own usage from the steps that it leaves
// out: advice, a compaction, and an attempt that a model declined.
func (u *Usage) sortIterations(steps []Iteration) {
	answer := -1
	for i := range steps {
		if steps[i].fallback {
			answer = i
		}
	}
	var passes transcript.Usage
	for i, step := range steps {
		declined := i < answer && (!step.fallback || step.Model != steps[answer].Model)
		switch {
		case step.Purpose != transcript.PurposeWork:
			u.Extra = append(u.Extra, step)
		case !declined:
			u.Passes, u.LargestPass = u.Passes+1, max(u.LargestPass, step.Tokens.Prompt())
			addUsage(&passes, &step.Tokens)
		case step.Tokens.Output > 0:
			// An attempt that is declined before any output is mostly free.
			step.Purpose = transcript.PurposeOther
			u.Extra = append(u.Extra, step)
		}
	}
	if u.Tokens.Total() == 0 {
		u.Tokens = passes
	}
}

// ChosenTier is the speed, unless only the service tier departs from the standard.
func (u *Usage) ChosenTier() []byte {
	if len(u.speed) == 0 || string(u.speed) == "standard" && len(u.tier) > 0 {
		return u.tier
	}
	return u.speed
}

// addUsage stops at the limit of one count, so that no number of parts can overflow the sum.
func addUsage(sum, part *transcript.Usage) {
	add := func(to *int64, tokens int64) { *to = min(*to+tokens, format.MaxTokens) }
	add(&sum.Input, part.Input)
	add(&sum.CacheRead, part.CacheRead)
	add(&sum.CacheWrite5m, part.CacheWrite5m)
	add(&sum.CacheWrite1h, part.CacheWrite1h)
	add(&sum.Output, part.Output)
	add(&sum.Reasoning, part.Reasoning)
}
