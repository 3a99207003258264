package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
)

func (a *app) subagentsCommand() *cobra.Command {
	return a.reportCommand(&cobra.Command{
		Use:     "subagents [PATH...]",
		Short:   "The tree of subagents and their cost",
		GroupID: groupCause,
		Long: `List subagents, each followed by those that it started. One that was started and
left no usage is shown as missing.`,
		Example: `  convo subagents --session last
  convo subagents --sort own_cost`,
	}, from(view.Subagents))
}
