package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func (a *app) toolsCommand() *cobra.Command {
	var bucket string
	c := a.reportCommand(&cobra.Command{
		Use:     "tools [PATH...]",
		Short:   "The bill by activity: what the agent was doing",
		GroupID: groupCause,
		Long: `Split the bill by activity. A call's cost goes to the tools that it invoked, in
equal shares. A bucket is a kind of tool, and its labels are the programs, file
extensions, servers or skills within it.`,
		Example: `  convo tools --since 7d
  convo tools --bucket bash
  convo tools --sort errors`,
	}, func(q *query) (report.Document, error) { return view.Tools(&q.Request, bucket) })
	choiceFlag(c, &bucket, "bucket", "open one `BUCKET`: ", namesUpTo(transcript.BucketUnexplained)...)
	return c
}
