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

// ExpectCommit is the part of [Builder.Command] that suits any code, such as a script that runs commands.
func (b *Builder) ExpectCommit(tool int32, code []byte) {
	if MayCommit(code) {
		b.Tools[tool].Flags |= transcript.MayCommit
	}
}

// MayCommit reports whether code names git and one of its commands that announce a commit. Without
// this test, reading an old log that holds such an announcement would count as a commit.
func MayCommit(code []byte) bool {
	_, rest, found := bytes.Cut(code, []byte("git"))
	return found && slices.ContainsFunc([]string{"commit", "cherry-pick", "revert", "--continue"}, func(word string) bool {
		return bytes.Contains(rest, []byte(word))
	})
}

// ExpectsCommit reports whether a tool use may make a commit, and none has been found yet.
func (b *Builder) ExpectsCommit(tool int32) bool {
	return b.Tools[tool].Flags&transcript.MayCommit != 0 && (len(b.Commits) == 0 || b.Commits[len(b.Commits)-1].Tool != tool)
}

// FindCommit records the commit that the output of a tool use announces, if one is expected of it.
func (b *Builder) FindCommit(tool int32, output []byte) {
	if b.ExpectsCommit(tool) {
		b.AddCommit(tool, CommitIn(output))
	}
}

// AddCommit records a commit, unless sha is empty.
func (b *Builder) AddCommit(tool int32, sha string) {
	if sha != "" {
		b.Commits = append(b.Commits, transcript.Commit{Tool: tool, SHA: sha})
	}
}

// announcement matches git's "[main 1a2b3c4] Subject", also with "(root-commit)" or "detached HEAD" in
// any language. The output may still be inside a JSON string, where a line begins after " or \n.
var announcement = format.Pattern(`(?m)(?:^|\\n|")\[[^\s\[\]]+(?: [^\s\[\]]+){0,3} ([0-9a-f]{7,64})\] `)

// CommitIn returns the name of the first commit that git announces in a command's output, or "".
func CommitIn(output []byte) string {
	if match := announcement().FindSubmatch(output); match != nil {
		return string(match[1])
	}
	return ""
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
