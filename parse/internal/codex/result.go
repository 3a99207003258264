package codex

import (
	"bytes"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// An output has no error flag, so these beginnings of its first line stand for one.
var (
	refusals = []string{
		"exec command rejected", "patch rejected", "rejected by user", "user rejected", "user cancelled MCP tool call",
		"This action was rejected", "approval policy is",
	}
	failures = []string{
		"apply_patch verification failed", "Script failed", "exec_command failed", "write_stdin failed",
		"failed to parse function arguments", "failed in sandbox", "execution error", "unsupported call",
		"unsupported custom tool call", "tool call error", "tool call failed", "collab spawn failed",
	}
)

// verdict tells from a tool's output whether it failed or was refused. It reads the still escaped
// text, and only the client's own framing: what a command printed is never taken for a failure.
func verdict(parts []part) transcript.ToolFlags {
	const framing = 200
	if len(parts) == 0 {
		return 0
	}
	text := parts[0].text
	if text.HasPrefix(`{"output":`) {
		tail := text.Raw[max(0, len(text.Raw)-framing):]
		if exitedBadly(tail, `\"exit_code\":`) {
			return transcript.Failed
		}
	}
	header, _, framed := bytes.Cut(text.Raw[:min(len(text.Raw), framing)], []byte(`\nOutput:`))
	if framed && (exitedBadly(header, "Process exited with code ") || exitedBadly(header, "Exit code: ")) {
		return transcript.Failed
	}
	failed := slices.ContainsFunc(failures, text.HasPrefix)
	// A refusal may come wrapped in a failure, after the command that it is about.
	wrapped := failed && text.Newlines == 0 && bytes.Contains(text.Raw, []byte("rejected by user"))
	switch {
	case wrapped || slices.ContainsFunc(refusals, text.HasPrefix):
		return transcript.Failed | transcript.Denied
	case failed:
		return transcript.Failed
	}
	return 0
}

// exitedBadly reports whether a mark is followed by an exit code other than 0.
func exitedBadly(text []byte, mark string) bool {
	at := lastIndex(text, mark)
	if at < 0 {
		return false
	}
	code := bytes.TrimLeft(text[at+len(mark):], " -")
	return len(code) > 0 && code[0] >= '1' && code[0] <= '9'
}

// lastIndex is bytes.LastIndex by way of bytes.Index, which is many times as fast on long texts.
func lastIndex(text []byte, mark string) int {
	for last := -1; ; {
		next := bytes.Index(text[last+1:], []byte(mark))
		if next < 0 {
			return last
		}
		last += 1 + next
	}
}

// measure returns the size and the number of lines of the text in parts.
func measure(parts []part) (size, lines int) {
	for i := range parts {
		text := parts[i].text
		size, lines = size+text.Size, lines+text.Newlines
		if !text.IsZero() && !endsLine(text.Raw) {
			lines++
		}
	}
	return size, lines
}

// endsLine reports whether an escaped string ends in a line feed.
func endsLine(raw []byte) bool {
	rest, ok := bytes.CutSuffix(raw, []byte("n"))
	return ok && (len(rest)-len(bytes.TrimRight(rest, `\`)))%2 == 1
}
