package cmd

import (
	"slices"
	"strings"
	"unicode"
)

// commandLine returns a command that can be pasted into a shell, and that reads and picks what this
// run does. A flag among the words takes the place of the run's own. --no-history is left out, so
// that an answer is the same, byte for byte, with and without it.
func (a *app) commandLine(words, paths []string) string {
	f := &a.flags
	line := slices.Concat([]string{"convo"}, words)
	for _, flag := range append(f.dimensionFlags(),
		listFlag{"where", f.where}, given("since", f.since), given("until", f.until), given("tz", f.zoneName),
		listFlag{"prices", f.prices}, given("assume-model", f.assumeModel),
	) {
		for _, value := range flag.values {
			if !slices.Contains(words, "--"+flag.name) {
				line = append(line, "--"+flag.name, value)
			}
		}
	}
	if f.demo {
		line = append(line, "--demo")
	}
	if slices.ContainsFunc(paths, func(path string) bool { return len(path) > 1 && path[0] == '-' }) {
		line = append(line, "--")
	}
	line = append(line, paths...)
	for i, word := range line {
		line[i] = quoteForShell(word, a.OS)
	}
	return strings.Join(line, " ")
}

func given(name, value string) listFlag {
	if value == "" {
		return listFlag{name: name}
	}
	return listFlag{name, []string{value}}
}

// quoteForShell quotes a word, if it needs it, for a POSIX shell or, on Windows, for PowerShell.
func quoteForShell(word, system string) string {
	plain, quote := "_-./:=+", `'\''`
	if system == "windows" {
		plain, quote = plain+`\`, "''"
	}
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(plain, r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", quote) + "'"
}
