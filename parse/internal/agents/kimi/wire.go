package kimi

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

const mainAgent = "main"

// A parser reads the events of one agent of Kimi Code: the main one, or a subagent.
type parser struct {
	*build.Builder
	state
	tools arguments.Buckets
	src   format.Source
	out   *transcript.Transcript
}

type state struct {
	// SessionID is the session's folder, and Created is when the agent began. A fork's copy keeps the latter.
	SessionID string
	Created   int64
	// Request is the last one that was sent. Its usage names only the user's alias for the model.
	Request struct {
		Model, Effort string
		Sent          transcript.Time
	}
	// Call is the one that wrote the reply being read, or [transcript.None].
	Call int32
	// StepBegan is how many arrivals came before that reply.
	StepBegan int32
	// Compacting is true from the beginning of a compaction to its end.
	Compacting bool
	Trigger    transcript.Trigger
	// Prompted is true between a prompt and the message that repeats it.
	Prompted bool
	// Unprompted is true in work that a notification or a schedule set off.
	Unprompted             bool
	SystemBytes, ToolBytes int
}

func wireRecords(tools arguments.Buckets) format.Records {
	return format.Parse[record](func(src format.Source, out *transcript.Transcript, saved []byte) (format.Parser[record], error) {
		p := &parser{tools: tools, src: src, out: out}
		if last := len(out.Threads) - 1; last >= 0 {
			p.Builder = build.New(src, out.Threads[last])
		}
		return p, format.RestoreState(saved, &p.state)
	})
}

// Save implements [format.Parser].
func (p *parser) Save() ([]byte, error) { return format.SaveState(&p.state) }

// begin starts a thread. Only its path, SESSION/agents/NAME/wire.jsonl, says which session it is part of.
func (p *parser) begin(r *record) {
	p.state = state{Created: int64(format.TimeOfMillis(cmp.Or(r.CreatedAt, r.Time))), Call: transcript.None}
	t := &transcript.Thread{Agent: agentName, ID: fmt.Sprint("wire-", p.Created)}
	t.Touch(transcript.Time(p.Created))
	p.out.Threads, p.Builder = append(p.out.Threads, t), build.New(p.src, t)
	folder := path.Dir(p.src.Path)
	if agents := path.Dir(folder); path.Base(agents) == "agents" {
		p.SessionID = path.Base(path.Dir(agents))
		t.ID = p.SessionID
		p.nameSubagent(path.Base(folder))
	}
}

// nameSubagent makes the thread a subagent's, unless name is the main agent's. Names repeat across sessions.
func (p *parser) nameSubagent(name string) {
	if name != mainAgent && name != "" && !p.Subagent {
		p.Subagent, p.Session, p.Task = true, p.SessionID, p.taskOf(name)
		p.ID = fmt.Sprint(name, "-", p.Created)
	}
}

func (p *parser) taskOf(subagent string) transcript.Key {
	return transcript.KeyOf([]byte(p.SessionID + " " + subagent))
}

// idOf names a record, which has no id, by what a copy keeps.
func (p *parser) idOf(r *record) []byte {
	return fmt.Appendf(nil, "%s-%d-%.0f", cmp.Or(r.AgentID, mainAgent), p.Created, r.Time)
}

// Fold implements [format.Parser].
func (p *parser) Fold(r *record, _ int) {
	if r.Type == "" {
		return
	}
	if p.Builder == nil || r.Type == "metadata" {
		p.begin(r)
	}
	at := format.TimeOfMillis(r.Time)
	p.nameSubagent(r.AgentID)
	if r.Type != "forked" {
		p.Touch(at)
	}
	switch r.Type {
	case "profile.bind", "config.update", "llm.tools_snapshot":
		p.configure(r)
	case "turn.prompt":
		p.prompt(r, at)
	case "context.append_message":
		p.message(r, at)
	case "llm.request":
		p.Request.Model, p.Request.Effort, p.Request.Sent = r.Model, r.Effort, at
		p.Call, p.Compacting = transcript.None, r.Kind == "compaction"
	case "usage.record":
		p.bill(r, at)
	case "context.append_loop_event":
		p.step(&r.Event, at)
	case "turn.step.retrying", "turn.cancel", "turn.ended":
		p.endAttempt(r, at)
	case "subagent.spawned", "subagent.completed", "subagent.failed":
		p.delegate(r, at)
	default:
		p.editContext(r, at)
	}
}

func (p *parser) configure(r *record) {
	p.CWD = cmp.Or(p.CWD, r.Environment.CWD)
	if p.Subagent {
		p.Type = cmp.Or(r.ProfileName, p.Type)
	}
	p.Restate(transcript.PartSystem, "", len(r.SystemPrompt), &p.SystemBytes)
	first, size := p.ToolBytes == 0, 0
	for _, definition := range r.Tools {
		size += arguments.Size(definition)
		if first {
			name := format.TextField(definition, "name")
			p.Arrive(transcript.PartToolDefinitions, format.MCPServer(name), arguments.Size(definition), transcript.Fixed)
			p.ToolBytes = size
		}
	}
	p.Restate(transcript.PartToolDefinitions, "", size, &p.ToolBytes)
}

func (p *parser) prompt(r *record, at transcript.Time) {
	p.Prompted = r.Origin.isTyped() || p.Subagent
	if p.Unprompted = !p.Prompted; p.Unprompted {
		return
	}
	if key := transcript.KeyOf(p.idOf(r)); p.FindTurn(key, build.Near) == transcript.None {
		p.Prompt(key, at, r.Input.text)
		p.Arrive(transcript.PartPrompts, "", r.Input.imageBytes, 0)
	}
}

func (p *parser) message(r *record, at transcript.Time) {
	switch m := &r.Message; {
	case m.Role != "user":
		// Only a session that was taken over from the older client has its replies here.
		p.Arrive(transcript.PartReplies, "", len(m.Content.text), 0)
	case p.Prompted && m.Origin.Kind != "injection":
		p.Prompted = false
	default:
		p.Inject(at, cmp.Or(m.Origin.Variant, m.Origin.Kind), m.Content.text)
	}
}

// bill adds a call. Its record comes before the reply that it paid for.
func (p *parser) bill(r *record, at transcript.Time) {
	id, u := p.idOf(r), r.Usage
	call := transcript.Call{
		Key:  transcript.KeyOf(fmt.Append(slices.Clip(id), u)),
		Time: at, Usage: u.tokens(), Duration: transcript.Between(p.Request.Sent, at),
	}
	if p.FindCall(call.Key, build.Near) != transcript.None {
		return
	}
	switch {
	case p.Compacting:
		call.Purpose = transcript.PurposeCompaction
	case r.UsageScope == "session":
		call.Purpose = transcript.PurposeOther
	case p.Unprompted:
		call.Flags = transcript.Background
	default:
		p.Extend(at, false)
	}
	index := p.AddCall(call, id, transcript.Setting{Model: cmp.Or(p.Request.Model, r.Model), Effort: p.Request.Effort})
	if p.Request.Sent == 0 && call.Purpose == transcript.PurposeWork {
		p.adoptStep(index)
	} else if call.Purpose != transcript.PurposeOther {
		p.Call = index
	}
}

// adoptStep is for early releases, which log no requests and write a call's usage after its reply.
// The tools of that reply are the call's, and their results are sent by the next.
func (p *parser) adoptStep(call int32) {
	for i := len(p.Tools) - 1; i >= 0 && p.Tools[i].Call == transcript.None && p.Tools[i].Turn == p.TurnIndex(); i-- {
		p.Tools[i].Call = call
	}
	for i := len(p.Arrivals) - 1; i >= int(p.StepBegan) && p.Arrivals[i].Calls == call; i-- {
		p.Arrivals[i].Calls++
	}
}

func (p *parser) step(e *loopEvent, at transcript.Time) {
	key := transcript.KeyOf([]byte(cmp.Or(e.UUID, fmt.Sprint(at, e.ToolCallID))))
	switch e.Type {
	case "step.begin":
		p.StepBegan = int32(len(p.Arrivals))
	case "content.part":
		e.Part.tell(p.Builder, at, p.Call)
		if p.Subagent && e.Part.text != "" {
			p.Conclude(e.Part.text)
			p.SetOutcome(transcript.OutcomeOpen)
		}
	case "tool.call":
		if p.FindTool(key, build.Near) == transcript.None {
			in := invocation(p.tools, e.ToolCallID, e.Name, e.Arguments, at)
			in.Key = key
			p.Invoke(p.Call, in)
		}
	case "tool.result":
		result := &e.Result
		answer(p.Builder, p.LatestTool(cmp.Or(e.ToolCallID, e.ParentUUID)), build.Result{
			Time: at, Text: result.Output.text + result.Note, ImageBytes: result.Output.imageBytes,
			Failed: result.IsError, Duration: format.ElapsedMillis(result.Duration),
		})
	case "step.end":
		if e.FinishReason == "end_turn" {
			p.SetOutcome(transcript.OutcomeCompleted)
		}
	}
}

func (p *parser) endAttempt(r *record, at transcript.Time) {
	failure := transcript.APIError{Key: transcript.KeyOf(p.idOf(r)), Time: at}
	switch {
	case r.Type == "turn.step.retrying":
		failure.Kind, failure.Retried = format.ErrorOfStatus(r.StatusCode), true
		p.Fail(failure, r.ErrorMessage)
	case p.Unprompted:
	case r.Reason == "completed":
		p.Extend(at, false)
		p.SetOutcome(transcript.OutcomeCompleted)
	case r.Type == "turn.cancel" || r.Reason == "cancelled":
		if p.State == transcript.StateRunning {
			p.Interrupt(at)
		}
	case len(r.Error) > 0:
		failure.Kind = format.ErrorOfStatus(int(jsonl.NewCursor(r.Error).Field("details", "statusCode").OptionalInt()))
		p.Fail(failure, format.TextField(r.Error, "message"))
	default:
		p.SetOutcome(transcript.OutcomeFailed)
	}
}

// delegate reads what a parent logs of a subagent. The usage there repeats the subagent's own file.
func (p *parser) delegate(r *record, at transcript.Time) {
	task := p.taskOf(r.SubagentID)
	known := slices.IndexFunc(p.Spawns, func(s transcript.Spawn) bool { return s.Task == task })
	switch {
	case known >= 0 && r.Type == "subagent.completed":
		p.Spawns[known].State, p.Spawns[known].Started = transcript.StateFinished, true
	case known >= 0 && r.Type == "subagent.failed":
		p.Spawns[known].State = transcript.StateFailed
	case known < 0 && r.Type == "subagent.spawned":
		p.Spawns = append(p.Spawns, transcript.Spawn{
			Task: task, Tool: p.LatestTool(r.ToolCallID), Turn: p.TurnIndex(), Time: at,
			Type: r.SubagentName, Description: p.Excerpt(r.Description, format.SummaryLength),
		})
	}
}
