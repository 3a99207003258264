package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/live"
	"github.com/convo/convo/cmd/internal/query"
)

func statuslineCommand(con *console.Console, q *query.Query) *cobra.Command {
	c := &cobra.Command{
		Use:     "statusline [PATH...]",
		Short:   "One line for Claude Code's status line",
		GroupID: groupLive,
		Long: `Read Claude Code's status line input on stdin, and print the model, the cost of
the turn, the session and the day, the size of the context, for how long the
prompt cache stays warm, and a subscription's limits, which it also keeps for
'convo limits'. It always prints one line and exits 0. What is unknown is a
dash. To use it, put this in ~/.claude/settings.json:

  "statusLine": {"type": "command", "command": "convo statusline", "refreshInterval": 30}`,
		Example: `  convo statusline < input.json`,
		RunE: func(c *cobra.Command, paths []string) error {
			live.PrintStatus(c.Context(), con, withPaths(q, paths))
			return nil
		},
	}
	addFlags(c, q, query.SourceParams()...)
	c.Flags().Lookup("strict").Hidden = true
	// The line is all that the user sees of a run, so that is where a mistake is told.
	c.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		live.PrintStatusProblem(c.Context(), con, err)
		return nil
	})
	return c
}
