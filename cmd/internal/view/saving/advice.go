// Package saving words what package advice found: the result of a what-if, and what to change.
package saving

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convo/convo/analyze/advice"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Advice lists what to change, with the saving, the evidence, the edit and what is given up.
func Advice(r *view.Request) (report.Document, error) {
	plan := r.Advice()
	all, err := r.Order.Arrange(report.TableOf(adviceColumns(), plan.Rows))
	if err != nil {
		return report.Document{}, err
	}
	rows := r.Order.Cut(all, 0)
	document := report.Document{Title: "What to change", Rows: rows, Fields: []report.Field{
		{Name: "together", Value: report.Object(slices.Concat(
			[]report.Field{argsField(plan.Together.Set.Args())}, savingFields(plan.Together.Saving, true),
			[]report.Field{{Name: "monthly_saving_usd", Value: view.OptionalMoney(plan.Together.Monthly)}, basisField()})...)},
		{Name: "rows", Value: rows.Cell()},
	}}
	if r.ForPeople() {
		shown := *plan
		shown.Rows = make([]advice.Advice, rows.Len())
		for i := range shown.Rows {
			shown.Rows[i] = plan.Rows[rows.Origin(i)]
		}
		document.Body = Blocks(r, &shown)
		if r.Totals().Sessions > 0 {
			document.Body = slices.Concat(r.Headline()[:1], document.Body)
		}
	}
	return document, nil
}

// AdviceFields returns the fields that [Advice] can be sorted by.
func AdviceFields() []string { return view.FieldsOf(adviceColumns()) }

func adviceColumns() []report.Column[advice.Advice] {
	type row = advice.Advice
	text := func(name string, of func(*row) string) report.Column[row] {
		return report.Column[row]{Name: name, Cell: func(a *row) report.Cell { return report.Text(of(a)) }}
	}
	return []report.Column[row]{
		text("lever", func(a *row) string { return a.Set.Levers()[0].Flag() }),
		text("agent", func(a *row) string { return a.Agent }),
		text("action", func(a *row) string { return wordsOf(a).action }),
		{Name: "args", Cell: func(a *row) report.Cell { return report.List(a.Set.Args(), report.Text) }},
		{Name: "saving_usd", Cell: func(a *row) report.Cell { return report.Money(a.Saving.Likely) }},
		{Name: "saving_low_usd", Cell: func(a *row) report.Cell { return report.Money(a.Saving.Low) }},
		{Name: "saving_high_usd", Cell: func(a *row) report.Cell { return report.Money(a.Saving.High) }},
		{Name: "monthly_saving_usd", Cell: func(a *row) report.Cell { return view.OptionalMoney(a.Monthly) }},
		{Name: "evidence", Cell: func(a *row) report.Cell { return wordsOf(a).evidence }},
		{Name: "setting", Keys: []string{"file", "text"}, Cell: func(a *row) report.Cell {
			return report.Object(report.Field{Name: "file", Value: report.Text(a.Edit.File)}, report.Field{Name: "text", Value: report.Text(a.Edit.Text)})
		}},
		text("tradeoff", func(a *row) string { return wordsOf(a).tradeoff }),
		{Name: "changes_work", Cell: func(a *row) report.Cell { return report.Bool(a.ChangesWork) }},
		text("basis", func(*row) string { return sameWork }),
	}
}

// Blocks words a plan for people. The changes that alter the work are listed apart.
func Blocks(r *view.Request, plan *advice.Plan) []report.Block {
	if r.Totals().Sessions == 0 {
		return []report.Block{report.Line(report.Text("No calls."))}
	}
	if len(plan.Rows) == 0 {
		return view.Titled("What to change", report.Line(whyNoAdvice(r, plan)))
	}
	var settings, others []report.Block
	count := 0
	for i := range plan.Rows {
		if a := &plan.Rows[i]; a.ChangesWork {
			others = append(others, adviceItem(r, a)...)
		} else {
			settings, count = append(settings, adviceItem(r, a)...), count+1
		}
	}
	if count > 1 {
		settings = append(settings, togetherLines(r, &plan.Together)...)
	}
	blocks := slices.Concat(view.Titled("What to change, with the saving "+sameWork, settings...),
		view.Titled("If the work may change too (convo cannot judge the quality)", others...))
	return append(blocks, report.Gap(), report.Note("Merge the text into its file yourself. A real agent may read again what was cut."))
}

// whyNoAdvice tells a bill that has nothing to save from one that cannot be judged.
func whyNoAdvice(r *view.Request, plan *advice.Plan) report.Cell {
	nothing := report.Text(fmt.Sprintf("Nothing: no setting is sure to save %d%% of the bill, %s.", advice.LeastPercent, sameWork))
	switch bill := r.Totals(); {
	case !bill.Priced:
		return report.Text("convo cannot tell, as the cost of these sessions is unknown.")
	case plan.NotReplayed == 0:
		return nothing
	case plan.NotReplayed == bill.Cost:
		return report.Text("convo cannot tell. This bill is known only as totals or stated costs, which cannot be replayed.")
	default:
		return report.Phrase("%s %s is known only as totals or stated costs, and was not replayed.", nothing, report.Money(plan.NotReplayed))
	}
}

const adviceIndent = "  "

func indented(cells ...report.Cell) report.Block {
	return report.Line(slices.Insert(cells, 0, report.Blank().Shown(adviceIndent))...)
}

func adviceItem(r *view.Request, a *advice.Advice) []report.Block {
	words, agent := wordsOf(a), ""
	if a.Set.Levers()[0].Agent != "" {
		agent = " (" + a.Agent + ")"
	}
	blocks := []report.Block{
		report.Line(slices.Concat([]report.Cell{report.Text(words.action + agent + ": ").In(report.Strong)}, savingCells(r, a))...).Hanging(len(adviceIndent)),
		indented(report.Phrase("%s ", words.evidence), report.Text(words.tradeoff).In(report.Faint)),
	}
	return append(blocks, editLines(a.Edit)...)
}

// savingCells words a saving with its share of the bill, its range and its size for a month.
func savingCells(r *view.Request, a *advice.Advice) []report.Cell {
	details := report.Share(float64(a.Saving.Likely) / float64(r.Totals().Cost))
	if low, high := report.Money(a.Saving.Low), report.Money(a.Saving.High); r.Currency.Words(low) != r.Currency.Words(high) {
		details = report.Phrase("%s, %s to %s", details, low, high)
	}
	if details = report.Phrase(" (%s)", details); a.Monthly != nil {
		details = report.Phrase("%s, %s a month", details, report.Money(*a.Monthly))
	}
	return []report.Cell{savingCell(a.Saving.Likely), details}
}

// editLines shows text to paste as code, which is never broken across lines.
func editLines(edit transcript.Edit) []report.Block {
	where := report.Blank()
	if edit.File != "" {
		where = report.Text(edit.File + ": ")
	}
	if edit.InWords {
		return []report.Block{indented(where, report.Text(edit.Text).In(report.Accent))}
	}
	lines := strings.Split(edit.Text, "\n")
	if len(lines) == 1 {
		return []report.Block{indented(where, report.Code(edit.Text).In(report.Accent))}
	}
	blocks := []report.Block{indented(where)}
	for _, line := range lines {
		blocks = append(blocks, indented(report.Code(line).In(report.Accent)))
	}
	return blocks
}

func togetherLines(r *view.Request, together *advice.Advice) []report.Block {
	return []report.Block{
		report.Line(slices.Concat([]report.Cell{report.Text("Together, as savings overlap: ").In(report.Strong)}, savingCells(r, together))...),
		indented(report.Code(r.Command(slices.Concat([]string{"whatif"}, together.Set.Args())...)).In(report.Accent)),
	}
}
