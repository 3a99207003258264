package toolcall

import (
	"bytes"
	"slices"

	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/transcript"
)

// A tool's output has no error flag. These are the words with which the client begins a refusal or a
// failure.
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

// Verdict tells from a tool's output whether it failed or was refused. It looks only at the header or
// wrapper that the client adds, so what a command printed is never taken for a failure. It reads the
// text still escaped.
func Verdict(parts []wire.Part) transcript.ToolFlags {
	const framing = 200
	if len(parts) == 0 {
		return 0
	}
	text := parts[0].Text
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
	at := wire.LastIndex(text, mark)
	if at < 0 {
		return false
	}
	code := bytes.TrimLeft(text[at+len(mark):], " -")
	return len(code) > 0 && code[0] >= '1' && code[0] <= '9'
}
