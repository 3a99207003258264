package overview

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/gate"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/saving"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/report"
)

// frontRows is how many rows a table has on the front page. A subpage has the rest.
const frontRows = 10

// An overviewPage lays the overview out as HTML: a front page, and the subpages that its rows link to.
type overviewPage struct {
	*view.Request
	analyze.Drilldown
	// comparison is nil where there is only one period.
	comparison *tables.Comparison
	anchors    anchors
	subpages   []report.Subpage
}

// Page is the overview as HTML. With a comparison, which may be nil, each figure has its change
// beside it. forecast is a card for the top of the page, and may be nil too.
func Page(r *view.Request, comparison *tables.Comparison, forecast []report.Block) report.Document {
	p := &overviewPage{Request: r, comparison: comparison}
	var previous *analyze.View
	if comparison != nil {
		previous = comparison.Previous
	}
	p.Drilldown = r.View.Drill(previous)
	p.anchors = newAnchors(&p.Drilldown)
	document := report.Document{Title: "What the agents spent"}
	if r.Totals().Sessions == 0 {
		document.Body = append([]report.Block{report.Line(report.Text("No calls."))}, p.changeCard()...)
		return document
	}
	document.Body = slices.Concat(
		p.Headline(), p.changeLine(), view.Beside(p.changeCard(), forecast),
		p.peopleCard(), view.Beside(p.projectsCard(), p.modelsCard()), p.pullRequestsCard(), p.daysCard(), tables.SplitCards(r, previous),
		p.findingsCard(), saving.Blocks(r, r.Advice()), p.sessionsCard(), p.turnsCard(), p.resultsCard(),
	)
	p.addSessionPages()
	document.Subpages = p.subpages
	return document
}

// changeLine puts the change of the whole bill under the headline.
func (p *overviewPage) changeLine() []report.Block {
	if p.comparison == nil {
		return nil
	}
	return p.comparison.Line()
}

// changeCard names both periods, and says why the bill changed and where.
func (p *overviewPage) changeCard() []report.Block {
	if p.comparison == nil {
		return nil
	}
	var about []report.Cell
	if top := largestChange(p.Projects); top != nil {
		about = tables.RowSentence("The largest change is in "+top.Values[0]+",", top)
	}
	if top := largestChange(p.People); top != nil {
		about = append(about, tables.RowSentence("Of the people, "+top.Values[0]+" changed most,", top)...)
	}
	return p.comparison.Card(about)
}

// largestChange is nil unless there are several groups, and the one that changed most has a name.
func largestChange(groups []analyze.OpenedGroup) *analyze.Change {
	if len(groups) < 2 {
		return nil
	}
	top := &groups[0].Change
	for i := range groups {
		if next := &groups[i].Change; max(next.Delta, -next.Delta) > max(top.Delta, -top.Delta) {
			top = next
		}
	}
	if top.Values[0] == "" {
		return nil
	}
	return top
}

func (p *overviewPage) findingsCard() []report.Block {
	var lines []report.Block
	for _, f := range p.Findings {
		// The evidence keeps only the end of a long path, where a part of a home folder would not be known for one.
		f.Top.Tool = mask.WithoutHomes(f.Top.Tool, p.Home)
		lines = append(lines,
			report.Line(report.Money(f.Cost).In(report.Caution), report.Text("  "+evidence(&f, p.IDs))),
			report.Line(report.Code(findingCommand(p.Request, &f)).In(report.Accent)))
	}
	return view.Titled("Worth a look", lines...)
}

// PublicWarnings words the warnings for a page, without the files that they are about.
func PublicWarnings(warnings []analyze.Warning) []report.Block {
	if len(warnings) == 0 {
		return nil
	}
	return []report.Block{report.Gap(), report.Note("Warnings: " + view.WarningWords(gate.Public(warnings)) + ".")}
}
