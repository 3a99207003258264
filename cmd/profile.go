package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/export"
	"github.com/convo/convo/cmd/internal/query"
)

func profileCommand(con *console.Console, q *query.Query) *cobra.Command {
	output, split := "", "activity"
	c := &cobra.Command{
		Use:     "profile [PATH...]",
		Short:   "The bill as a pprof profile, for a flame graph",
		GroupID: groupShare,
		Long: `Write the bill as a profile for go tool pprof. A stack is a project, a session,
its subagents, a bucket or part, and a label. Its values are cost, in billionths
of a dollar, and tokens.`,
		Example: `  convo profile -o cost.pb.gz && go tool pprof -http=: cost.pb.gz
  convo profile --split context --since 7d -o context.pb.gz
  go tool pprof -top -sample_index=tokens cost.pb.gz`,
		RunE: func(c *cobra.Command, paths []string) error {
			return export.Profile(c.Context(), con, withPaths(q, paths), export.Destination(output), split)
		},
	}
	addFlags(c, q, query.SourceParams()...)
	addFlags(c, q, query.FilterParams()...)
	c.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`")
	choiceFlag(c, &split, "split", "split the bill by `KIND`: ", "activity", "context")
	return c
}
