package tables

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/hits"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Found is the answer to a search.
type Found struct {
	hits.Hits

	request *view.Request
	kinds   transcript.MessageKinds
	locate  func(snippet string) (from, to int, found bool)
}

// Search finds the turns that hold a match. locate says which part of a snippet to highlight.
func Search(r *view.Request, search *hits.Search, locate func(snippet string) (from, to int, found bool)) *Found {
	return &Found{Hits: hits.Find(r.View, search, r.RowsNeeded()), request: r, kinds: search.Kinds, locate: locate}
}

// HitFields returns the fields that the rows of a search can be sorted by.
func HitFields() []string { return view.FieldsOf(hitColumns(new(view.Request))) }

func hitColumns(r *view.Request) []report.Column[hits.Hit] {
	type row = hits.Hit
	turn := view.Showing(TurnColumns(r.ShownIDs()), "session", "turn", "start", "project", view.CostField)
	return append(view.Lift(turn, func(h *row) *analyze.Turn { return &h.Turn }), []report.Column[row]{
		{Name: "found_in", Cell: func(h *row) report.Cell { return report.Text(placeOf(h.Kind)) }},
		{Name: "subagent", Cell: func(h *row) report.Cell { return report.Text(h.Subagent) }},
		{Name: "source", Cell: func(h *row) report.Cell {
			if h.FromExcerpt {
				return report.Text("excerpt")
			}
			return report.Text("transcript")
		}},
		{Heading: "Found in", Drop: 3, Cell: func(h *row) report.Cell { return report.Text(whereFound(h)) }},
		{Name: "snippet", Heading: "Snippet", Width: 50, Cell: func(h *row) report.Cell { return report.Text(h.Snippet) }},
		{Name: "command", Heading: "Command", Drop: 5, Cell: func(h *row) report.Cell { return openingCommand(r, h) }},
	}...)
}

func openingCommand(r *view.Request, h *hits.Hit) report.Cell {
	return report.Code(r.Command("show", r.IDs.Short(h.Session), "--turn", strconv.Itoa(h.Number))).In(report.Accent)
}

func placeOf(kind transcript.MessageKind) string {
	if kind == transcript.MessageText {
		return "reply"
	}
	return kind.String()
}

// whereFound words the place of a match, as in "subagent's tool call (excerpt)".
func whereFound(h *hits.Hit) string {
	words := strings.ReplaceAll(placeOf(h.Kind), "_", " ")
	if h.Subagent != "" {
		words = "subagent's " + words
	}
	if h.FromExcerpt {
		words += " (excerpt)"
	}
	return words
}

// Document lists the turns. A terminal gives each two lines, so that neither its snippet nor its command is cut.
func (f *Found) Document() (report.Document, error) {
	r := f.request
	document, err := view.List(r, view.Listing[hits.Hit]{Noun: "matching turns", Columns: hitColumns(r), Rows: f.Rows})
	if err != nil {
		return document, err
	}
	cost := report.Money(0)
	if f.Count > 0 {
		cost = view.Cost(&f.Spend)
	}
	document.Fields = append(document.Fields, report.Field{Name: "search", Value: report.Object(
		report.Field{Name: "turns", Value: report.Int(f.Searched)},
		report.Field{Name: "excerpt_turns", Value: report.Int(f.Excerpted)},
		report.Field{Name: "matches", Value: report.Int(f.Count)},
		report.Field{Name: view.CostField, Value: cost},
	)})
	switch {
	case !r.ForPeople():
		return document, nil
	case f.Count == 0:
		document.Body = nil
	case r.Format == report.Terminal:
		document.Body = f.entries(document.Rows)
	default:
		document.Body = append(document.Body, report.Gap())
	}
	document.Body = append(document.Body, f.closingLines()...)
	return document, nil
}

func (f *Found) entries(shown report.Table) (blocks []report.Block) {
	const indent = "    "
	for i := range shown.Len() {
		h := f.Top[shown.Origin(i)]
		facts := []report.Cell{view.Cost(&h.Spend).In(report.Strong), view.Dot()}
		if h.Start != 0 {
			facts = append(facts, report.Time(h.Start).In(report.Faint), view.Dot())
		}
		facts = append(facts, report.Text(view.Dotted(h.Project, whereFound(h))).In(report.Faint), view.Dot(), openingCommand(f.request, h))
		blocks = append(blocks, report.Line(facts...).Hanging(len(indent)).ForRow(shown, i))
		if h.Snippet != "" {
			from, to, _ := f.locate(h.Snippet)
			blocks = append(blocks, report.Line(linePart(indent+h.Snippet[:from]), linePart(h.Snippet[from:to]).In(report.Caution), linePart(h.Snippet[to:])))
		}
	}
	if blocks = append(blocks, report.Gap()); shown.Len() < f.Count {
		blocks = append(blocks, report.Note(fmt.Sprintf("Showing %s; --top all shows every one.", report.Int(shown.Len()))))
	}
	return blocks
}

// linePart is [report.Text] for a part of a line, where the empty text is no null.
func linePart(text string) report.Cell {
	if text == "" {
		return report.Blank()
	}
	return report.Text(text)
}

// closingLines say what was found, and what was not searched.
func (f *Found) closingLines() []report.Block {
	lines := []report.Block{report.Line(report.Text("No match in " + view.Counted(f.Searched, "turn") + "."))}
	if f.Count > 0 {
		lines[0] = report.Line(
			report.Text(fmt.Sprintf("Found in %s of %s, which cost ", report.Int(f.Count), view.Counted(f.Searched, "turn"))),
			view.Cost(&f.Spend).In(report.Strong), report.Text("."),
		)
	} else if f.Searched > 0 && f.kinds == transcript.KindsOf(transcript.MessagePrompt) {
		lines = append(lines, report.Note("Only prompts were searched; --in replies,tools looks further."))
	}
	if note := f.ExcerptNote(); note != "" {
		lines = append(lines, report.Line(report.Text(note).In(report.Caution)))
	}
	return lines
}

// ExcerptNote says how many turns could not be searched whole. It is empty if all could.
func (f *Found) ExcerptNote() string {
	if f.Excerpted == 0 {
		return ""
	}
	return fmt.Sprintf("In %s of %s only excerpts could be searched, as their transcripts are gone or the source holds no whole texts.",
		report.Int(f.Excerpted), view.Counted(f.Searched, "turn"))
}
