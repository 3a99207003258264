package transcript

// A ToolUse is one tool call, with its result if it has one.
type ToolUse struct {
	Key Key
	// Time is when the tool was invoked.
	Time Time
	// ID is the id as logged.
	ID ID
	// Summary is an excerpt of the main argument: the command, path or query.
	Summary Text
	// Target is a [Fingerprint] of the file that a tool read or changed, or 0.
	Target uint32
	// Kind is an index into [Thread.Kinds].
	Kind int32
	// Call is the call that invoked the tool, or [None] when its usage was never logged.
	Call int32
	// Turn is an index into [Thread.Turns], or [None].
	Turn     int32
	Duration Elapsed
	// Bytes and Lines measure the text of the result as the model saw it.
	Bytes, Lines int32
	// ArgumentBytes is the size of its arguments, which is a part of [Call.ReplyBytes], or 0 if unknown.
	ArgumentBytes int32
	Flags         ToolFlags
}

// ToolFlags are the yes-or-no facts of a tool use.
type ToolFlags uint8

// The facts that a source can state of a tool use.
const (
	// Answered marks a tool use whose result was logged.
	Answered ToolFlags = 1 << iota
	Failed
	// Denied marks a tool use that a person or a rule refused.
	Denied
	// Inherited marks a copy from another conversation. It is never counted here, only carried.
	Inherited
	// Unjudged marks a tool use in a format that does not record failures.
	Unjudged
	// MayCommit marks a command that names one of git's ways to make a commit.
	MayCommit
	// ShowsCommit marks such a command that goes on to print the newest commit, as one with --quiet often does.
	ShowsCommit
)

// A ToolKind is what a source said about a tool use, less what makes each use different.
type ToolKind struct {
	// Name is the tool's name as logged.
	Name string
	// Inner lists the tools that a script called, in order, without repeats, joined by commas.
	Inner string
	// Program is the program that a shell command ran.
	Program string
	// Extension is that of the file read or changed, with its dot.
	Extension string
	// Subject is the MCP server, skill or subagent type that the use names.
	Subject string

	// Bucket and Label are filled in from the agent's table after loading, and are never stored.
	Bucket Bucket
	Label  string
}

// Bucket is a kind of activity.
type Bucket uint8

// The buckets. A tool falls in one up to BucketWait; the rest are for calls.
const (
	BucketOther Bucket = iota
	BucketBash
	BucketRead
	BucketEdit
	BucketSearch
	BucketWeb
	BucketTask
	BucketMCP
	BucketSkill
	BucketAgent
	BucketWait
	BucketMsg
	BucketContext
	BucketCompaction
	BucketUnexplained
)

// String returns the bucket's name in reports.
func (b Bucket) String() string {
	return nameOf(b, "other", "bash", "read", "edit", "search", "web", "task", "mcp", "skill", "agent", "wait",
		"msg", "context", "compaction", "unexplained")
}

// A Spawn is a parent's record of starting a subagent.
type Spawn struct {
	// Thread is the subagent's ID, where the parent names it.
	Thread string
	// Task matches [Thread.Task]. It is the key of something both sides hold, such as the prompt.
	Task Key
	// Tool is an index into [Thread.Tools], or [None] when no tool use started it.
	Tool        int32
	Turn        int32
	Time        Time
	Type        string
	Description Text
	// Started is true once the source shows that the subagent really ran. If none of its usage is
	// found, it is then reported as missing.
	Started bool
	// Included is true where the parent's next sum of usage holds the subagent's too.
	Included bool
	// State is the subagent's state as the parent last heard.
	State State
}

// An Approval is a person's answer to a request to run a tool.
type Approval struct {
	Tool   string
	Denied bool
	// Waited is how long the answer took.
	Waited Elapsed
}
