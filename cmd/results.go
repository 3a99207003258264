package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func (a *app) resultsCommand() *cobra.Command {
	var bucket string
	c := a.reportCommand(&cobra.Command{
		Use:     "results [PATH...]",
		Short:   "The tool results that cost most to carry",
		GroupID: groupCause,
		Long: `List tool results by their carry. A result stays in the prompt, so every later
call pays for it again until a compaction drops it.`,
		Example: `  convo results --since today
  convo results --session last --sort size
  convo results --bucket read
  convo results --project billing --json`,
	}, func(q *query) (report.Document, error) { return view.Results(&q.Request, bucket) })
	choiceFlag(c, &bucket, "bucket", "list only the results of one `BUCKET`: ", namesUpTo(transcript.BucketUnexplained)...)
	return c
}
