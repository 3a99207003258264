package build

import (
	"bytes"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/shell"
	"github.com/convo/convo/parse/transcript"
)

// Command takes the shell command of a tool use. It records the agents that the command launches,
// and marks a command whose output is to be searched by [Builder.FindCommit].
func (b *Builder) Command(tool int32, command []byte) {
	b.ExpectCommit(tool, command)
	if b.namesProgram(command) {
		b.addLaunches(tool, command)
	}
}

// CommandJSON is [Builder.Command] for a JSON string, which it decodes only if that names an agent.
func (b *Builder) CommandJSON(tool int32, command jsonl.String) {
	b.ExpectCommit(tool, command.Raw)
	if b.namesProgram(command.Raw) {
		b.addLaunches(tool, command.Append(nil, shell.RunsReach))
	}
}

// namesProgram is a quick test that spares nearly all commands the shell parser. It reads the command
// once, and compares names only where the first two letters of one stand.
func (b *Builder) namesProgram(command []byte) bool {
	const letters = 32
	var followers [letters]uint32
	for _, p := range b.src.Programs {
		followers[p.Name[0]%letters] |= 1 << (p.Name[1] % letters)
	}
	command = command[:min(len(command), shell.RunsReach)]
	for at := 0; at+1 < len(command); at++ {
		if followers[command[at]%letters]>>(command[at+1]%letters)&1 != 0 && beginsWord(command, at) &&
			slices.ContainsFunc(b.src.Programs, func(p format.Program) bool { return opensWithProgram(command[at:], p.Name) }) {
			return true
		}
	}
	return false
}

// beginsWord reports whether a program's name could begin at an offset of a command, which may be escaped as JSON.
func beginsWord(command []byte, at int) bool {
	return at == 0 || strings.IndexByte(" \t\n;&|(`'\"/\\", command[at-1]) >= 0 || at > 1 && command[at-2] == '\\'
}

// opensWithProgram reports whether the first word of a text is a program's name.
func opensWithProgram(text []byte, name string) bool {
	if text[0] != name[0] {
		return false
	}
	rest, found := bytes.CutPrefix(text, []byte(name))
	return found && (len(rest) == 0 || strings.IndexByte(" \t\n;&|)`'\"\\@<>", rest[0]) >= 0 || bytes.HasPrefix(rest, []byte(".exe")))
}

func (b *Builder) addLaunches(tool int32, command []byte) {
	first := len(b.Launches)
	for _, run := range shell.Runs(command) {
		for _, program := range b.src.Programs {
			launch := transcript.Launch{Tool: tool, Agent: program.Agent, Detached: run.Detached}
			if program.Name == run.Program && !slices.Contains(b.Launches[first:], launch) {
				b.Launches = append(b.Launches, launch)
			}
		}
	}
}

// Detach records that the command of a tool use ran on after the tool had returned.
func (b *Builder) Detach(tool int32) {
	for i := len(b.Launches) - 1; i >= 0 && b.Launches[i].Tool >= tool; i-- {
		if b.Launches[i].Tool == tool {
			b.Launches[i].Detached = true
		}
	}
}

// EndCommand records when the background command of the tool use with a key was heard to have ended.
func (b *Builder) EndCommand(tool transcript.Key, at transcript.Time) {
	// Only the latest launches are looked at, so that the work stays linear.
	const reach = 256
	for i := max(0, len(b.Launches)-reach); i < len(b.Launches); i++ {
		if launch := &b.Launches[i]; launch.Ended == 0 && b.Tools[launch.Tool].Key == tool {
			launch.Ended = at
		}
	}
}
