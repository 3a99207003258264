package transcript

// A Message is one step of a conversation with its whole text, for display.
type Message struct {
	Time Time
	Kind MessageKind
	// Name is the tool's name, or the kind of injected text or of error.
	Name string
	Text string
	// Turn, Call and Tool are indexes into the thread, or [None].
	Turn, Call, Tool int32
}

// MessageKind is what a [Message] is.
type MessageKind uint8

// The kinds of message.
const (
	MessagePrompt MessageKind = iota
	MessageText
	MessageThinking
	MessageToolCall
	MessageToolResult
	MessageInjected
	MessageCompaction
	MessageError
	MessageInterrupt
)

// String returns the kind's name in reports.
func (k MessageKind) String() string {
	return nameOf(k, "prompt", "text", "thinking", "tool_call", "tool_result", "injected", "compaction", "error", "interrupt")
}

// MessageKinds is a set of kinds of message.
type MessageKinds uint16

// KindsOf returns the set of some kinds.
func KindsOf(kinds ...MessageKind) (set MessageKinds) {
	for _, kind := range kinds {
		set |= 1 << kind
	}
	return set
}

// Has reports whether a kind is in the set.
func (set MessageKinds) Has(kind MessageKind) bool { return set&(1<<kind) != 0 }

// A Task is an entry of the agent's own to-do list, as it last stood.
type Task struct {
	ID      string
	Subject string
	// Status is "pending", "in_progress" or "completed".
	Status string
}
