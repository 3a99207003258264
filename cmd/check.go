package cmd

import (
	"cmp"
	"math/big"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/query"
)

func checkCommand(con *console.Console, q *query.Query) *cobra.Command {
	var limits gate.Limits
	var baseline string
	c := &cobra.Command{
		Use:     "check [PATH...]",
		Short:   "Fail a CI job that spent too much",
		GroupID: groupShare,
		Long: `Judge transcripts or saved logs against limits. Equal passes, and cost includes
what the client counted but did not log. The report holds no prompts, commands,
labels or paths, so it can be posted, or kept as a baseline.

Exits 0 if every limit is met, 3 if one is exceeded, and 4 if that cannot be
decided: no usage, unpriced tokens, partial data or an unusable baseline.`,
		Example: `  convo check run.jsonl --max-cost 5
  convo check run.jsonl --max-tokens 2M --format markdown > comment.md
  convo check run.jsonl --max-cost 5 --json > base.json
  convo check run.jsonl --baseline base.json --max-increase 20%`,
		RunE: func(c *cobra.Command, paths []string) error {
			if err := checkLimits(&limits, c.Flags().Changed("baseline")); err != nil {
				return err
			}
			answer, err := con.Runner.Judge(c.Context(), withPaths(q, paths), limits, baseline)
			if err != nil {
				return err
			}
			return con.Print(answer)
		},
	}
	set := c.Flags()
	set.Var(limitValue(&limits.Cost, gate.ParseDollars), "max-cost", "fail if everything together cost more than `DOLLARS`")
	set.Var(limitValue(&limits.SessionCost, gate.ParseDollars), "max-session-cost", "fail if any one session cost more than `DOLLARS`")
	set.Var(limitValue(&limits.Tokens, gate.ParseTokens), "max-tokens", "fail above `N` tokens, cached ones included, such as 500k or 2M")
	set.StringVar(&baseline, "baseline", "", "compare with `FILE`, the JSON of an earlier check or stats")
	set.Var(limitValue(&limits.Increase, gate.ParsePercent), "max-increase", "fail if the mean for each session is over `N%` above the baseline's")
	choiceFlag(c, &limits.Metric, "metric", "compare with the baseline by `METRIC`: ", gate.Cost, gate.Tokens)
	set.BoolVar(&limits.AllowIncomplete, "allow-incomplete", false, "judge on what is known when usage is missing or unpriced")
	addPickingFlags(c, q, query.ReportFormats()...)
	addFlags(c, q, query.NoTextParam())
	return c
}

func limitValue(into **big.Rat, parse func(string) (*big.Rat, error)) *checkedValue {
	return &checkedValue{set: func(text string) (err error) {
		*into, err = parse(text)
		return err
	}}
}

// checkLimits finds the mistakes that no single flag can, and gives --metric its default.
func checkLimits(limits *gate.Limits, hasBaseline bool) error {
	switch {
	case hasBaseline && limits.Increase == nil:
		return exit.Usagef("--baseline needs a limit: give --max-increase, such as --max-increase 20%%")
	case !hasBaseline && limits.Increase != nil:
		return exit.Usagef("--max-increase needs --baseline FILE, the JSON of an earlier check or stats")
	case limits.None():
		return exit.Usagef("no limit given: use --max-cost, --max-session-cost, --max-tokens, or --baseline with --max-increase")
	case !hasBaseline && limits.Metric == gate.Tokens:
		return exit.Usagef("--metric tokens is for --baseline and --max-increase; to limit tokens alone, use --max-tokens")
	}
	limits.Metric = cmp.Or(limits.Metric, gate.Cost)
	return nil
}
