// Package mask hides credentials in text, and the folders in names that are paths.
//
// A credential is found in one of two ways. Some show what they are: a provider's key by its
// prefix, a JSON Web Token, a private key (keys.go). Any other is known by what stands before it: a
// name such as DB_PASSWORD, a flag, a header, or the user in a URL (values.go). Commit ids, UUIDs
// and ordinary words have neither, and stay.
//
// The rules are written here, and not taken from a secret scanner such as gitleaks, for two
// reasons. A scanner is a few hundred regular expressions, which would be compiled at the start of
// every run, the status line's included, and tried on every prompt and command; this package needs
// no setup and reads a text once. And a scanner looks for whole keys, whereas a stored excerpt may
// end in the middle of one.
package mask

import (
	"bytes"
	"unsafe"
)

// mark stands in for a credential. A shorter credential gets only as much of it as fits, so masking
// never makes a text longer.
const mark = "***"

// ellipsis ends an excerpt that was cut.
const ellipsis = "…"

// Text returns text with its credentials masked. If it ends in an ellipsis, what may be the
// beginning of a credential is masked there too.
func Text(text string) string {
	// The bytes are only read, which saves copying the many texts that hold no credential.
	if masked, changed := whole(unsafe.Slice(unsafe.StringData(text), len(text))); changed {
		return string(masked)
	}
	return text
}

// AppendHead adds the first n bytes of text to dst, with their credentials masked. It reads beyond
// them only to judge a word that they cut. Where n is less than its length, text may itself be the
// beginning of a longer one.
func AppendHead(dst, text []byte, n int) []byte {
	s := scanner{text: text, cut: n < len(text)}
	dst, done := s.appendMasked(dst, n)
	return append(dst, text[min(done, n):n]...)
}

// whole returns a masked copy of text, or false if it holds no credential.
func whole(text []byte) ([]byte, bool) {
	body, cut := bytes.CutSuffix(text, []byte(ellipsis))
	s := scanner{text: body, cut: cut}
	masked, done := s.appendMasked(nil, len(body))
	if done == 0 {
		return nil, false
	}
	masked = append(masked, text[done:]...)
	return masked, !bytes.Equal(masked, text)
}

// A scanner goes through a text word by word.
type scanner struct {
	text []byte
	// cut is true if the text may stop in the middle of a word.
	cut bool
}

// A span is a range of bytes in the text. An empty one means that nothing was found.
type span struct{ from, to int }

func (p span) found() bool { return p.to > p.from }

// appendMasked adds the text to dst as far as the end of the last credential that begins before
// limit, and returns that offset.
func (s *scanner) appendMasked(dst []byte, limit int) (masked []byte, done int) {
	text := s.text
	for at := 0; at < limit; {
		if classes[text[at]]&inWord == 0 {
			if text[at] == '\\' && s.isEscapedSpace(at) {
				at++
			}
			at++
			continue
		}
		word, held := span{from: at}, byteClass(0)
		for ; at < len(text) && classes[text[at]]&inWord != 0; at++ {
			held |= classes[text[at]]
		}
		if word.to = at; held&joiner == 0 && s.isPlain(word) {
			continue
		}
		if secret := s.secretAt(word); secret.found() && secret.from < limit {
			dst = append(dst, text[done:secret.from]...)
			dst = append(dst, mark[:min(len(mark), min(secret.to, limit)-secret.from)]...)
			at, done = secret.to, secret.to
		}
	}
	return dst, done
}

// isPlain is a quick test that passes over most words of a sentence or a path: those that are too
// short to be a key, have nothing assigned to them, and are no name for a secret.
func (s *scanner) isPlain(word span) bool {
	if word.to-word.from >= shortestKey || word.to+1 >= len(s.text) {
		return false
	}
	switch s.text[word.to] {
	case ' ':
		return classes[s.text[word.to+1]]&(inWord|base64Sign|dot) != 0 && !mayNameSecret(s.of(word))
	case '/':
		return s.at(word.from-1) == '/' && !isWebhookFolder(s.of(word))
	case '.':
		return classes[s.text[word.to+1]]&(inWord|dot) == 0
	case ',', '\n', '(', ')', ';':
		return true
	}
	return false
}

// secretAt returns the credential that a word is, or that it announces.
func (s *scanner) secretAt(word span) span {
	// A key may go on past a dot or a slash, so there the word's own length says nothing.
	if word.to-word.from >= shortestKey || s.isCutAt(word.to) || classes[s.at(word.to)]&(dot|base64Sign) != 0 {
		if key := s.keyIn(word); key.found() {
			return key
		}
	}
	if s.text[word.from] == '-' {
		if secret := s.afterDashes(word); secret.found() {
			return secret
		}
	}
	return s.valueAfter(word)
}

// at returns the byte at an offset, or 0 outside the text.
func (s *scanner) at(offset int) byte {
	if offset < 0 || offset >= len(s.text) {
		return 0
	}
	return s.text[offset]
}

func (s *scanner) of(p span) []byte { return s.text[p.from:p.to] }

func (s *scanner) hasAt(offset int, prefix string) bool {
	return len(s.text)-offset >= len(prefix) && string(s.text[offset:offset+len(prefix)]) == prefix
}

// isCutAt reports whether something that ends at an offset may have been longer.
func (s *scanner) isCutAt(offset int) bool { return s.cut && offset == len(s.text) }

// isEscapedSpace tells \n, \r and \t, which part words in a tool's arguments when those are shown as JSON.
func (s *scanner) isEscapedSpace(offset int) bool {
	next := s.at(offset + 1)
	return s.at(offset) == '\\' && (next == 'n' || next == 'r' || next == 't')
}

// skip returns the offset of the first byte, from an offset on, that is of none of the classes.
func (s *scanner) skip(offset int, class byteClass) int {
	// The bound keeps the work on a text such as "key=key=key=..." in proportion to its length.
	const longest = 8 << 10
	text := s.text[:min(len(s.text), offset+longest)]
	for offset < len(text) && classes[text[offset]]&class != 0 {
		offset++
	}
	return offset
}

// A byteClass is a set of the kinds of byte.
type byteClass uint8

const (
	lower byteClass = 1 << iota
	upper
	digit
	// joiner is - and _.
	joiner
	// base64Sign is + and /.
	base64Sign
	dot
	// blank is a space or a tab.
	blank
	// symbol is any other byte that a value without quotes can hold.
	symbol

	letter       = lower | upper
	alphanumeric = letter | digit
	inWord       = alphanumeric | joiner
	inValue      = inWord | base64Sign | dot | symbol
)

var classes = func() (table [256]byteClass) {
	for class, members := range map[byteClass]string{
		lower: "abcdefghijklmnopqrstuvwxyz", upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", digit: "0123456789",
		joiner: "-_", base64Sign: "+/", dot: ".", blank: " \t", symbol: "!#$%*=?@^~:([{",
	} {
		for i := range len(members) {
			table[members[i]] = class
		}
	}
	return table
}()

// classesIn returns the kinds of byte that text holds.
func classesIn(text []byte) (held byteClass) {
	for _, c := range text {
		held |= classes[c]
	}
	return held
}

// isOneOf compares a word with some lower-case ones, whatever its own case.
func isOneOf(word []byte, choices ...string) bool {
	for _, choice := range choices {
		if len(word) == len(choice) && endsWith(word, choice) {
			return true
		}
	}
	return false
}

// endsWith reports whether a word ends in a lower-case suffix, whatever its own case.
func endsWith(word []byte, suffix string) bool {
	if len(word) < len(suffix) {
		return false
	}
	for i, c := range word[len(word)-len(suffix):] {
		if c|0x20 != suffix[i] {
			return false
		}
	}
	return true
}
