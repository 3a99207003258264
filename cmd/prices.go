package cmd

import (
	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/upkeep"
)

func pricesCommand(con *console.Console, q *query.Query) *cobra.Command {
	c := &cobra.Command{
		Use: "prices [MODEL...]", Short: "The prices that convo applies", GroupID: groupUpkeep,
		Long: `Lists prices in US dollars per million tokens, with your overrides and discount.
A MODEL is an id in any spelling, or a part of one. A model has a further row for
each change of price and for each rate for long prompts.`,
		Example: `  convo prices                       every model
  convo prices opus gpt-5.5          some of them
  convo prices --json > mine.json    a file to edit and give to --prices
  convo prices update                fetch newer prices`,
		Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, models []string) error { return upkeep.ListPrices(con, *q, models) },
	}
	addFlags(c, q, query.PricesParam(), query.StrictParam(), query.FormatParam())
	addFlags(c, q, query.OrderParams()...)
	c.Flags().Lookup("strict").Usage = "fail if a MODEL has no price"
	c.Flags().Lookup("sort").Usage = "order rows by `FIELD`, such as input or output; add :asc or :desc"
	c.Flags().Lookup("top").Usage = "keep the first `N` rows"
	c.AddCommand(pricesUpdateCommand(con, q))
	return c
}

func pricesUpdateCommand(con *console.Console, q *query.Query) *cobra.Command {
	var source string
	c := &cobra.Command{
		Use: "update", Short: "Fetch newer prices",
		Long: `Fetches the prices that genai-prices publishes, and lays them over the built-in
ones in later runs. No model or multiplier is removed, and a bad download changes
nothing. This is the only command that uses the network.`,
		Example: `  convo prices update
  convo prices update --url https://example.com/prices.json`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return upkeep.UpdatePrices(c.Context(), con, *q, source) },
	}
	c.Flags().StringVar(&source, "url", upkeep.PublishedPrices, "fetch the list at `URL`")
	addFlags(c, q, query.FormatParam())
	return c
}
