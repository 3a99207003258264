package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/live"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func watchCommand(con *console.Console, q *query.Query) *cobra.Command {
	var budget live.Budget
	c := &cobra.Command{
		Use:     "watch [PATH...]",
		Short:   "Follow spend as it happens",
		GroupID: groupLive,
		Long: `Follow transcripts as they are written, until Ctrl-C. A PATH need not exist yet.

A terminal shows today's cost, the pace, logged limits and each active session.
A pipe gets a line for each event. With --format ndjson each line has "event"
and, beside it, the row of the command that lists its kind; a line whose "id"
has come before replaces the earlier one.`,
		Example: `  convo watch
  convo watch --project shop --max-cost 20
  convo watch --format ndjson | jq 'select(.event == "call") | .cost_usd'`,
		RunE: func(c *cobra.Command, paths []string) error {
			if c.Flags().Changed("max-cost") {
				return live.Watch(c.Context(), con, withPaths(q, paths), &budget)
			}
			return live.Watch(c.Context(), con, withPaths(q, paths), nil)
		},
	}
	addPickingFlags(c, q, report.Terminal, report.NDJSON)
	addFlags(c, q, query.NoTextParam())
	c.Flags().Var(&checkedValue{set: func(text string) error {
		amount, err := gate.ParseDollars(text)
		if err == nil {
			budget.Limit = transcript.Money(gate.Round(amount))
		}
		return err
	}}, "max-cost", "exit 3 once spend since the start passes `DOLLARS`, and 4 if that cannot be known")
	c.Flags().BoolVar(&budget.AllowIncomplete, "allow-incomplete", false, "judge --max-cost on what is known when usage is missing or unpriced")
	return c
}
