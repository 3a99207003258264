package rollout

import (
	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// recentTools is how far back a script is looked for.
const recentTools = 32

// foldInnerEnd handles the end of a tool call that a script made. The script's own output does not say
// that such a call failed, and the event does not name its script, so the script must be worked out.
func (p *parser) foldInnerEnd(r *record) {
	e, script := &r.event, p.runningScript()
	if e.failed || e.declined {
		// A command that fails after its task has ended was left running, and the client killed it.
		ended := p.Task.Logged && !p.Task.Busy || p.Task.ID != "" && len(e.turnID) > 0 && string(e.turnID) != p.Task.ID
		if ended {
			return
		}
		script = p.scriptOf(r, script)
	}
	if script == transcript.None {
		return
	}
	switch use := &p.thread.Tools[script]; {
	case e.declined:
		use.Flags |= transcript.Failed | transcript.Denied
	case e.failed:
		use.Flags |= transcript.Failed
	}
	if e.kind == eventCommandEnd {
		p.ScriptsReported = max(p.ScriptsReported, int(script)+1)
		p.nameScriptCommand(r, script)
	}
}

// scriptOf returns the script that made a call, which may have outlived it, or None.
func (p *parser) scriptOf(r *record, running int32) int32 {
	if started := format.PlausibleTime(r.payload.Field("started_at_ms").OptionalInt()); started != 0 {
		if script := p.scriptAt(started); script != transcript.None {
			return script
		}
	}
	if r.event.kind != eventCommandEnd || running == transcript.None {
		return running
	}
	// Without a start time, look for the latest script that runs the same program and for which no
	// command has reported its end yet.
	var in toolcall.Invocation
	p.tools.ReadCommand(&in, r.body().Field("command"))
	t := p.thread
	for i := int(running); i >= max(p.ScriptsReported, len(t.Tools)-recentTools) && t.Tools[i].Turn == p.thread.TurnIndex(); i-- {
		if kind := &t.Kinds[t.Tools[i].Kind]; kind.Name == toolcall.Script && kind.Program != "" && kind.Program == in.Kind.Program {
			return int32(i)
		}
	}
	return running
}

// scriptAt returns the script that was running at a time, or None. See [parser.runningScript].
func (p *parser) scriptAt(at transcript.Time) int32 {
	t, found := p.thread, int32(transcript.None)
	for i := len(t.Tools) - 1; i >= max(0, len(t.Tools)-recentTools) && t.Tools[i].Flags&transcript.Inherited == 0; i-- {
		use := &t.Tools[i]
		if t.Kinds[use.Kind].Name != toolcall.Script || use.Time == 0 || use.Time > at {
			continue
		}
		took, answered := use.Duration.Millis()
		if found == transcript.None || answered && use.Time+transcript.Time(took) > at || !answered && use.Turn == t.Tools[found].Turn {
			found = int32(i)
		}
	}
	return found
}

// nameScriptCommand describes a script by a command that it ran, if its text holds no literal command.
func (p *parser) nameScriptCommand(r *record, index int32) {
	t := p.thread
	use := &t.Tools[index]
	kind := t.Kinds[use.Kind]
	if kind.Inner == "" {
		kind.Inner = "exec_command"
	}
	if kind.Program != "" || toolcall.BucketOf(toolcall.MainTool(kind.Inner)) != transcript.BucketBash {
		return
	}
	var in toolcall.Invocation
	p.tools.ReadCommand(&in, r.body().Field("command"))
	kind.Program = in.Kind.Program
	use.Kind, use.Summary = t.AddKind(kind), t.ExcerptBytes(in.Summary, format.SummaryLength)
}

// runningScript returns the script that is most likely at work, or None. Scripts run in order, so
// that is the first without a result or, while the model waits for a slow one, the last.
func (p *parser) runningScript() int32 {
	t, found := p.thread, int32(transcript.None)
	for i := len(t.Tools) - 1; i >= max(0, len(t.Tools)-recentTools); i-- {
		use := &t.Tools[i]
		if use.Flags&transcript.Inherited != 0 || use.Turn != p.thread.TurnIndex() {
			break
		}
		if t.Kinds[use.Kind].Name == toolcall.Script && (found == transcript.None || use.Flags&transcript.Answered == 0) {
			found = int32(i)
		}
	}
	return found
}
