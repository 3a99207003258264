package toolcall

import (
	"bytes"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/shell"
	"github.com/convo/convo/parse/transcript"
)

// readScript finds the tools that a code-mode script calls, and what its main one works on.
//
// It goes by the script's text because the events of the inner calls do not name their script,
// and some inner tools, and some versions, leave none.
func (r *Reader) readScript(in *Invocation, script []byte) {
	const mostTools = 16
	var names []string
	var calls [][]byte
	for rest := script; len(names) < mostTools; {
		var name []byte
		if name, rest = nextToolCall(rest); name == nil {
			break
		}
		if !slices.Contains(names, string(name)) {
			names, calls = append(names, string(name)), append(calls, rest)
		}
	}
	in.Summary = script
	if len(names) == 0 {
		return
	}
	in.Kind.Inner = strings.Join(names, ",")
	main := MainTool(in.Kind.Inner)
	in.Kind.Subject = ServerOf("", main)
	arguments := calls[slices.Index(names, main)]
	switch buckets[builtIn(main)] {
	case transcript.BucketBash:
		// The command may be in a list of arguments that was written before the call.
		for _, place := range [...][]byte{arguments, script} {
			if command := r.property(place, "cmd", "command"); command != nil {
				in.setCommand(command)
				break
			}
		}
	case transcript.BucketRead:
		in.SetFile(r.property(arguments, "path"))
	case transcript.BucketEdit:
		if at := bytes.Index(script, []byte("*** Begin Patch")); at >= 0 {
			r.argument = appendLiteral(r.argument[:0], script[at:], 0)
			in.SetFile(patchedFile(r.argument))
		}
	case transcript.BucketAgent:
		in.Kind.Subject = string(r.property(arguments, "agent_type"))
	}
}

// nextToolCall finds the next `tools.name(` and returns the name and what follows, or nil.
func nextToolCall(script []byte) (name, rest []byte) {
	for {
		before, after, found := bytes.Cut(script, []byte("tools."))
		if !found {
			return nil, nil
		}
		end := 0
		for end < len(after) && end <= 2*wire.LongestName && isWordByte(after[end]) {
			end++
		}
		whole := len(before) == 0 || !isWordByte(before[len(before)-1])
		if whole && end > 0 && end < len(after) && after[end] == '(' {
			return after[:end], after[end+1:]
		}
		script = after
	}
}

func isWordByte(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
}

// property returns the first string literal that code gives to a property of one of these names, or nil.
func (r *Reader) property(code []byte, names ...string) []byte {
	for _, name := range names {
		for rest, found := code, true; found; {
			_, rest, found = bytes.Cut(rest, []byte(name))
			value, assigned := bytes.CutPrefix(bytes.TrimLeft(rest, `"' `), []byte(":"))
			value = bytes.TrimLeft(value, " \t\r\n")
			if assigned && len(value) > 0 && strings.IndexByte("\"'`", value[0]) >= 0 {
				r.argument = appendLiteral(r.argument[:0], value[1:], value[0])
				return r.argument
			}
		}
	}
	return nil
}

// appendLiteral decodes the beginning of a JavaScript string, up to its closing quote.
func appendLiteral(dst, code []byte, quote byte) []byte {
	code = code[:min(len(code), shell.Reach)]
	for i := 0; i < len(code) && code[i] != quote; i++ {
		b := code[i]
		if b == '\\' && i+1 < len(code) {
			i++
			switch b = code[i]; b {
			case 'n':
				b = '\n'
			case 't':
				b = '\t'
			case 'u', 'x':
				// A numbered character stays as it was written.
				dst = append(dst, '\\')
			}
		}
		dst = append(dst, b)
	}
	return dst
}
