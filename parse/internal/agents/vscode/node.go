package vscode

import (
	"bytes"
	"errors"
	"strconv"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/jsonl"
)

// A node is a JSON value that a log can change. It stays as text until a change reaches inside it.
type node struct {
	// text is nil once the node has been opened into fields or items.
	text   []byte
	fields map[string]*node
	items  []*node
	// line is that of the last change at or below the node.
	line int
}

// A step is a part of a path: the name of a field or, if that is empty, an index.
type step struct {
	field string
	index int
}

// longestGap is how far past the end of a list a change may point. It does so when the line that
// added the item was damaged, and the usage that later lines give the item must still count.
const longestGap = 256

var errBadPath = errors.New("a change names a place that the session cannot have")

// openObject returns the node's fields. Any other value becomes an empty object.
func (n *node) openObject() map[string]*node {
	if n.fields == nil {
		n.fields = map[string]*node{}
		c := jsonl.NewCursor(n.text)
		for key := range c.Fields() {
			field := string(key)
			n.fields[field] = &node{text: c.Raw(), line: n.line}
		}
		n.text, n.items = nil, nil
	}
	return n.fields
}

// openList returns the node's items. Any other value becomes an empty list.
func (n *node) openList() []*node {
	if n.items == nil {
		n.items = []*node{}
		c := jsonl.NewCursor(n.text)
		for range c.Items() {
			n.items = append(n.items, &node{text: c.Raw(), line: n.line})
		}
		n.text, n.fields = nil, nil
	}
	return n.items
}

// reach returns the node at a path, and makes whatever is missing on the way.
func (n *node) reach(path []step, line int) (*node, error) {
	for _, s := range path {
		if s.field != "" {
			if n.openObject()[s.field] == nil {
				n.fields[s.field] = new(node)
			}
			n = n.fields[s.field]
		} else {
			if s.index >= len(n.openList()) {
				if err := n.resize(s.index + 1); err != nil {
					return nil, err
				}
			}
			n = n.items[s.index]
		}
		n.line = line
	}
	return n, nil
}

// resize cuts a list to a length, or pads it with nulls.
func (n *node) resize(length int) error {
	if length > len(n.openList())+longestGap {
		return errBadPath
	}
	for len(n.items) < length {
		n.items = append(n.items, new(node))
	}
	n.items = n.items[:length]
	return nil
}

// appendTo writes the value as it stands.
func (n *node) appendTo(out []byte) []byte {
	switch {
	case n.fields != nil:
		out = append(out, '{')
		for field, value := range n.fields {
			quoted, _ := json.Marshal(field) // Any string can be written.
			out = append(value.appendTo(append(append(out, quoted...), ':')), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case n.items != nil:
		out = append(out, '[')
		for _, item := range n.items {
			out = append(item.appendTo(out), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case n.text == nil:
		return append(out, "null"...)
	}
	return append(out, n.text...)
}

// plain returns the text of a field that is a string, or "".
func (n *node) plain(field string) string { return n.cursorAt(field).String().String() }

// number returns the value of a field that is a number, or 0.
func (n *node) number(field string) float64 {
	value, _ := strconv.ParseFloat(string(n.cursorAt(field).Raw()), 64) // Any other value gives 0.
	return value
}

func (n *node) cursorAt(field string) *jsonl.Cursor {
	if value := n.openObject()[field]; value != nil {
		return jsonl.NewCursor(value.text)
	}
	return jsonl.NewCursor(nil)
}
