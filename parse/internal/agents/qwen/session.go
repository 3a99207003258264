package qwen

import (
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A parser reads a session's file, which also has the telemetry of its subagents, or a subagent's
// own file, which adds only texts and tools.
type parser struct {
	// Builder is that of the conversation to which the current line belongs.
	*build.Builder
	state
	threads *build.Threads
	tools   arguments.Buckets
}

type state struct {
	// Unanswered is the key of the last call of the telemetry, until the message that it wrote is read.
	// Unreported is the other way round: the key of a call that is so far known only from its message.
	Unanswered, Unreported transcript.Key
	// Branches has the point before each prompt, by the hash of the line before it. A rewind names that line.
	Branches map[uint64]transcript.Mark
	// Last is the key of the line before. Repeating is true in a stretch of lines that the file has had already.
	Last      transcript.Key
	Repeating bool
}

func sessionRecords(tools arguments.Buckets) format.Records {
	return format.Parse[record](func(src format.Source, out *transcript.Transcript, saved []byte) (format.Parser[record], error) {
		p := &parser{threads: build.NewThreads(src, out, agentName), tools: tools, state: state{Branches: map[uint64]transcript.Mark{}}}
		return p, format.RestoreState(saved, &p.state)
	})
}

// Save implements [format.Parser].
func (p *parser) Save() ([]byte, error) { return format.SaveState(&p.state) }

// Fold implements [format.Parser].
func (p *parser) Fold(r *record, _ int) {
	if r.SessionID == "" {
		return
	}
	at := r.Timestamp.Time()
	if p.turnTo(r); p.isRepeat(r) {
		return
	}
	p.Touch(at)
	switch r.Type {
	case "user":
		p.user(r, at)
	case "assistant":
		p.reply(r, at)
	case "tool_result":
		p.results(r, at)
	case "system":
		p.system(r, at)
	}
}

// isRepeat tells a line that was read before, as in a file that holds two copies of a session. Only
// prompts and calls can be looked up by their key, so other lines are judged like the last of those.
func (p *parser) isRepeat(r *record) bool {
	key, last := r.key(), p.Last
	p.Last = key
	_, subagent := r.payload.Event.origin()
	switch {
	case r.Type == "user" && r.Subtype == "":
		p.Repeating = p.FindTurn(key, build.Far) != transcript.None
	case r.payload.Event.Name == "qwen-code.api_response" && subagent == "":
		p.Repeating = r.payload.Event.Input+r.payload.Event.Output == 0 && p.Repeating || p.FindCall(key, build.Far) != transcript.None
	}
	return p.Repeating || key == last
}

func (p *parser) turnTo(r *record) {
	if r.IsSidechain && r.AgentID != "" {
		p.Builder = p.subagent(r, r.AgentID)
		p.Type = cmp.Or(p.Type, r.AgentName)
		// The context is followed in the thread that has the subagent's calls.
		p.NoContext = true
		return
	}
	p.Builder = p.threads.Named(r.SessionID)
	p.CWD = cmp.Or(p.CWD, r.CWD)
	if from := r.ForkedFrom.SessionID; from != "" {
		p.Forked, p.ForkedFrom = true, from
	}
}

func (p *parser) user(r *record, at transcript.Time) {
	text := r.Message.Parts.Text()
	if r.Subtype != "" {
		p.Inject(at, r.Subtype, text)
		return
	}
	p.Branches[transcript.KeyOf([]byte(r.ParentUUID)).Lo] = p.Here()
	p.Prompt(r.key(), at, text)
	p.Arrive(transcript.PartPrompts, "", r.Message.Parts.ImageBytes(), 0)
}

func (p *parser) reply(r *record, at transcript.Time) {
	call := p.callOf(r, at)
	p.Window = max(p.Window, r.Window)
	p.Extend(at, false)
	usesTools := false
	for i, part := range r.Message.Parts {
		switch {
		case part.Call != nil:
			usesTools = true
			p.request(r, i, call)
		case part.Thought:
			p.Think(at, call, part.Text)
		case part.Text != "":
			p.Say(at, call, part.Text)
		}
	}
	if text := r.Message.Parts.Text(); text != "" && !usesTools {
		p.Conclude(text)
	} else if usesTools {
		p.SetOutcome(transcript.OutcomeOpen)
	}
}

// callOf returns the call that wrote a message. A message repeats the counts of its call's telemetry,
// and stands for the call only where there is none.
func (p *parser) callOf(r *record, at transcript.Time) int32 {
	if p.Subagent {
		return transcript.None
	}
	const reach = 8
	usage := r.Usage.tokens().Usage()
	unanswered := p.FindCall(p.Unanswered, build.Near)
	p.Unanswered = transcript.Key{}
	if usage.Total() == 0 {
		return unanswered
	}
	// A call of the client's own may have ended between the telemetry and the message.
	for i := len(p.Calls) - 1; i >= max(0, len(p.Calls)-reach); i-- {
		if call := &p.Calls[i]; call.ReplyBytes == 0 && isSameCall(&call.Usage, &usage) {
			call.Purpose = transcript.PurposeWork
			return int32(i)
		}
	}
	if unanswered != transcript.None && p.Calls[unanswered].Usage.Prompt() == usage.Prompt() {
		return unanswered
	}
	p.Unreported = r.key()
	// The prefix marks the id as made up, so that a history can match the call with telemetry that an edit removed.
	return p.AddCall(transcript.Call{Key: r.key(), Time: at, Usage: usage}, []byte("message:"+r.UUID), r.setting(r.Model))
}

func isSameCall(a, b *transcript.Usage) bool { return a.Prompt() == b.Prompt() && a.Output == b.Output }

func (r *record) setting(model string) transcript.Setting {
	return transcript.Setting{Model: model, Branch: r.Branch, Version: r.Version}
}

func (p *parser) system(r *record, at transcript.Time) {
	switch r.Subtype {
	case "ui_telemetry":
		p.telemetry(r, at)
	case "chat_compression":
		p.compress(r, at)
	case "rewind":
		if to, known := p.Branches[transcript.KeyOf([]byte(r.ParentUUID)).Lo]; known {
			p.Revert(to)
		}
	case "custom_title":
		p.Title, p.Named = p.Excerpt(r.payload.Title, format.SummaryLength), r.payload.TitleSource != "auto"
	}
}

// compress adds a compaction. Its history is the whole new prompt: the summary, then what was kept or restored.
func (p *parser) compress(r *record, at transcript.Time) {
	c := transcript.Compaction{Key: r.key(), Time: at, Keep: p.Here(), Before: max(0, r.payload.Info.Before), Place: transcript.PlaceLocal}
	// An automatic compaction's call has the turn's prompt id, but writes no message.
	call := p.FindCall(p.Unanswered, build.Near)
	if call != transcript.None {
		c.Trigger = transcript.TriggerAuto
		if p.Calls[call].Purpose == transcript.PurposeCompaction {
			c.Trigger = transcript.TriggerManual
		}
		p.Calls[call].Purpose, p.Unanswered = transcript.PurposeCompaction, transcript.Key{}
	}
	if reason := r.payload.Info.Trigger; reason == "manual" {
		c.Trigger = transcript.TriggerManual
	} else if reason != "" {
		c.Trigger = transcript.TriggerAuto
	}
	summary, kept := "", 0
	for _, message := range r.payload.History {
		text := message.Parts.Text()
		if summary == "" || strings.Contains(text, "<state_snapshot>") && !strings.Contains(summary, "<state_snapshot>") {
			summary, text = text, summary
		}
		kept += len(text) + toolBytes(message.Parts)
	}
	p.Compact(c, call, summary)
	p.Arrive(transcript.PartSummary, "", kept, 0)
}
