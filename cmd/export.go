package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/export"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/report"
)

func exportCommand(con *console.Console, q *query.Query) *cobra.Command {
	var options export.Options
	c := &cobra.Command{
		Use:     "export [PATH...]",
		Short:   "Data to merge with others', or to query in SQL",
		GroupID: groupShare,
		Long: `Write what the transcripts said as NDJSON, which every command reads like any
other source and prices afresh. Exports that overlap count once. An export holds
no prompts, titles, replies, commands or absolute paths without --with-text.

With --format parquet, write priced calls and both splits into a folder of tables,
by day. Each user and machine has files of its own. A second run brings the calls
that it picks up to date, and keeps the others.`,
		Example: `  convo export --user "$USER" --tag team=payments -o exports/mine.ndjson
  convo stats --by user exports/
  convo export --format parquet --user "$USER" -o /shared/agent-costs`,
		RunE: func(c *cobra.Command, paths []string) error {
			return export.Write(c.Context(), con, withPaths(q, paths), options)
		},
	}
	addPickingFlags(c, q, report.NDJSON, export.Parquet)
	set := c.Flags()
	set.StringVarP((*string)(&options.Output), "output", "o", "", "write to `PATH`: a file, or for Parquet a folder")
	set.StringVar(&options.Stamp.User, "user", "", "stamp the data as the work of `NAME`")
	set.StringVar(&options.Stamp.Machine, "machine", "", "stamp the data as from the machine `NAME`")
	set.StringArrayVar(&options.Tags, "tag", nil, "stamp the data with `NAME=VALUE`, for --by tag.NAME")
	set.BoolVar(&options.WithText, "with-text", false, "include excerpts of prompts, titles, replies and commands, and paths")
	return c
}
