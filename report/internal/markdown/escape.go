package markdown

import (
	"strings"
	"unicode"
)

// gap is a zero-width space. GitHub and GitLab look for mentions, issue numbers and links after
// they have removed backslash escapes, so only a character inside one keeps it from being linked.
const gap = '\u200b'

// escape makes one line of text show as it is: no markup, HTML, link or mention.
func escape(text string) string {
	var out strings.Builder
	runes := []rune(" " + text + " ")
	for i := 1; i < len(runes)-1; i++ {
		before, r, after := runes[i-1], runes[i], runes[i+1]
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '&':
			out.WriteString("&amp;")
		case strings.ContainsRune("\\`*[]|~", r),
			r == '_' && (!inWord(before) || !inWord(after)),
			r == '$' && !unicode.IsDigit(after),
			r == '(' && before == ']':
			out.WriteString(`\` + string(r))
		case r == '@', r == '#',
			r == '!' && unicode.IsDigit(after),
			r == ':' && after == '/',
			r == '.' && i > 3 && strings.EqualFold(string(runes[i-3:i]), "www"):
			out.WriteString(string(r) + string(gap))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// code returns a code span whose fence is longer than any run of backticks in the text.
func code(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
