package export

import (
	"context"
	"fmt"
	"io"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// inCents makes pprof show cents, as it has no unit of money to scale by itself.
const inCents = "-divide_by=1e7 -unit=cents"

// Profile writes the calls that a query picks as a pprof profile. split is "activity" or "context".
func Profile(ctx context.Context, con *console.Console, q query.Query, output Destination, split string) error {
	if output.isStdout() && con.StdoutIsTerminal {
		return exit.Usagef("a profile is binary: name a file with -o, such as -o cost.pb.gz")
	}
	if err := output.check(con, &q, false); err != nil {
		return err
	}
	s, err := con.Runner.Select(ctx, q)
	if err != nil {
		return err
	}
	samples := s.View.ActivitySamples
	if split == "context" {
		samples = s.View.ContextSamples
	}
	written, err := output.write(con, s, func(w io.Writer) error { return report.WriteProfile(w, samples(), profileComments(s, split)...) })
	if err != nil {
		return err
	}
	if written && !output.isStdout() {
		bill := "tokens alone"
		if s.Totals().Priced {
			bill = view.Cost(&s.Totals().Spend).String()
		}
		con.Remark("wrote %s by %s; for a flame graph, run: go tool pprof -http=: %s %s", bill, split, inCents, query.QuoteForShell(string(output), con.OS))
	}
	// A profile cannot say that it is made from sample data. With this format, Conclude says so on stderr.
	s.Format = "pprof"
	return con.Conclude(s.Conclude(s.View.Warnings()))
}

// profileComments give the bill in dollars, with what it leaves out.
func profileComments(s *query.Selection, split string) []string {
	bill := fmt.Sprintf("Bill: %s %s, by %s", view.Cost(&s.Totals().Spend), view.AtPrices(s.Totals().Discount), split)
	comments := []string{bill, "A dollar is 1e9 nanodollars. To read cents, add: " + inCents}
	if note := s.Footnote(); note != "" {
		comments = append(comments, note)
	}
	return comments
}
