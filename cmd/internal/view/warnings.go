package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/report"
)

// How much of a long list goes to stderr.
const (
	filesPerWarning = 3
	mostCauses      = 12
)

// WarningSummary returns the lines that tell a person of some warnings. Where many
// files have the same warning, it names only the first few.
func WarningSummary(warnings []analyze.Warning) (lines []string) {
	type cause struct{ kind, message string }
	var causes []cause
	byCause := map[cause][]analyze.Warning{}
	for _, w := range foldMissing(warnings) {
		c := cause{w.Kind, w.Message}
		if byCause[c] == nil {
			causes = append(causes, c)
		}
		byCause[c] = append(byCause[c], w)
	}
	// Warnings without a path are about the bill itself, so they go first and are never cut off.
	slices.SortStableFunc(causes, func(x, y cause) int {
		return cmp.Compare(min(len(byCause[x][0].Path), 1), min(len(byCause[y][0].Path), 1))
	})
	for _, c := range causes[:min(len(causes), mostCauses)] {
		same := byCause[c]
		lines = append(lines, WarningList(same[:min(len(same), filesPerWarning)])...)
		if left := len(same) - filesPerWarning; left > 0 {
			lines = append(lines, fmt.Sprintf("warning: the same in %s; --json lists them", Counted(left, "more file")))
		}
	}
	if left := len(causes) - mostCauses; left > 0 {
		lines = append(lines, fmt.Sprintf("warning: %s; --json lists them", Counted(left, "other warning")))
	}
	return lines
}

// WarningList returns a line for each warning, however many there are.
func WarningList(warnings []analyze.Warning) (lines []string) {
	for _, w := range foldMissing(warnings) {
		lines = append(lines, fmt.Sprintf("warning: %s", report.Text(DescribeWarning(&w))))
	}
	return lines
}

// foldMissing makes one warning, the last, of all those about missing subagents.
func foldMissing(warnings []analyze.Warning) (folded []analyze.Warning) {
	var missing []analyze.Warning
	for _, w := range warnings {
		if w.Kind == analyze.MissingSubagent {
			missing = append(missing, w)
		} else {
			folded = append(folded, w)
		}
	}
	if missing == nil {
		return folded
	}
	return append(folded, asOne(missing))
}

// asOne folds the warnings that one cause gave in several files.
func asOne(same []analyze.Warning) analyze.Warning {
	one := same[0]
	for _, w := range same[1:] {
		one.Count += w.Count
	}
	if len(same) > 1 {
		one.Path += " and " + Counted(len(same)-1, "more file")
	}
	return one
}

// DescribeWarning gives a warning with its place and its count.
func DescribeWarning(w *analyze.Warning) string {
	text := w.Message
	switch {
	case w.Line > 0:
		text = fmt.Sprintf("%s:%d: %s", w.Path, w.Line, text)
	case w.Path != "":
		text = w.Path + ": " + text
	}
	if w.Count > 1 {
		text += " (" + Counted(w.Count, "time") + ")"
	}
	return text
}

// WarningWords lists the warnings in one sentence, each with its count.
func WarningWords(warnings []analyze.Warning) string {
	words := make([]string, len(warnings))
	for i, w := range warnings {
		words[i] = fmt.Sprintf("%s (%s)", w.Message, Counted(w.Count, "time"))
	}
	return strings.Join(words, "; ")
}
