package transcript

import "time"

// A Client is what an agent's program does with a conversation, and the settings that change it.
// A what-if needs these facts, and no transcript holds them. Its zero value is a client of which
// nothing is known.
type Client struct {
	// Original names the agent that this one is a fork of, if its records can be taken for that one's.
	Original string
	// LumpsTotals is true where a total that names one model holds the calls of every model.
	LumpsTotals bool
	Compaction  CompactionRule
	// Caps says how each kind of tool result is cut. The first that fits a tool applies.
	Caps []ResultCap
	// SharesOpening is true where a new conversation reads its whole first prompt from the cache.
	// Otherwise it reads only the system prompt and the tool definitions.
	SharesOpening bool
	// CacheLifetime is how long a prompt stays in the cache. It is 0 where the calls themselves say that.
	CacheLifetime time.Duration
	Hooks         Hooks
	// Lines are the lines of models that the client offers, most capable first. Each is a word of
	// the models' ids, such as "opus".
	Lines    []string
	Settings Settings
}

// A CompactionRule says how a client has a conversation summarised.
type CompactionRule struct {
	// SummaryTokens is the usual size of a summary.
	SummaryTokens int64
	// KeepsLastExchange is true where the last reply and its tool results are left out of the summary
	// and stay in the prompt. The client then sends the previous prompt again, with InstructionTokens
	// more. Otherwise it sends everything, as for any call.
	KeepsLastExchange bool
	InstructionTokens int64
	// KeepsPrompts is true where all that the person typed stays in the prompt.
	KeepsPrompts bool
	// The client compacts at the latest when Reserve tokens, or ReservePercent of the window, are left.
	Reserve, ReservePercent int64
	// UsualWindow is the window of most models, for a client that does not log it.
	UsualWindow int64
}

// A ResultCap says what becomes of a tool's result under a limit of N tokens.
type ResultCap struct {
	// Tool is the tool's name. Without one the cap fits Buckets and, without those, every tool.
	Tool    string
	Buckets []Bucket
	// BytesPerToken is set where the client counts bytes, and takes the limit as N times as many,
	// but no fewer than LeastBytes. Otherwise it counts tokens.
	BytesPerToken float64
	LeastBytes    int64
	// Replaces is true where a result over the limit gives way to a notice. Otherwise it is cut to
	// the limit, and the notice is added.
	Replaces    bool
	NoticeBytes int64
}

// An Edit is a change for the user to make.
type Edit struct {
	// File is where, with "~" for the home folder. It is empty for a change of habit.
	File string
	// Text is what to paste there or, with InWords, what to do.
	Text    string
	InWords bool
}

// Settings turn a what-if into the edit that would bring it about. A nil function means that the
// client has no such setting, and an empty edit that it would ignore the value.
type Settings struct {
	CompactAt, CapResults func(tokens int64) Edit
	Model, SubagentModel  func(model string) Edit
	// CacheLifetime is given "5m" or "1h".
	CacheLifetime         func(lifetime string) Edit
	DropServers           func(names []string) Edit
	DropSkills            func(names []string) Edit
	DropHook              func(event string) Edit
	StandardTier, NewTask Edit
}
