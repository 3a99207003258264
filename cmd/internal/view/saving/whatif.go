package saving

import (
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/advice"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// sameWork qualifies every figure of a replay.
const sameWork = "for the same work"

const sameWorkNote = "A replay holds the prompts, replies and tool calls fixed. A real agent may read again what was cut or summarised, " +
	"and another model works differently."

// WhatIf sets the replayed bill beside the real one, and breaks the difference down by some dimensions.
func WhatIf(r *view.Request, replay *advice.Replay, dimensions []string) (report.Document, error) {
	priced := replay.Bill.Priced
	noun := tables.RowNoun(replay.Rows)
	if len(replay.Rows) > 0 && dimensions[0] == "session" {
		noun = "sessions"
	}
	document, err := view.List(r, view.Listing[advice.Row]{
		Noun: noun, Columns: whatIfColumns(r.IDs, dimensions), Rows: analyze.RowsOf(replay.Rows), Dated: tables.IsPeriod(dimensions[0]),
		Total: []report.Field{
			{Name: view.CostField, Value: view.Cost(&replay.Bill)}, {Name: "whatif_usd", Value: view.Cost(&replay.Spend)},
			{Name: "saving_usd", Value: savingCell(replay.Saving.Likely).If(priced)},
		},
	})
	document.Fields = slices.Insert(document.Fields, 0, report.Field{Name: "whatif", Value: report.Object(slices.Concat(
		[]report.Field{argsField(replay.Set.Args()), {Name: view.CostField, Value: view.Cost(&replay.Spend)}},
		savingFields(replay.Saving, priced),
		[]report.Field{
			{Name: "calls", Value: view.CallsCell(&replay.Spend)},
			{Name: "compactions", Value: report.Int(replay.Compactions)},
			{Name: "tokens", Value: view.TokensCell(&replay.Spend)},
			{Name: "not_replayed_usd", Value: report.Money(replay.NotReplayed).If(priced)},
			basisField(),
		})...)})
	document.Title = "What if"
	if priced {
		document.Body = slices.Concat(whatIfSummary(r, replay), document.Body, []report.Block{report.Gap(), report.Note(sameWorkNote)})
	} else if len(replay.Rows) > 0 {
		unknown := report.Line(report.Text("The cost of these sessions is unknown, and so is any saving " + sameWork + "."))
		document.Body = slices.Concat([]report.Block{unknown, report.Gap()}, document.Body)
	}
	return document, err
}

// WhatIfFields returns the fields that [WhatIf] can be sorted by.
func WhatIfFields(dimensions []string) []string {
	return view.FieldsOf(whatIfColumns(view.IDs{}, dimensions))
}

func argsField(args []string) report.Field {
	return report.Field{Name: "args", Value: report.List(args, report.Text)}
}

func basisField() report.Field { return report.Field{Name: "basis", Value: report.Text(sameWork)} }

func savingFields(s advice.Saving, known bool) []report.Field {
	return []report.Field{
		{Name: "saving_usd", Value: report.Money(s.Likely).If(known)},
		{Name: "saving_low_usd", Value: report.Money(s.Low).If(known)},
		{Name: "saving_high_usd", Value: report.Money(s.High).If(known)},
	}
}

func savingCell(saving transcript.Money) report.Cell {
	tone := report.Faint
	if saving > 0 {
		tone = report.Good
	} else if saving < 0 {
		tone = report.Bad
	}
	return report.Money(saving).In(tone)
}

func whatIfColumns(ids view.IDs, dimensions []string) []report.Column[advice.Row] {
	type row = advice.Row
	columns := view.Lift(view.Showing(tables.GroupColumns(ids, dimensions...), slices.Concat(dimensions, []string{view.CostField})...), func(r *row) *analyze.Group { return &r.Group })
	return append(columns,
		report.Column[row]{Name: "whatif_usd", Heading: "What if", Cell: func(r *row) report.Cell {
			return view.PartOf(&r.Spend, r.WhatIf).Marked(r.Estimated, r.LowerBound)
		}},
		report.Column[row]{Name: "saving_usd", Heading: "Saving", Cell: func(r *row) report.Cell { return savingCell(r.Saving()).If(r.Priced) }},
		report.Column[row]{Name: "basis", Cell: func(*row) report.Cell { return report.Text(sameWork) }})
}

func whatIfSummary(r *view.Request, replay *advice.Replay) []report.Block {
	args := strings.Join(replay.Set.Args(), " ")
	if args == "" {
		return []report.Block{report.Line(
			report.Text("With no change the bill is "), view.Cost(&replay.Bill).In(report.Strong), report.Text(", "+sameWork+". "),
			report.Code("convo whatif --help").In(report.Accent), report.Text(" lists the settings to try."),
		), report.Gap()}
	}
	if replay.NotReplayed > 0 && replay.NotReplayed == replay.Bill.Cost && replay.Saving == (advice.Saving{}) {
		return []report.Block{report.Line(
			report.Text("convo cannot tell what "+args+" would save "+sameWork+". The bill of "), view.Cost(&replay.Bill).In(report.Strong),
			report.Text(" is known only as totals or stated costs, which cannot be replayed, so it is carried over."),
		), report.Gap()}
	}
	blocks := []report.Block{
		report.Line(
			report.Text("With "+args+", the bill of "), view.Cost(&replay.Bill).In(report.Strong), report.Text(" would have been "),
			view.Cost(&replay.Spend).In(report.Strong), report.Text(", "+sameWork+"."),
		),
		savingLine(replay.Saving, replay.Bill.Cost),
	}
	if replay.NotReplayed > 0 {
		blocks = append(blocks, report.Line(report.Money(replay.NotReplayed).In(report.Caution),
			report.Text(" is known only as totals or stated costs. It cannot be replayed, and is in both bills.")))
	}
	return append(blocks, report.Gap(), differenceTable(r, replay).Block(), report.Gap())
}

func savingLine(s advice.Saving, bill transcript.Money) report.Block {
	if s.Low == 0 && s.High == 0 {
		return report.Line(report.Text("That changes nothing in these sessions."))
	}
	words, size := "That saves ", s.Likely
	if size < 0 {
		words, size = "That costs another ", -size
	}
	share := " (" + report.Share(float64(size)/float64(bill)).String() + ")"
	amount := savingCell(s.Likely).ShownAs(report.Money(size))
	if s.Low == s.High {
		return report.Line(report.Text(words), amount, report.Text(share+"."))
	}
	return report.Line(report.Text(words), amount, report.Phrase("%s. Over the sizes that had to be guessed, it ranges from %s to %s.",
		report.Text(share), gainOrLoss(s.Low), gainOrLoss(s.High)))
}

func gainOrLoss(saving transcript.Money) report.Cell {
	if saving < 0 {
		return report.Phrase("a loss of %s", report.Money(-saving))
	}
	return report.Phrase("a saving of %s", report.Money(saving))
}

// differenceTable says where the difference comes from, by what was paid for.
func differenceTable(r *view.Request, replay *advice.Replay) report.Table {
	type line struct {
		name          string
		before, after transcript.Money
	}
	was, is := &replay.Before, &replay.After
	summaries := "Summaries"
	if actual := r.Totals().Compactions; actual != replay.Compactions {
		summaries += " (" + report.Int(actual).String() + " → " + report.Int(replay.Compactions).String() + ")"
	}
	lines := slices.DeleteFunc([]line{
		{"Cache reads", was.CacheRead, is.CacheRead}, {"Cache writes", was.CacheWrite, is.CacheWrite}, {"Uncached input", was.Input, is.Input},
		{"Output", was.Output, is.Output}, {summaries, was.Summaries, is.Summaries}, {"Other", was.Other, is.Other},
	}, func(l line) bool { return l.before == 0 && l.after == 0 })
	return report.TableOf([]report.Column[line]{
		{Heading: "Paid for", Cell: func(l *line) report.Cell { return report.Text(l.name) }},
		{Heading: "Cost", Cell: func(l *line) report.Cell { return report.Money(l.before) }},
		{Heading: "What if", Cell: func(l *line) report.Cell { return report.Money(l.after) }},
		{Heading: "Saving", Cell: func(l *line) report.Cell { return savingCell(l.before - l.after) }},
	}, lines)
}
