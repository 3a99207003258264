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
	advisors            []advice
	err                 error
}

// advice is a request that the server made to another model in the course of a call.
type advice struct {
	model  string
	tokens transcript.Usage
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
				u.decodeIteration(c)
			}
		default:
			n.decodeField(c, key)
		}
	}
	var err error
	u.tokens, err = n.settle()
	u.err = cmp.Or(u.err, err, checkSearches(u.searches))
}

func checkSearches(count int64) error {
	if count < 0 || count > mostSearches {
		return errSearches
	}
	return nil
}

func (u *usage) decodeIteration(c *jsonl.Cursor) {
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
	switch {
	case kind.Is("message"):
		u.passes++
		u.largestPass = max(u.largestPass, tokens.Prompt())
	case kind.Is("advisor_message"):
		u.advisors = append(u.advisors, advice{model: model.String(), tokens: tokens})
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
