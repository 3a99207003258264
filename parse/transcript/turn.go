package transcript

// A Turn is one prompt and the work until the next. In a subagent it is one task.
type Turn struct {
	Key Key
	// Root is the key of the person's turn that a subagent's task serves, where the source names it.
	Root Key
	// Start is the time of the prompt, and End of the turn's last record.
	Start, End Time
	// Paused is the milliseconds spent in pauses, as [Turn.Extend] tells them.
	Paused int64
	// Position is the source's own place of the turn, for [Base.Position].
	Position int64
	// At is the point just before the prompt arrived.
	At            Mark
	Prompt, Reply Text
	Outcome       Outcome
}

// LongestToolWait is the longest silence that counts as a tool at work. No format says when a person
// approved a tool, so a longer one is taken for a wait for approval.
const LongestToolWait Time = 60 * 60 * 1000

// Extend moves the turn's end to a record's time. A silence before that record is a pause if it lasted
// over five minutes or, while a tool was running, over [LongestToolWait].
func (t *Turn) Extend(at Time, toolRunning bool) {
	const longestReply = 5 * 60 * 1000
	if at <= t.End {
		return
	}
	if gap := at - t.End; t.End != 0 && (gap > longestReply && !toolRunning || gap > LongestToolWait) {
		t.Paused += int64(gap)
	}
	t.End = at
}

// Outcome is how a turn ended.
type Outcome uint8

// The outcomes of a turn.
const (
	OutcomeUnknown Outcome = iota
	OutcomeOpen
	OutcomeCompleted
	OutcomeInterrupted
	OutcomeFailed
	OutcomeReverted
)

// String returns the outcome's name in reports, or "" when it is unknown.
func (o Outcome) String() string {
	return nameOf(o, "", "open", "completed", "interrupted", "failed", "reverted")
}

// An APIError is a request that failed. It was not billed.
type APIError struct {
	Key  Key
	Time Time
	Turn int32
	Kind ErrorKind
	// Retried is true when the client tried the request again.
	Retried bool
}

// ErrorKind is the cause of an [APIError].
type ErrorKind uint8

// The causes of a failed request.
const (
	ErrorUnknown ErrorKind = iota
	ErrorAuth
	ErrorRateLimit
	ErrorOutdated
	ErrorOverloaded
	ErrorNetwork
)

// String returns the cause's name in reports.
func (k ErrorKind) String() string {
	return nameOf(k, "unknown", "auth", "rate_limit", "cli_outdated", "overloaded", "network")
}
