package cmd

import (
	"cmp"
	"math/big"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

func (a *app) checkCommand() *cobra.Command {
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
			if err := settleLimits(&limits, c.Flags().Changed("baseline")); err != nil {
				return err
			}
			q, err := a.query(c.Context(), paths)
			if err != nil {
				return err
			}
			var before gate.Baseline
			if limits.Increase != nil {
				if before = gate.ReadBaseline(baseline); before.Bill == nil {
					a.remark("warning: the baseline %q %s", baseline, before.Fault)
				}
			}
			return a.announce(q, gate.Judge(gate.BillOf(q.View, q.loaded.Transcripts), before, limits))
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
	a.commonFlags(c)
	return c
}

func limitValue(into **big.Rat, parse func(string) (*big.Rat, error)) *checkedValue {
	return &checkedValue{set: func(text string) (err error) {
		*into, err = parse(text)
		return err
	}}
}

// settleLimits checks what no limit can check alone.
func settleLimits(limits *gate.Limits, hasBaseline bool) error {
	switch {
	case hasBaseline && limits.Increase == nil:
		return usageErrorf("--baseline needs a limit: give --max-increase, such as --max-increase 20%%")
	case !hasBaseline && limits.Increase != nil:
		return usageErrorf("--max-increase needs --baseline FILE, the JSON of an earlier check or stats")
	case limits.None():
		return usageErrorf("no limit given: use --max-cost, --max-session-cost, --max-tokens, or --baseline with --max-increase")
	case !hasBaseline && limits.Metric == gate.Tokens:
		return usageErrorf("--metric tokens is for --baseline and --max-increase; to limit tokens alone, use --max-tokens")
	}
	limits.Metric = cmp.Or(limits.Metric, gate.Cost)
	return nil
}

// announce prints a verdict and ends the run with it. Only stderr gets the warnings as they are.
func (a *app) announce(q *query, verdict *gate.Verdict) error {
	warnings := q.View.Warnings()
	document, err := view.Check(&q.Request, verdict, warnings)
	if err != nil {
		return err
	}
	if a.flags.demo {
		document.Body = append(document.Body, report.Gap(), report.Line(report.Text(demoNotice).In(report.Caution)))
	}
	if err := a.write(document); err != nil {
		return err
	}
	q.everyWarning = true
	strict := a.conclude(q, warnings)

	status := verdict.Status()
	var reasons []string
	for _, check := range verdict.Checks {
		if check.Status == status {
			reasons = append(reasons, check.Name+": "+check.Reason)
		}
	}
	switch {
	case status == gate.Fail:
		return exitErrorf(exitNotMet, "the check failed\n%s", strings.Join(reasons, "\n"))
	case status == gate.Undecided && strict == nil:
		return exitErrorf(exitUndecided, "the check could not be decided\n%s", strings.Join(reasons, "\n"))
	default:
		// A job that puts up with an undecided check must still fail by --strict.
		return strict
	}
}
