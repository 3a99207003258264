package analyze

import (
	"cmp"
	"slices"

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
	Spend    *Spend
	Duration transcript.Elapsed
	// Bytes is the size of a tool's result.
	Bytes  *int64
	Failed bool
	// Subagent is the id of the subagent that it is, or that it started.
	Subagent string
}

// Thread tells the conversation step by step, in order of turn. detailed is its Sources, read
// again with their messages. Without them it tells what the ledger alone knows.
// If any turns are named, it tells only those.
func (d *Detail) Thread(detailed []*transcript.Transcript, turns ...int) []Step {
	n := newNarrator(d)
	n.wanted = func(t *turn) bool {
		_, picked := slices.BinarySearchFunc(d.Turns, int(t.number), func(row Turn, number int) int { return row.Number - number })
		return (picked || !d.filtered) && (len(turns) == 0 || slices.Contains(turns, int(t.number)))
	}
	for _, s := range d.conversation.strands {
		if told := s.detailedIn(detailed); told != nil && (!s.Log || s.narrated) {
			n.tell(s, told)
		}
	}
	return mergeSteps(n.steps, n.untold())
}

// TaskList returns the conversation's task list as it last stood. detailed is as for [Detail.Thread].
func (d *Detail) TaskList(detailed []*transcript.Transcript) []transcript.Task {
	for _, s := range slices.Backward(d.conversation.strands) {
		if told := s.detailedIn(detailed); told != nil && len(told.Tasks) > 0 {
			return told.Tasks
		}
	}
	return nil
}

// MayHaveTasks reports whether it is worth reading the Sources again for a task list.
func (d *Detail) MayHaveTasks() bool {
	plans := func(kind transcript.ToolKind) bool { return kind.Bucket == transcript.BucketTask || kind.Inner != "" }
	return slices.ContainsFunc(d.conversation.strands, func(s *strand) bool { return slices.ContainsFunc(s.Kinds, plans) })
}

func (s *strand) detailedIn(detailed []*transcript.Transcript) *transcript.Thread {
	for _, t := range detailed {
		for _, thread := range t.Threads {
			if t.Path == s.source.Path && thread.ID == s.ID && thread.Log == s.Log && len(thread.Messages) > 0 && !s.Sidecar {
				return thread
			}
		}
	}
	return nil
}

// A narrator joins messages to the ledger by key, since a source may have grown since it was loaded.
type narrator struct {
	*Detail
	wanted  func(*turn) bool
	entries map[transcript.Key]int32
	turns   map[transcript.Key]*turn
	started map[transcript.Key]string
	// paid and prompted hold what has a step already, and told the keys of what earlier strands told.
	paid     map[*entry]bool
	prompted map[*turn]bool
	told     map[transcript.Key]bool
	steps    []Step
}

func newNarrator(d *Detail) *narrator {
	n := &narrator{
		Detail: d, entries: map[transcript.Key]int32{}, turns: map[transcript.Key]*turn{}, started: map[transcript.Key]string{},
		paid: map[*entry]bool{}, prompted: map[*turn]bool{}, told: map[transcript.Key]bool{},
	}
	for i := range d.family.entries {
		n.entries[d.family.entries[i].call.Key] = int32(i)
	}
	for _, s := range d.conversation.strands {
		for i, t := range s.turnOf {
			n.turns[s.Turns[i].Key] = cmp.Or(t, n.turns[s.Turns[i].Key])
		}
	}
	for _, c := range d.conversation.session.subagents {
		if c.spawn != nil && c.spawn.use != transcript.None {
			n.started[d.family.uses[c.spawn.use].tool.Key] = c.ID
		}
	}
	return n
}

// tell adds the steps of one strand, less what it copied from another.
func (n *narrator) tell(s *strand, thread *transcript.Thread) {
	var keys []transcript.Key
	for i := range thread.Messages {
		m := &thread.Messages[i]
		e, t, key := n.place(s, thread, m)
		// Of a driver and the conversation that it drives, one has the prompts and the other the work.
		ours := m.Kind == transcript.MessagePrompt && s.narrated || m.Kind != transcript.MessagePrompt && s.worked
		if t == nil || !ours || !n.wanted(t) || n.told[key] {
			continue
		}
		if !key.IsZero() {
			keys = append(keys, key)
		}
		n.prompted[t] = n.prompted[t] || m.Kind == transcript.MessagePrompt
		step := Step{Turn: int(t.number), Time: m.Time, Role: roleOf(m.Kind), Kind: m.Kind.String(), Name: m.Name, Text: m.Text}
		step.Failed = m.Kind == transcript.MessageError
		if m.Tool != transcript.None {
			step.describeTool(&thread.Tools[m.Tool])
			step.Name, step.Subagent = cmp.Or(step.Name, thread.Kinds[thread.Tools[m.Tool].Kind].Name), n.started[thread.Tools[m.Tool].Key]
		}
		if e != nil && step.Role != "tool" {
			n.charge(&step, e, n.View.pick(n.family, n.entries[e.call.Key]))
		}
		n.steps = append(n.steps, step)
	}
	for _, key := range keys {
		n.told[key] = true
	}
}

// place returns a message's entry and turn, and the key of the call or turn that it belongs to.
// The turn is nil for what the conversation only inherited.
func (n *narrator) place(s *strand, thread *transcript.Thread, m *transcript.Message) (*entry, *turn, transcript.Key) {
	c, call := n.conversation, m.Call
	if m.Tool != transcript.None {
		if thread.Tools[m.Tool].Flags&transcript.Inherited != 0 {
			return nil, nil, transcript.Key{}
		}
		call = thread.Tools[m.Tool].Call
	}
	if call != transcript.None && s.worked {
		key := thread.Calls[call].Key
		if at, known := n.entries[key]; known && n.family.entries[at].conversation() == c {
			return &n.family.entries[at], n.family.entries[at].turn, key
		}
		return nil, nil, key
	}
	var key transcript.Key
	if m.Turn != transcript.None {
		key = thread.Turns[m.Turn].Key
	}
	switch {
	case c.parent != nil:
		return nil, cmp.Or(n.turns[key], c.turn), key
	case m.Turn != transcript.None && s.narrated:
		return nil, n.turns[key], key
	default:
		return nil, cmp.Or(c.session.promptedAt(m.Time), &turn{}), key
	}
}

func (step *Step) describeTool(tool *transcript.ToolUse) {
	step.Duration, step.Failed = tool.Duration, tool.Flags&transcript.Failed != 0
	if tool.Flags&transcript.Answered != 0 {
		step.Bytes = new(int64(tool.Bytes))
	}
}

func (n *narrator) charge(step *Step, e *entry, picked share) {
	if step.Call = e.id(); picked.any && !n.paid[e] {
		n.paid[e], step.Spend = true, &Spend{}
		step.Spend.addCall(e, picked)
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
	c := n.conversation
	var steps []Step
	for i := 0; c.parent == nil && i < len(c.session.turns); i++ {
		if t := c.session.turns[i]; !n.prompted[t] && n.wanted(t) {
			steps = append(steps, Step{
				Turn: int(t.number), Time: t.start, Role: "user", Kind: transcript.MessagePrompt.String(), Text: t.prompt(),
			})
		}
	}
	type stint struct {
		child *conversation
		turn  *turn
	}
	stints := map[stint]*Spend{}
	begin := func(child *conversation, t *turn, at transcript.Time) *Spend {
		if stints[stint{child, t}] == nil {
			stints[stint{child, t}] = &Spend{}
			steps = append(steps, Step{
				Turn: int(t.number), Time: at, Role: "tool", Kind: "subagent", Name: child.subagentType, Text: child.description(),
				Spend: stints[stint{child, t}], Duration: transcript.Between(child.start, child.end), Subagent: child.ID,
				Failed: child.state() == transcript.StateFailed,
			})
		}
		return stints[stint{child, t}]
	}
	for _, child := range c.session.subagents {
		if child.parent == c && n.wanted(child.turn) {
			begin(child, child.turn, child.start)
		}
	}
	for e, picked := range n.View.picked(n.family) {
		if !n.wanted(e.turn) {
			continue
		}
		if child := e.conversation(); child != c {
			for child.parent != c {
				child = child.parent
			}
			begin(child, e.turn, e.call.Time).add(e, picked)
		} else if !n.paid[e] {
			step := Step{Turn: int(e.turn.number), Time: e.call.Time, Role: "assistant", Kind: "call", Name: e.purpose(), Duration: e.call.Duration}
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
