package query

import (
	"slices"
	"strings"
	"unicode"

	"github.com/convo/convo/report"
)

// Args returns the arguments of convo that ask the query, from the report's name to the paths. An
// option that the report does not take has no effect on it, and is left out.
func (q Query) Args() []string {
	params := commonParams()
	if r, err := Find(q.Report); err == nil {
		params = r.Params()
		if r.Operand == "" {
			q.Operand = ""
		}
	}
	if q.Format == report.Terminal {
		q.Format = ""
	}
	if strings.HasPrefix(q.Operand, "-") {
		// Such a word must follow the "--" that ends the flags.
		return q.args(unlessEmpty(q.Report), params, slices.Concat([]string{q.Operand}, q.Paths))
	}
	return q.args(slices.Concat(unlessEmpty(q.Report), unlessEmpty(q.Operand)), params, q.Paths)
}

// CommandLine returns the query as a command that can be pasted into a shell. system is a value of GOOS.
func (q Query) CommandLine(system string) string { return commandLine(q.Args(), system) }

// related returns a command that starts with words, and reads and picks what the query does. A flag
// among the words takes the place of the query's own. --no-history and --strict are left out, so
// that an answer is the same, byte for byte, with and without them.
func (q Query) related(words []string, system string) string {
	q = q.withoutPaths()
	q.Filter, q.NoHistory, q.Strict = q.picking(), false, false
	params := slices.DeleteFunc(commonParams(), func(p Param) bool { return slices.Contains(words, "--"+p.Name) })
	return commandLine(q.args(words, params, q.Paths), system)
}

func (q *Query) args(words []string, params []Param, operands []string) []string {
	args := slices.Clone(words)
	for _, p := range params {
		for _, value := range p.Get(q) {
			switch flag := "--" + p.Name; {
			case p.Kind != Switch:
				args = append(args, flag, value)
			case value == "true":
				args = append(args, flag)
			default:
				args = append(args, flag+"="+value)
			}
		}
	}
	if slices.ContainsFunc(operands, func(word string) bool { return len(word) > 1 && word[0] == '-' }) {
		args = append(args, "--")
	}
	return append(args, operands...)
}

func commandLine(args []string, system string) string {
	line := "convo"
	for _, word := range args {
		line += " " + QuoteForShell(word, system)
	}
	return line
}

// QuoteForShell quotes a word, if it needs it, for a POSIX shell or, on Windows, for PowerShell.
func QuoteForShell(word, system string) string {
	plain, quote := "_-./:=+@", `'\''`
	if system == "windows" {
		plain, quote = plain+`\`, "''"
	}
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(plain, r)
	}
	// An @ means something to PowerShell only at the start of a word.
	if word != "" && word[0] != '@' && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", quote) + "'"
}
