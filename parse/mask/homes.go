package mask

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// usualHome matches a home folder of any user on any system, also as WSL and Git Bash see a Windows
// one. A name with a space in it counts only where a Windows path goes on after it.
var usualHome = sync.OnceValue(func() *regexp.Regexp {
	const name = `[\pL\pN_](?:[\pL\pN_.@-]*[\pL\pN_])?`
	return regexp.MustCompile(`/root|(?:/var)?/home/` + name + `|(?:/mnt)?(?:/[a-z])?/Users/` + name +
		`|[A-Za-z]:[\\/]+(?i:users)[\\/]+(?:(` + name + `(?: ` + name + `){1,2})\\|` + name + `)`)
})

// WithoutHomes puts "~" in place of each home folder in a text: the user's own, unless it is empty,
// and those that follow a system's usual pattern, such as /home/NAME.
func WithoutHomes(text, own string) string {
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	if own = strings.TrimRight(own, `/\`); own != "" {
		// A Windows path may be written with either slash, and has its backslashes doubled in JSON.
		for _, spelling := range [...]string{own, strings.ReplaceAll(own, `\`, "/"), strings.ReplaceAll(own, `\`, `\\`)} {
			text = replaceFolders(text, func(rest string) (int, int) {
				at := strings.Index(rest, spelling)
				return at, at + len(spelling)
			})
		}
	}
	return replaceFolders(text, findUsualHome)
}

func findUsualHome(text string) (start, end int) {
	match := usualHome().FindStringSubmatchIndex(text)
	if match == nil {
		return -1, -1
	}
	if endOfSpacedName := match[3]; endOfSpacedName >= 0 {
		return match[0], endOfSpacedName
	}
	return match[0], match[1]
}

// replaceFolders replaces what find finds, where it is the start of a path and ends with a whole name.
// So "src/home/index.ts" and "/rootfs" stay. find returns a negative start if there is no more.
func replaceFolders(text string, find func(rest string) (start, end int)) string {
	var out strings.Builder
	copied := 0
	for from := 0; from < len(text); {
		start, end := find(text[from:])
		if start < 0 {
			break
		}
		start, end = from+start, from+end
		next, _ := utf8.DecodeRuneInString(text[end:])
		if !beginsPath(text[:start]) || isInName(next) {
			from = start + 1
			continue
		}
		out.WriteString(text[copied:start] + "~")
		copied, from = end, end
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// A path may follow a one-letter flag, as in -I/home/me, or a line break that JSON has escaped.
var gluedPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[\s"']-[A-Za-z]|\\[nt])$`) })

// beginsPath reports whether a path can begin after some text.
func beginsPath(before string) bool {
	const longestPrefix = 3
	last, _ := utf8.DecodeLastRuneInString(before)
	return !isInName(last) && last != '.' && last != '~' || gluedPrefix().MatchString(before[max(0, len(before)-longestPrefix):])
}

func isInName(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
