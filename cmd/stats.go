package cmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// screenWidth is the room that the overview takes where no terminal sets a limit.
const screenWidth = 80

func (a *app) statsCommand() *cobra.Command {
	var by []string
	var compare string
	c := a.reportCommand(&cobra.Command{
		Use:     "stats [PATH...]",
		Short:   "The overview, or any breakdown with --by",
		GroupID: groupCost,
		Long: `Show the bill on one screen: what the agents were doing, what they paid to send,
the dearest prompts, and what is worth a look. With --by, break the bill down.`,
		Example: `  convo stats --since today
  convo stats --by project,model
  convo stats --by branch --project billing
  convo stats --since 7d --compare previous --by model
  convo stats --format html > bill.html`,
	}, func(q *query) (report.Document, error) {
		switch {
		case compare != "":
			return a.comparison(q, by)
		case len(by) > 0:
			return view.Breakdown(&q.Request, distinct(by))
		}
		q.Width = cmp.Or(a.width(), screenWidth)
		return view.Overview(&q.Request)
	}, formatsWithPage()...)
	byFlag(c, &by, "a row for each value of `DIMENSION[,...]`: "+strings.Join(analyze.Dimensions(), ", "))
	choiceFlag(c, &compare, "compare", "set each row beside the equally long `PERIOD` before --since: ", "previous")
	return c
}

func byFlag(c *cobra.Command, into *[]string, usage string) {
	c.Flags().Var(&checkedValue{set: func(text string) error {
		for dimension := range strings.SplitSeq(text, ",") {
			*into = append(*into, strings.TrimSpace(dimension))
		}
		return nil
	}}, "by", usage)
	complete(c, "by", analyze.Dimensions()...)
}

// distinct drops a dimension that is named twice, as a row has one field for each.
func distinct(dimensions []string) []string {
	var kept []string
	for _, dimension := range dimensions {
		if !slices.Contains(kept, dimension) {
			kept = append(kept, dimension)
		}
	}
	return kept
}

// comparison sets the picked calls beside those of the period before, by project unless told otherwise.
func (a *app) comparison(q *query, by []string) (report.Document, error) {
	now, err := a.dates()
	if err != nil {
		return report.Document{}, err
	}
	if a.flags.since == "" || !now.Start.Before(now.End) {
		return report.Document{}, usageErrorf("--compare needs a period that has begun: give --since, such as --since 7d")
	}
	before, filter := now.Previous(), q.filter
	filter.Since, filter.Until = transcript.Time(before.Start.UnixMilli()), transcript.Time(before.End.UnixMilli()-1)
	previous, err := pick(q.ledger, filter)
	if err != nil {
		return report.Document{}, err
	}
	if len(by) == 0 {
		by = []string{"project"}
	}
	return view.Comparison(&q.Request, distinct(by), previous, now, before)
}
