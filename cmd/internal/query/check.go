package query

import (
	"context"
	"fmt"
	"strings"

	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/verdict"
	"github.com/convo/convo/report"
)

// Judge holds the calls that a query picks to a budget. baseline is the file that limits.Increase
// is measured from. A budget that is not met, or cannot be judged, is the answer's Err.
func (r *Runner) Judge(ctx context.Context, q Query, limits gate.Limits, baseline string) (*Answer, error) {
	s, err := r.Select(ctx, q)
	if err != nil {
		return nil, err
	}
	var before gate.Baseline
	if limits.Increase != nil {
		before = gate.ReadBaseline(baseline)
	}
	judged, warnings := gate.Judge(gate.BillOf(s.View, s.Data.Ledger.Troubled()), before, limits), s.View.Warnings()
	document, err := verdict.Document(&s.Request, judged, warnings)
	if err != nil {
		return nil, err
	}
	if q.Demo {
		document.Body = append(document.Body, report.Gap(), view.DemoLine())
	}
	// The document names no path, so stderr must list every warning in full.
	outcome := s.conclude(warnings, view.WarningList)
	if before.Fault != "" {
		outcome.Remarks = append([]string{fmt.Sprintf("warning: the baseline %q %s", baseline, before.Fault)}, outcome.Remarks...)
	}
	outcome.Err = verdictError(judged, outcome.Err)
	return &Answer{Document: document, Style: s.style(), Outcome: outcome}, nil
}

// verdictError weighs a verdict against the failure of --strict, if there is one. That failure wins
// over an undecided check, because a job may be set to put up with those.
func verdictError(v *gate.Verdict, strict error) error {
	status := v.Status()
	var reasons []string
	for _, check := range v.Checks {
		if check.Status == status {
			reasons = append(reasons, check.Name+": "+check.Reason)
		}
	}
	switch {
	case status == gate.Fail:
		return exit.Errorf(exit.NotMet, "the check failed\n%s", strings.Join(reasons, "\n"))
	case status == gate.Undecided && strict == nil:
		return exit.Errorf(exit.Undecided, "the check could not be decided\n%s", strings.Join(reasons, "\n"))
	default:
		return strict
	}
}
