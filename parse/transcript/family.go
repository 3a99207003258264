package transcript

import (
	"cmp"
	"strconv"
	"strings"
)

// A Family is a group of sources that shares no call, turn or conversation with any other group, so
// it can be accounted for alone and then let go. It may hold sessions that are unrelated, such as
// those of one export.
//
// Its fields are known without reading it, and tell whether a question can concern it.
type Family struct {
	Outline
	// Read returns the family's transcripts. It may be called many times
	// and from any goroutine. Each call may decode them anew.
	Read func() []*Transcript
	// Revision differs whenever the family does. It is 0 unless all of the family is in the history.
	Revision uint64
}

// A Source is what is known of one transcript without reading it.
type Source struct {
	Path, Part string
	Gone       bool
	Problems   []Problem
	// Family is an index into the list of families, or [None] for a source without threads.
	Family int
}

// An Outline is the little that must be known of some threads to decide whether to read them.
type Outline struct {
	// First and Last bound every time in the threads. They are 0 if there is none.
	First, Last Time
	// Conversations has the agent and ID of each thread, and of each conversation that one names as
	// its parent, its session or its subagent. It may have repeats.
	Conversations []Conversation
	// Calls counts the calls, copies included. It is a measure of the work of reading them.
	Calls int
	// Projects has the spelling of each thread's project. It may have repeats.
	Projects []Spelling
	// Subjects has each MCP server, skill and type of subagent that was used. It may have repeats.
	Subjects []string
	// Runs says when a shell command was running an agent, whose session is then in another family.
	Runs []Run
	// LastCall is the time of the latest call, or 0.
	LastCall Time
	// Undated is true if some usage may have no time.
	Undated bool
	// Linked is true if some thread names a pull request.
	Linked bool
	// Metered is true if some thread has a reading of a subscription's meter.
	Metered bool
}

// A Spelling is a project's name as one thread has it.
type Spelling struct {
	Name string
	// Typed is true for a name taken from a Windows path, whose letter case may not be the folder's.
	Typed bool
	// Since is when the thread began.
	Since Time
}

// OutlineOf returns the outline of some threads.
func OutlineOf(threads []*Thread) Outline {
	var o Outline
	for _, t := range threads {
		o.Calls += len(t.Calls)
		o.addTimes(t)
		o.addSubjects(t)
		for i := range t.Launches {
			o.Runs = append(o.Runs, t.RunOf(&t.Launches[i]))
		}
		o.Projects = append(o.Projects, Spelling{Name: t.Project(), Typed: t.Repository == "" && t.OnWindows(), Since: t.Start})
		o.Linked, o.Metered = o.Linked || len(t.PullRequests) > 0, o.Metered || len(t.Limits) > 0
		o.Conversations = append(o.Conversations, Conversation{t.Agent, t.ID})
		o.addName(t.Agent, t.Parent)
		if t.Session != t.Parent {
			o.addName(t.Agent, t.Session)
		}
		for i := range t.Spawns {
			o.addName(t.Agent, t.Spawns[i].Thread)
		}
	}
	return o
}

func (o *Outline) addName(agent, id string) {
	if id != "" {
		o.Conversations = append(o.Conversations, Conversation{agent, id})
	}
}

func (o *Outline) addSubjects(t *Thread) {
	add := func(subject string) {
		if subject != "" {
			intern(&o.Subjects, subject)
		}
	}
	for i := range t.Kinds {
		add(t.Kinds[i].Subject)
		// Most agents name an MCP server only in the names of its tools: mcp__SERVER__TOOL.
		if rest, isMCP := strings.CutPrefix(t.Kinds[i].Name, "mcp__"); isMCP {
			server, _, _ := strings.Cut(rest, "__")
			add(server)
		}
	}
	for i := range t.Settings {
		add(t.Settings[i].Skill)
	}
}

func (o *Outline) addTimes(t *Thread) {
	o.include(t.Start)
	o.include(t.End)
	for i := range t.Calls {
		o.include(t.Calls[i].Time)
		o.LastCall = max(o.LastCall, t.Calls[i].Time)
		o.Undated = o.Undated || t.Calls[i].Time == 0
	}
	for i := range t.Turns {
		o.include(t.Turns[i].Start)
		o.include(t.Turns[i].End)
	}
	for i := range t.Totals {
		o.include(t.Totals[i].Time)
		o.Undated = o.Undated || t.Totals[i].Time == 0 && t.Totals[i].Billed
	}
	for i := range t.Limits {
		o.include(t.Limits[i].Time)
	}
}

func (o *Outline) include(at Time) {
	if at != 0 {
		o.First, o.Last = min(cmp.Or(o.First, at), at), max(o.Last, at)
	}
}

// Add widens the outline to cover another one.
func (o *Outline) Add(other *Outline) {
	o.include(other.First)
	o.include(other.Last)
	o.Undated = o.Undated || other.Undated
	o.Conversations = append(o.Conversations, other.Conversations...)
	o.Calls += other.Calls
	o.Runs = append(o.Runs, other.Runs...)
	o.Projects, o.Subjects = append(o.Projects, other.Projects...), append(o.Subjects, other.Subjects...)
	o.Linked, o.Metered, o.LastCall = o.Linked || other.Linked, o.Metered || other.Metered, max(o.LastCall, other.LastCall)
}

// Key returns the key of the conversation's name. Keys are stored, so this never changes.
func (c Conversation) Key() Key {
	var room [128]byte
	return KeyOf(append(append(append(room[:0], c.Agent...), 0), c.ID...))
}

// EachKey visits the keys that put a thread in one family with another: those of its calls, turns
// and compactions, of its running totals, and of the conversations that it names. Some may be zero, which links nothing.
//
// The history indexes these keys. If an old thread would gain one, raise [KeysVersion].
func (t *Thread) EachKey(visit func(Key)) {
	name := func(agent, id string) {
		if id != "" {
			visit(Conversation{agent, id}.Key())
		}
	}
	for _, id := range [...]string{t.ID, t.Parent, t.Session, t.ForkedFrom, t.Base.Thread} {
		name(t.Agent, id)
	}
	name(t.Drives.Agent, t.Drives.ID)
	// A sidecar that only describes a subagent has no time, so this key would be the same for all of them.
	if t.IsOrphan() && (!t.Sidecar || len(t.Calls) > 0) {
		name(t.Agent, orphanName(t.Type, t.Start))
	}
	// A subagent that does not know its parent has only its task in common with the parent's log of it.
	if t.Log || !t.Subagent || t.IsOrphan() {
		visit(t.Task)
	}
	if t.Log && t.Subagent {
		visit(KeyOf([]byte(t.ID)))
	}
	for i := range t.Spawns {
		if s := &t.Spawns[i]; s.Thread != "" {
			name(t.Agent, s.Thread)
		} else if s.Tool == None {
			name(t.Agent, orphanName(s.Type, s.Time-OrphanReach))
			name(t.Agent, orphanName(s.Type, s.Time+OrphanReach))
		}
	}
	for i := range t.Calls {
		visit(t.Calls[i].Key)
		if t.Calls[i].Flags&KeyedByMinute != 0 {
			visit(t.RoundingKey(&t.Calls[i]))
		}
	}
	for i := range t.Turns {
		visit(t.Turns[i].Key)
	}
	// A fork made just after a compaction may have copied nothing else.
	for i := range t.Compactions {
		visit(t.Compactions[i].Key)
	}
	t.eachReadingKey(visit)
}

// eachReadingKey links a fork's saved log to its parent. The log names no parent and repeats none of
// its calls, but its running total begins where one of the parent's stood.
func (t *Thread) eachReadingKey(visit func(Key)) {
	name := func(reading Reading) {
		for _, tokens := range [...]int64{reading.All, reading.Largest} {
			if tokens > 0 {
				visit(Conversation{t.Agent, "total " + strconv.FormatInt(tokens, 10)}.Key())
			}
		}
	}
	for i := range t.Totals {
		if total := &t.Totals[i]; total.Grain == GrainSession {
			name(total.Reading())
			if i == 0 {
				name(total.ReadingBefore())
			}
		}
	}
}

// KeysVersion is the version of [Thread.EachKey] and [OutlineOf]. A history that was indexed by
// another version is indexed again.
const KeysVersion = 6

// OrphanReach is how far apart in time a spawn and a subagent that names no parent may be.
const OrphanReach Time = 30_000

// IsOrphan reports whether the thread is a subagent that names neither its parent nor its session.
func (t *Thread) IsOrphan() bool { return t.Subagent && t.Parent == "" && t.Session == "" }

// orphanName is shared by the subagents of one type that start in one stretch of time.
func orphanName(subagentType string, at Time) string {
	return subagentType + "@" + strconv.FormatInt(int64(at/(2*OrphanReach)), 10)
}
