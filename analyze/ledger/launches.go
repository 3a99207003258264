package ledger

import (
	"cmp"
	"slices"
	"sync"

	"github.com/convo/convo/parse/transcript"
)

// A Launcher is the turn in which a shell command started another session.
type Launcher struct {
	Session string
	Turn    int
}

// A Beginning is what it takes to tell which command started a session. It points into no family.
type Beginning struct {
	name        transcript.Conversation
	at          transcript.Time
	project     string
	interactive bool
	owners      []owner
}

// An owner is whose work a thread is. It is zero unless the thread is from an export.
type owner struct{ user, machine string }

func ownerOf(t *Thread) owner { return owner{t.Stamp.User, t.Stamp.Machine} }

// Beginning returns that of a session which began at a time.
func (s *Session) Beginning(at transcript.Time) Beginning {
	b := Beginning{name: s.Name(), at: at, project: s.Project}
	b.interactive = FirstStated(s.Conversation, func(t *Thread) string { return t.Origin }) == "interactive"
	for _, t := range s.Threads {
		if !slices.Contains(b.owners, ownerOf(t)) {
			b.owners = append(b.owners, ownerOf(t))
		}
	}
	return b
}

// A launch is a command that ran an agent's program, and the turn that it belongs to.
type launch struct {
	transcript.Run
	Launcher
	session transcript.Conversation
	project string
	owner   owner
}

// A launchingGroup is a group whose outline has runs. Its families are read only when a session
// began during one of them.
type launchingGroup struct {
	runs     []transcript.Run
	launches func() []launch
}

func (l *Ledger) findLaunchingGroups() (groups []launchingGroup) {
	for i := range l.groups {
		if runs := l.groups[i].outline.Runs; len(runs) > 0 {
			groups = append(groups, launchingGroup{runs, sync.OnceValue(func() (launches []launch) {
				for f := range l.familiesOf(i, newBuilder(&l.Options, l.spellings)) {
					launches = append(launches, f.launches()...)
				}
				return launches
			})})
		}
	}
	return groups
}

func (f *Family) launches() (launches []launch) {
	for t := range f.Threads() {
		for i := range t.Launches {
			if u := f.useOf(t, t.Launches[i].Tool); u != nil {
				s := u.Turn.Session
				launches = append(launches, launch{t.RunOf(&t.Launches[i]), Launcher{s.ID, int(u.Turn.Number)}, s.Name(), s.Project, ownerOf(t)})
			}
		}
	}
	return launches
}

// LauncherOf returns the turn whose command started a session, or nil. The command must name the
// agent's program, be the same person's, and have been running when the session began. Of several,
// one in the same project is taken first, and then the latest.
func (l *Ledger) LauncherOf(b *Beginning) *Launcher {
	var candidates []launch
	for _, g := range l.launching() {
		if !slices.ContainsFunc(g.runs, func(r transcript.Run) bool { return r.Holds(b.name.Agent, b.at) }) {
			continue
		}
		for _, c := range g.launches() {
			if c.mayHaveStarted(b) {
				candidates = append(candidates, c)
			}
		}
	}
	if candidates == nil {
		return nil
	}
	if nearby := slices.DeleteFunc(slices.Clone(candidates), func(c launch) bool { return c.project != b.project }); len(nearby) > 0 {
		candidates = nearby
	}
	return new(slices.MaxFunc(candidates, func(x, y launch) int {
		return cmp.Or(cmp.Compare(x.From, y.From), cmp.Compare(x.Session, y.Session))
	}).Launcher)
}

func (c *launch) mayHaveStarted(b *Beginning) bool {
	// A person may open the same agent while a long command runs. But a launched client can inherit
	// an environment that makes it look interactive, so one that begins at once still counts.
	const atOnce = 15_000
	return c.Holds(b.name.Agent, b.at) && c.session != b.name && slices.Contains(b.owners, c.owner) && (!b.interactive || b.at-c.From <= atOnce)
}

// MayHaveLaunched returns a test for the families that may hold a session which this family started.
func (f *Family) MayHaveLaunched() Test {
	launches := f.launches()
	return func(o *transcript.Outline) bool {
		return slices.ContainsFunc(launches, func(c launch) bool {
			return o.First <= c.Until && o.Last >= c.From &&
				slices.ContainsFunc(o.Conversations, func(name transcript.Conversation) bool { return name.Agent == c.Agent })
		})
	}
}
