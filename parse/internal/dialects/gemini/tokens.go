package gemini

import (
	"cmp"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Tokens are the counts of one call, or of several, as Gemini's API gives them.
type Tokens struct {
	// Input includes Cached. Tool is further input, from tools that ran on the server.
	Input  int64 `json:"input"`
	Cached int64 `json:"cached"`
	Tool   int64 `json:"tool"`
	// Gemini counts Thoughts apart from Output. Providers with OpenAI's API count them inside it.
	Output   int64 `json:"output"`
	Thoughts int64 `json:"thoughts"`
	Total    int64 `json:"total"`
}

// Check refuses counts that cannot be real.
func (t *Tokens) Check() error {
	usage := t.Usage()
	logged := transcript.Usage{Input: t.Input, CacheRead: t.Cached, CacheWrite5m: t.Tool, Output: t.Output, Reasoning: t.Thoughts}
	return cmp.Or(format.CheckUsage(&logged), format.CheckUsage(&usage))
}

// Usage returns the counts without overlap. The total shows where the thoughts were counted.
func (t *Tokens) Usage() transcript.Usage {
	u := transcript.Usage{Input: max(0, t.Input-t.Cached) + t.Tool, CacheRead: t.Cached, Output: t.Output, Reasoning: t.Thoughts}
	if t.Total == 0 || t.Total >= t.Input+t.Output+t.Thoughts {
		u.Output += t.Thoughts
	}
	// Where a provider gives no count of thoughts, the client's estimate may exceed the output.
	u.Reasoning = min(u.Reasoning, u.Output)
	return u
}
