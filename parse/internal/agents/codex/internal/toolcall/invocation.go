// Package toolcall says what a call to one of Codex's tools is about, from its name and arguments, and
// whether it failed, from its output. It keeps no state of a conversation.
package toolcall

import (
	"bytes"
	"strings"

	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/shell"
	"github.com/convo/convo/parse/transcript"
)

// An Invocation is what a tool call's arguments say. Its bytes last until the next one is read.
type Invocation struct {
	Kind transcript.ToolKind
	// Summary is the main argument: the command, path or query.
	Summary []byte
	target  uint32
	// Skill is the skill whose SKILL.md a command reads. That is how the model loads a skill by itself.
	Skill string
	// Arguments is the JSON object that the tool was given, if any.
	Arguments []byte
	// Code is the whole input of a tool that runs commands: a shell's arguments, or a script.
	Code []byte
}

// Use returns the tool use that the invocation begins, with its kind and summary kept in a thread.
func (in *Invocation) Use(t *build.Builder) transcript.ToolUse {
	return transcript.ToolUse{
		Kind: t.AddKind(in.Kind), Target: in.target, Summary: t.ExcerptBytes(in.Summary, format.SummaryLength), Call: transcript.None,
	}
}

// argumentReach is how much of an argument is decoded: enough for an excerpt, or a patch's first path.
const argumentReach = 400

// A Reader reads invocations, reusing its buffers.
type Reader struct{ decoded, argument []byte }

// A Request is a tool call as a rollout logs it.
type Request struct {
	Name, Namespace string
	// Freeform is true if Text is the tool's whole input, such as a script or a patch, and not JSON.
	Freeform bool
	// The arguments are in Text or, where they were not logged as a string, in Object.
	Text   jsonl.String
	Object []byte
}

// Read says what a request is about.
func (r *Reader) Read(req *Request) Invocation {
	in := Invocation{Kind: transcript.ToolKind{Name: req.Name}, Arguments: req.Object}
	in.Kind.Subject = ServerOf(req.Namespace, in.Kind.Name)
	builtIn := in.Kind.Subject == ""
	switch {
	case !req.Freeform:
		if in.Arguments == nil {
			r.decoded = req.Text.Append(r.decoded[:0], -1)
			in.Arguments = r.decoded
		}
		r.readArguments(&in, builtIn)
	case builtIn && in.Kind.Name == Script:
		r.decoded = req.Text.Append(r.decoded[:0], -1)
		r.readScript(&in, r.decoded)
		in.Code = r.decoded
	default:
		r.decoded = req.Text.Append(r.decoded[:0], argumentReach)
		in.Summary = r.decoded
		if buckets[in.Kind.Name] == transcript.BucketEdit {
			in.SetFile(patchedFile(r.decoded))
		}
	}
	if in.Kind.Name == Spawn && in.Kind.Subject == "" {
		in.Kind.Subject = jsonl.NewCursor(in.Arguments).Field("agent_type").String().String()
	}
	return in
}

// mainArguments lists the arguments that sum a call up, the best first.
var mainArguments = []string{"cmd", "command", "path", "file_path", "dir_path", "input", "query", "url", "pattern", "message", "chars"}

func (r *Reader) readArguments(in *Invocation, builtIn bool) {
	var best jsonl.Cursor
	rank := len(mainArguments)
	c := jsonl.NewCursor(in.Arguments)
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
		bucket = buckets[in.Kind.Name]
	}
	if bucket == transcript.BucketBash {
		r.ReadCommand(in, &best)
		in.Code = in.Arguments
		return
	}
	text := best.String()
	if text.IsZero() || wire.IsEncrypted(text) {
		in.Summary = in.Arguments
		if bucket == transcript.BucketAgent {
			in.Summary = jsonl.NewCursor(in.Arguments).Field("task_name").Word()
		}
		return
	}
	r.argument = text.Append(r.argument[:0], argumentReach)
	in.Summary = r.argument
	switch bucket {
	case transcript.BucketRead:
		in.SetFile(r.argument)
	case transcript.BucketEdit:
		in.SetFile(patchedFile(r.argument))
	}
}

// ReadCommand takes a command line, or a command already split into words.
func (r *Reader) ReadCommand(in *Invocation, c *jsonl.Cursor) {
	if c.Peek() != jsonl.KindArray {
		r.argument = c.String().Append(r.argument[:0], shell.Reach)
		in.setCommand(r.argument)
		return
	}
	var argv []string
	for range c.Items() {
		argv = append(argv, string(c.String().Append(r.argument[:0], shell.Reach)))
	}
	in.Kind.Program = shell.ProgramOfArgv(argv)
	if len(argv) == 3 && (argv[1] == "-lc" || argv[1] == "-c") {
		argv = argv[2:]
	}
	in.Summary = []byte(strings.Join(argv, " "))
	in.Skill = skillRead(in.Summary)
}

func (in *Invocation) setCommand(command []byte) {
	in.Summary, in.Kind.Program, in.Skill = command, shell.Program(command), skillRead(command)
}

// SetFile describes the invocation by the file that it reads or changes.
func (in *Invocation) SetFile(path []byte) {
	if len(path) > 0 {
		in.Summary, in.Kind.Extension, in.target = path, format.Extension(path), transcript.Fingerprint(path)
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
	if len(name) > wire.LongestName || bytes.ContainsAny(name, "*?$.{}") {
		return ""
	}
	return string(name)
}

// IsBilledSearch tells a web search from opening or reading a page, for which there is no fee.
func IsBilledSearch(action *jsonl.Cursor) bool {
	kind := action.Field("type").String()
	return !kind.Is("open_page") && !kind.Is("find_in_page")
}
