package record

import (
	"bytes"
	"slices"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
)

// describeAttachment words an attachment whose text the client did not log, as lines of "name: value".
func describeAttachment(raw []byte) string {
	return strings.Join(appendLines(nil, jsonl.NewCursor(raw), ""), "\n")
}

func appendLines(lines []string, c *jsonl.Cursor, name string) []string {
	switch c.Peek() {
	case jsonl.KindObject:
		for key := range c.Fields() {
			if key := string(key); !slices.Contains([]string{"type", "toolUseID", "base64"}, key) {
				lines = appendLines(lines, c, key)
			}
		}
	case jsonl.KindArray:
		for range c.Items() {
			lines = appendLines(lines, c, name)
		}
	case jsonl.KindString:
		lines = appendLine(lines, name, c.String().String())
	case jsonl.KindNumber:
		lines = appendLine(lines, name, string(c.Raw()))
	default:
	}
	return lines
}

// appendLine leaves out the name of a field that holds the text itself, and joins the items of a list.
func appendLine(lines []string, name, value string) []string {
	value = strings.TrimSpace(value)
	switch last := len(lines) - 1; {
	case value == "":
		return lines
	case slices.Contains([]string{"", "content", "text", "snippet", "addedLines", "addedBlocks"}, name):
		return append(lines, value)
	case last >= 0 && strings.HasPrefix(lines[last], name+": ") && len(lines[last]) < 4096:
		lines[last] += ", " + value
		return lines
	}
	return append(lines, name+": "+value)
}

// clientTag matches the tags in which the client wraps a command's output and the like.
var clientTag = format.Pattern(`</?(local-command-\w+|bash-(input|stdout|stderr)|system-reminder|ide_\w+)>`)

// InjectedText is how text that nobody typed is shown.
func InjectedText(s jsonl.String) string {
	if IsCommand(s) {
		return string(TypedCommand(s.Bytes()))
	}
	return WithoutTags(s.String())
}

// WithoutTags takes the client's own tags out of a text.
func WithoutTags(text string) string {
	return strings.TrimSpace(clientTag().ReplaceAllString(text, ""))
}

func compactJSON(raw []byte) string {
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil {
		compact = *bytes.NewBuffer(raw)
	}
	return strings.ToValidUTF8(compact.String(), "\uFFFD")
}
