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
	sums := v.rememberedSums(top)
	if sums == nil {
		sums = v.sumOverview(top)
	}
	v.summary.Store(sums.summary)
	v.splits.Store(sums.splits)
	return Overview{
		Models: sums.models.rows("model"), Projects: sums.projects.rows("project"), Days: sums.days.rows("day"),
		Tools: v.Tools(), Context: v.Context(), Findings: sums.findings.list(v.ledger, sums.splits),
		Sessions: v.withLaunchers(sums.sessions.result()).List(), Turns: sums.turns.result().List(),
	}
}

// overviewSums are the sums behind an overview. They point into no family, so they can be stored.
type overviewSums struct {
	summary                *summary
	splits                 *splits
	findings               *findingSums
	models, projects, days groups
	sessions               ranking[Session]
	turns                  ranking[Turn]
}

func (v *View) sumOverview(top int) *overviewSums {
	var pass Pass
	by := func(dimension string) func() groups {
		sums, _ := v.joinGroupSums(&pass, dimension) // The dimension exists.
		return sums
	}
	models, projects, days := by("model"), by("project"), by("day")
	sessions, turns := Join(&pass, v, newList(top, offerSessions)), Join(&pass, v, newList(top, offerTurns))
	split, findings := v.joinSplits(&pass), Join(&pass, v, newFindingSums)
	sums := &overviewSums{
		splits: split(), findings: findings(), models: models(), projects: projects(), days: days(),
		sessions: sessions().ranking, turns: turns().ranking,
	}
	sums.summary = v.summarised()
	return sums
}

// merge takes in the sums of other families.
func (s *overviewSums) merge(other *overviewSums) {
	s.summary = mergeSummaries([]*summary{s.summary, other.summary})
	s.splits.Merge(other.splits)
	s.findings.Merge(other.findings)
	s.models.merge(other.models)
	s.projects.merge(other.projects)
	s.days.merge(other.days)
	s.sessions.merge(&other.sessions)
	s.turns.merge(&other.turns)
}
