package cmd

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// inCents makes pprof show cents, as it has no unit of money to scale by itself.
const inCents = "-divide_by=1e7 -unit=cents"

func (a *app) profileCommand() *cobra.Command {
	output, split := "", "activity"
	c := &cobra.Command{
		Use:     "profile [PATH...]",
		Short:   "The bill as a pprof profile, for a flame graph",
		GroupID: groupShare,
		Long: `Write the bill as a profile for go tool pprof. A stack is a project, a session,
its subagents, a bucket or part, and a label. Its values are cost, in billionths
of a dollar, and tokens.`,
		Example: `  convo profile -o cost.pb.gz && go tool pprof -http=: cost.pb.gz
  convo profile --split context --since 7d -o context.pb.gz
  go tool pprof -top -sample_index=tokens cost.pb.gz`,
		RunE: func(c *cobra.Command, paths []string) error {
			return a.profile(c.Context(), paths, destination(output), split)
		},
	}
	a.sourceFlags(c)
	a.filterFlags(c)
	c.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`")
	choiceFlag(c, &split, "split", "split the bill by `KIND`: ", "activity", "context")
	return c
}

func (a *app) profile(ctx context.Context, paths []string, output destination, split string) error {
	if output.isStdout() && a.StdoutIsTerminal {
		return usageErrorf("a profile is binary: name a file with -o, such as -o cost.pb.gz")
	}
	if err := a.checkDestination(output, paths, false); err != nil {
		return err
	}
	q, err := a.query(ctx, paths)
	if err != nil {
		return err
	}
	samples := q.View.ActivitySamples
	if split == "context" {
		samples = q.View.ContextSamples
	}
	written, err := a.writeTo(output, q, func(w io.Writer) error { return report.WriteProfile(w, samples(), profileComments(q, split)...) })
	if err != nil {
		return err
	}
	if written && !output.isStdout() {
		bill := "tokens alone"
		if q.Totals.Priced {
			bill = view.Cost(&q.Totals.Spend).String()
		}
		a.remark("wrote %s by %s; for a flame graph, run: go tool pprof -http=: %s %s", bill, split, inCents, quoteForShell(string(output), a.OS))
	}
	// A profile has no line that says that it is the demo's. With this format, conclude says so on stderr.
	q.Format = "pprof"
	return a.conclude(q, q.View.Warnings())
}

// profileComments give the bill in dollars, with what it leaves out.
func profileComments(q *query, split string) []string {
	bill := fmt.Sprintf("Bill: %s %s, by %s", view.Cost(&q.Totals.Spend), view.AtPrices(q.Totals.Discount), split)
	comments := []string{bill, "A dollar is 1e9 nanodollars. To read cents, add: " + inCents}
	if note := q.Footnote(); note != "" {
		comments = append(comments, note)
	}
	return comments
}
