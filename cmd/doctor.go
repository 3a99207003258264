package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/upkeep"
)

func doctorCommand(con *console.Console, q *query.Query) *cobra.Command {
	var all bool
	c := &cobra.Command{
		Use: "doctor [PATH...]", Short: "Check what convo finds, and how far to trust it", GroupID: groupUpkeep,
		Long: `Checks the folders that convo looks in, what it could not read or price, and the
history. It prints no transcript text, so it can be pasted into a bug report.`,
		Example: `  convo doctor
  convo doctor --all                where each agent was looked for
  convo doctor --format markdown    for a bug report
  convo doctor --strict             fail unless every check is ok`,
		RunE: func(c *cobra.Command, paths []string) error {
			return upkeep.Doctor(c.Context(), con, withPaths(q, paths), buildVersion(), all)
		},
	}
	addFlags(c, q, query.SourceParams()...)
	addFlags(c, q, query.FormatParam())
	c.Flags().BoolVar(&all, "all", false, "list every agent with its folders, found or not")
	return c
}
