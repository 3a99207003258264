package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
)

func (a *app) turnsCommand() *cobra.Command {
	return a.reportCommand(&cobra.Command{
		Use:     "turns [PATH...]",
		Short:   "The cost of each prompt",
		GroupID: groupCost,
		Long: `List prompts, dearest first. A turn is one prompt that a person typed and all
the work until the next, subagents included. 'convo show SESSION --turn N' opens one.`,
		Example: `  convo turns --since yesterday
  convo turns --session last --sort turn:asc
  convo turns --where outcome=interrupted`,
	}, from(view.Turns))
}
