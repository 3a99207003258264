package transcript

// None is the index of a turn, call or tool use that does not exist.
const None = -1

// A Thread is what one source says of one conversation: a session or a subagent.
//
// Several threads may describe one conversation, by having the same Agent and ID: copies of a
// file, a continuation, a sidecar, an export. Whatever they repeat has the same [Key] and counts once.
type Thread struct {
	Agent string
	ID    string
	// Start and End are the times of the first and the last record.
	Start, End Time

	// Subagent is true for a conversation that another one started.
	Subagent bool
	// Parent is the ID of the conversation that started a subagent, where the source names it.
	Parent string
	// Session is the ID of the top-level conversation above a subagent. It stands in for an unknown Parent.
	Session string
	// SpawnedBy is the key of the tool use that started a subagent.
	SpawnedBy Key
	// Task matches [Spawn.Task], for sources in which neither side names the other. It also matches the
	// Task of a parent's log of the subagent, even if this thread does not know that it is one.
	Task Key
	// Type is the kind of subagent, such as "Explore".
	Type        string
	Description Text
	// Replies are a subagent's own final answers, in order.
	Replies []Text
	State   State

	// Forked is true where the source records that the conversation inherited another one.
	Forked bool
	// ForkedFrom is the ID of that other one.
	ForkedFrom string
	// Base points at inherited context that this thread does not repeat.
	Base Base
	// Drives names another agent's conversation that did this thread's work. Where that one is
	// found, the two are one: calls, tools and context are its, and all else is this thread's.
	Drives Conversation

	// Sidecar marks a thread that only adds to a conversation described elsewhere: a title, a
	// subagent's description, calls kept in a file of their own. Its calls are placed in that
	// conversation by their time. Without calls, a sidecar alone is no conversation.
	Sidecar bool
	// Log marks a partial copy, such as a run's saved output or a subagent's calls mirrored into
	// its parent's file. It yields to a full thread of the same conversation.
	Log bool
	// Filtered marks a thread from an export that a filter made. Its turns and tools count only with their calls.
	Filtered bool
	// Incomplete says why the thread's usage is only a lower bound. It is empty for a whole one.
	Incomplete string

	Title Text
	// Named is true when a person chose the title, which then wins over a generated one.
	Named bool
	// CWD is the directory in which the conversation began.
	CWD string
	// Repository is the repository's name, where the source records it.
	Repository string
	// Origin is "interactive", "headless", "ci" or empty.
	Origin string
	// Window is the size of the context window in tokens, or 0.
	Window       int64
	PullRequests []PullRequest
	// Limits are the readings of the subscription's meters, in the order in which their runs began.
	Limits []Limit
	Stamp  Stamp

	Turns       []Turn
	Calls       []Call
	Tools       []ToolUse
	Arrivals    []Arrival
	Compactions []Compaction
	Rewinds     []Rewind
	Spawns      []Spawn
	Errors      []APIError
	Totals      []Total
	Approvals   []Approval
	Clearings   []Clearing
	Commits     []Commit
	Launches    []Launch

	// Settings, Kinds and Labels are the tables that calls, tool uses and arrivals point into.
	Settings []Setting
	Kinds    []ToolKind
	Labels   []string
	// IDs holds the logged ids of calls and tool uses, and Texts the excerpts.
	IDs   Pool[ID]
	Texts Pool[Text]

	// Messages and Tasks hold whole texts. They are filled only when a thread is read for display.
	Messages []Message
	Tasks    []Task
}

// State is how a conversation stands.
type State uint8

// The states of a conversation.
const (
	StateUnknown State = iota
	StateRunning
	StateFinished
	StateFailed
	StateStopped
)

// String returns the state's name in reports, or "" when it is unknown.
func (s State) String() string { return nameOf(s, "", "running", "finished", "failed", "stopped") }

// A Conversation is named by its agent and its ID.
type Conversation struct{ Agent, ID string }

// Base names the point in another thread from which a thread carries on.
type Base struct {
	// Thread is the other conversation's ID. After a revert it is the thread's own ID. Where it is no
	// conversation's, the point lies in an earlier thread of this conversation or of one it was forked from.
	Thread string
	// Call, if set, is the last call that was inherited.
	Call Key
	// Position otherwise says that turns whose [Turn.Position] is below it were inherited.
	Position int64
}

// A PullRequest is one that a session opened or was linked to.
type PullRequest struct {
	Repository string
	Number     int
	// Branch is the branch that was checked out when the link was logged. A thread lists a pull
	// request once for each such branch.
	Branch string
	// Head is true where the source shows that Branch is the pull request's own: the session opened
	// the pull request from it, or checked it out.
	Head bool
}

// OnTopicBranch is false for a link that was logged on a main branch, or on none.
func (p PullRequest) OnTopicBranch() bool {
	switch p.Branch {
	case "", "HEAD", "main", "master", "trunk", "develop":
		return false
	}
	return true
}

// A Stamp says whose work an export holds.
type Stamp struct {
	User, Machine string
	// Account is the one that the exporter's settings gave the thread.
	Account string
	Tags    []Tag
}

// A Tag is a name and a value given to an export.
type Tag struct{ Name, Value string }

// Here returns the point that the thread has reached.
func (t *Thread) Here() Mark {
	return Mark{Calls: int32(len(t.Calls)), Arrivals: int32(len(t.Arrivals))}
}

// Touch widens Start and End to include a record's time.
func (t *Thread) Touch(at Time) {
	if at == 0 {
		return
	}
	if t.Start == 0 || at < t.Start {
		t.Start = at
	}
	t.End = max(t.End, at)
}

// AddSetting returns the index of s in Settings, adding it if it is new.
func (t *Thread) AddSetting(s Setting) int32 { return intern(&t.Settings, s) }

// AddKind returns the index of k in Kinds, adding it if it is new.
func (t *Thread) AddKind(k ToolKind) int32 { return intern(&t.Kinds, k) }

// AddLabel returns the index of label in Labels, adding it if it is new. The empty label is [None].
func (t *Thread) AddLabel(label string) int32 {
	if label == "" {
		return None
	}
	return intern(&t.Labels, label)
}

// intern looks only at the newest entries: a repeated entry is harmless, and a search of the
// whole table would make a thread with endless distinct values quadratic.
func intern[T comparable](table *[]T, value T) int32 {
	const reach = 256
	for i := len(*table) - 1; i >= max(0, len(*table)-reach); i-- {
		if (*table)[i] == value {
			return int32(i)
		}
	}
	*table = append(*table, value)
	return int32(len(*table) - 1)
}

func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return ""
}
