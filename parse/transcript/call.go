package transcript

// Usage counts tokens. The kinds do not overlap, except that Reasoning is a part of Output.
type Usage struct {
	// Input is uncached input only.
	Input        int64
	CacheRead    int64
	CacheWrite5m int64
	CacheWrite1h int64
	Output       int64
	Reasoning    int64
}

// Prompt returns all the tokens that were sent, cached or not.
func (u *Usage) Prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite5m + u.CacheWrite1h }

// Total returns the tokens sent and received.
func (u *Usage) Total() int64 { return u.Prompt() + u.Output }

// Add adds other's tokens to u's.
func (u *Usage) Add(other *Usage) { u.addTimes(other, 1) }

// Subtract takes other's tokens from u's, which may leave a count negative.
func (u *Usage) Subtract(other *Usage) { u.addTimes(other, -1) }

// Floored returns the usage with no count below zero, and no more reasoning than output.
func (u *Usage) Floored() Usage {
	return Usage{
		Input: max(0, u.Input), CacheRead: max(0, u.CacheRead), CacheWrite5m: max(0, u.CacheWrite5m), CacheWrite1h: max(0, u.CacheWrite1h),
		Output: max(0, u.Output), Reasoning: max(0, min(u.Reasoning, u.Output)),
	}
}

func (u *Usage) addTimes(other *Usage, factor int64) {
	u.Input += factor * other.Input
	u.CacheRead += factor * other.CacheRead
	u.CacheWrite5m += factor * other.CacheWrite5m
	u.CacheWrite1h += factor * other.CacheWrite1h
	u.Output += factor * other.Output
	u.Reasoning += factor * other.Reasoning
}

// A Call is one billed API request.
type Call struct {
	Key Key
	// Time is 0 for an undated call.
	Time  Time
	Usage Usage
	// Stated is the cost that the agent itself gave, or 0. It is used only for a model without a price,
	// or with [Charged].
	Stated Money
	// ID is the whole key, such as the message id.
	ID ID
	// Setting is an index into [Thread.Settings].
	Setting int32
	// Turn is an index into [Thread.Turns], or [None] before any prompt.
	Turn     int32
	Duration Elapsed
	// Searches counts the web searches billed for the call or for the tools that it invoked.
	Searches int32
	// ReplyBytes is the size of the visible reply: its text and its tools' arguments.
	ReplyBytes int32
	// Context is the size of the prompt, when Usage sums several passes over it. Otherwise it is 0.
	Context int32
	Purpose Purpose
	Grain   Grain
	Flags   CallFlags
	Miss    MissCause
}

// IsPricedByTokens is false for a call whose cost cannot be worked out from its usage.
func (c *Call) IsPricedByTokens() bool { return c.Flags&(Undivided|Charged) == 0 }

// MissCause is the provider's own account of why a call missed the cache.
type MissCause uint8

// The causes that a source can state.
const (
	MissUnlogged MissCause = iota
	// MissContextChanged is a change to the tools, the system prompt or earlier messages.
	MissContextChanged
	MissModelChanged
)

// String returns the cause's name in reports, or "" when none was logged.
func (m MissCause) String() string { return nameOf(m, "", "context_changed", "model_switch") }

// CallFlags are the yes-or-no facts of a call.
type CallFlags uint16

// The facts that a source can state of a call.
const (
	// Unfinished marks a call with no stop reason, whose output count may be only the opening one.
	Unfinished CallFlags = 1 << iota
	// Interrupted marks a call that a person cut off.
	Interrupted
	// Thought marks a call that reasoned, whether or not the tokens were counted apart.
	Thought
	// Background marks work that a notification or schedule set off after the prompt had been answered.
	Background
	// Undivided marks usage known only as one sum, which is kept in Usage.Input and cannot be priced.
	Undivided
	// Withheld marks a call that a filter left out of an export. It is there to size the context of
	// the others, and is billed only if another copy of it is not withheld.
	Withheld
	// Ambiguous marks a record that does not show whether its output included its reasoning. The
	// usage of a copy without the flag wins, even if it is smaller.
	Ambiguous
	// ReusableID marks a call whose id may have come from a gateway that repeats ids. Another call with
	// its key is a copy only if their usage agrees. A thread's calls with one id share Key.Hi.
	ReusableID
	// Charged marks a call whose tokens cannot give its cost, so that Stated is the cost, even if it
	// is 0 or the model has a price.
	Charged
	// Partial marks usage that is known to leave some out, such as a turn's last call standing for all
	// its calls. Its cost is a lower bound.
	Partial
	// CacheUnsplit marks usage whose Input includes cached tokens, which the source does not count apart.
	CacheUnsplit
	// StatesMore marks a call whose Stated may cover tokens that its Usage lacks. What Stated holds
	// beyond the price of Usage is reported as unlogged.
	StatesMore
	// KeyedByMinute marks a call that has no id, so that its key, and its turn's, is made from its model,
	// its usage and the minute of its time. A copy whose time was rounded may have the next minute's key.
	KeyedByMinute
)

// Purpose is what a call was for.
type Purpose uint8

// The purposes of a call.
const (
	// PurposeWork is the conversation itself, reported as "main" or "subagent".
	PurposeWork Purpose = iota
	// PurposeCompaction pays for the next [Compaction] of its conversation.
	PurposeCompaction
	PurposeAdvisor
	PurposeTitle
	PurposeOther
)

// String returns the purpose's name in reports.
func (p Purpose) String() string {
	return nameOf(p, "main", "compaction", "advisor", "title", "other")
}

// Grain is the span of work that some usage covers.
type Grain uint8

// The spans for which usage can be known.
const (
	GrainCall Grain = iota
	GrainTurn
	GrainSession
)

// String returns the grain's name in reports.
func (g Grain) String() string { return nameOf(g, "call", "turn", "session") }

// A Setting is what was in force for a call. An empty field was not logged.
type Setting struct {
	// Model is the id as logged.
	Model  string
	Effort string
	// Tier is the speed or service tier as logged, such as "fast", "priority" or "standard".
	Tier string
	// Region is where inference was pinned, such as "us".
	Region string
	Branch string
	// Version is the client's.
	Version string
	// Skill is the skill on whose behalf the call was made.
	Skill string
}

// A Total is a client's own running total, which may cover calls that no record holds.
type Total struct {
	// Since is when the count began, or 0. A fork that keeps its parent's count keeps this too.
	Since Time
	// Time is when the total was written, or 0.
	Time Time
	// Calls is how many of the thread's calls had been logged by then.
	Calls int32
	// Turn is an index into [Thread.Turns], or [None].
	Turn int32
	// Billed is true where the total is the source's real record of usage, as in a saved log. What
	// calls do not explain is then a part of the bill, at Grain. Otherwise it is reported as unlogged.
	Billed bool
	Grain  Grain
	// Subagents is true when the total covers the conversation's subagents.
	Subagents bool
	Models    []ModelTotal
	// LastTurn is a lower bound on the tokens used since the previous total, or 0. If the total grew
	// by less than that, the client must have started its count again from zero.
	LastTurn int64
}

// A Reading is where a running total stands, in tokens: of all its models, and of the one that used most.
type Reading struct{ All, Largest int64 }

// Reading returns where the total stands.
func (t *Total) Reading() (r Reading) {
	for i := range t.Models {
		tokens := t.Models[i].Usage.Total()
		r.All, r.Largest = r.All+tokens, max(r.Largest, tokens)
	}
	return r
}

// ReadingBefore returns where the total stood before its last turn, if that turn made no calls beside
// the ones in LastTurn. It is zero where the source does not say what the last turn used.
func (t *Total) ReadingBefore() Reading {
	if t.LastTurn == 0 {
		return Reading{}
	}
	now := t.Reading()
	return Reading{All: now.All - t.LastTurn, Largest: now.Largest - t.LastTurn}
}

// A ModelTotal is one model's part of a [Total].
type ModelTotal struct {
	// Model is empty for a total over all models.
	Model    string
	Usage    Usage
	Searches int64
	// Stated is the cost that the client gave, or 0.
	Stated Money
	// Withheld marks a billed total whose remainder a filter left out of an export.
	Withheld bool
	// Tier and Region are as in [Setting], for a model of which no call tells them.
	Tier, Region string
}
