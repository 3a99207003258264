package codex

import (
	"bytes"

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
	head := text.Raw[:min(len(text.Raw), framing)]
	switch {
	case text.HasPrefix("Chunk ID: ") || text.HasPrefix("Wall time") || text.HasPrefix("Process exited") || text.HasPrefix("Exit code: "):
		header, _, _ := bytes.Cut(head, []byte(`\nOutput:`))
		return exitVerdict(header, "Process exited with code ") | exitVerdict(header, "Exit code: ")
	case text.HasPrefix(`{"output":`):
		tail := text.Raw[max(0, len(text.Raw)-framing):]
		return exitVerdict(tail[max(0, bytes.LastIndex(tail, []byte(`\"metadata\":`))):], `\"exit_code\":`)
	}
	for _, refusal := range refusals {
		if text.HasPrefix(refusal) {
			return transcript.Failed | transcript.Denied
		}
	}
	for _, failure := range failures {
		if !text.HasPrefix(failure) {
			continue
		}
		// A refusal may come wrapped in a failure, after the command that it is about.
		if text.Newlines == 0 && bytes.Contains(text.Raw, []byte("rejected by user")) {
			return transcript.Failed | transcript.Denied
		}
		return transcript.Failed
	}
	return 0
}

// exitVerdict reads the exit code that follows a mark.
func exitVerdict(text []byte, mark string) transcript.ToolFlags {
	_, code, _ := bytes.Cut(text, []byte(mark))
	if code = bytes.TrimLeft(code, " -"); len(code) > 0 && code[0] >= '1' && code[0] <= '9' {
		return transcript.Failed
	}
	return 0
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
