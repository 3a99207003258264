package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

type forgetOptions struct {
	sessions, projects []string
	before             string
	yes                bool
}

func (a *app) forgetCommand() *cobra.Command {
	var o forgetOptions
	c := &cobra.Command{
		Use: "forget", Short: "Erase sessions from the history, for good",
		Long: `Erases whole sessions, with their subagents, and keeps them out of the history
even while their transcripts exist or grow. The transcripts are not touched.
Without --yes it only lists them. Given several flags, a session must match all.`,
		Example: `  convo history forget --session cd613e30      what would be erased
  convo history forget --project acme --yes    erase a project's sessions so far
  convo history forget --before 90d --yes      erase those that ended before then`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return a.forget(c.Context(), &o) },
	}
	c.Flags().StringArrayVar(&o.sessions, "session", nil, "the session whose `ID` starts so, or \"last\"")
	c.Flags().StringArrayVar(&o.projects, "project", nil, "the sessions of the project `NAME`")
	c.Flags().Var(dateValue(&o.before), "before", "the sessions that ended before `DATE`")
	c.Flags().BoolVarP(&o.yes, "yes", "y", false, "erase them; this cannot be undone")
	return c
}

func (a *app) forget(ctx context.Context, o *forgetOptions) error {
	switch {
	case len(o.sessions)+len(o.projects)+len(o.before) == 0:
		return usageErrorf("say what to forget, with --session, --project or --before")
	case slices.Contains(o.sessions, "") || slices.Contains(o.projects, ""):
		return usageErrorf("--session and --project need a value")
	}
	h, err := a.readHistory(ctx, parse.Load)
	if err != nil {
		return err
	}
	sessions, err := a.sessionsToForget(h.query, o)
	if err != nil {
		return err
	}
	q, err := a.queryOfSessions(h.query, sessions)
	if err != nil {
		return err
	}
	document, err := view.List(&q.Request, view.Listing[analyze.Session]{
		Noun: "sessions in the history match", Columns: view.SessionColumns(q.IDs), Rows: view.RowsOf(sessions),
	})
	if err != nil {
		return err
	}
	document.Fields = append(document.Fields, report.Field{Name: "erased", Value: report.Bool(o.yes && len(sessions) > 0)})
	// Even with no session left to forget, this fails if an earlier erasure cannot be finished.
	if o.yes {
		if err := h.source.parse.History.Forget(ctx, conversationsOf(h.View, sessions)); err != nil {
			return err
		}
	}
	err = a.answerHistory(q, document, h.warnings)
	a.explainForget(len(sessions), o.yes)
	return err
}

func (a *app) explainForget(count int, erased bool) {
	switch {
	case count == 0:
	case !erased:
		a.remark("nothing was erased; add --yes to forget %s for good", view.Counted(count, "session"))
	default:
		a.remark("forgot %s; the agents' own files are untouched", view.Counted(count, "session"))
	}
}

func (a *app) sessionsToForget(q *query, o *forgetOptions) ([]analyze.Session, error) {
	ids, err := resolveSessions(q.ledger, o.sessions)
	if err != nil {
		return nil, err
	}
	var before transcript.Time
	if o.before != "" {
		date, err := period.Parse(o.before, a.now())
		if err != nil {
			return nil, usageErrorf("--before: %v", err)
		}
		before = transcript.Time(date.Start.UnixMilli())
	}
	var picked []analyze.Session
	all := q.View.Sessions()
	for i := range all.Len {
		s := all.At(i)
		inProject := func(name string) bool { return strings.EqualFold(name, s.Project) }
		if (o.sessions == nil || slices.Contains(ids, s.ID)) &&
			(o.projects == nil || slices.ContainsFunc(o.projects, inProject)) &&
			(o.before == "" || s.End != 0 && s.End < before) {
			picked = append(picked, s)
		}
	}
	return picked, nil
}

// resolveSessions passes over an id that names nothing, so that forgetting twice is no error.
func resolveSessions(ledger *analyze.Ledger, prefixes []string) ([]string, error) {
	var ids []string
	for _, prefix := range prefixes {
		switch detail, err := ledger.Detail(prefix); {
		case errors.Is(err, analyze.ErrNoSession):
		case err != nil:
			return nil, &exitError{exitUsage, err}
		case detail.Subagent != nil:
			return nil, usageErrorf("%s is a subagent, which is forgotten with its session, %s", prefix, detail.Subagent.Session)
		default:
			ids = append(ids, detail.Session.ID)
		}
	}
	return ids, nil
}

// queryOfSessions narrows a query to some of its sessions, for their totals.
func (a *app) queryOfSessions(all *query, sessions []analyze.Session) (*query, error) {
	ledger, filter := all.ledger, analyze.Filter{}
	for i := range sessions {
		filter.Where = append(filter.Where, analyze.Condition{Dimension: "session", Value: sessions[i].ID})
	}
	if len(sessions) == 0 {
		ledger = analyze.New(nil, analyze.Options{})
	}
	q, err := a.queryOf(ledger, filter, nil)
	if err != nil {
		return nil, fmt.Errorf("nothing was erased: %w", err)
	}
	// What is about to be erased is listed in full.
	q.Order.Top = new(0)
	return q, nil
}

// conversationsOf names sessions and their subagents, some of which only the ledger can link to them.
func conversationsOf(all *analyze.View, sessions []analyze.Session) []transcript.Conversation {
	agents := make(map[string]string, len(sessions))
	var conversations []transcript.Conversation
	for i := range sessions {
		s := &sessions[i]
		agents[s.ID] = s.Agent
		conversations = append(conversations, transcript.Conversation{Agent: s.Agent, ID: s.ID})
	}
	subagents := all.Subagents()
	for i := range subagents.Len {
		if s := subagents.At(i); s.ID != "" && agents[s.Session] != "" {
			conversations = append(conversations, transcript.Conversation{Agent: agents[s.Session], ID: s.ID})
		}
	}
	return conversations
}
