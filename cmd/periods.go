package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// periodCommand returns daily, weekly or monthly, which are breakdowns by one dimension of time.
func (a *app) periodCommand(name, dimension, short string) *cobra.Command {
	var by []string
	c := a.reportCommand(&cobra.Command{
		Use:     name + " [PATH...]",
		Short:   short,
		GroupID: groupCost,
		Example: fmt.Sprintf(`  convo %[1]s --since 2026-12
  convo %[1]s --by model --tz Europe/Berlin
  convo %[1]s --format csv > %[1]s.csv`, name),
	}, func(q *query) (report.Document, error) {
		return view.Breakdown(&q.Request, distinct(append([]string{dimension}, by...)))
	})
	byFlag(c, &by, "split each "+dimension+" by `DIMENSION[,...]`, as stats does")
	return c
}
