package query

import (
	"context"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/view/quota"
	"github.com/convo/convo/report"
)

func limitsReport() Report {
	return Report{
		Name: "limits", Topic: Now,
		Short: "A subscription's limits, and what used them",
		Long: `Show each window of your subscriptions' usage limits: how much is used, and when
it was hit or will be. With --by, show what used how many points of it, with
what was used elsewhere apart. Filters pick windows and rows, and move no share.

convo guesses no quota. Codex logs its limits. Claude Code gives them only to
its status line, so they are known from when you set up 'convo statusline'.`,
		Example: `  convo limits
  convo limits --by session --since today
  convo limits --by turn --agent claude
  convo limits --by project,model --json`,
		Own:    []Param{byParam("split each window by `DIMENSION[,...]`: turn, "+strings.Join(analyze.Dimensions(), ", "), limits.TurnDimension)},
		fields: func(q *Query) []string { return quota.Fields(limitDimensions(q)) },
		build:  buildLimits,
	}
}

// limitDimensions puts the session before a turn, which has a number only within one.
func limitDimensions(q *Query) []string {
	if at := slices.Index(q.By, limits.TurnDimension); at >= 0 {
		return distinct(slices.Insert(slices.Clone(q.By), at, "session"))
	}
	return distinct(q.By)
}

func buildLimits(_ context.Context, s *Selection) (document report.Document, err error) {
	now, dimensions := timeOf(s.Now), limitDimensions(&s.Query)
	if s.Query.Demo {
		// The sample is shown as it stood at its last call, so that it has active windows.
		now = s.Data.whole().Totals().Last
	}
	windows, err := limits.Windows(s.View, now, dimensions...)
	if err != nil {
		return document, err
	}
	if len(dimensions) == 0 {
		document, err = quota.Limits(&s.Request, windows, now)
	} else {
		document, err = quota.Shares(&s.Request, windows, dimensions, now)
	}
	if len(windows) == 0 && !limits.AnyReadings(s.View) {
		if document.Body = quota.NoReadingsBody(); !s.ForPeople() {
			s.ownRemarks = append(s.ownRemarks, strings.Join(quota.NoReadings(), "\n"))
		}
	} else if s.Filter.Admits("agent", "claude") && limits.IsUnmetered(s.Data.Ledger, "claude") {
		document.Body = append(document.Body, report.Gap(), report.Note(quota.NoClaudeReadings))
	}
	return document, err
}
