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

// warn prints warnings on stderr. Of one cause in many files it names the first few.
func (a *app) warn(warnings []analyze.Warning) {
	type cause struct{ kind, message string }
	var causes []cause
	byCause := map[cause][]analyze.Warning{}
	for _, w := range warnings {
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
		for i := range min(len(same), filesPerWarning) {
			a.remark("warning: %s", report.Text(describeWarning(&same[i])))
		}
		if left := len(same) - filesPerWarning; left > 0 {
			a.remark("warning: the same in %s; --json lists them", view.Counted(left, "more file"))
		}
	}
	if left := len(causes) - mostCauses; left > 0 {
		a.remark("warning: %s; --json lists them", view.Counted(left, "other warning"))
	}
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
