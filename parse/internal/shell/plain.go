package shell

import (
	"bytes"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// plainProgram names the program of a command that plainly starts with it, perhaps after
// "cd DIR &&". Most do, and the parser would read all their arguments to say the same.
func plainProgram(command []byte) (string, bool) {
	word, rest := plainWord(command)
	if string(word) == "cd" {
		_, rest = plainWord(rest)
		after, ok := bytes.CutPrefix(bytes.TrimLeft(rest, " "), []byte("&&"))
		if !ok {
			return "", false
		}
		word, rest = plainWord(after)
	}
	if len(word) == 0 || len(rest) > 0 && rest[0] != ' ' && rest[0] != '\n' {
		return "", false
	}
	if next := bytes.TrimLeft(rest, " "); len(next) > 0 && (next[0] == '(' || next[0] == '\\' || next[0] < ' ' && next[0] != '\n') {
		return "", false // perhaps the definition of a function
	}
	name := baseName(string(word))
	return name, roleOf(name) == roleProgram && !isSyntax(name)
}

// plainWord cuts off the leading characters that mean nothing special to a shell.
func plainWord(text []byte) (word, rest []byte) {
	text = bytes.TrimLeft(text, " ")
	for i, c := range text {
		letter := c|0x20 >= 'a' && c|0x20 <= 'z'
		if !letter && (c < '0' || c > '9') && strings.IndexByte("/._-~", c) < 0 {
			return text[:i], text[i:]
		}
	}
	return text, nil
}

func isSyntax(word string) bool {
	switch word {
	case "declare", "local", "readonly", "typeset", "nameref", "let", "elif":
		return true
	}
	return syntax.IsKeyword(word)
}
