package wire

import (
	"bytes"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A Part is one piece of text, or one image.
type Part struct {
	Text  jsonl.String
	Image bool
}

// Size is what the model reads of the part, in bytes.
func (p *Part) Size() int {
	if p.Image {
		return transcript.ImageBytes
	}
	return p.Text.Size
}

// AppendParts reads content in any of its shapes: a string, a part, or a list of them.
func AppendParts(parts []Part, c *jsonl.Cursor) []Part {
	switch c.Peek() {
	case jsonl.KindString:
		parts = append(parts, Part{Text: c.String()})
	case jsonl.KindArray:
		for range c.Items() {
			parts = AppendParts(parts, c)
		}
	case jsonl.KindObject:
		var p Part
		for key := range c.Fields() {
			switch string(key) {
			case "text", "encrypted_content", "content":
				if text := c.String(); !text.IsZero() {
					p.Text = text
				}
			case "image_url":
				p.Image = true
			}
		}
		parts = append(parts, p)
	}
	return parts
}

// AppendText adds the text of parts, a line apart. A limit works as in [jsonl.String.Append].
func AppendText(dst []byte, parts []Part, limit int) []byte {
	start := len(dst)
	for i := range parts {
		if limit >= 0 && len(dst)-start > limit {
			break
		}
		if parts[i].Text.IsZero() {
			continue
		}
		if len(dst) > start && dst[len(dst)-1] != '\n' {
			dst = append(dst, '\n')
		}
		dst = parts[i].Text.Append(dst, limit)
	}
	return dst
}

// Measure returns the size and the number of lines of the text in parts.
func Measure(parts []Part) (size, lines int) {
	for i := range parts {
		text := parts[i].Text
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

// IsEncrypted reports whether the server encrypted a text, as it does the tasks of subagents.
func IsEncrypted(text jsonl.String) bool { return text.HasPrefix("gAAAAA") }

// LastIndex is bytes.LastIndex by way of bytes.Index, which is many times as fast on long texts.
func LastIndex(text []byte, mark string) int {
	for last := -1; ; {
		next := bytes.Index(text[last+1:], []byte(mark))
		if next < 0 {
			return last
		}
		last += 1 + next
	}
}
