package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
)

func (a *app) callsCommand() *cobra.Command {
	return a.reportCommand(&cobra.Command{
		Use:     "calls [PATH...]",
		Short:   "Each request to a model",
		GroupID: groupCost,
		Long: `List billed requests, each once. A table starts with the dearest; JSON and CSV
are in order of time.`,
		Example: `  convo calls --session last --sort time --top all
  convo calls --sort time:desc
  convo calls --format ndjson > calls.ndjson`,
	}, from(view.Calls))
}
