package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func (a *app) blocksCommand() *cobra.Command {
	return a.reportCommand(&cobra.Command{
		Use:     "blocks [PATH...]",
		Short:   "Five-hour windows, and the usage limits that were logged",
		GroupID: groupLive,
		Long: `Cut the calls into five-hour windows, as subscriptions do, and show the pace of
each and where the active one is heading. Limits are shown only as an agent
logged them: convo guesses no quota.`,
		Example: `  convo blocks --since today
  convo blocks --agent claude --reverse --top 1 --json`,
	}, func(q *query) (report.Document, error) {
		now := a.moment()
		return view.Blocks(&q.Request, q.ledger.Limits(q.filter, now), now)
	})
}

// moment returns the time as transcripts give it.
func (a *app) moment() transcript.Time { return transcript.Time(a.Now().UnixMilli()) }
