package transcript

// A Mark is a point in a thread: how many calls and arrivals lie before it. In a thread that
// has lost records, such as one from an export that was cut, it may lie past the end.
type Mark struct{ Calls, Arrivals int32 }

// An Arrival is something that entered the prompt between two calls. A call's own reply is not one.
type Arrival struct {
	// Calls is how many calls came before it, so it is the index of the first call to send it.
	// It never falls from one arrival to the next.
	Calls int32
	// Bytes is its size as the model saw it. An image counts as [ImageBytes].
	Bytes int32
	// Ref is an index into [Thread.Tools] for a tool result, and into [Thread.Labels] for any other
	// part. It may be [None].
	Ref   int32
	Part  Part
	Flags ArrivalFlags
}

// ImageBytes is the length of text that costs about as much as one image.
const ImageBytes = 4000

// ArrivalFlags are the yes-or-no facts of an arrival.
type ArrivalFlags uint8

// The facts that a source can state of an arrival.
const (
	// Fixed marks what heads every prompt and outlives a compaction: the system prompt and the
	// tool definitions. A source that logs it again unchanged gives no second arrival.
	Fixed ArrivalFlags = 1 << iota
	// Changed marks a change to tools or instructions that had been sent, which spoils the cache.
	// Its Bytes are the growth, and may be 0.
	Changed
	// Transient marks what only the next call sends, such as the instruction to summarise.
	Transient
)

// Part is a kind of context.
type Part uint8

// The parts. An arrival is of one up to PartSummary; the rest complete the bill.
const (
	PartInjected Part = iota
	PartSystem
	PartToolDefinitions
	PartInstructions
	PartSkills
	PartPrompts
	PartReplies
	PartToolResults
	PartSummary
	PartStartup
	PartUnexplained
	PartOutput
	PartFees
)

// String returns the part's name in reports.
func (p Part) String() string {
	return nameOf(p, "injected", "system", "tool_definitions", "instructions", "skills", "prompts", "replies",
		"tool_results", "summary", "startup", "unexplained", "output", "fees")
}

// A Compaction replaces the conversation with a summary, which follows it as an arrival.
// The call that paid for it, if logged, lies before it and has [PurposeCompaction].
type Compaction struct {
	Key  Key
	Time Time
	At   Mark
	// Keep is the point from which messages survive. It equals At when none do.
	Keep Mark
	// Before is the client's own count of the tokens before it, or 0.
	Before  int64
	Turn    int32
	Trigger Trigger
	Place   Place
}

// Trigger is what set off a compaction.
type Trigger uint8

// The triggers of a compaction.
const (
	TriggerUnknown Trigger = iota
	TriggerAuto
	TriggerManual
)

// String returns the trigger's name in reports, or "" when it is unknown.
func (t Trigger) String() string { return nameOf(t, "", "auto", "manual") }

// Place is where a compaction was done.
type Place uint8

// A local compaction is a summary that the model wrote; a remote one is the server's own.
const (
	PlaceUnknown Place = iota
	PlaceLocal
	PlaceRemote
)

// A Rewind puts the conversation back as it stood at an earlier point.
type Rewind struct{ At, To Mark }

// A Clearing takes old tool results out of the prompt, and leaves the rest of the conversation.
type Clearing struct {
	At Mark
	// Tools holds the keys of the tool uses, which may be inherited ones that the thread does not repeat.
	Tools []Key
}
