package codex

import (
	"bytes"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/shell"
	"github.com/convo/convo/parse/transcript"
)

// An invocation is what a tool call's arguments say. Its bytes last until the next one is read.
type invocation struct {
	kind transcript.ToolKind
	// summary is the main argument: the command, path or query.
	summary []byte
	target  uint32
	// skill is the one whose SKILL.md a command reads, which is how Codex loads a skill unasked.
	skill string
	// arguments is the JSON object that the tool was given, if any.
	arguments []byte
	// code is the whole input of a tool that runs commands: a shell's arguments, or a script.
	code []byte
}

// argumentReach is how much of an argument is decoded: enough for an excerpt, or a patch's first path.
const argumentReach = 400

// An invoker reads invocations, reusing its buffers.
type invoker struct{ decoded, argument []byte }

func (v *invoker) read(it *item) invocation {
	in := invocation{kind: transcript.ToolKind{Name: toolName(it)}, arguments: it.structure}
	in.kind.Subject = serverOf(string(it.namespace), in.kind.Name)
	builtIn := in.kind.Subject == ""
	switch {
	case it.kind != itemCustomCall:
		if in.arguments == nil {
			v.decoded = it.text.Append(v.decoded[:0], -1)
			in.arguments = v.decoded
		}
		v.readArguments(&in, builtIn)
	case builtIn && in.kind.Name == toolScript:
		v.decoded = it.text.Append(v.decoded[:0], -1)
		v.readScript(&in, v.decoded)
		in.code = v.decoded
	default:
		v.decoded = it.text.Append(v.decoded[:0], argumentReach)
		in.summary = v.decoded
		if buckets[in.kind.Name] == transcript.BucketEdit {
			in.setFile(patchedFile(v.decoded))
		}
	}
	return in
}

func toolName(it *item) string {
	switch it.kind {
	case itemToolSearch:
		return "tool_search"
	case itemWebSearch:
		return "web_search"
	case itemShellCall:
		return "local_shell"
	}
	if string(it.namespace) == "web" {
		return "web__" + string(it.name)
	}
	return string(it.name)
}

// mainArguments lists the arguments that sum a call up, the best first.
var mainArguments = []string{"cmd", "command", "path", "file_path", "dir_path", "input", "query", "url", "pattern", "message", "chars"}

func (v *invoker) readArguments(in *invocation, builtIn bool) {
	var best jsonl.Cursor
	rank := len(mainArguments)
	c := jsonl.NewCursor(in.arguments)
	for key := range c.Fields() {
		for i, name := range mainArguments[:rank] {
			if string(key) == name {
				best, rank = *c, i
			}
		}
		if rank == 0 {
			break
		}
	}
	bucket := transcript.BucketOther
	if builtIn {
		bucket = buckets[in.kind.Name]
	}
	if bucket == transcript.BucketBash {
		v.readCommand(in, &best)
		in.code = in.arguments
		return
	}
	text := best.String()
	if text.IsZero() || isSealed(text) {
		in.summary = in.arguments
		if bucket == transcript.BucketAgent {
			in.summary = word(field(*jsonl.NewCursor(in.arguments), "task_name"))
		}
		return
	}
	v.argument = text.Append(v.argument[:0], argumentReach)
	in.summary = v.argument
	switch bucket {
	case transcript.BucketRead:
		in.setFile(v.argument)
	case transcript.BucketEdit:
		in.setFile(patchedFile(v.argument))
	}
}

// readCommand takes a command line, or a command already split into words.
func (v *invoker) readCommand(in *invocation, c *jsonl.Cursor) {
	if c.Peek() != jsonl.KindArray {
		v.argument = c.String().Append(v.argument[:0], shell.Reach)
		in.setCommand(v.argument)
		return
	}
	var argv []string
	for range c.Items() {
		argv = append(argv, string(c.String().Append(v.argument[:0], shell.Reach)))
	}
	in.kind.Program = shell.ProgramOfArgv(argv)
	if len(argv) == 3 && (argv[1] == "-lc" || argv[1] == "-c") {
		argv = argv[2:]
	}
	in.summary = []byte(strings.Join(argv, " "))
	in.skill = skillRead(in.summary)
}

func (in *invocation) setCommand(command []byte) {
	in.summary, in.kind.Program, in.skill = command, shell.Program(command), skillRead(command)
}

func (in *invocation) setFile(path []byte) {
	if len(path) > 0 {
		in.summary, in.kind.Extension, in.target = path, format.Extension(path), transcript.Fingerprint(path)
	}
}

// patchedFile returns the first file that a patch names, or nil.
func patchedFile(patch []byte) []byte {
	for line := range bytes.Lines(patch) {
		for _, header := range [...]string{"*** Update File: ", "*** Add File: ", "*** Delete File: "} {
			if path, ok := bytes.CutPrefix(line, []byte(header)); ok {
				return bytes.TrimSpace(path)
			}
		}
	}
	return nil
}

// skillRead returns the skill whose folder a command names, as in `cat ~/skills/NAME/SKILL.md`.
func skillRead(command []byte) string {
	folder, _, found := bytes.Cut(command, []byte("/SKILL.md"))
	if !found {
		return ""
	}
	name := folder[bytes.LastIndexAny(folder, "/ '\"")+1:]
	if len(name) > longestName || bytes.ContainsAny(name, "*?$.{}") {
		return ""
	}
	return string(name)
}
