package cmd

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/mcp"
	"github.com/convo/convo/cmd/internal/query"
)

func mcpCommand(con *console.Console, q *query.Query) *cobra.Command {
	c := &cobra.Command{
		Use:     "mcp",
		Short:   "Let your agent ask for these reports, as an MCP server",
		GroupID: groupShare,
		Long: `Serve every report to an agent, over stdin and stdout, so that you can ask it why
yesterday was expensive. The tools read each agent's own folders and those in
config.toml, and no others. What they answer goes to the agent's model.`,
		Example: `  claude mcp add --scope user convo -- convo mcp
  codex mcp add convo -- convo mcp`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return mcp.Serve(c.Context(), con, *q, buildVersion()) },
	}
	addFlags(c, q, slices.DeleteFunc(query.SourceParams(), func(p query.Param) bool { return p.Name != "demo" })...)
	addFlags(c, q, query.NoTextParam())
	return c
}
