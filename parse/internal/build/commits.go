package build

import (
	"bytes"
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// ExpectCommit is the part of [Builder.Command] that suits any code, such as a script that runs commands.
func (b *Builder) ExpectCommit(tool int32, code []byte) {
	b.Tools[tool].Flags |= CommitFlags(code)
}

// CommitFlags returns what a tool use's code says about the commit that its output may name.
func CommitFlags(code []byte) transcript.ToolFlags {
	if !mayCommit(code) {
		return 0
	}
	// Only the first look at the log counts, since its output comes first.
	if at := anyLook().FindIndex(code); at != nil && mayCommit(code[:at[0]]) && lookAtHead().Match(code[at[0]:]) {
		return transcript.MayCommit | transcript.ShowsCommit
	}
	return transcript.MayCommit
}

// anyLook matches a command that prints the names of commits. lookAtHead matches one that runs only if all went
// well before it, and that prints the newest commit first. The code may still be inside a JSON string.
var (
	anyLook    = format.Pattern(`(?:&& *)?git (?:log|show|rev-parse)\b`)
	lookAtHead = format.Pattern(`^&& *git (?:(?:log|show)(?: --oneline| --stat| -n ?\d+| -\d+| HEAD)*|rev-parse(?: --short)? HEAD) *(?:$|[|;&"\n]|\\n)`)
)

// mayCommit reports whether code names git and one of its commands that announce a commit. Without
// this test, reading an old log that holds such an announcement would count as a commit.
func mayCommit(code []byte) bool {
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
		b.AddCommit(tool, CommitIn(output, b.Tools[tool].Flags))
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

// logLine matches a line that begins with a commit's name, as git log and git rev-parse print it.
var logLine = format.Pattern(`(?m)(?:^|\\n|"output":")(?:commit )?([0-9a-f]{7,64})(?:$|\s|\\n|")`)

// CommitIn returns the name of the commit that a command with some flags made, or "". It is the first that git
// announces in the output or, where git kept quiet, the one that the command went on to print.
func CommitIn(output []byte, flags transcript.ToolFlags) string {
	match := announcement().FindSubmatch(output)
	if match == nil && flags&transcript.ShowsCommit != 0 {
		match = logLine().FindSubmatch(output)
	}
	if match == nil {
		return ""
	}
	return string(match[1])
}
