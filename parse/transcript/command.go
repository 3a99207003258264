package transcript

// A Commit is one that a shell command made in git.
type Commit struct {
	// Tool is the index in [Thread.Tools] of the command.
	Tool int32
	// SHA is the commit's name as it was logged, which is usually only its start.
	SHA string
}

// A Launch is a shell command that ran the program of a coding agent.
type Launch struct {
	// Tool is the index in [Thread.Tools] of the command.
	Tool  int32
	Agent string
	// Detached is true if the program was left running in the background. Ended is then when the
	// agent heard of its end, or 0.
	Detached bool
	Ended    Time
}

// A Run is the time during which a [Launch] can have begun a session of its agent.
type Run struct {
	Agent       string
	From, Until Time
}

// Holds reports whether a session of an agent began during the run.
func (r Run) Holds(agent string, start Time) bool {
	return agent == r.Agent && r.From != 0 && r.From <= start && start <= r.Until
}

// RunOf returns when a launch was running. A program whose end was not logged is taken to have run
// for one more minute, which is enough for it to begin its session.
func (t *Thread) RunOf(l *Launch) Run {
	const startUp = 60_000
	use := &t.Tools[l.Tool]
	ms, returned := use.Duration.Millis()
	switch {
	case use.Flags&(Denied|Inherited) != 0:
		return Run{}
	case l.Ended != 0:
		ms = int64(l.Ended - use.Time)
	case l.Detached || !returned:
		ms += startUp
	}
	return Run{Agent: l.Agent, From: use.Time, Until: use.Time + Time(ms)}
}
