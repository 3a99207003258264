package overview

import (
	"strconv"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view/tables"
)

// openedGroups is how many of the most expensive groups of a kind have subpages. So do the days that are listed.
const openedGroups = 50

// anchors knows which rows of the overview have a subpage, and by what name. A name is made of numbers
// and dates, and never of a transcript's text. The anchor of a row without a subpage is empty.
type anchors struct {
	groups map[groupID]string
	// sessions has each session's place in the list, from 1.
	sessions map[sessionID]int
	turns    map[turnID]bool
}

type (
	groupID   struct{ dimension, values string }
	sessionID struct{ agent, id string }
	turnID    struct{ session, number int }
)

func newAnchors(d *analyze.Drilldown) anchors {
	a := anchors{groups: map[groupID]string{}, sessions: map[sessionID]int{}, turns: map[turnID]bool{}}
	for dimension, groups := range map[string][]analyze.OpenedGroup{"user": d.People, "project": d.Projects, "pr": linkedRequests(d), "model": d.Models} {
		for i := range groups[:min(len(groups), openedGroups)] {
			a.addGroup(dimension, &groups[i], strconv.Itoa(i+1))
		}
	}
	for i := max(0, len(d.Days)-tables.PageDays); i < len(d.Days); i++ {
		a.addGroup("day", &d.Days[i], d.Days[i].Values[0])
	}
	for i, s := range d.Sessions.Top {
		a.sessions[sessionID{s.Agent, s.ID}] = i + 1
		for _, t := range s.TopTurns.Top {
			a.turns[turnID{i + 1, t.Number}] = true
		}
	}
	return a
}

// addGroup passes over a group that only the earlier period has.
func (a anchors) addGroup(dimension string, g *analyze.OpenedGroup, name string) {
	if g.Sessions.Count > 0 {
		a.groups[groupID{dimension, analyze.GroupKey(g.Values)}] = dimension + "-" + name
	}
}

func (a anchors) group(dimension string, values ...string) string {
	return a.groups[groupID{dimension, analyze.GroupKey(values)}]
}

func (a anchors) session(agent, id string) string {
	if place, opened := a.sessions[sessionID{agent, id}]; opened {
		return sessionAnchor(place)
	}
	return ""
}

// turn falls back on the turn's session.
func (a anchors) turn(agent, session string, number int) string {
	if id := (turnID{a.sessions[sessionID{agent, session}], number}); a.turns[id] {
		return id.anchor()
	}
	return a.session(agent, session)
}

func sessionAnchor(place int) string { return "session-" + strconv.Itoa(place) }

func (t turnID) anchor() string {
	return "turn-" + strconv.Itoa(t.session) + "-" + strconv.Itoa(t.number)
}
