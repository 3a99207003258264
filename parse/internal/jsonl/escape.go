package jsonl

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// shortEscapes gives the byte that a backslash and one character stand for, or 0.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// Unescape decodes the JSON escapes in any text. A backslash that begins none stays as it is.
func Unescape(text string) string {
	const longest = len(`\ud83d\ude00`)
	var decoded strings.Builder
	decoded.Grow(len(text))
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 {
			decoded.WriteString(text)
			return decoded.String()
		}
		r, width := unescape([]byte(text[at:min(len(text), at+longest)]))
		if r < 0 {
			r, width = '\\', 1
		}
		decoded.WriteString(text[:at])
		decoded.WriteRune(r)
		text = text[at+width:]
	}
}

// unescape decodes the escape at the start of b. If there is none, r is negative and width is the
// offset of the fault.
func unescape(b []byte) (r rune, width int) {
	if len(b) > 1 && shortEscapes[b[1]] != 0 {
		return rune(shortEscapes[b[1]]), 2
	}
	r, width = codeUnit(b)
	if !utf16.IsSurrogate(r) {
		return r, width
	}
	second, more := codeUnit(b[width:])
	if r = utf16.DecodeRune(r, second); r == utf8.RuneError {
		return r, width
	}
	return r, width + more
}

// codeUnit reads an escape of the form \u12ab, and fails as unescape does.
func codeUnit(b []byte) (r rune, width int) {
	const length = len(`\u12ab`)
	if len(b) < 2 || b[0] != '\\' || b[1] != 'u' {
		return -1, 1
	}
	for i := 2; i < length; i++ {
		switch {
		case i == len(b):
			return -1, i
		case b[i]-'0' <= 9:
			r = r<<4 | rune(b[i]-'0')
		case b[i]|0x20-'a' <= 5:
			r = r<<4 | rune(b[i]|0x20-'a'+10)
		default:
			return -1, i
		}
	}
	return r, length
}
