package analyze

// An Overview is the reports that make up one screen, each in its own order.
type Overview struct {
	Models, Projects, Days []Group
	Tools                  []Activity
	Context                []ContextShare
	Sessions               []Session
	Turns                  []Turn
	Findings               []Finding
}

// Overview makes all its reports in one pass, with so many top sessions and turns.
func (v *View) Overview(top int) Overview {
	var pass Pass
	groups := func(dimension string) func() []Group {
		rows, _ := v.joinGroups(&pass, dimension) // The dimension exists.
		return rows
	}
	models, projects, days := groups("model"), groups("project"), groups("day")
	sessions, turns := joinList(&pass, v, top, offerSessions), joinList(&pass, v, top, offerTurns)
	// The findings bring the two splits with them.
	findings := v.joinFindings(&pass)()
	return Overview{
		Models: models(), Projects: projects(), Days: days(), Tools: v.Tools(), Context: v.Context(),
		Sessions: v.withLaunchers(sessions()).List(), Turns: turns().List(), Findings: findings,
	}
}
