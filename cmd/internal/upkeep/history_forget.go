package upkeep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// ForgetOptions say which sessions to erase. A session must match each kind that is given.
type ForgetOptions struct {
	// Sessions are the starts of ids.
	Sessions, Projects []string
	// Before is a date by which a session must have ended.
	Before string
	// Yes erases the sessions. Without it they are only listed.
	Yes bool
}

// Forget lists the sessions of the history that the options pick, and erases them if asked to.
func Forget(ctx context.Context, con *console.Console, q query.Query, o *ForgetOptions) error {
	switch {
	case len(o.Sessions)+len(o.Projects)+len(o.Before) == 0:
		return exit.Usagef("say what to forget, with --session, --project or --before")
	case slices.Contains(o.Sessions, "") || slices.Contains(o.Projects, ""):
		return exit.Usagef("--session and --project need a value")
	}
	h, err := readHistory(ctx, con, q, parse.Open)
	if err != nil {
		return err
	}
	sessions, err := h.sessionsToForget(o)
	if err != nil {
		return err
	}
	r, err := h.requestFor(sessions)
	if err != nil {
		return err
	}
	document, err := view.List(r, view.Listing[analyze.Session]{
		Noun: "sessions in the history match", Columns: tables.SessionColumns(r.IDs), Rows: analyze.RowsOf(sessions),
	})
	if err != nil {
		return err
	}
	document.Fields = append(document.Fields, report.Field{Name: "erased", Value: report.Bool(o.Yes && len(sessions) > 0)})
	// Even with no session left to forget, this fails if an earlier erasure cannot be finished.
	if o.Yes {
		// The totals are summed from the history, so that must happen while it has the sessions.
		r.Totals()
		if err := h.Data.Reader.Parse.History.Forget(ctx, conversationsOf(h.View, sessions)); err != nil {
			return err
		}
	}
	err = h.print(con, r, document)
	explainForget(con, len(sessions), o.Yes)
	return err
}

func explainForget(con *console.Console, count int, erased bool) {
	switch {
	case count == 0:
	case !erased:
		con.Remark("nothing was erased; add --yes to forget %s for good", view.Counted(count, "session"))
	default:
		con.Remark("forgot %s; the agents' own files are untouched", view.Counted(count, "session"))
	}
}

func (h *stored) sessionsToForget(o *ForgetOptions) ([]analyze.Session, error) {
	ids, err := resolveSessions(h.View, o.Sessions)
	if err != nil {
		return nil, err
	}
	var before transcript.Time
	if o.Before != "" {
		date, err := period.Parse(o.Before, h.Now)
		if err != nil {
			return nil, exit.Usagef("--before: %v", err)
		}
		before = transcript.Time(date.Start.UnixMilli())
	}
	var picked []analyze.Session
	for _, s := range h.View.Sessions(analyze.All).Top {
		inProject := func(name string) bool { return strings.EqualFold(name, s.Project) }
		if (o.Sessions == nil || slices.Contains(ids, s.ID)) &&
			(o.Projects == nil || slices.ContainsFunc(o.Projects, inProject)) &&
			(o.Before == "" || s.End != 0 && s.End < before) {
			picked = append(picked, *s)
		}
	}
	return picked, nil
}

// resolveSessions passes over an id that names nothing, so that forgetting twice is no error.
func resolveSessions(all *analyze.View, prefixes []string) ([]string, error) {
	var ids []string
	for _, prefix := range prefixes {
		switch detail, err := all.Detail(prefix); {
		case errors.Is(err, analyze.ErrNoSession):
		case err != nil:
			return nil, exit.Usagef("%w", err)
		case detail.Subagent != nil:
			return nil, exit.Usagef("%s is a subagent, which is forgotten with its session, %s", prefix, detail.Subagent.Session)
		default:
			ids = append(ids, detail.Session.ID)
		}
	}
	return ids, nil
}

// requestFor returns what is needed to list some of the history's sessions, with their totals.
func (h *stored) requestFor(sessions []analyze.Session) (*view.Request, error) {
	if len(sessions) == 0 {
		return &view.Request{Format: h.Format}, nil
	}
	q := h.Query
	for i := range sessions {
		q.Where = append(q.Where, analyze.Condition{Dimension: "session", Value: sessions[i].ID})
	}
	// What is about to be erased is listed in full.
	q.Order.Top = new(0)
	s, err := h.Data.Select(q)
	if err != nil {
		return nil, fmt.Errorf("nothing was erased: %w", err)
	}
	return &s.Request, nil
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
	for _, s := range all.Subagents(analyze.All).Top {
		if s.ID != "" && agents[s.Session] != "" {
			conversations = append(conversations, transcript.Conversation{Agent: agents[s.Session], ID: s.ID})
		}
	}
	return conversations
}
