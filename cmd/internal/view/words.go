package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/report"
)

// Counted returns a count and its noun, which takes an s unless the count is 1.
func Counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return report.Int(count).String() + " " + noun
}

// OneOf lists choices as in "a, b or c".
func OneOf(words []string) string { return Joined(words, "or") }

// Joined lists words as in "a, b and c".
func Joined(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

// CutTo shortens text to at most that many characters, the last of them an ellipsis.
func CutTo(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// DateRange names the days from first to last in as few words as are clear.
func DateRange(first, last time.Time) string {
	const whole = "Jan 2, 2006"
	switch {
	case first.Year() != last.Year():
		return first.Format(whole) + " – " + last.Format(whole)
	case first.Month() != last.Month():
		return first.Format("Jan 2") + " – " + last.Format(whole)
	case first.Day() != last.Day():
		return first.Format("Jan 2") + "–" + last.Format("2, 2006")
	default:
		return last.Format(whole)
	}
}

// Dotted joins the words that are not empty.
func Dotted(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " · ")
}

// AbsentCell is a null that tells people what is absent, as in "(no branch)".
func AbsentCell(noun string) report.Cell {
	return report.Text("").Shown("(no " + noun + ")").In(report.Faint)
}

// Worded formats a figure if it is worth saying, and otherwise returns "".
func Worded(worth bool, format string, figure report.Cell) string {
	if !worth {
		return ""
	}
	return fmt.Sprintf(format, figure)
}

// Sentence returns the cells of a line: the pattern, with one of the cells in place of each % sign.
func Sentence(pattern string, cells ...report.Cell) (line []report.Cell) {
	for i, words := range strings.Split(pattern, "%") {
		if i > 0 {
			line = append(line, cells[i-1])
		}
		if words != "" {
			line = append(line, report.Text(words))
		}
	}
	return line
}
