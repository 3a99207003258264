package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/ledger"
)

// withLaunchers fills in who launched each session. That may read other families, so it is done
// only for the rows that are kept.
func (v *View) withLaunchers(rows Rows[Session]) Rows[Session] {
	for i := range rows.Top {
		rows.Top[i].LaunchedBy = v.ledger.LauncherOf(&rows.Top[i].beginning)
	}
	return rows
}

// launchersIn says who launched each of a family's sessions.
func (v *View) launchersIn(f *ledger.Family) map[*ledger.Session]*ledger.Launcher {
	launchers := make(map[*ledger.Session]*ledger.Launcher, len(f.Sessions))
	for _, s := range f.Sessions {
		launchers[s] = v.ledger.LauncherOf(new(describe(s).beginning))
	}
	return launchers
}

// launchedBy lists the sessions that a session's commands started, in order. They are whole,
// whatever the view picks, as they are no part of its bill.
func (v *View) launchedBy(f *ledger.Family, launcher *ledger.Session) (launched []Session) {
	for other := range v.ledger.InOrder(f.MayHaveLaunched()) {
		p := Whole(other)
		for s := range p.Sessions() {
			beginning := describe(s).beginning
			if by := v.ledger.LauncherOf(&beginning); by != nil && by.Session == launcher.ID {
				row := p.Session(s)
				row.LaunchedBy = by
				launched = append(launched, row)
			}
		}
	}
	slices.SortFunc(launched, func(a, b Session) int {
		return cmp.Or(cmp.Compare(a.LaunchedBy.Turn, b.LaunchedBy.Turn), cmp.Compare(a.Start, b.Start), cmp.Compare(a.ID, b.ID))
	})
	return launched
}
