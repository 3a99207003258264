package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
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
	columns := linking(showing(groupColumns(p.IDs, dimension), dimension, "calls", costField), dimension, link)
	return titled(title, report.TableOf(append(columns, barColumn(1, groups, groupCost)), groups).Block())
}

// linking makes the cells of the column that has a name into links.
func linking[R any](columns []report.Column[R], name string, anchor func(*R) string) []report.Column[R] {
	for i := range columns {
		if cell := columns[i].Cell; columns[i].Name == name {
			columns[i].Cell = func(row *R) report.Cell { return cell(row).Linked(anchor(row)) }
		}
	}
	return columns
}

// breakdownCard lists the top groups, and adds the subpages of the groups and of their whole list.
func (p *overviewPage) breakdownCard(b *breakdown) []report.Block {
	if len(b.groups) == 0 {
		return nil
	}
	for i := range b.groups {
		p.addGroupPage(b, &b.groups[i])
	}
	all := p.arranged(report.TableOf(p.breakdownColumns(b), b.groups))
	// The line for the rest and the link to them take as much room as two rows.
	usual := frontRows
	if all.Len() <= frontRows+2 {
		usual = 0
	}
	top := p.Order.Cut(all, usual)
	if top.Len() == all.Len() {
		return titled(b.title, all.Block())
	}
	top = (&Listing[analyze.OpenedGroup]{Rows: analyze.RowsOf(b.groups), Cost: openedCost}).withRest(top, b.bill)
	return titled(b.title, top.Block(), p.linkToWhole(b.dimension+"s", b.title, all))
}

func (p *overviewPage) breakdownColumns(b *breakdown) []report.Column[analyze.OpenedGroup] {
	type row = analyze.OpenedGroup
	columns := Lift(showing(groupColumns(p.IDs, b.dimension), b.dimension, costField), func(g *row) *analyze.Group { return &g.Group })
	columns = linking(columns, b.dimension, func(g *row) string { return p.anchors.group(b.dimension, g.Values...) })
	columns[0].Heading = b.noun
	columns = slices.Insert(columns, 1, b.about...)
	if p.comparison == nil {
		return append(columns, shareColumn(1, p.Totals().Cost, openedCost), barColumn(1, b.groups, openedCost))
	}
	changes := Lift(changeColumns(), func(g *row) *analyze.Change { return &g.Change })
	changes[0].Drop = 1
	return slices.Concat(columns, changes, []report.Column[row]{barColumn(4, b.groups, openedCost)})
}

// linkToWhole adds a subpage for a table of which the front page has only the first rows.
func (p *overviewPage) linkToWhole(anchor, title string, whole report.Table, notes ...report.Block) report.Block {
	p.subpages = append(p.subpages, report.Subpage{Anchor: anchor, Title: title, Body: append([]report.Block{whole.Block()}, notes...)})
	return report.Line(report.Text("Show " + Counted(whole.Len(), "row")).Linked(anchor))
}

// addGroupPage adds the subpage of a group, if it is to have one.
func (p *overviewPage) addGroupPage(b *breakdown, g *analyze.OpenedGroup) {
	anchor := p.anchors.group(b.dimension, g.Values...)
	if anchor == "" {
		return
	}
	name := dotted(append([]string{groupColumns(p.IDs, b.dimension)[0].Cell(&g.Group).String()}, g.Values[1:]...)...)
	body := []report.Block{report.Line(Cost(&g.Spend).In(report.Strong), report.Text("  "+dotted(Counted(g.Sessions.Count, "session"), Counted(g.Calls, "call"))))}
	if b.more != nil {
		body = append(body, b.more(g)...)
	}
	body = slices.Concat(body,
		titled("Most expensive sessions, by their cost here", withCount(p.sessionTable(g.Sessions.List()), g.Sessions.Count, "session")...),
		titled("Most expensive tool results", withCount(p.linkedResultTable(g.Results.List()), g.Results.Count, "result")...))
	p.subpages = append(p.subpages, report.Subpage{Anchor: anchor, Title: name, Body: body})
}

func (p *overviewPage) daysCard() []report.Block {
	days, b := make([]analyze.Group, len(p.Days)), &breakdown{dimension: "day"}
	for i := range p.Days {
		days[i] = p.Days[i].Group
		p.addGroupPage(b, &p.Days[i])
	}
	return p.dayCard(days, func(day string) string { return p.anchors.group("day", day) })
}

// dayCard charts the days and lists them. anchor, unless it is nil, gives the subpage of a date.
func (r *Request) dayCard(days []analyze.Group, anchor func(day string) string) []report.Block {
	if len(days) == 0 {
		return nil
	}
	unit, points := timeline(days, axisWidth+pageDays)
	label, listed := "Each day", days[max(0, len(days)-pageDays):]
	if len(listed) < len(days) {
		label = "The latest " + Counted(len(listed), "day")
	}
	columns := append(groupColumns(r.IDs, "day"), barColumn(1, listed, groupCost))
	var peak []report.Block
	if anchor != nil {
		columns = linking(columns, "day", func(g *analyze.Group) string { return anchor(g.Values[0]) })
		if top := slices.MaxFunc(days, func(a, b analyze.Group) int { return cmp.Compare(a.Cost, b.Cost) }); top.Priced && top.Values[0] != "" {
			peak = append(peak, report.Line(phrase("The most expensive day was %, at %.", columns[0].Cell(&top), Cost(&top.Spend))...))
		}
		if unit == "day" {
			linkDays(points, days, anchor)
		}
	}
	list := report.Fold([]report.Cell{report.Text(label)}, report.TableOf(columns, listed).Block())
	return titled("Cost by "+unit, slices.Concat([]report.Block{report.Chart(chartLines, points)}, peak, []report.Block{list})...)
}

// linkDays links the bars of a chart that has one for each day from the first that has a price.
func linkDays(points []report.Point, days []analyze.Group, anchor func(day string) string) {
	for i := range days {
		if first, err := time.Parse(time.DateOnly, days[i].Values[0]); err == nil && days[i].Priced {
			for n := range points {
				points[n].Value = points[n].Value.Linked(anchor(first.AddDate(0, 0, n).Format(time.DateOnly)))
			}
			return
		}
	}
}
