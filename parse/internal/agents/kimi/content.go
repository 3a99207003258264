package kimi

import (
	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// content is a message, a part of one, or a tool's output. It is logged as a string, a part or a list of parts.
type content struct {
	text, thought string
	thinks        bool
	imageBytes    int
}

// UnmarshalJSON takes what it knows from any JSON value, and never fails.
func (m *content) UnmarshalJSON(data []byte) error {
	c := jsonl.NewCursor(data)
	if c.Peek() != jsonl.KindArray {
		m.addPart(c)
		return nil
	}
	for range c.Items() {
		m.addPart(c)
	}
	return nil
}

func (m *content) addPart(c *jsonl.Cursor) {
	if c.Peek() != jsonl.KindObject {
		m.addText(c.String().String())
		return
	}
	for key := range c.Fields() {
		switch string(key) {
		case "text":
			m.addText(c.String().String())
		case "think":
			m.thought, m.thinks = c.String().String(), true
		case "imageUrl", "image_url":
			m.imageBytes += transcript.ImageBytes
		}
	}
}

func (m *content) addText(text string) {
	if m.text != "" {
		m.text += "\n"
	}
	m.text += text
}

// tell adds a part of a reply.
func (m *content) tell(b *build.Builder, at transcript.Time, call int32) {
	if m.thinks {
		b.Think(at, call, m.thought)
	}
	if m.text != "" {
		b.Say(at, call, m.text)
	}
}

func invocation(tools arguments.Buckets, id, name string, args []byte, at transcript.Time) *build.Invocation {
	in := &build.Invocation{ID: id, Name: name, Time: at, Bucket: tools.Of(name), Arguments: arguments.Read(args)}
	if subject := format.TextField(args, "skill", "subagent_name"); subject != "" {
		in.Arguments.Subject = subject
	}
	return in
}

// answer adds a tool's result. The client times only some tools.
func answer(b *build.Builder, tool int32, result build.Result) {
	if tool != transcript.None && result.Duration == 0 {
		result.Duration = transcript.Between(b.Tools[tool].Time, result.Time)
	}
	b.Extend(result.Time, true)
	b.Answer(tool, result)
}
