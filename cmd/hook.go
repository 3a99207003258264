package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/hook"
	"github.com/convo/convo/cmd/internal/query"
)

func hookCommand(con *console.Console, q *query.Query) *cobra.Command {
	c := &cobra.Command{
		Use:     "hook [PATH...]",
		Short:   "Warn of a cold cache and keep to a budget, inside the agent",
		GroupID: groupLive,
		Long: `Read a hook event of Claude Code or Codex on stdin. Warn when the prompt cache
has expired and the conversation is expensive to send again. Over a budget,
block a prompt once, so that sending it again goes through, and end a turn that
runs past it. It prints one JSON object or nothing, and always exits 0.

To use it, put this in ~/.claude/settings.json, or in ~/.codex/hooks.json and
then trust it with /hooks in Codex:

` + hook.Settings + `

The amounts are dollars, in config.toml. Without a budget nothing is blocked.

  [guard]
  warn_above = 1
  session_budget = 20
  daily_budget = 100`,
		Example: `  convo hook < event.json
  convo doctor               says whether the hook is installed`,
		RunE: func(c *cobra.Command, paths []string) error {
			hook.Run(c.Context(), con, withPaths(q, paths))
			return nil
		},
	}
	addFlags(c, q, query.SourceParams()...)
	c.Flags().Lookup("strict").Hidden = true
	// A client would take the exit code of wrong usage for a veto of the prompt.
	c.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		hook.Refuse(c.Context(), con, err)
		return nil
	})
	return c
}
