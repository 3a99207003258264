package rollout

import (
	"bytes"
	"slices"

	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/transcript"
)

// followCommand takes what a tool use runs, if it runs commands.
func (p *parser) followCommand(tool int32, in *toolcall.Invocation) {
	if in.Kind.Program != "" {
		p.thread.Command(tool, in.Summary)
	}
	p.thread.ExpectCommit(tool, in.Code)
}

// followOutput takes the output of a tool use. A slow command returns before it has ended, and the
// rest of its output comes with the polls that follow.
func (p *parser) followOutput(tool int32, output []wire.Part) {
	const headerBytes = 256
	t := p.thread
	if n := len(t.Launches); n > 0 && t.Launches[n-1].Tool == tool && runsOn(wire.AppendText(nil, output, headerBytes)) {
		t.Detach(tool)
	}
	recent := max(0, tool-recentTools)
	if !slices.ContainsFunc(t.Tools[recent:tool+1], func(use transcript.ToolUse) bool { return use.Flags&transcript.MayCommit != 0 }) {
		return
	}
	command := tool
	for command > recent && p.isPoll(command) {
		command--
	}
	if t.ExpectsCommit(command) {
		t.FindCommit(command, wire.AppendText(nil, output, -1))
	}
}

func (p *parser) isPoll(tool int32) bool {
	bucket, _ := toolcall.Classify(p.thread.Kinds[p.thread.Tools[tool].Kind])
	return bucket == transcript.BucketWait
}

func runsOn(header []byte) bool {
	return bytes.Contains(header, []byte("Process running with session ID")) || bytes.Contains(header, []byte("Script running with cell ID"))
}
