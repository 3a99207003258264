package gemini

import (
	"cmp"
	"maps"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// Stats are the totals with which the output of a headless run ends.
type Stats struct {
	Models map[string]ModelStats `json:"models"`
}

// ModelStats are one model's totals. A JSON result has Tokens, and a stream has the other fields.
type ModelStats struct {
	Tokens *struct {
		Prompt     int64 `json:"prompt"`
		Cached     int64 `json:"cached"`
		Tool       int64 `json:"tool"`
		Candidates int64 `json:"candidates"`
		Thoughts   int64 `json:"thoughts"`
		Total      int64 `json:"total"`
	} `json:"tokens"`

	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
	Total  int64 `json:"total_tokens"`
	// Gemini CLI writes Cached, and Qwen Code writes CacheRead.
	Cached    int64 `json:"cached"`
	CacheRead int64 `json:"cache_read_input_tokens"`
}

func (m *ModelStats) tokens() Tokens {
	if t := m.Tokens; t != nil {
		return Tokens{Input: t.Prompt, Cached: t.Cached, Tool: t.Tool, Output: t.Candidates, Thoughts: t.Thoughts, Total: t.Total}
	}
	// A stream gives no thoughts, which are what is left of its total.
	thoughts := max(0, m.Total-m.Input-m.Output)
	return Tokens{Input: m.Input, Cached: cmp.Or(m.Cached, m.CacheRead), Output: m.Output, Thoughts: thoughts, Total: m.Total}
}

// Check refuses counts that cannot be real.
func (m *ModelStats) Check() error {
	tokens := m.tokens()
	return tokens.Check()
}

// Check refuses counts that cannot be real.
func (s *Stats) Check() (err error) {
	for _, m := range s.Models {
		err = cmp.Or(err, m.Check())
	}
	return err
}

// Total returns the totals as a part of the bill.
func (s *Stats) Total(at transcript.Time) transcript.Total {
	total := transcript.Total{Time: at, Billed: true, Grain: transcript.GrainSession, Subagents: true}
	for _, model := range slices.Sorted(maps.Keys(s.Models)) {
		stats := s.Models[model]
		tokens := stats.tokens()
		total.Models = append(total.Models, transcript.ModelTotal{Model: model, Usage: tokens.Usage()})
	}
	return total
}

// WarnOfCutLogs marks the saved logs that stop before their result, which has the totals.
func WarnOfCutLogs(out *transcript.Transcript) {
	const cause = "the saved log stops before its result, which has the usage"
	for _, t := range out.Threads {
		if t.Incomplete == "" && (len(t.Totals) == 0 || t.State == transcript.StateRunning) {
			t.Incomplete = cause
			out.Warn(transcript.NoResult, cause, 0)
		}
	}
}
