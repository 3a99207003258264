package sample

import (
	"time"

	"github.com/convo/convo/parse/transcript"
)

// Totals is the bill for a home. It decodes from the totals of convo's JSON, to be compared with ==.
type Totals struct {
	Sessions    int              `json:"sessions"`
	Subagents   int              `json:"subagents"`
	Turns       int              `json:"turns"`
	Calls       int              `json:"calls"`
	ToolCalls   int              `json:"tool_calls"`
	ToolErrors  int              `json:"tool_errors"`
	Compactions int              `json:"compactions"`
	Tokens      Tokens           `json:"tokens"`
	Cost        transcript.Money `json:"cost_usd"`
}

// A Bill is what a home's transcripts add up to.
type Bill struct {
	Totals
	Latest Day
}

// A Day is the spend of one day in UTC.
type Day struct {
	// Date is as 2026-10-01.
	Date  string
	Calls int
	Cost  transcript.Money
}

// addCall counts a call that ended at a time. Sessions overlap, so calls do not come in order.
func (b *Bill) addCall(m model, used Tokens, at time.Time) {
	cost := m.cost(used)
	b.Calls++
	b.Tokens.add(used)
	b.Cost += cost
	if date := at.UTC().Format(time.DateOnly); date > b.Latest.Date {
		b.Latest = Day{date, 1, cost}
	} else if date == b.Latest.Date {
		b.Latest.Calls++
		b.Latest.Cost += cost
	}
}

// Tokens counts tokens by kind. Reasoning is a part of Output.
type Tokens struct {
	Input        int64 `json:"input"`
	CacheRead    int64 `json:"cache_read"`
	CacheWrite5m int64 `json:"cache_write_5m"`
	CacheWrite1h int64 `json:"cache_write_1h"`
	Output       int64 `json:"output"`
	Reasoning    int64 `json:"reasoning"`
}

func (t *Tokens) add(more Tokens) {
	t.Input += more.Input
	t.CacheRead += more.CacheRead
	t.CacheWrite5m += more.CacheWrite5m
	t.CacheWrite1h += more.CacheWrite1h
	t.Output += more.Output
	t.Reasoning += more.Reasoning
}

func (t *Tokens) prompt() int64 { return t.Input + t.CacheRead + t.CacheWrite5m + t.CacheWrite1h }

// A model is named by its id. No invented prompt is long enough to reach a model's long-prompt rates.
type model string

const (
	opus   model = "claude-opus-5-6"
	sonnet model = "claude-sonnet-5-6"
	haiku  model = "claude-haiku-4-5-20251001"
	gpt55  model = "gpt-5.5"
	gpt61  model = "gpt-6.1-sol"
)

// prices returns the list price of one token of each kind, in nano-dollars.
func (m model) prices() Tokens {
	switch m {
	case opus:
		return Tokens{Input: 4000, CacheRead: 200, CacheWrite5m: 5000, CacheWrite1h: 8000, Output: 20000}
	case sonnet, gpt61:
		return Tokens{Input: 2000, CacheRead: 100, CacheWrite5m: 2500, CacheWrite1h: 4000, Output: 10000}
	case haiku:
		return Tokens{Input: 1000, CacheRead: 100, CacheWrite5m: 1250, CacheWrite1h: 2000, Output: 5000}
	default:
		return Tokens{Input: 5000, CacheRead: 500, Output: 30000}
	}
}

func (m model) cost(used Tokens) transcript.Money {
	price := m.prices()
	return transcript.Money(used.Input*price.Input + used.CacheRead*price.CacheRead +
		used.CacheWrite5m*price.CacheWrite5m + used.CacheWrite1h*price.CacheWrite1h + used.Output*price.Output)
}

func (m model) isOpenAI() bool { return m == gpt55 || m == gpt61 }

// tokens returns what text of that many bytes comes to, at the ratios of published transcripts.
func (m model) tokens(bytes int) int64 {
	if m.isOpenAI() {
		return int64(bytes)*10/36 + 1
	}
	return int64(bytes)*10/23 + 1
}

// A meter is the API's side of one conversation: the size of its prompt and the state of its cache.
type meter struct {
	model    model
	lifetime time.Duration
	// size is the number of tokens in the next prompt. Its start, of the length cached, stays in the
	// cache until expires.
	size, cached int64
	expires      time.Time
}

// arrive adds a message to the next prompt.
func (m *meter) arrive(bytes int) {
	const framing = 4
	m.size += m.model.tokens(bytes) + framing
}

// request sends the prompt, and keeps the reply in it for the next one.
func (m *meter) request(now time.Time, replyBytes int, reasoning int64) Tokens {
	const uncachedTail = 3
	used := Tokens{Input: uncachedTail, Output: m.model.tokens(replyBytes) + reasoning, Reasoning: reasoning}
	if now.Before(m.expires) {
		used.CacheRead = m.cached
	}
	fresh := m.size - uncachedTail - used.CacheRead
	switch {
	case m.model.prices().CacheWrite5m == 0:
		used.Input += fresh
	case m.lifetime == time.Hour:
		used.CacheWrite1h = fresh
	default:
		used.CacheWrite5m = fresh
	}
	m.cached, m.expires = m.size-uncachedTail, now.Add(m.lifetime)
	m.size += used.Output
	return used
}

// restart drops all but the first tokens of the prompt, as a compaction does.
func (m *meter) restart(tokens int64) { m.size, m.cached = tokens, min(m.cached, tokens) }
