package copilot

import (
	"cmp"
	"fmt"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// counts are the tokens of one call or of several, as every source gives them.
type counts struct {
	// Input includes CacheRead and CacheWrite, and Output includes Reasoning.
	Input      int64 `json:"inputTokens"`
	CacheRead  int64 `json:"cacheReadTokens"`
	CacheWrite int64 `json:"cacheWriteTokens"`
	Output     int64 `json:"outputTokens"`
	Reasoning  int64 `json:"reasoningTokens"`
}

func (c counts) check() error {
	return format.CheckUsage(&transcript.Usage{Input: c.Input, CacheRead: c.CacheRead, CacheWrite5m: c.CacheWrite, Output: c.Output, Reasoning: c.Reasoning})
}

func (c counts) usage() transcript.Usage {
	return transcript.Usage{
		Input: max(0, c.Input-c.CacheRead-c.CacheWrite), CacheRead: c.CacheRead, CacheWrite5m: c.CacheWrite,
		Output: c.Output, Reasoning: min(c.Reasoning, c.Output),
	}
}

// credits returns what GitHub charged, which it counts in billionths of a credit. A credit is a cent.
func credits(nanoAIU float64) transcript.Money { return format.Dollars(nanoAIU / 1e11) }

// callUsage is what a source says of one call.
type callUsage struct {
	counts
	Model    string   `json:"model"`
	Effort   string   `json:"reasoningEffort"`
	Duration *float64 `json:"duration"`
	NanoAIU  float64  `json:"totalNanoAiu"`
	Charged  struct {
		NanoAIU float64 `json:"totalNanoAiu"`
	} `json:"copilotUsage"`
	CallID string `json:"apiCallId"`
	// Initiator is "user", "agent", "sub-agent", "compaction" or empty.
	Initiator  string `json:"initiator"`
	ParentTool string `json:"parentToolCallId"`
}

func (u *callUsage) call(key transcript.Key, at transcript.Time) transcript.Call {
	call := transcript.Call{
		Key: key, Time: at, Usage: u.usage(), Stated: credits(cmp.Or(u.NanoAIU, u.Charged.NanoAIU)), Duration: format.ElapsedMillis(u.Duration),
	}
	if u.Initiator == "compaction" {
		call.Purpose = transcript.PurposeCompaction
	}
	return call
}

// callKeys makes the keys of calls. A row of the database has no call id, so a key is made of what
// every source has: the session, the counts, and how many calls with those counts came before.
type callKeys map[transcript.Key]int

func (seen callKeys) next(session string, u transcript.Usage) transcript.Key {
	text := fmt.Appendf(nil, "%s %d %d %d %d", session, u.Input, u.CacheRead, u.CacheWrite5m, u.Output)
	alike := transcript.KeyOf(text)
	seen[alike]++
	return transcript.KeyOf(fmt.Append(text, " #", seen[alike]))
}

// idOf stands in for the id of a call that was logged without one.
func idOf(key transcript.Key) []byte { return fmt.Appendf(nil, "%016x", key.Lo) }
