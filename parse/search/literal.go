package search

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A literal finds a text in any letter case. A regular expression could, but reads only tens of
// megabytes a second. This leaps from one occurrence of the text's rarest character to the next.
type literal struct {
	text string
	// anchors are the cases of that character, and before and after count the characters around it.
	anchors       []string
	before, after int
}

// newLiteral needs a text that is not empty.
func newLiteral(text string) *literal {
	runes, rarest := []rune(text), 0
	for i, r := range runes {
		if rarity(r) > rarity(runes[rarest]) {
			rarest = i
		}
	}
	l := &literal{text: text, anchors: []string{string(runes[rarest])}, before: rarest, after: len(runes) - rarest - 1}
	for r := unicode.SimpleFold(runes[rarest]); r != runes[rarest]; r = unicode.SimpleFold(r) {
		l.anchors = append(l.anchors, string(r))
	}
	return l
}

// rarity ranks a character by how seldom it occurs in English and in code. It only affects speed.
func rarity(r rune) int {
	const commonFirst = " etaoirnslcd\n\tuhpmf.,\"()_-/:=gybw01vkxjqz"
	if rank := strings.IndexRune(commonFirst, unicode.ToLower(r)); rank >= 0 {
		return rank
	}
	return len(commonFirst)
}

// index returns where the first occurrence in s begins and ends.
func (l *literal) index(s string) (from, to int, found bool) {
	limit := len(s)
	for _, anchor := range l.anchors {
		for at := 0; at < limit; at += len(anchor) {
			next := strings.Index(s[at:limit], anchor)
			if next < 0 {
				break
			}
			at += next
			if start, end := back(s, at, l.before), forward(s, at+len(anchor), l.after); strings.EqualFold(s[start:end], l.text) {
				// Another case of the anchor matters only if it comes earlier.
				from, to, found, limit = start, end, true, at
			}
		}
	}
	return from, to, found
}

// back returns the offset that lies so many characters before another, or else the start.
func back(s string, offset, characters int) int {
	for ; characters > 0 && offset > 0; characters-- {
		_, width := utf8.DecodeLastRuneInString(s[:offset])
		offset -= width
	}
	return offset
}

// forward returns the offset that lies so many characters after another, or else the end.
func forward(s string, offset, characters int) int {
	for ; characters > 0 && offset < len(s); characters-- {
		_, width := utf8.DecodeRuneInString(s[offset:])
		offset += width
	}
	return offset
}
