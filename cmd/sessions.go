package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
)

func (a *app) sessionsCommand() *cobra.Command {
	return a.reportCommand(&cobra.Command{
		Use:     "sessions [PATH...]",
		Short:   "The dearest sessions",
		GroupID: groupCost,
		Long: `List sessions, dearest first. A session's cost includes its subagents'.
Its id, as shown, is what --session and 'convo show' take.`,
		Example: `  convo sessions --since 7d
  convo sessions --project billing --sort start:desc
  convo sessions --json --top 5`,
	}, from(view.Sessions))
}
