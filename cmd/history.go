package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/upkeep"
)

func historyCommand(con *console.Console, q *query.Query) *cobra.Command {
	c := &cobra.Command{
		Use: "history", Short: "What convo remembers, and how to make it forget", GroupID: groupUpkeep,
		Long: `The history keeps every call that convo has seen in the agents' own folders, so
that later runs are quick and sessions outlive their transcripts. It holds short
excerpts of prompts, replies and commands, unless config.toml has excerpts = false
under [history]. CONVO_DATA_DIR moves it, and --no-history does without it.`,
		Example: `  convo history                                its path, size and dates
  convo history forget --project acme          what forgetting would erase
  convo history forget --before 2026-06 --yes  erase it
  convo history rebuild                        read every transcript again`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return upkeep.ShowHistory(c.Context(), con, *q) },
	}
	rebuild := &cobra.Command{
		Use: "rebuild", Short: "Read every transcript again, keeping what has no source",
		Long: `Reads every transcript again and compacts the history. Sessions whose files are
gone are kept, and forgotten ones stay forgotten.`,
		Example: "  convo history rebuild",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return upkeep.RebuildHistory(c.Context(), con, *q) },
	}
	c.AddCommand(forgetCommand(con, q), rebuild)
	for _, each := range append(c.Commands(), c) {
		addFlags(each, q, query.FormatParam(), query.StrictParam())
	}
	return c
}

func forgetCommand(con *console.Console, q *query.Query) *cobra.Command {
	var o upkeep.ForgetOptions
	c := &cobra.Command{
		Use: "forget", Short: "Erase sessions from the history, for good",
		Long: `Erases whole sessions, with their subagents, and keeps them out of the history
even while their transcripts exist or grow. The transcripts are not touched.
Without --yes it only lists them. Given several flags, a session must match all.`,
		Example: `  convo history forget --session cd613e30      what would be erased
  convo history forget --project acme --yes    erase a project's sessions so far
  convo history forget --before 90d --yes      erase those that ended before then`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return upkeep.Forget(c.Context(), con, *q, &o) },
	}
	c.Flags().StringArrayVar(&o.Sessions, "session", nil, "the session whose `ID` starts so, or \"last\"")
	c.Flags().StringArrayVar(&o.Projects, "project", nil, "the sessions of the project `NAME`")
	c.Flags().Var(&checkedValue{set: func(text string) error {
		o.Before = text
		return period.CheckForm(text)
	}}, "before", "the sessions that ended before `DATE`")
	c.Flags().BoolVarP(&o.Yes, "yes", "y", false, "erase them; this cannot be undone")
	return c
}
