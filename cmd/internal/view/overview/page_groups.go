package overview

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A breakdown is one card of groups on the overview.
type breakdown struct {
	// title heads the card, and noun is what one of its rows is called.
	title, noun, dimension string
	groups                 []analyze.OpenedGroup
	// about are the columns that follow a group's name.
	about []report.Column[analyze.OpenedGroup]
	// bill is what the groups add up to.
	bill *analyze.Spend
	// more, if set, returns further cards for a group's subpage.
	more func(*analyze.OpenedGroup) []report.Block
}

func openedCost(g *analyze.OpenedGroup) transcript.Money { return g.Cost }

func (p *overviewPage) hasPeople() bool {
	return slices.ContainsFunc(p.People, func(g analyze.OpenedGroup) bool { return g.Values[0] != "" })
}

// The places of the user and the project among the values of an assignment.
const userAt, projectAt = 0, 1

func (p *overviewPage) peopleCard() []report.Block {
	if !p.hasPeople() {
		return nil
	}
	mostlyOn := report.Column[analyze.OpenedGroup]{Heading: "Most on", Cell: func(g *analyze.OpenedGroup) report.Cell {
		projects := p.assignments(userAt, g)
		if len(projects) == 0 || projects[0].Cost == 0 {
			return report.Cell{}
		}
		share := report.Share(float64(projects[0].Cost) / float64(g.Cost))
		return report.Text(cmp.Or(projects[0].Values[0], "no project") + " (" + share.String() + ")")
	}}
	return p.breakdownCard(&breakdown{
		title: "People", noun: "Person", dimension: "user", groups: p.People, bill: &p.Totals().Spend,
		about: []report.Column[analyze.OpenedGroup]{mostlyOn, sessionCountColumn()},
		more: func(g *analyze.OpenedGroup) []report.Block {
			return p.assignmentCard("Projects", "project", p.assignments(userAt, g))
		},
	})
}

func (p *overviewPage) projectsCard() []report.Block {
	b := &breakdown{title: "Projects", noun: "Project", dimension: "project", groups: p.Projects, bill: &p.Totals().Spend}
	if p.hasPeople() {
		b.more = func(g *analyze.OpenedGroup) []report.Block {
			return p.assignmentCard("People", "user", p.assignments(projectAt, g))
		}
	}
	return p.breakdownCard(b)
}

func (p *overviewPage) modelsCard() []report.Block {
	return p.breakdownCard(&breakdown{title: "Models", noun: "Model", dimension: "model", groups: p.Models, bill: &p.Totals().Spend})
}

// linkedRequests leaves out the work that belongs to no pull request.
func linkedRequests(d *analyze.Drilldown) []analyze.OpenedGroup {
	return slices.DeleteFunc(slices.Clone(d.PullRequests), func(g analyze.OpenedGroup) bool { return g.Values[0] == "" })
}

func (p *overviewPage) pullRequestsCard() []report.Block {
	type row = analyze.OpenedGroup
	requests := linkedRequests(&p.Drilldown)
	var linked analyze.Spend
	for i := range requests {
		linked.Merge(&requests[i].Spend)
	}
	card := p.breakdownCard(&breakdown{title: "Pull requests", noun: "PR", dimension: "pr", groups: requests, bill: &linked, about: []report.Column[row]{
		{Heading: "Project", Cell: func(g *row) report.Cell { return report.Text(g.Values[1]) }},
		{Heading: "Top session by", Drop: 1, Cell: func(g *row) report.Cell {
			if len(g.Sessions.Top) == 0 {
				return report.Cell{}
			}
			return report.Text(g.Sessions.Top[0].User)
		}},
	}})
	if rest := p.Totals().Cost - linked.Cost; card != nil && rest > 0 {
		card = append(card, report.Line(report.Money(rest).In(report.Faint), report.Text(" belongs to no pull request.").In(report.Faint)))
	}
	return card
}

func sessionCountColumn() report.Column[analyze.OpenedGroup] {
	return report.Column[analyze.OpenedGroup]{Heading: "Sessions", Drop: 4, Cell: func(g *analyze.OpenedGroup) report.Cell { return report.Int(g.Sessions.Count) }}
}

// assignments returns a person's projects or a project's people. at says which of the two g is.
func (p *overviewPage) assignments(at int, g *analyze.OpenedGroup) (others []analyze.Group) {
	for i := range p.Assignments {
		if a := &p.Assignments[i]; a.Values[at] == g.Values[0] {
			others = append(others, analyze.Group{Values: []string{a.Values[1-at]}, Spend: a.Spend})
		}
	}
	return others
}

func (p *overviewPage) assignmentCard(title, dimension string, groups []analyze.Group) []report.Block {
	link := func(g *analyze.Group) string { return p.anchors.group(dimension, g.Values...) }
	columns := view.Linking(view.Showing(tables.GroupColumns(p.IDs, dimension), dimension, "calls", view.CostField), dimension, link)
	return view.Titled(title, report.TableOf(append(columns, view.BarColumn(1, groups, tables.GroupCost)), groups).Block())
}

// breakdownCard lists the top groups, and adds the subpages of the groups and of their whole list.
func (p *overviewPage) breakdownCard(b *breakdown) []report.Block {
	if len(b.groups) == 0 {
		return nil
	}
	for i := range b.groups {
		p.addGroupPage(b, &b.groups[i])
	}
	all := arranged(p.Request, report.TableOf(p.breakdownColumns(b), b.groups))
	// The line for the rest and the link to them take as much room as two rows.
	usual := frontRows
	if all.Len() <= frontRows+2 {
		usual = 0
	}
	top := p.Order.Cut(all, usual)
	if top.Len() == all.Len() {
		return view.Titled(b.title, all.Block())
	}
	top = (&view.Listing[analyze.OpenedGroup]{Rows: analyze.RowsOf(b.groups), Cost: openedCost}).WithRest(top, b.bill)
	return view.Titled(b.title, top.Block(), p.linkToWhole(b.dimension+"s", b.title, all))
}

func (p *overviewPage) breakdownColumns(b *breakdown) []report.Column[analyze.OpenedGroup] {
	type row = analyze.OpenedGroup
	columns := view.Lift(view.Showing(tables.GroupColumns(p.IDs, b.dimension), b.dimension, view.CostField), func(g *row) *analyze.Group { return &g.Group })
	columns = view.Linking(columns, b.dimension, func(g *row) string { return p.anchors.group(b.dimension, g.Values...) })
	columns[0].Heading = b.noun
	columns = slices.Insert(columns, 1, b.about...)
	if p.comparison == nil {
		return append(columns, view.ShareColumn(1, p.Totals().Cost, openedCost), view.BarColumn(1, b.groups, openedCost))
	}
	changes := view.Lift(tables.ChangeColumns(), func(g *row) *analyze.Change { return &g.Change })
	changes[0].Drop = 1
	return slices.Concat(columns, changes, []report.Column[row]{view.BarColumn(4, b.groups, openedCost)})
}

// linkToWhole adds a subpage for a table of which the front page has only the first rows.
func (p *overviewPage) linkToWhole(anchor, title string, whole report.Table, notes ...report.Block) report.Block {
	p.subpages = append(p.subpages, report.Subpage{Anchor: anchor, Title: title, Body: append([]report.Block{whole.Block()}, notes...)})
	return report.Line(report.Text("Show " + view.Counted(whole.Len(), "row")).Linked(anchor))
}

// addGroupPage adds the subpage of a group, if it is to have one.
func (p *overviewPage) addGroupPage(b *breakdown, g *analyze.OpenedGroup) {
	anchor := p.anchors.group(b.dimension, g.Values...)
	if anchor == "" {
		return
	}
	name := view.Dotted(append([]string{tables.GroupColumns(p.IDs, b.dimension)[0].Cell(&g.Group).String()}, g.Values[1:]...)...)
	body := []report.Block{report.Line(view.Cost(&g.Spend).In(report.Strong), report.Text("  "+view.Dotted(view.Counted(g.Sessions.Count, "session"), view.Counted(g.Calls, "call"))))}
	if b.more != nil {
		body = append(body, b.more(g)...)
	}
	body = slices.Concat(body,
		view.Titled("Most expensive sessions, by their cost here", withCount(p.sessionTable(g.Sessions.List()), g.Sessions.Count, "session")...),
		view.Titled("Most expensive tool results", withCount(p.linkedResultTable(g.Results.List()), g.Results.Count, "result")...))
	p.subpages = append(p.subpages, report.Subpage{Anchor: anchor, Title: name, Body: body})
}

func (p *overviewPage) daysCard() []report.Block {
	days, b := make([]analyze.Group, len(p.Days)), &breakdown{dimension: "day"}
	for i := range p.Days {
		days[i] = p.Days[i].Group
		p.addGroupPage(b, &p.Days[i])
	}
	return tables.DayCard(p.Request, days, func(day string) string { return p.anchors.group("day", day) })
}
