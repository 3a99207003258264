package cmd

import (
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) statsCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "stats [PATH...]", Short: "The overview, or any breakdown with --by", GroupID: groupCost,
		RunE: func(*cobra.Command, []string) error { return errors.New("stats is not built yet") },
	}
	a.commonFlags(c)
	a.orderFlags(c)
	return c
}
