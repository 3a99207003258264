package cmd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// How much of a long list goes to stderr.
const (
	filesPerWarning = 3
	mostCauses      = 12
)

// missingSubagent is the kind of warning that stays with a home for good, as it leaves nothing to mend.
// It would follow every answer, so it gets one line.
const missingSubagent = "missing_subagent"

// warn prints warnings on stderr. Of one cause in many files it names the first few.
func (a *app) warn(warnings []analyze.Warning) {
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
	// Those without a place are about the bill itself, and must not be crowded out.
	slices.SortStableFunc(causes, func(x, y cause) int {
		return cmp.Compare(min(len(byCause[x][0].Path), 1), min(len(byCause[y][0].Path), 1))
	})
	for _, c := range causes[:min(len(causes), mostCauses)] {
		same := byCause[c]
		a.warnOfEach(same[:min(len(same), filesPerWarning)])
		if left := len(same) - filesPerWarning; left > 0 {
			a.remark("warning: the same in %s; --json lists them", view.Counted(left, "more file"))
		}
	}
	if left := len(causes) - mostCauses; left > 0 {
		a.remark("warning: %s; --json lists them", view.Counted(left, "other warning"))
	}
}

func (a *app) warnOfEach(warnings []analyze.Warning) {
	for _, w := range foldMissing(warnings) {
		a.remark("warning: %s", report.Text(describeWarning(&w)))
	}
}

// foldMissing makes one warning, the last, of all those about missing subagents.
func foldMissing(warnings []analyze.Warning) (folded []analyze.Warning) {
	var missing []analyze.Warning
	for _, w := range warnings {
		if w.Kind == missingSubagent {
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
		one.Path += " and " + view.Counted(len(same)-1, "more file")
	}
	return one
}

func describeWarning(w *analyze.Warning) string {
	text := w.Message
	switch {
	case w.Line > 0:
		text = fmt.Sprintf("%s:%d: %s", w.Path, w.Line, text)
	case w.Path != "":
		text = w.Path + ": " + text
	}
	if w.Count > 1 {
		text += " (" + view.Counted(w.Count, "time") + ")"
	}
	return text
}

func (a *app) checkStrict(warnings []analyze.Warning) error {
	if a.flags.strict && len(warnings) > 0 {
		return fmt.Errorf("failed on %s, as --strict asks", view.Counted(len(warnings), "warning"))
	}
	return nil
}
