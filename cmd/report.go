package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
)

// reportCommand makes a command of an entry in the table of reports.
func reportCommand(con *console.Console, q *query.Query, r *query.Report) *cobra.Command {
	c := &cobra.Command{
		Use:     strings.TrimSpace(r.Name+" "+r.Operand) + " [PATH...]",
		Short:   r.Short,
		Long:    r.Long,
		Example: r.Example,
		GroupID: string(r.Topic),
		RunE: func(c *cobra.Command, args []string) error {
			q.Report = r.Name
			if r.Operand != "" && len(args) > 0 {
				q.Operand, args = args[0], args[1:]
			}
			answer, err := con.Runner.Run(c.Context(), withPaths(q, args))
			if err != nil {
				return err
			}
			return con.Print(answer)
		},
	}
	addFlags(c, q, r.Params()...)
	return c
}

// withPaths returns the query that the flags have filled in, with the command's paths.
func withPaths(q *query.Query, paths []string) query.Query {
	q.Paths = paths
	return *q
}
