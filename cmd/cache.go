package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
)

func (a *app) cacheCommand() *cobra.Command {
	return a.reportCommand(&cobra.Command{
		Use:     "cache [PATH...]",
		Short:   "The cache's hit rate, and each miss with its cause",
		GroupID: groupCause,
		Long: `Show whether the prompt cache paid off: the hit rate, the bill had every write
been for 5 minutes or for 1 hour, and each miss with what it cost over a hit.`,
		Example: `  convo cache --since 7d
  convo cache --session last --sort time`,
	}, from(view.Cache))
}
