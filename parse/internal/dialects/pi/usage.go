package pi

import (
	"cmp"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

type usage struct {
	Input        int64 `json:"input"`
	Output       int64 `json:"output"`
	CacheRead    int64 `json:"cacheRead"`
	CacheWrite   int64 `json:"cacheWrite"`
	CacheWrite1h int64 `json:"cacheWrite1h"`
	Reasoning    int64 `json:"reasoning"`
	Cost         cost  `json:"cost"`

	// The rest are from forks. Orchestration is billed beside the usual counts, and is no part of the prompt.
	ReasoningTokens int64 `json:"reasoningTokens"`
	Lifetimes       struct {
		Hour int64 `json:"ephemeral1h"`
	} `json:"cttl"`
	Server struct {
		Searches int64 `json:"webSearch"`
	} `json:"server"`
	Orchestration struct {
		Input     int64 `json:"input"`
		Output    int64 `json:"output"`
		CacheRead int64 `json:"cacheRead"`
	} `json:"orchestration"`
}

// A cost is in dollars.
type cost float64

// UnmarshalJSON reads pi's cost by kind of token, or the plain number that extensions write.
func (c *cost) UnmarshalJSON(data []byte) error {
	if len(data) == 0 || data[0] != '{' {
		return format.Unmarshal(data, (*float64)(c))
	}
	var byKind struct {
		Total float64 `json:"total"`
	}
	err := format.Unmarshal(data, &byKind)
	*c = cost(byKind.Total)
	return err
}

// tokens takes the one-hour writes out of all writes, of which pi logs them as a part. Input is the
// prompt less the cached tokens, which earlier releases let fall below zero.
func (u *usage) tokens() transcript.Usage {
	tokens := u.logged()
	tokens.CacheWrite5m = max(0, tokens.CacheWrite5m-tokens.CacheWrite1h)
	tokens.Add(new(u.orchestration()))
	tokens.Reasoning = min(tokens.Reasoning, tokens.Output)
	return tokens
}

// logged has all the cache writes in CacheWrite5m.
func (u *usage) logged() transcript.Usage {
	return transcript.Usage{
		Input: max(0, u.Input), CacheRead: u.CacheRead, CacheWrite5m: u.CacheWrite, CacheWrite1h: cmp.Or(u.CacheWrite1h, u.Lifetimes.Hour),
		Output: u.Output, Reasoning: cmp.Or(u.Reasoning, u.ReasoningTokens),
	}
}

func (u *usage) orchestration() transcript.Usage {
	o := &u.Orchestration
	return transcript.Usage{Input: max(0, o.Input), CacheRead: o.CacheRead, Output: o.Output}
}

// context returns [transcript.Call.Context].
func (u *usage) context() int32 {
	extra := u.orchestration()
	if extra.Prompt() == 0 {
		return 0
	}
	return format.Size(new(u.tokens()).Prompt() - extra.Prompt())
}

func (u *usage) check() error {
	return cmp.Or(format.CheckUsage(new(u.logged())), format.CheckUsage(new(u.orchestration())), format.CheckUsage(new(u.tokens())))
}
