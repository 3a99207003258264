package vscode

import "github.com/convo/convo/parse/internal/jsonl"

// A text is the words in a value of any shape: a string, a prompt with its parts, or the tree of
// nodes in which a tool's result is kept.
type text string

func (t *text) UnmarshalJSON(value []byte) error {
	*t = text(appendWords(nil, jsonl.NewCursor(value), 0))
	return nil
}

func appendWords(words []byte, c *jsonl.Cursor, depth int) []byte {
	const deepest = 200
	switch kind := c.Peek(); {
	case depth > deepest:
	case kind == jsonl.KindString:
		words = append(words, c.String().Bytes()...)
	case kind == jsonl.KindArray:
		for range c.Items() {
			words = appendWords(words, c, depth+1)
		}
	case kind == jsonl.KindObject:
		for key := range c.Fields() {
			switch string(key) {
			case "text", "value", "content", "node", "children":
				words = appendWords(words, c, depth+1)
			}
		}
	}
	return words
}

// A display is what the chat showed of a request, as far as the rounds do not say the same.
type display struct {
	reply string
	// exits holds the exit codes of each command, in the order in which it ran.
	exits map[string][]int64
}

func readDisplay(parts []byte) display {
	shown := display{exits: map[string][]int64{}}
	var reply []byte
	c := jsonl.NewCursor(parts)
	for range c.Items() {
		part := c.Raw()
		at := func(path ...string) *jsonl.Cursor { return jsonl.NewCursor(part).Field(path...) }
		switch at("kind").String().String() {
		case "", "markdownContent":
			reply = appendWords(reply, jsonl.NewCursor(part), 0)
		case "toolInvocationSerialized":
			if exit := at("toolSpecificData", "terminalCommandState", "exitCode"); exit.Peek() == jsonl.KindNumber {
				command := at("toolSpecificData", "commandLine", "original").String().String()
				shown.exits[command] = append(shown.exits[command], exit.Int())
			}
		}
	}
	shown.reply = string(reply)
	return shown
}

// nextExit returns the exit code of a command's next run, if the terminal reported one.
func (d display) nextExit(command string) (code int64, known bool) {
	codes := d.exits[command]
	if len(codes) == 0 {
		return 0, false
	}
	d.exits[command] = codes[1:]
	return codes[0], true
}
