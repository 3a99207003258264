package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
)

func (a *app) resultsCommand() *cobra.Command {
	return a.reportCommand(&cobra.Command{
		Use:     "results [PATH...]",
		Short:   "The tool results that cost most to carry",
		GroupID: groupCause,
		Long: `List tool results by their carry. A result stays in the prompt, so every later
call pays for it again until a compaction drops it.`,
		Example: `  convo results --since today
  convo results --session last --sort size
  convo results --project billing --json`,
	}, from(view.Results))
}
