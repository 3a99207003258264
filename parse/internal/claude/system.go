package claude

import (
	"strings"

	"github.com/convo/convo/parse/transcript"
)

func (p *parser) foldSystem(c *conversation, r *record) {
	if c.Role == roleSideCalls {
		return
	}
	switch string(r.subtype) {
	case "turn_duration":
		c.extend(r.time, false)
		c.closeAnswer()
	case "compact_boundary":
		p.foldCompaction(c, r)
	case "microcompact_boundary":
		c.foldClearing(r)
	case "api_error", "api_retry":
		p.foldFailure(c, r, r.more().failure.message, true)
	case "local_command":
		if !c.repeats(r) {
			c.noteCommand(r, r.more().text)
			c.arrive(piece{part: transcript.PartInjected, label: labelCommand, size: r.more().text.Size}, 0)
			if p.detail {
				c.display(r, note(transcript.MessageInjected, labelCommand, injectedText(r.more().text)))
			}
		}
	case "init":
		run := p.runOf(c)
		run.Open, run.Model = true, strings.TrimSuffix(r.more().model, wideSuffix)
	case "task_started":
		p.foldTaskStart(r)
	case "task_notification":
		p.foldTaskEnd(c, r)
	}
}
