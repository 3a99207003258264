package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
)

func (a *app) compactionsCommand() *cobra.Command {
	return a.reportCommand(&cobra.Command{
		Use:     "compactions [PATH...]",
		Short:   "Each compaction, with its sizes and cost",
		GroupID: groupCause,
		Long: `List the times that a conversation was replaced by a summary, with the context's
size before and after, and the cost of the call that wrote the summary.`,
		Example: `  convo compactions --since 30d
  convo compactions --sort cost`,
	}, from(view.Compactions))
}
