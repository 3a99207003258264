package rollout

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/format"
)

// A rollout names only the branch on which it began. A later one is known from what git answers to
// a command that switches to it.
var (
	switchCommand = format.Pattern(`(?:\b|\\n)git[ ",]+(?:switch|checkout)\b|\bgh pr checkout\b`)
	switchAnswer  = format.Pattern(`(?:Switched to (?:a new |and reset )?branch|Already on|Reset branch) '([^\s\\]{1,250})'`)
	// otherFolder finds where a command runs, in a tool's arguments or in a cd.
	otherFolder = format.Pattern(`(?:workdir"?: ?["'` + "`" + `]|\bcd \\?["']?)((?:[/~]|\.\./|\.worktrees/|[A-Za-z]:\\)[^"'` + "`" + `;&|]*)`)
)

// switchesBranch reports whether a tool's input has a command that switches the session's checkout.
func (p *parser) switchesBranch(input []byte) bool {
	if !bytes.Contains(input, []byte("checkout")) && !bytes.Contains(input, []byte("switch")) || !switchCommand().Match(input) {
		return false
	}
	home := slashed(p.thread.CWD) + "/"
	return !slices.ContainsFunc(otherFolder().FindAllSubmatch(input, -1), func(match [][]byte) bool {
		folder := slashed(string(match[1])) + "/"
		return !strings.HasPrefix(folder, home) || strings.Contains(folder[len(home):], "worktrees/")
	})
}

// slashed spells a folder with forward slashes, whether or not its backslashes were escaped.
func slashed(folder string) string {
	return strings.TrimRight(strings.ReplaceAll(strings.ReplaceAll(folder, `\\`, "/"), `\`, "/"), "/ ")
}

// followSwitch moves later calls to the branch that a tool's output says was switched to. The call
// that invoked the tool stays on the old branch, even where its usage is yet to be logged.
func (p *parser) followSwitch(tool int32, output []wire.Part) {
	if !slices.Contains(p.Switching, tool) {
		return
	}
	answers := switchAnswer().FindAllSubmatch(wire.AppendText(nil, output, -1), -1)
	if len(answers) == 0 {
		return
	}
	branch := string(answers[len(answers)-1][1])
	if p.Reply.Open {
		p.Reply.Branch = branch
	} else {
		p.Setting.Branch = branch
	}
}

// closeReply returns the open reply and applies what it changed for the calls after it.
func (p *parser) closeReply() reply {
	closed := p.Reply
	p.Reply, p.Setting.Branch = reply{}, cmp.Or(closed.Branch, p.Setting.Branch)
	return closed
}
