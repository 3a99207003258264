package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Blocks lists the five-hour windows in order of time, and then the limits that were logged.
func Blocks(r *Request, limits []analyze.Limit, now transcript.Time) (report.Document, error) {
	blocks := r.View.Blocks(now)
	document, err := List(r, Listing[analyze.Block]{
		Noun: "blocks", Columns: blockColumns(r.Zone, now), Rows: analyze.RowsOf(blocks), Dated: true, Total: totalFields(&r.Totals().Spend),
		Cost:   func(b *analyze.Block) transcript.Money { return b.Cost },
		Legend: "A block opens on the hour of its first call. Projected is its cost if the pace holds to its end.",
	})
	document.Fields = append(document.Fields, report.Field{Name: "limits", Value: report.TableOf(limitColumns(now), limits).Cell()})
	if len(limits) > 0 {
		document.Body = append(document.Body, report.Gap(), report.Heading("Limits, as last logged"), LimitTable(limits, now).Block())
	}
	return document, err
}

// BlockFields returns the fields that [Blocks] can be sorted by.
func BlockFields() []string { return fieldsOf(blockColumns(time.UTC, 0)) }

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
		{Name: "calls", Heading: "Calls", Drop: 5, Cell: func(b *row) report.Cell { return callsCell(&b.Spend) }},
	}, rowSpendColumns(4, func(b *row) *analyze.Spend { return &b.Spend }), []report.Column[row]{
		{Name: "usd_per_hour", Heading: "Per hour", Drop: 2, Cell: func(b *row) report.Cell {
			return optionalMoney(b.PerHour).Marked(b.Estimated, b.LowerBound)
		}},
		{Name: "projected_usd", Heading: "Projected", Drop: 1, Cell: func(b *row) report.Cell { return optionalMoney(b.Projected) }},
	})
}

// LimitTable lays out usage limits as they stand at the time now.
func LimitTable(limits []analyze.Limit, now transcript.Time) report.Table {
	return report.TableOf(limitColumns(now), limits)
}

func limitColumns(now transcript.Time) []report.Column[analyze.Limit] {
	type row = analyze.Limit
	return []report.Column[row]{
		{Name: "agent", Heading: "Agent", Drop: 2, Cell: func(l *row) report.Cell { return report.Text(l.Agent) }},
		{Name: "name", Heading: "Limit", Cell: func(l *row) report.Cell { return report.Text(l.Name).Shown(meterName(l)) }},
		{Name: "window_minutes", Cell: func(l *row) report.Cell { return report.Int(l.WindowMinutes).If(l.WindowMinutes > 0) }},
		{Name: "used_percent", Heading: "Used", Cell: usedCell},
		{Name: "resets_at", Heading: "Resets", Drop: 1, Cell: func(l *row) report.Cell { return report.Time(l.Resets) }},
		{Name: "time", Heading: "Logged", Drop: 3, Cell: func(l *row) report.Cell {
			return report.Time(l.Time).Shown(Ago(l.Time, now)).If(l.Time != 0)
		}},
		{Name: "stale", Cell: func(l *row) report.Cell { return report.Bool(l.Stale) }},
	}
}

func usedCell(l *analyze.Limit) report.Cell {
	const nearlyAll = 80
	used, share := report.Decimal(l.UsedPercent), report.Share(l.UsedPercent/100).String()
	switch {
	case l.Stale:
		return used.Shown(share + " (stale)").In(report.Faint)
	case l.UsedPercent >= nearlyAll:
		return used.Shown(share).In(report.Caution)
	default:
		return used.Shown(share)
	}
}

// meterName is the meter's window, with the limit's name unless that is the account's own limit.
func meterName(l *analyze.Limit) string {
	window := windowName(l.WindowMinutes)
	if window == "" || l.Name == l.Agent {
		return window
	}
	return window + " (" + l.Name + ")"
}

// windowName is empty for a window of unknown length.
func windowName(minutes int) string {
	const hour, day = 60, 24 * 60
	switch {
	case minutes <= 0:
		return ""
	case minutes%day == 0:
		return Counted(minutes/day, "day")
	case minutes%hour == 0:
		return Counted(minutes/hour, "hour")
	default:
		return Counted(minutes, "minute")
	}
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
