package quota

import (
	"fmt"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Blocks lists the five-hour windows in order of time, and then the limits that were logged.
func Blocks(r *view.Request, windows []limits.Window, now transcript.Time) (report.Document, error) {
	blocks := r.View.Blocks(now)
	legend := "A block opens on the hour of its first call."
	if slices.ContainsFunc(blocks, func(b analyze.Block) bool { return b.Projected != nil }) {
		legend += " Projected is its cost if the pace holds to its end."
	}
	document, err := view.List(r, view.Listing[analyze.Block]{
		Noun: "blocks", Columns: blockColumns(r.Zone, now), Rows: analyze.RowsOf(blocks), Dated: true, Total: view.TotalFields(&r.Totals().Spend),
		Cost:   func(b *analyze.Block) transcript.Money { return b.Cost },
		Legend: legend,
	})
	latest := Table(windows, Clock{now, r.Zone})
	document.Fields = append(document.Fields, report.Field{Name: "limits", Value: latest.Cell()})
	if len(windows) > 0 {
		document.Body = append(document.Body, report.Gap(), report.Heading("Limits, as last logged"), latest.Block())
	}
	return document, err
}

// BlockFields returns the fields that [Blocks] can be sorted by.
func BlockFields() []string { return view.FieldsOf(blockColumns(time.UTC, 0)) }

func blockColumns(zone *time.Location, now transcript.Time) []report.Column[analyze.Block] {
	type row = analyze.Block
	return slices.Concat([]report.Column[row]{
		{Name: "start", Heading: "Start", Cell: func(b *row) report.Cell {
			if b.FirstCall == 0 {
				return report.Time(0).Shown("undated")
			}
			return report.Time(b.Start)
		}},
		{Name: "end", Heading: "End", Drop: 3, Cell: func(b *row) report.Cell {
			return report.Time(b.End).Shown(time.UnixMilli(int64(b.End)).In(zone).Format("15:04")).If(b.End != 0)
		}},
		{Name: "active", Cell: func(b *row) report.Cell { return report.Bool(b.Active) }},
		{Name: "remaining_ms", Heading: "Left", Drop: 1, Cell: func(b *row) report.Cell {
			return report.Millis(int64(b.End - now)).In(report.Good).If(b.Active)
		}},
		{Name: "first_call", Cell: func(b *row) report.Cell { return report.Time(b.FirstCall) }},
		{Name: "last_call", Cell: func(b *row) report.Cell { return report.Time(b.LastCall) }},
		{Name: "models", Heading: "Models", Drop: 6, Width: 20, Cell: func(b *row) report.Cell { return report.List(b.Models, report.Text) }},
		{Name: "calls", Heading: "Calls", Drop: 5, Cell: func(b *row) report.Cell { return view.CallsCell(&b.Spend) }},
	}, view.RowSpendColumns(4, func(b *row) *analyze.Spend { return &b.Spend }), []report.Column[row]{
		{Name: "usd_per_hour", Heading: "Per hour", Drop: 2, Cell: func(b *row) report.Cell {
			return view.OptionalMoney(b.PerHour).Marked(b.Estimated, b.LowerBound)
		}},
		{Name: "projected_usd", Heading: "Projected", Drop: 1, Cell: func(b *row) report.Cell { return view.OptionalMoney(b.Projected) }},
	})
}

// Ago says roughly how long before now something happened.
func Ago(at, now transcript.Time) string {
	const hour, day = 60, 24 * 60
	switch minutes := int64(now-at) / time.Minute.Milliseconds(); {
	case minutes < 1:
		return "just now"
	case minutes < 2*hour:
		return fmt.Sprintf("%dm ago", minutes)
	case minutes < 2*day:
		return fmt.Sprintf("%dh ago", minutes/hour)
	default:
		return fmt.Sprintf("%dd ago", minutes/day)
	}
}
