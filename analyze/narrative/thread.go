// Package narrative tells one conversation step by step. It joins the messages of its transcripts with
// what the ledger knows of their cost, and sums a long turn up in phases.
package narrative

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// A Step is one row of a conversation's thread.
type Step struct {
	Turn int
	Time transcript.Time
	// Role is "user", "assistant", "tool" or "system".
	Role string
	// Kind is the name of a [transcript.MessageKind], "subagent" for a subagent's work in that
	// turn, or "call" for usage of which no message is known.
	Kind string
	// Name is that of a tool, of a kind of injected text or error, a subagent's type or a call's purpose.
	Name, Text string
	// Call is the id of the call that wrote it.
	Call string
	// Spend is set on the first step of each call and on a subagent's, so the steps add up to the conversation.
	Spend    *analyze.Spend
	Duration transcript.Elapsed
	// Bytes is the size of a tool's result.
	Bytes  *int64
	Failed bool
	// Subagent is the id of the subagent that it is, or that it started.
	Subagent string

	// tool is the key of the tool call that it makes or answers.
	tool transcript.Key
}

// Tell returns the conversation step by step, in order of turn. detailed is its Sources, read
// again with their messages. Without them it tells what the ledger alone knows.
// If any turns are named it tells only those, even if none of their calls is picked.
func Tell(d *analyze.Detail, detailed []*transcript.Transcript, turns ...int) []Step {
	n := newNarrator(d)
	n.wanted = func(t *ledger.Turn) bool {
		_, picked := slices.BinarySearchFunc(d.Turns, int(t.Number), func(row analyze.Turn, number int) int { return row.Number - number })
		return len(turns) == 0 && (picked || !d.Filtered) || slices.Contains(turns, int(t.Number))
	}
	for _, s := range d.Conversation.Threads {
		if told := detailedIn(d, detailed, s); told != nil && (!s.Log || s.TurnsCount) {
			n.tell(s, told)
		}
	}
	return mergeSteps(n.steps, n.untold())
}

// TaskList returns the conversation's task list as it last stood. detailed is as for [Tell].
func TaskList(d *analyze.Detail, detailed []*transcript.Transcript) []transcript.Task {
	for _, s := range slices.Backward(d.Conversation.Threads) {
		if told := detailedIn(d, detailed, s); told != nil && len(told.Tasks) > 0 {
			return told.Tasks
		}
	}
	return nil
}

// MayHaveTasks reports whether it is worth reading the Sources again for a task list.
func MayHaveTasks(d *analyze.Detail) bool {
	plans := func(kind transcript.ToolKind) bool { return kind.Bucket == transcript.BucketTask || kind.Inner != "" }
	return slices.ContainsFunc(d.Conversation.Threads, func(s *ledger.Thread) bool { return slices.ContainsFunc(s.Kinds, plans) })
}

// detailedIn finds a thread among its sources as they were read again, with their messages.
func detailedIn(d *analyze.Detail, detailed []*transcript.Transcript, s *ledger.Thread) *transcript.Thread {
	for _, t := range detailed {
		for _, thread := range t.Threads {
			if t.Path == s.Source.Path && thread.ID == s.ID && thread.Log == s.Log && len(thread.Messages) > 0 && !s.Sidecar {
				if d.View.Ledger().Options.NoText {
					return thread.WithoutText(mask.WithoutFolders)
				}
				return thread
			}
		}
	}
	return nil
}

// A narrator makes the steps of a thread. It matches messages with the ledger by key and not by index, since
// a source may have grown since it was loaded.
type narrator struct {
	*analyze.Detail
	wanted  func(*ledger.Turn) bool
	entries map[transcript.Key]int32
	turns   map[transcript.Key]*ledger.Turn
	started map[transcript.Key]string
	// paid and prompted hold what has a step already, and told the keys of what earlier threads told.
	paid     map[*ledger.Entry]bool
	prompted map[*ledger.Turn]bool
	told     map[transcript.Key]bool
	steps    []Step
}

func newNarrator(d *analyze.Detail) *narrator {
	n := &narrator{
		Detail: d, entries: map[transcript.Key]int32{}, turns: map[transcript.Key]*ledger.Turn{}, started: map[transcript.Key]string{},
		paid: map[*ledger.Entry]bool{}, prompted: map[*ledger.Turn]bool{}, told: map[transcript.Key]bool{},
	}
	for i := range d.Picked.Family.Entries {
		n.entries[d.Picked.Family.Entries[i].Call.Key] = int32(i)
	}
	for _, s := range d.Conversation.Threads {
		for i, t := range s.TurnOf {
			n.turns[s.Turns[i].Key] = cmp.Or(t, n.turns[s.Turns[i].Key])
		}
	}
	for _, c := range d.Conversation.Session.Subagents {
		if c.Spawn != nil && c.Spawn.Use != transcript.None {
			n.started[d.Picked.Family.Uses[c.Spawn.Use].Tool.Key] = c.ID
		}
	}
	return n
}

// tell adds the steps of one thread, less what it copied from another.
func (n *narrator) tell(s *ledger.Thread, thread *transcript.Thread) {
	var keys []transcript.Key
	for i := range thread.Messages {
		m := &thread.Messages[i]
		e, t, key := n.place(s, thread, m)
		// Of a driver and the conversation that it drives, one has the prompts and the other the work.
		ours := m.Kind == transcript.MessagePrompt && s.TurnsCount || m.Kind != transcript.MessagePrompt && s.CallsCount
		if t == nil || !ours || !n.wanted(t) || n.told[key] {
			continue
		}
		if !key.IsZero() {
			keys = append(keys, key)
		}
		n.prompted[t] = n.prompted[t] || m.Kind == transcript.MessagePrompt
		step := Step{Turn: int(t.Number), Time: m.Time, Role: roleOf(m.Kind), Kind: m.Kind.String(), Name: m.Name, Text: m.Text}
		step.Failed = m.Kind == transcript.MessageError
		if m.Tool != transcript.None {
			step.describeTool(&thread.Tools[m.Tool])
			step.Name, step.Subagent = cmp.Or(step.Name, thread.Kinds[thread.Tools[m.Tool].Kind].Name), n.started[thread.Tools[m.Tool].Key]
		}
		if e != nil && step.Role != "tool" {
			n.charge(&step, e, n.Picked.Share(n.entries[e.Call.Key]))
		}
		n.steps = append(n.steps, step)
	}
	for _, key := range keys {
		n.told[key] = true
	}
}

// place returns a message's entry and turn, and the key of the call or turn that it belongs to.
// The turn is nil for what the conversation only inherited.
func (n *narrator) place(s *ledger.Thread, thread *transcript.Thread, m *transcript.Message) (*ledger.Entry, *ledger.Turn, transcript.Key) {
	c, call := n.Conversation, m.Call
	if m.Tool != transcript.None {
		if thread.Tools[m.Tool].Flags&transcript.Inherited != 0 {
			return nil, nil, transcript.Key{}
		}
		call = thread.Tools[m.Tool].Call
	}
	if call != transcript.None && s.CallsCount {
		key := thread.Calls[call].Key
		if at, known := n.entries[key]; known && n.Picked.Family.Entries[at].Conversation() == c {
			return &n.Picked.Family.Entries[at], n.Picked.Family.Entries[at].Turn, key
		}
		return nil, nil, key
	}
	var key transcript.Key
	if m.Turn != transcript.None {
		key = thread.Turns[m.Turn].Key
	}
	switch {
	case c.Parent != nil:
		return nil, cmp.Or(n.turns[key], c.Turn), key
	case m.Turn != transcript.None && s.TurnsCount:
		return nil, n.turns[key], key
	default:
		return nil, cmp.Or(c.Session.PromptedAt(m.Time), &ledger.Turn{}), key
	}
}

func (step *Step) describeTool(tool *transcript.ToolUse) {
	step.tool, step.Duration, step.Failed = tool.Key, tool.Duration, tool.Flags&transcript.Failed != 0
	if tool.Flags&transcript.Answered != 0 {
		step.Bytes = new(int64(tool.Bytes))
	}
}

func (n *narrator) charge(step *Step, e *ledger.Entry, picked analyze.Share) {
	if step.Call = e.ID(); picked.Picked && !n.paid[e] {
		n.paid[e], step.Spend = true, &analyze.Spend{}
		step.Spend.AddCall(e, picked)
	}
}

func roleOf(kind transcript.MessageKind) string {
	switch kind {
	case transcript.MessagePrompt, transcript.MessageInterrupt:
		return "user"
	case transcript.MessageText, transcript.MessageThinking, transcript.MessageToolCall:
		return "assistant"
	case transcript.MessageToolResult:
		return "tool"
	default:
		return "system"
	}
}

// untold returns a step for each prompt, call and subagent that no message accounts for.
func (n *narrator) untold() []Step {
	c := n.Conversation
	var steps []Step
	for i := 0; c.Parent == nil && i < len(c.Session.Turns); i++ {
		if t := c.Session.Turns[i]; !n.prompted[t] && n.wanted(t) {
			steps = append(steps, Step{
				Turn: int(t.Number), Time: t.Start, Role: "user", Kind: transcript.MessagePrompt.String(), Text: t.Prompt(),
			})
		}
	}
	type stint struct {
		child *ledger.Conversation
		turn  *ledger.Turn
	}
	stints := map[stint]*analyze.Spend{}
	begin := func(child *ledger.Conversation, t *ledger.Turn, at transcript.Time) *analyze.Spend {
		if stints[stint{child, t}] == nil {
			stints[stint{child, t}] = &analyze.Spend{}
			steps = append(steps, Step{
				Turn: int(t.Number), Time: at, Role: "tool", Kind: "subagent", Name: child.SubagentType, Text: child.Description(),
				Spend: stints[stint{child, t}], Duration: transcript.Between(child.Start, child.End), Subagent: child.ID,
				Failed: child.State() == transcript.StateFailed,
			})
		}
		return stints[stint{child, t}]
	}
	for _, child := range c.Session.Subagents {
		if child.Parent == c && n.wanted(child.Turn) {
			begin(child, child.Turn, child.Start)
		}
	}
	for e, picked := range n.Picked.Calls() {
		if !n.wanted(e.Turn) {
			continue
		}
		if child := e.Conversation(); child != c {
			for child.Parent != c {
				child = child.Parent
			}
			begin(child, e.Turn, e.Call.Time).Add(e, picked)
		} else if !n.paid[e] {
			step := Step{Turn: int(e.Turn.Number), Time: e.Call.Time, Role: "assistant", Kind: "call", Name: analyze.PurposeOf(e), Duration: e.Call.Duration}
			n.charge(&step, e, picked)
			steps = append(steps, step)
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Or(a.Turn-b.Turn, cmp.Compare(a.Time, b.Time)) })
	return steps
}

// mergeSteps puts the untold steps among the told ones by time. The told ones keep the order of
// their source within a turn, as its clock may run backwards.
func mergeSteps(told, untold []Step) []Step {
	slices.SortStableFunc(told, func(a, b Step) int { return a.Turn - b.Turn })
	merged := make([]Step, 0, len(told)+len(untold))
	for _, step := range told {
		for len(untold) > 0 && cmp.Or(untold[0].Turn-step.Turn, cmp.Compare(untold[0].Time, step.Time)) < 0 {
			merged, untold = append(merged, untold[0]), untold[1:]
		}
		merged = append(merged, step)
	}
	return append(merged, untold...)
}
