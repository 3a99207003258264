// Package arguments reads the JSON arguments of a tool use. A model wrote them and any plugin may
// define them, so no field can be relied on to have a type, and nothing here fails.
package arguments

import (
	"bytes"
	"cmp"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/shell"
	"github.com/convo/convo/parse/transcript"
)

// Arguments are the well-known arguments of a tool use. Each is empty unless it was a string.
type Arguments struct {
	// JSON is all the arguments as they were logged. It shares the bytes that [Read] was given.
	JSON []byte
	// Size is that of all the arguments, as [Size] gives it.
	Size int

	Command, Path, Query, Description string
	// Subject is the skill or the type of subagent that was asked for.
	Subject string
}

// Read returns what raw holds.
func Read(raw []byte) Arguments {
	args := Arguments{JSON: raw, Size: Size(raw)}
	c := jsonl.NewCursor(raw)
	if c.Peek() != jsonl.KindObject {
		return args
	}
	var patched, named string
	for name := range c.Fields() {
		switch string(name) {
		case "command":
			args.Command = c.String().String()
		case "path", "filePath", "file_path":
			args.Path = c.String().String()
		case "patchText":
			patched = FirstPatched(c.String().Bytes())
		case "pattern", "query", "url":
			args.Query = c.String().String()
		case "description":
			args.Description = c.String().String()
		case "subagent_type", "agent":
			args.Subject = c.String().String()
		case "name", "id":
			named = c.String().String()
		}
	}
	args.Path, args.Subject = cmp.Or(args.Path, patched), cmp.Or(args.Subject, named)
	return args
}

// FirstPatched returns the first file that a patch adds, updates or deletes.
func FirstPatched(patch []byte) string {
	for line := range bytes.Lines(patch) {
		if header, ok := bytes.CutPrefix(line, []byte("*** ")); ok {
			if _, path, ok := bytes.Cut(header, []byte(" File: ")); ok {
				return string(bytes.TrimSpace(path))
			}
		}
	}
	return ""
}

// Summary returns the argument that says most about the use.
func (a *Arguments) Summary() string {
	return cmp.Or(a.Command, a.Query, a.Path, a.Description, a.Subject)
}

// Describe returns the kind of a use of the named tool, which belongs in bucket, and its
// [transcript.ToolUse.Target].
func (a *Arguments) Describe(name string, bucket transcript.Bucket) (kind transcript.ToolKind, target uint32) {
	kind.Name = name
	switch bucket {
	case transcript.BucketBash:
		kind.Program = shell.Program([]byte(a.Command))
	case transcript.BucketRead, transcript.BucketEdit:
		if path := []byte(a.Path); len(path) > 0 {
			kind.Extension, target = format.Extension(path), transcript.Fingerprint(path)
		}
	case transcript.BucketSkill, transcript.BucketAgent:
		kind.Subject = string(format.Excerpt([]byte(a.Subject), format.SummaryLength))
	}
	return kind, target
}

// Label returns the label, within bucket, of a kind that [Arguments.Describe] made.
func Label(kind transcript.ToolKind, bucket transcript.Bucket) string {
	switch bucket {
	case transcript.BucketBash:
		return kind.Program
	case transcript.BucketRead, transcript.BucketEdit:
		return kind.Extension
	case transcript.BucketSkill, transcript.BucketAgent:
		return kind.Subject
	default:
		return kind.Name
	}
}

// Size returns the length of a JSON value written compactly with its strings decoded, so it is the
// same however the file was indented or escaped.
func Size(raw []byte) int {
	size := 0
	var c jsonl.Cursor
	for len(raw) > 0 {
		switch raw[0] {
		case ' ', '\t', '\r', '\n':
			raw = raw[1:]
		case '"':
			c.Reset(raw)
			size += c.String().Size + len(`""`)
			if c.Err() != nil {
				return size
			}
			raw = raw[c.Offset():]
		default:
			size++
			raw = raw[1:]
		}
	}
	return size
}
