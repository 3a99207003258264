package view

import (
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
func OneOf(words []string) string { return joined(words, "or") }

func joined(words []string, conjunction string) string {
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

// dateRange names the days from first to last in as few words as are clear.
func dateRange(first, last time.Time) string {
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

// dotted joins the words that are not empty.
func dotted(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " · ")
}

// absentCell is a null that tells people what is absent, as in "(no branch)".
func absentCell(noun string) report.Cell {
	return report.Text("").Shown("(no " + noun + ")").In(report.Faint)
}
