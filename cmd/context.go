package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func (a *app) contextCommand() *cobra.Command {
	var part string
	c := a.reportCommand(&cobra.Command{
		Use:     "context [PATH...]",
		Short:   "The bill by context: what you were paying to send",
		GroupID: groupCause,
		Long: `Split the bill by what was in the prompt. Each call pays again for everything
still there: instructions, tool definitions, earlier replies and tool results.`,
		Example: `  convo context --since 7d
  convo context --part instructions
  convo context --session last`,
	}, func(q *query) (report.Document, error) { return view.Context(&q.Request, part) })
	choiceFlag(c, &part, "part", "open one `PART`: ", namesUpTo(transcript.PartFees)...)
	return c
}
