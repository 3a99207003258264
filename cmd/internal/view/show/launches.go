package show

import (
	"fmt"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/report"
)

// launcherLines name the turn that launched a session, if one did.
func launcherLines(r *view.Request, s *analyze.Session) []report.Block {
	if s.LaunchedBy == nil {
		return nil
	}
	return []report.Block{report.Line(
		report.Text("↑ launched by ").In(report.Faint), r.IDs.Cell(s.LaunchedBy.Session).In(report.Accent),
		report.Text(fmt.Sprintf(", turn %d", s.LaunchedBy.Turn)).In(report.Faint),
	)}
}

// launched returns the sessions that the turns in view launched.
func (s *Story) launched() []analyze.Session {
	opened := s.opened()
	return slices.DeleteFunc(slices.Clone(s.Launched), func(session analyze.Session) bool {
		return len(numbered(opened, session.LaunchedBy.Turn, func(t analyze.Turn) int { return t.Number })) == 0
	})
}

// launchedBlocks list those sessions, each with the turn that launched it.
func launchedBlocks(r *view.Request, s *Story) []report.Block {
	return launchedList(r, s.launched(), len(s.Launched))
}

// launchedList lists the first few of some launched sessions.
func launchedList(r *view.Request, sessions []analyze.Session, most int) []report.Block {
	if len(sessions) == 0 {
		return nil
	}
	columns := slices.Insert(view.Showing(tables.SessionColumns(r.IDs), "id", "start", "agent", "calls", view.CostField, "title"), 0, report.Column[analyze.Session]{
		Heading: "Turn", Cell: func(session *analyze.Session) report.Cell { return report.Int(session.LaunchedBy.Turn) },
	})
	note := "Each has a bill of its own, which is not in the costs above."
	if len(sessions) > most {
		note = fmt.Sprintf("Showing %d of %d. %s", most, len(sessions), note)
	}
	return view.Titled("Launched sessions", report.TableOf(columns, sessions).Top(most).Block(), report.Note(note))
}
