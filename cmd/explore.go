package cmd

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/explore"
	"github.com/convo/convo/cmd/internal/query"
)

func exploreCommand(con *console.Console, q *query.Query) *cobra.Command {
	c := &cobra.Command{
		Use:     "explore [PATH...]",
		Short:   "Browse the bill with the keys, from a day down to one tool result",
		GroupID: groupCause,
		Long: `Browse the bill on a full screen, which follows new work as it comes. Enter opens
a row into its parts: period, project, session, turn, step and its text. Esc goes
back, ? lists the keys and q quits. Each screen shows the command that prints it.`,
		Example: `  convo explore
  convo explore --demo
  convo explore --project billing --since 30d`,
		RunE: func(c *cobra.Command, paths []string) error {
			return explore.Run(c.Context(), con, withPaths(q, paths))
		},
	}
	// --strict decides an exit code, which says nothing here.
	sources := slices.DeleteFunc(query.SourceParams(), func(p query.Param) bool { return p.Name == query.StrictParam().Name })
	addFlags(c, q, slices.Concat(sources, query.FilterParams(), []query.Param{query.NoTextParam()})...)
	return c
}
