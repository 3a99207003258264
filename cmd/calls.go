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
		Long: `List billed requests, each once, in order of time. A list that is cut short
keeps the dearest, unless --sort says otherwise.`,
		Example: `  convo calls --session last --top all
  convo calls --sort time:desc
  convo calls --format ndjson > calls.ndjson`,
	}, from(view.Calls))
}
