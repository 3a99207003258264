package outlook

import (
	"fmt"
	"time"

	"github.com/convo/convo/analyze/forecast"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/report"
)

const (
	monthAndDay = "Jan 2"
	// aheadMark stands under the days of the chart that are projected.
	aheadMark = '·'
	// longestBreak is a long weekend. A longer time without calls may be a gap in the records.
	longestBreak = 4 * 24 * time.Hour
)

// Blocks words the forecast for people, under a heading of its own.
func (f Forecast) Blocks() []report.Block {
	blocks := []report.Block{report.Heading("Forecast for " + f.At.Format("January 2006")), report.Line(f.outlook()...)}
	if f.Budget != nil {
		blocks = append(blocks, report.Line(f.budgetWords()...))
	}
	for _, reservation := range f.Reservations() {
		blocks = append(blocks, report.Line(report.Text(reservation).In(report.Caution)))
	}
	if f.Whole.Cost > 0 || f.Status == forecast.Projected {
		blocks = append(blocks, f.chart())
	}
	if f.Status == forecast.Projected {
		blocks = append(blocks, report.Line(report.Phrase("The days ahead (%s) are projected at the pace of the last %s: %s a weekday, and %s a weekend day.",
			report.Text(string(aheadMark)), report.Text(view.Counted(f.PaceDays, "whole day")), report.Money(f.Weekday), report.Money(f.Weekend)).In(report.Faint)))
	}
	if len(f.Plans) > 0 {
		blocks = append(blocks, view.Titled("Plans, against the same use at API list prices", report.TableOf(planColumns(), f.Plans).Block())...)
	}
	return blocks
}

func (f Forecast) outlook() []report.Cell {
	soFar, date := view.Cost(&f.Whole.Spend).In(report.Strong), report.Text(f.At.Format(monthAndDay))
	switch end := f.Whole.End; f.Status {
	case forecast.Unpriced:
		return view.Sentence("The month's cost is unknown, as none of its usage has a price.")
	case forecast.MonthOver:
		return view.Sentence("The month is over. It cost %.", soFar)
	case forecast.TooFewDays:
		return view.Sentence("% so far, as of %.", soFar, date)
	default:
		return view.Sentence("% so far, as of %. The month should end at about %, in a range of % to %.",
			soFar, date, projectedCell(&f.Whole).In(report.Strong), report.Money(end.Low), report.Money(end.High))
	}
}

func (f Forecast) budgetWords() []report.Cell {
	b := f.Budget
	amount, out := report.Money(b.Amount), b.Out.Format(monthAndDay)
	switch end := f.Whole.End; {
	case b.Status == forecast.Spent:
		return view.Sentence("The budget of % %, and is exceeded by %.", amount, report.Text("ran out on "+out).In(report.Bad), report.Money(f.Whole.Cost-b.Amount))
	case b.Status == forecast.RunsOut:
		return view.Sentence("At this pace the budget of % %.", amount, report.Text("runs out on "+out).In(report.Caution))
	case f.Status == forecast.Unpriced:
		return view.Sentence("So is what is left of the budget of %.", amount)
	case b.Status == forecast.Unknown:
		return view.Sentence("Of the budget of %, % is left.", amount, report.Money(b.Amount-f.Whole.Cost))
	case f.Status == forecast.MonthOver:
		return view.Sentence("The budget of % %, with % to spare.", amount, report.Text("lasted").In(report.Good), report.Money(b.Amount-end.Likely))
	case end.High >= b.Amount:
		return view.Sentence("At this pace the budget of % lasts, but %.", amount, report.Text("not at the top of the range").In(report.Caution))
	default:
		return view.Sentence("At this pace the budget of % %, with % to spare.", amount, report.Text("lasts").In(report.Good), report.Money(b.Amount-end.Likely))
	}
}

// Reservations say why there is no projection, or why its figures may be too low.
func (f Forecast) Reservations() (sentences []string) {
	if f.Status == forecast.TooFewDays {
		sentences = append(sentences, fmt.Sprintf("There are too few days to project the month's end. That takes %d recent whole days, %d of them with a cost; "+
			"the records have %d, and %d with a cost.", forecast.LeastDays, forecast.LeastActiveDays, f.PaceDays, f.ActiveDays))
	}
	first, today := f.Days[0].Date, f.Days[f.At.Day()-1].Date
	if f.RecordsBegin.Sub(first) >= longestBreak {
		sentences = append(sentences, "The records begin on "+view.DateRange(f.RecordsBegin, f.RecordsBegin)+", so they may not cover the month.")
	}
	switch {
	case f.Status == forecast.MonthOver || f.Status == forecast.Unpriced || f.RecordsBegin.IsZero() || f.RecordsBegin.After(today):
	case f.LastActive.IsZero():
		sentences = append(sentences, "Nothing was spent lately. For an earlier month, use --until.")
	case today.Sub(f.LastActive) > longestBreak:
		sentences = append(sentences, fmt.Sprintf("The days since %s count as idle. If the records merely end there, use --until %s.",
			f.LastActive.Format(monthAndDay), f.LastActive.Format(time.DateOnly)))
	}
	if f.Filtered && (f.Budget != nil || len(f.Plans) > 0) {
		sentences = append(sentences, "Only the calls that the filters pick are set against the budget or a plan.")
	}
	return sentences
}

func (f Forecast) chart() report.Block {
	points := make([]report.Point, len(f.Days))
	for i, day := range f.Days {
		points[i] = report.Point{Label: day.Date.Format(monthAndDay), Value: report.Money(day.Cost + day.Ahead)}
		if f.Status == forecast.Projected && (day.Ahead > 0 || day.Date.Day() > f.At.Day()) {
			points[i].Mark = aheadMark
		}
	}
	return report.Chart(tables.ChartLines, points)
}
