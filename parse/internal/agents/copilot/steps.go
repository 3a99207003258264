package copilot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func (p *parser) prompt(b *build.Builder, e *event) {
	d, at := &e.Data, e.Timestamp.Time()
	typed := !d.Continuation && (d.Source == "" || d.Source == "user")
	if !typed && (!b.Subagent || !strings.HasPrefix(d.Source, "agent")) {
		// A source may go on with the name of a skill or an agent.
		kind, _, _ := strings.Cut(d.Source, "-")
		b.Inject(at, cmp.Or(kind, "autopilot"), cmp.Or(d.Transformed, d.Content))
		return
	}
	b.Prompt(e.key(), at, d.Content)
	b.Arrive(transcript.PartInjected, "reminder", len(d.Transformed)-len(d.Content), 0)
}

// bill adds a call whose own usage is known.
func (p *parser) bill(s *speaker, used *callUsage, key transcript.Key, at transcript.Time) {
	id := []byte(used.CallID)
	if len(id) == 0 {
		id = idOf(key)
	}
	setting := transcript.Setting{Model: cmp.Or(used.Model, s.Model), Effort: cmp.Or(used.Effort, s.Effort), Branch: p.Branch, Version: p.Version}
	s.Call, s.CallID, s.Answered = p.builderOf(s).AddCall(used.call(key, at), id, setting), used.CallID, false
	if used.Initiator != "compaction" {
		p.Runs.Open.Itemised = true
	}
}

func (p *parser) reply(s *speaker, e *event) {
	b, d, at := p.builderOf(s), &e.Data, e.Timestamp.Time()
	s.Model = cmp.Or(d.Model, s.Model)
	call := p.callOf(s, e)
	p.Runs.addReply(d.Model, d.OutputTokens, at)
	b.Extend(at, false)
	if d.Reasoning != "" {
		b.Think(at, call, d.Reasoning)
	}
	if d.Content != "" {
		b.Say(at, call, d.Content)
	}
	for _, request := range d.Requests {
		p.invoke(b, call, request, e)
	}
	if len(d.Requests) > 0 {
		b.SetOutcome(transcript.OutcomeOpen)
	} else {
		b.Conclude(d.Content)
	}
}

// callOf returns the call that wrote a message: that of the usage record before it or, where there is
// none, of a row in the database. One call may write several messages.
func (p *parser) callOf(s *speaker, e *event) int32 {
	id := e.Data.CallID
	if s.Call != transcript.None && (!s.Answered || id != "" && id == s.CallID && p.isRecent(s, e)) {
		s.Answered = true
		return s.Call
	}
	r := p.rowOf(s, e)
	if r == nil {
		return transcript.None
	}
	used := r.callUsage
	used.CallID = id
	p.keys.next(p.main().ID, used.usage())
	p.bill(s, &used, r.key, r.at)
	s.Answered = true
	return s.Call
}

// rowReach is how far apart in time a call's usage and its message may be logged.
const rowReach = 5000

// isRecent is false where a tool has answered since the speaker's last call, so that a message with
// that call's id can only come from a gateway that repeats ids.
func (p *parser) isRecent(s *speaker, e *event) bool {
	b := p.builderOf(s)
	last := len(b.Arrivals) - 1
	return (last < 0 || b.Arrivals[last].Calls <= s.Call) && e.Timestamp.Time()-b.Calls[s.Call].Time <= rowReach
}

// rowOf returns the row of a message's call, or nil: the nearest in time of its conversation's rows
// that are still free and have its output count.
func (p *parser) rowOf(s *speaker, e *event) (nearest *row) {
	if !p.rowsRead && p.isInSessionFolder() {
		p.rows = rowsBeside(p.src.Path, p.main().ID)
		slices.SortStableFunc(p.rows, func(a, b row) int { return cmp.Compare(a.at, b.at) })
	}
	p.rowsRead = true
	at, output := e.Timestamp.Time(), e.Data.OutputTokens
	apart := func(r *row) transcript.Time { return max(r.at-at, at-r.at) }
	first, _ := slices.BinarySearchFunc(p.rows, at-rowReach, func(r row, from transcript.Time) int { return cmp.Compare(r.at, from) })
	for i := first; i < len(p.rows) && p.rows[i].at <= at+rowReach; i++ {
		r := &p.rows[i]
		fits := r.fault == nil && r.Initiator != "compaction" && p.Speakers[r.agent] == s && (output == nil || *output == r.Output)
		if fits && (nearest == nil || apart(r) < apart(nearest)) && p.builderOf(s).FindCall(r.key, build.Near) == transcript.None {
			nearest = r
		}
	}
	return nearest
}

func (p *parser) invoke(b *build.Builder, call int32, request toolRequest, e *event) int32 {
	args := arguments.Read(request.Arguments)
	if subject := format.TextField(request.Arguments, "agent_type", "skill"); subject != "" {
		args.Subject = subject
	}
	if request.Name == "apply_patch" && args.Path == "" {
		if found := patchedFile().FindSubmatch(request.Arguments); found != nil {
			args.Path = strings.ReplaceAll(string(found[1]), `\\`, `\`)
		}
	}
	return b.Invoke(call, &build.Invocation{
		Key: e.key(request.ID), ID: request.ID, Name: request.Name, Time: e.Timestamp.Time(),
		Bucket: p.tools.Of(request.Name), Arguments: args, Summary: format.TextField(request.Arguments, "intent"),
	})
}

// patchedFile finds the first file in the JSON text of a patch.
var patchedFile = format.Pattern(`\*\*\* \w+ File: ((?:[^\\"]|\\\\)+)`)

func (p *parser) startTool(s *speaker, e *event) {
	b, d := p.builderOf(s), &e.Data
	tool := b.LatestTool(d.ToolCallID)
	if tool == transcript.None {
		tool = p.invoke(b, transcript.None, toolRequest{ID: d.ToolCallID, Name: d.ToolName, Arguments: d.Arguments}, e)
	}
	if d.MCPServer != "" {
		kind := b.Kinds[b.Tools[tool].Kind]
		kind.Subject = d.MCPServer
		b.Tools[tool].Kind = b.AddKind(kind)
	}
}

var errorExit = format.Pattern(`<[^<>]* with exit code -?[1-9]\d*>\s*$`)

func (p *parser) endTool(s *speaker, e *event) {
	const trailer = 200
	b, d, at := p.builderOf(s), &e.Data, e.Timestamp.Time()
	s.Model = cmp.Or(d.Model, s.Model)
	tool := b.LatestTool(d.ToolCallID)
	result := build.Result{Time: at, Text: cmp.Or(d.Result.Content, format.TextField(d.Error, "message")), Failed: !d.Success}
	if d.Shell != nil {
		result.Failed = result.Failed || d.Shell.ExitCode != 0
	}
	if tool != transcript.None {
		use := &b.Tools[tool]
		result.Duration = transcript.Between(use.Time, at)
		if d.Shell == nil && p.tools.Of(b.Kinds[use.Kind].Name) == transcript.BucketBash {
			result.Failed = result.Failed || errorExit().MatchString(result.Text[max(0, len(result.Text)-trailer):])
		}
		if code := format.TextField(d.Error, "code"); code == "rejected" || code == "denied" {
			use.Flags |= transcript.Denied
		}
	}
	b.Extend(at, true)
	b.Answer(tool, result)
}

// delegate reads the beginning or the end of a subagent, which any conversation of the file may have started.
func (p *parser) delegate(child *build.Builder, e *event) {
	if !child.Subagent {
		return
	}
	child.Type = cmp.Or(child.Type, e.Data.AgentName)
	switch e.Type {
	case "subagent.completed":
		child.State = transcript.StateFinished
	case "subagent.failed":
		child.State = transcript.StateFailed
	default:
		child.State = transcript.StateRunning
		if parent, tool := p.findTool(e.Data.ToolCallID); parent != nil && child.SpawnedBy.IsZero() {
			child.SpawnedBy = parent.Tools[tool].Key
			parent.AddSpawn(tool, transcript.Spawn{Type: child.Type})
		}
	}
}

// findTool returns the latest tool use with an id in any conversation, or nil.
func (p *parser) findTool(id string) (owner *build.Builder, tool int32) {
	for _, s := range p.Speakers {
		b := p.builderOf(s)
		if i := b.LatestTool(id); i != transcript.None && (owner == nil || b.Tools[i].Time > owner.Tools[tool].Time) {
			owner, tool = b, i
		}
	}
	return owner, tool
}

// compact adds a compaction and its call, which no total holds.
func (p *parser) compact(s *speaker, e *event) {
	b, d, at := p.builderOf(s), &e.Data, e.Timestamp.Time()
	call := int32(transcript.None)
	if used := d.Compaction; used != nil && used.counts != (counts{}) {
		used.Initiator = "compaction"
		p.bill(s, &used.callUsage, p.keys.next(p.main().ID, used.usage()), at)
		call, s.Call = s.Call, transcript.None
	}
	if !d.Success {
		return
	}
	c := transcript.Compaction{Key: e.key(), Time: at, Keep: b.Here(), Place: transcript.PlaceLocal}
	if d.Trigger == "manual" {
		c.Trigger = transcript.TriggerManual
	} else if d.Trigger != "" {
		c.Trigger = transcript.TriggerAuto
	}
	b.Window = max(b.Window, d.TokenLimit)
	b.Compact(c, call, d.Summary)
	p.Runs.Open.BeforeCompaction = p.Runs.Open.output()
}
